"""Turn each form of table that `Chain` accepts from Python into weighted edges."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count, repeat
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from markovia.chains.orientation import check_rows_hold_moves
from markovia.chains.states import State, States
from markovia.common.errors import InputError, OptionError
from markovia.readers.frames import refuse_frame

Move = tuple[State, State]

_NO_TABLE = "A chain needs a dict of rows, a square matrix or a file."


class Edges(NamedTuple):
    """A chain's moves, as three arrays of equal length. Sources and targets are state numbers."""

    states: States
    sources: Any
    targets: Any
    weights: Any


def number_in(value: object) -> float | None:
    """Read a number in any usual spelling, such as `2/3`, `0,5` or `25%`, or else give None.

    An empty cell is 0.
    """
    if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
        text = unicodedata.normalize("NFKC", value).strip().replace("⁄", "/").replace("−", "-")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            return None  # 1,200 may be twelve hundred, or 1.2
        if " " in text and re.fullmatch(r"\d{1,3}( \d{3})+([.,]\d+)?", text):
            text = text.replace(" ", "")
        text = re.sub(r"\s*%$", "/100", text.replace(",", ".")) or "0"
        above, _, below = text.partition("/")
        try:
            return float(above) / float(below or 1)
        except ValueError, ZeroDivisionError:
            return None
    try:
        return float(value)  # type: ignore[arg-type]
    except TypeError, ValueError, OverflowError:
        return None


def weight_of(value: object, source: State, target: State) -> float:
    """Parse `value` as a finite, non-negative weight, or raise `InputError`.

    `source` and `target` are the move's states, and are used only in the error message.
    """
    weight = number_in(value)
    if weight is None or not 0 <= weight < math.inf:
        raise InputError(
            f"Row {source!r}: the weight to {target!r} is {value!r:.60}. "
            "Write a finite number from 0 up, such as 3, 0.25 or 2/3."
        )
    return weight


def check_thousands(weights: Iterable[object]) -> None:
    """Raise `InputError` for a weight like "1.200" among whole numbers: it may mean 1200 or 1.2."""
    doubtful, has_whole = None, False
    for weight in weights:
        if not isinstance(weight, str):
            return
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", weight):
            doubtful = weight
        elif weight.isdecimal():
            has_whole = has_whole or int(weight[:9]) > 0
        elif weight:
            return
    if doubtful and has_whole:
        raise InputError(
            f"The weight {doubtful} may be {doubtful.replace('.', '')} or about "
            f"{float(doubtful):.0f}. Write it without a mark for thousands, or add a decimal."
        )


def edges_of(table: Any, labels: Sequence[State] | None) -> Edges:
    """The edges of a dict, a matrix or a pandas frame. `Edges` are given back as they are."""
    table = _without_frame(table)
    if labels is not None and isinstance(table, Mapping | Edges):
        raise OptionError("labels name a matrix's states, and this table names its own.")
    if isinstance(table, Edges):
        return table
    return of_mapping(table) if isinstance(table, Mapping) else of_matrix(table, labels)


def of_pairs(
    pairs: Iterable[Move], weights: Iterable[float], first: Iterable[State] = (), order: int = 1
) -> Edges:
    """Make `Edges` from `(source, target)` pairs and their weights.

    States are numbered in order of first appearance, beginning with those in `first`.
    """
    with hashing_states():
        known = dict(zip(dict.fromkeys(first), count()))
        numbers = defaultdict(count(len(known)).__next__, known)  # a new state gets the next number
        ends = np.fromiter(map(numbers.__getitem__, chain.from_iterable(pairs)), int)
    if any(state != state for state in numbers):
        raise InputError("A state is NaN, which equals nothing. Drop it or give it a name.")
    return Edges(States(numbers, order), ends[::2], ends[1::2], np.fromiter(weights, float))


@contextmanager
def hashing_states() -> Iterator[None]:
    """Turn the `TypeError` from an unhashable state, such as a list, into a clear `InputError`."""
    try:
        yield
    except TypeError as error:
        raise InputError(f"A state must be a string, a number or a tuple: {error}.") from None


