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
from typing import Any

from markovia.chains.constructors import Edges, hashing_states, of_pairs
from markovia.chains.states import State
from markovia.common.errors import InputError, whole_number
from markovia.options import HIGHEST_ORDER, Ends, FitOptions
from markovia.readers.frames import refuse_frame
from markovia.readers.tables.missing import is_absent, split_at_gaps
from markovia.text.document import Document
from markovia.text.markers import END
from markovia.text.series import PrivateSequence, Series
from markovia.validation import parse

_ACCEPTED = "Chain.fit takes a list of states, or a list of such lists."


def fit(data: Iterable[Any], order: int, ends: Ends | None) -> tuple[Edges, Counter[State]]:
    """Count the transitions in the sequences, and return `(edges, ambiguous stops)`.

    A stop is ambiguous if `ends` is None and one of several sequences ends in a state that also has
    moves to other states: it may have really ended, or been cut off. Stops are counted by state.
    """
    order = whole_number("order", order, 1, HIGHEST_ORDER)
    ends = parse(FitOptions, {"ends": ends}).ends
    sequences = _sequences_in(data)
    kinds = {type(data), *map(type, sequences)}
    with hashing_states():
        items = dict.fromkeys(chain.from_iterable(sequences))
    runs = list(filter(None, sequences))
    if absent := set(filter(is_absent, items)):
        runs = [run for one in runs for run in split_at_gaps(one, absent)]

    paths = runs if order == 1 else [_tuples_along(run, order) for run in runs]
    moves = Counter(chain.from_iterable(map(pairwise, paths)))
    stops = Counter(
        path[-1]
        for path, run in zip(paths, runs, strict=True)
        if path and not (isinstance(run, Series) and run.ends_at_gap)
    )
    # A sequence that a missing value broke into several runs still counts as one.
    resumed = sum(run.starts_at_gap for run in runs if isinstance(run, Series))
    unexplained: Counter[State] = Counter()
    if ends == "exit":
        moves.update({(state, END): count for state, count in stops.items() if state is not END})
    elif ends is None and len(runs) - resumed > 1:
        left = {source for source, target in moves if source != target}
        unexplained.update({state: count for state, count in stops.items() if state in left})

    states = items if order == 1 and not absent else chain.from_iterable(paths)
    first = chain(states, [END] if ends == "exit" and stops else [])
    edges = of_pairs(moves, moves.values(), first, order)
    edges.states.is_private = any(issubclass(kind, PrivateSequence) for kind in kinds)
    return edges, unexplained


def _sequences_in(data: Iterable[Any]) -> list[list[Any]]:
    """Check the data, and give it as a list of sequences even if it is a single sequence."""
    refuse_frame(data)
    if isinstance(data, str | os.PathLike):
        raise InputError(f"{_ACCEPTED} For an event log, pass read(path, state_column=...).")
    if isinstance(data, bytes | Mapping | Set) or not isinstance(data, Iterable):
        raise InputError(_ACCEPTED)
    if isinstance(data, Series):
        return [data]
    items: list[Any] = [data] if isinstance(data, Document) else list(_as_python(data))
    if any(hasattr(kind, "tolist") or hasattr(kind, "as_py") for kind in set(map(type, items))):
        items = list(map(_as_python, items))
    kinds = set(map(type, items))
    if Document in kinds:
        raise InputError(
            f"{_ACCEPTED} These are documents: train a model on them and use its chain, or "
            "read an event log with state_column."
        )
    if not any(map(_is_sequence, kinds)) or not all(map(_is_sequence, kinds - {type(None)})):
        return [items]
    sequences = [item for item in items if item is not None]
    if all(issubclass(kind, list) for kind in kinds):
        return sequences
    for sequence in sequences:
        refuse_frame(sequence)
    return [one if isinstance(one, list) else list(one) for one in sequences]


def _is_sequence(kind: type) -> bool:
    return issubclass(kind, Iterable) and not issubclass(kind, str | bytes)


def _as_python(item: Any) -> Any:
    """Convert a NumPy, pandas or Arrow value or array to Python's own types."""
    for method in ("tolist", "as_py"):
        if hasattr(item, method):
            return getattr(item, method)()
    return item


def _tuples_along(run: list[Any], order: int) -> list[State]:
    """Return each window of `order` consecutive values: `a b c` gives `(a, b), (b, c)` for 2."""
    return list(zip(*(run[start:] for start in range(order)), strict=False))
