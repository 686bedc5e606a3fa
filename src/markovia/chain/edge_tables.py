"""A table that lists edges, one to a row: from, to, and perhaps a weight.

An event log has the same shape, so something must show that the rows are edges: the header,
two columns that share their states' names, or weights that are each state's probabilities.
"""

from __future__ import annotations

import warnings
from collections import defaultdict
from typing import Any

from markovia.chain import writing_down
from markovia.chain.matrix_tables import EVENT_LOG_HINT, TOTALS, Row, are_probabilities
from markovia.chain.writing_down import Edges, number_in, weight_of
from markovia.errors import InputError, MarkoviaWarning
from markovia.readers import chats, event_names, moments
from markovia.readers.missing import is_missing_mark
from markovia.readers.names import plain

_SOURCES = {"from", "source", "src", "state", "current", "fromstate", "start", "origin"}
_SOURCES |= {"currentstate", "prev", "previous", "before", "old"}
_TARGETS = {"to", "target", "dst", "next", "nextstate", "tostate", "end", "destination"}
_TARGETS |= {"dest", "after", "new"}
_WEIGHTS = {"weight", "probability", "prob", "p", "count", "n", "value", "frequency", "freq"}
_IN_DOUBT = (
    f"this may be an event log, and not a list of edges. {EVENT_LOG_HINT} "
    "If it lists edges, give it the header from,to,weight (or from,to)."
)


def with_named_columns(head: Row, body: list[Row]) -> Edges | None:
    """The edges under a header that says which columns they lead from and to; otherwise None."""
    source, target, weight = (_first_named(head, role) for role in (_SOURCES, _TARGETS, _WEIGHTS))
    if source is None or target is None:
        return None
    is_weighed = len(head) == 3 and head[2] and number_in(head[2]) is not None
    if is_weighed and any(cell in head[:2] for row in body for cell in row[:2]):
        return None  # the first row is an edge between states called start and end, say
    spare = [column for column in range(len(head)) if column not in (source, target, weight)]
    if _are_spells(head, body, source, target, spare):
        raise InputError(
            f"{head[source]!r} and {head[target]!r} seem to hold times or measurements. "
            f"{EVENT_LOG_HINT} If they hold states, keep only them and the weights."
        )
    if weight is None:
        weight = _weight_column(head, body, spare)
    columns = [column for column in (source, target, weight) if column is not None]
    return _under(head, [[row[column] for column in columns] for row in body])


def _under(head: Row, rows: list[Row]) -> Edges:
    """The edges, which are private if the header is that of messages between people."""
    edges = _of_rows(rows)
    names = tuple(str(name) for name in head if plain(name) not in _WEIGHTS)
    edges.states.is_private = chats.sign_in_names(names, are_texts=False) is not None
    return edges


def _first_named(head: Row, names: set[str]) -> int | None:
    return next((column for column, name in enumerate(head) if plain(name) in names), None)


def _are_spells(head: Row, body: list[Row], source: int, target: int, spare: list[int]) -> bool:
    """Whether each row tells from when to when something else was in some state."""
    ends = [[row[column] for row in body] for column in (source, target)]
    if not spare or not body:
        return False
    if any(map(moments.look_like_moments, ends)):
        return True
    if set(ends[0]).isdisjoint(ends[1]) and plain(head[source]) != "from":
        is_mixed = moments.are_numbers(ends[0]) != moments.are_numbers(ends[1])
        if is_mixed or any((number_in(cell) or 0) % 1 for cell in ends[0][:50]):
            return True
    has_state = any(
        plain(head[column]) in ("state", "status")
        or not moments.are_numbers(row[column] for row in body)
        for column in spare
    )
    return has_state and plain(head[source]) == "start" and moments.are_numbers(ends[0])


def _weight_column(head: Row, body: list[Row], spare: list[int]) -> int | None:
    found = [
        column
        for column in spare
        if head[column] != ""
        and not _is_id_or_time(head[column])
        and any(row[column] and number_in(row[column]) is not None for row in body)
    ]
    if len(found) > 1:
        doubt = " or ".join(repr(head[column]) for column in found)
        raise InputError(f"the weights may be in {doubt}. Call their column weight.")
    return found[0] if found else None


