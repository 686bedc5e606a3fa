"""The ways to give a chain's moves in Python, each turned into weighted edges."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from markovia.chains.orientation import check_rows_hold_moves
from markovia.chains.states import State, States
from markovia.common.errors import InputError
from markovia.readers.frames import refuse_frame

Edge = tuple[State, State, float]


class Edges(NamedTuple):
    states: States
    sources: Any
    targets: Any
    weights: Any


def number_in(value: object) -> float | None:
    """A number, however it is written: `2/3`, `0,5`, `25%`. An empty cell is 0."""
    if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
        text = unicodedata.normalize("NFKC", value).strip().replace("⁄", "/").replace("−", "-")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            return None  # a thousand, or about one
        if " " in text and re.fullmatch(r"\d{1,3}( \d{3})+([.,]\d+)?", text):
            text = text.replace(" ", "")
        text = re.sub(r"\s*%$", "/100", text.replace(",", ".")) or "0"
        above, _, below = text.partition("/")
        try:
            return float(above) / float(below or 1)
        except (ValueError, ZeroDivisionError):
            return None
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None


def weight_of(value: object, source: State, target: State) -> float:
    weight = number_in(value)
    if weight is None or not 0 <= weight < math.inf:
        raise InputError(
            f"Row {source!r}: the weight to {target!r} is {value!r:.60}. "
            "Write a finite number from 0 up, such as 3, 0.25 or 2/3."
        )
    return weight


def check_thousands(weights: Iterable[object]) -> None:
    """Refuse 1.200 among whole numbers, where it may be twelve hundred."""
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


def of_triples(triples: Iterable[Edge], first: Iterable[State] = (), order: int = 1) -> Edges:
    """States are numbered as they appear, beginning with `first`."""
    try:
        numbers = {state: number for number, state in enumerate(dict.fromkeys(first))}
        rows = [
            (numbers.setdefault(a, len(numbers)), numbers.setdefault(b, len(numbers)), weight)
            for a, b, weight in triples
        ]
    except TypeError as error:
        raise InputError(f"A state must be a string, a number or a tuple: {error}.") from None
    if any(state != state for state in numbers):
        raise InputError("A state is NaN, which equals nothing. Drop it or give it a name.")
    sources, targets, weights = np.array(rows, float).reshape(-1, 3).T
    return Edges(States(numbers, order), sources.astype(int), targets.astype(int), weights)


def without_frame(table: Any) -> Any:
    """A pandas frame as a dict of rows, if it is a matrix. What is no frame stays as it is."""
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
    def row(source: State, moves: Any) -> Iterable[Edge]:
        if isinstance(moves, Mapping):
            return [(source, to, weight_of(weight, source, to)) for to, weight in moves.items()]
        if isinstance(moves, str) or not isinstance(moves, Iterable):
            raise InputError(
                f"Row {source!r} must list next states, or weigh them. It is {moves!r:.40}."
            )
        return [(source, to, 1) for to in moves]

    rows = list(table.values())
    is_square = all(
        isinstance(one, list | tuple | np.ndarray) and len(one) == len(rows) for one in rows
    )
    if (
        rows
        and is_square
        and set(map(type, table)) == {str}
        and all(isinstance(n, Real) for one in rows for n in one)
    ):
        return of_matrix(rows, list(table))  # numbers cannot be these states, so they are weights
    edges = of_triples([edge for item in table.items() for edge in row(*item)], table)
    if rows and all(isinstance(one, Mapping) and len(one) == len(edges.states) for one in rows):
        # Every row weighs every state, so this is a matrix, perhaps from a frame's to_dict().
        check_as_matrix(edges)
    return edges


def check_as_matrix(edges: Edges) -> None:
    places = (edges.sources, edges.targets)
    check_rows_hold_moves(sparse.coo_array((edges.weights, places), (len(edges.states),) * 2))


def of_matrix(matrix: Any, labels: Sequence[State] | None) -> Edges:
    if (
        not sparse.issparse(matrix)
        and getattr(matrix, "dtype", np.dtype(object)).kind not in "biuf"
    ):
        try:
            cells = [list(row) for row in matrix]
            check_thousands(cell for row in cells for cell in row)
            names = (
                labels if labels is not None and len(labels) == len(cells) else range(len(cells))
            )
            pairs = ((a, zip(names, row, strict=True)) for a, row in zip(names, cells, strict=True))
            numbers = [[weight_of(cell, a, b) for b, cell in row] for a, row in pairs]
        except InputError:
            raise
        except (TypeError, ValueError):
            raise InputError("A chain needs a dict of rows, a square matrix or a file.") from None
        matrix = np.array(numbers, float).reshape(len(cells), len(cells))
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"A transition matrix must be square, but its shape is {matrix.shape}.")
    entries = sparse.coo_array(matrix, dtype=float)
    labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
    states = States(range(matrix.shape[0]) if labels is None else labels)
    if not len(states) == len(set(states)) == matrix.shape[0]:
        raise InputError(
            f"The matrix has {matrix.shape[0]} rows, so it needs as many distinct labels."
        )
    if len(bad := np.flatnonzero(~(np.isfinite(entries.data) & (entries.data >= 0)))):
        first = bad[0]
        weight_of(
            entries.data[first].item(), states[entries.row[first]], states[entries.col[first]]
        )
    check_rows_hold_moves(entries)
    states.is_private = isinstance(labels, States) and labels.is_private
    return Edges(states, entries.row, entries.col, entries.data)
