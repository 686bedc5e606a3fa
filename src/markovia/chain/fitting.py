"""Count the moves in observed series.

For `home cart paid`, `home cart` and `home`:

    ends="cut"    home -> cart 2    cart -> paid 1
    ends="exit"   those, and        home -> END 1    cart -> END 1    paid -> END 1
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from itertools import chain, pairwise
from typing import Any, NamedTuple

from markovia.chain.states import State
from markovia.chain.writing_down import Edges, of_triples
from markovia.errors import InputError, OptionError
from markovia.readers.frames import refuse_frame
from markovia.readers.marking import PrivateSequence
from markovia.readers.missing import is_absent, split_at_gaps
from markovia.readers.series import Series
from markovia.text.document import Document
from markovia.text.markers import END

ENDS = ("exit", "cut")

_ACCEPTED = "Chain.fit takes a list of states, or a list of such lists."


class Fit(NamedTuple):
    edges: Edges
    # Where sequences stopped although others went on, if `ends` has not said what that means.
    unexplained_stops: Counter[State]


def fit(data: Iterable[Any], order: int, ends: str | None) -> Fit:
    if ends is not None and ends not in ENDS:
        raise OptionError(f"ends must be 'exit', 'cut' or None, not {ends!r}.")
    sequences = _sequences_in(data)
    is_private = any(isinstance(one, PrivateSequence) for one in [data, *sequences])
    try:
        absent = set(filter(is_absent, set(chain.from_iterable(sequences))))
    except TypeError as error:
        raise InputError(f"A state must be a string, a number or a tuple: {error}.") from None
    runs = [run for one in sequences for run in split_at_gaps(one, absent)]

    paths = [_states_along(run, order) for run in runs]
    moves = Counter(chain.from_iterable(map(pairwise, paths)))
    stops = Counter(
        path[-1] for path, run in zip(paths, runs, strict=True) if path and not run.ends_at_gap
    )
    unexplained: Counter[State] = Counter()
    if ends == "exit":
        moves.update({(state, END): count for state, count in stops.items() if state is not END})
    elif ends is None and sum(not run.starts_at_gap for run in runs) > 1:
        left = {source for source, target in moves if source != target}
        unexplained.update({state: count for state, count in stops.items() if state in left})

    triples = ((source, target, count) for (source, target), count in moves.items())
    edges = of_triples(triples, chain.from_iterable(paths), order)
    edges.states.is_private = is_private
    return Fit(edges, unexplained)


def _sequences_in(data: Iterable[Any]) -> list[list[Any]]:
    """The sequences of the data, which may also be a single one."""
    refuse_frame(data)
    if isinstance(data, str | os.PathLike):
        raise InputError(f"{_ACCEPTED} For an event log, pass read(path, state_column=...).")
    if isinstance(data, bytes | Mapping | Set) or not isinstance(data, Iterable):
        raise InputError(_ACCEPTED)
    if isinstance(data, Series):
        return [data]
    items = [data] if isinstance(data, Document) else list(data)
    samples = {type(item): item for item in items}.values()
    for item in samples:
        refuse_frame(item)
        if isinstance(item, Document):
            raise InputError(
                f"{_ACCEPTED} These are documents: train a model on them and use its chain, or "
                "read an event log with state_column."
            )
    if any(hasattr(item, "tolist") or hasattr(item, "as_py") for item in samples):
        items = list(map(_as_python, items))
        samples = {type(item): item for item in items}.values()
    kinds = {_is_sequence(item) for item in samples if _is_sequence(item) or item is not None}
    if kinds != {True}:
        return [items]
    return [item if isinstance(item, list) else list(item) for item in items if item is not None]


def _is_sequence(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes)


def _as_python(item: Any) -> Any:
    """A value or an array of NumPy, pandas or Arrow as Python's own."""
    for method in ("tolist", "as_py"):
        if hasattr(item, method):
            return getattr(item, method)()
    return item


def _states_along(run: list[Any], order: int) -> list[State]:
    """Above order 1, each state is a tuple of the last items."""
    if order == 1:
        return run
    return list(zip(*(run[start:] for start in range(order)), strict=False))