def _is_id_or_time(name: Any) -> bool:
    return event_names.is_id(name) or event_names.is_time(name)


def ends_in_weights(head: Row) -> bool:
    """Whether a header such as `i,j,count` names no states, however square the table is."""
    return len(head) == 3 and plain(head[2]) in _WEIGHTS - {"p", "n", "value"}


def by_position(rows: list[Row], are_surely_edges: bool) -> Edges:
    """The edges in rows of two or three cells, under a header of other words or under none."""
    head, *body = rows
    if _has_header(head, body):
        is_weighed = len(head) == 3 and plain(head[2]) in _WEIGHTS - {"value"}
        is_told = is_weighed and not any(map(_is_id_or_time, head[:2]))
        if not (are_surely_edges or is_told or _show_that_they_are_edges(body)):
            raise InputError(_IN_DOUBT)
        if len(head) == 3 and _is_id_or_time(head[2]):
            return _under(head, [row[:2] for row in body])
        if len(head) == 2 and len(body) < 10:  # among more, an edge would have company
            warnings.warn(
                f"The row {head[0]!r}, {head[1]!r} is taken for a header. If it is an edge, "
                "put the header from,to above it.",
                MarkoviaWarning,
                stacklevel=1,
            )
        return _under(head, body)
    if not (are_surely_edges or _show_that_they_are_edges(rows)):
        raise InputError(_IN_DOUBT)
    return _of_rows(rows)


def _has_header(head: Row, body: list[Row]) -> bool:
    if not body or (len(head) == 3 and number_in(head[2]) is not None):
        return False
    if all(number_in(cell) is not None for cell in head):
        return False
    return {cell for row in body for cell in row[:2]}.isdisjoint(head[:2])


def _show_that_they_are_edges(rows: list[Row]) -> bool:
    sources, targets = ([row[column] for row in rows] for column in (0, 1))
    if moments.look_like_moments(sources) or moments.look_like_moments(targets):
        return False
    # An id, a time and a state may well be the same number, but not the same word.
    if any(number_in(state) is None for state in set(sources) & set(targets)):
        return True
    if any((number_in(state) or 0) % 1 for state in {*sources, *targets}):
        return False
    if len(rows) == 1:
        return all(number_in(state) is None for state in rows[0][:2])
    has_fractions = any((number_in(weight) or 0) % 1 for row in rows for weight in row[2:])
    return has_fractions and _weights_are_probabilities(rows)


def _weights_are_probabilities(rows: list[Row]) -> bool:
    weights = defaultdict(list)
    for source, _, *weight in rows:
        weights[source].extend(weight)
    return are_probabilities(list(weights.values()))


def _of_rows(rows: list[Row]) -> Edges:
    if rows and plain(rows[-1][0]) in TOTALS and rows[-1][1] == "":
        rows = rows[:-1]
    writing_down.check_thousands([weight for row in rows for weight in row[2:]])
    for row in rows:
        if "" in row or None in row:
            raise InputError(f"Row {row[0]!r} has an empty cell. Give each edge all its values.")
    marks = sorted(filter(is_missing_mark, {state for row in rows for state in row[:2]}), key=str)
    # Whoever worked out a state's probabilities meant it as a state.
    if marks and not _weights_are_probabilities(rows):
        raise InputError(
            f"some edges lead from or to {marks[0]!r}, which usually stands for a missing value. "
            "Remove those rows, or if it is a state, give it another name."
        )
    edges = writing_down.of_triples(
        (source, target, weight_of(weight[0], source, target) if weight else 1)
        for source, target, *weight in rows
    )
    if len(rows) == len(edges.states) ** 2 and edges.weights.max(initial=0) <= 1:
        writing_down.check_as_matrix(edges)  # it is one, written out cell by cell
    return edges