def _without_frame(table: Any) -> Any:
    """Turn a pandas frame that holds a matrix into a dict of rows. Leave other tables alone."""
    if not (hasattr(table, "columns") and hasattr(table, "iloc")):
        refuse_frame(table)
        return table
    if not table.index.is_unique or set(table.index).isdisjoint(table.columns):
        raise InputError(
            "A frame is a chain only if its index and its columns name the same states. For an "
            "event log or a list of edges, save it as CSV, and see state_column for the log."
        )
    return table.to_dict("index")


def of_mapping(table: Mapping[State, Any]) -> Edges:
    """Read `{state: {next: weight}}`, `{state: [next, next]}`, or `{state: [weight, weight]}`."""
    rows = list(table.values())
    if set(map(type, table)) == {str} and all(_is_numeric_row(row, len(rows)) for row in rows):
        return of_matrix(rows, list(table))  # the states are strings, so the numbers are weights
    pairs, weights = [], []
    for source, row in table.items():
        if isinstance(row, str) or not isinstance(row, Iterable):
            raise InputError(
                f"Row {source!r} must list next states, or weigh them. It is {row!r:.40}."
            )
        moves = [(source, target) for target in row]
        pairs += moves
        if isinstance(row, Mapping):
            weights += [weight_of(weight, source, target) for target, weight in row.items()]
        else:
            weights += [1] * len(moves)
    edges = of_pairs(pairs, weights, table)
    if rows and all(isinstance(one, Mapping) and len(one) == len(edges.states) for one in rows):
        # Every row has a weight for every state, so this is a matrix, perhaps from to_dict().
        check_as_matrix(edges)
    return edges


def _is_numeric_row(row: Any, size: int) -> bool:
    is_list = isinstance(row, list | tuple | np.ndarray)
    return is_list and len(row) == size and all(isinstance(cell, Real) for cell in row)


def check_as_matrix(edges: Edges) -> None:
    """Raise `InputError` if the matrix that these edges form seems to be transposed."""
    ends = (edges.sources, edges.targets)
    check_rows_hold_moves(sparse.coo_array((edges.weights, ends), (len(edges.states),) * 2))


def of_matrix(matrix: Any, labels: Sequence[State] | None) -> Edges:
    """Read a square matrix. Unless it is a numeric array, its cells are parsed one by one."""
    is_numeric = getattr(matrix, "dtype", np.dtype(object)).kind in "biuf"
    if not is_numeric and not sparse.issparse(matrix):
        matrix = _parsed(matrix, labels)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"A transition matrix must be square, but its shape is {matrix.shape}.")
    entries, size = sparse.coo_array(matrix, dtype=float), matrix.shape[0]
    names = labels.tolist() if isinstance(labels, np.ndarray) else labels
    is_private = isinstance(labels, States) and labels.is_private
    states = States(range(size) if names is None else names, is_private=is_private)
    if not len(states) == len(set(states)) == size:
        raise InputError(f"The matrix has {size} rows, so it needs as many distinct labels.")
    if len(bad := np.flatnonzero(~(np.isfinite(entries.data) & (entries.data >= 0)))):
        source, target = states[entries.row[bad[0]]], states[entries.col[bad[0]]]
        weight_of(entries.data[bad[0]].item(), source, target)  # raises the error
    check_rows_hold_moves(entries)
    return Edges(states, entries.row, entries.col, entries.data)


def _parsed(matrix: Any, labels: Sequence[State] | None) -> Any:
    try:
        cells = [list(row) for row in matrix]
        names = labels if labels is not None and len(labels) == len(cells) else range(len(cells))
    except TypeError:
        raise InputError(_NO_TABLE) from None
    if any(len(row) != len(cells) for row in cells):
        raise InputError(_NO_TABLE)
    check_thousands(chain.from_iterable(cells))
    weights = [
        list(map(weight_of, row, repeat(a), names)) for a, row in zip(names, cells, strict=True)
    ]
    return np.array(weights, float).reshape(len(cells), len(cells))
