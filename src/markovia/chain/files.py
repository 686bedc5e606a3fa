"""A chain written down in a CSV or JSON file, as a list of edges or as a matrix."""

from __future__ import annotations

import re
import unicodedata
import warnings
from typing import Any

from markovia.chain import writing_down
from markovia.chain.writing_down import Edges, number_in, weight_of
from markovia.errors import InputError, MarkoviaWarning
from markovia.readers import columns, delimited, records, streams

_ROLES = (
    {"from", "source", "src", "state", "current", "fromstate", "start", "origin"},
    {"to", "target", "dst", "next", "nextstate", "tostate", "end", "destination"},
    {"weight", "probability", "prob", "p", "count", "n", "value", "frequency"},
)
_TOTALS = ("total", "totals", "sum", "all")
_NO_CHAIN = (
    "this is neither a list of edges (from, to, weight) nor a square matrix. "
    "For an event log, name its --state-column; for texts, their --text-column or --format text."
)


def read(path: str, encoding: str | None = None) -> Edges:
    name = streams.name_of(path)
    with streams.opened(path) as stream:
        encoding, opening = streams.sniff(stream, encoding, name)
        if is_json := opening.lstrip().startswith(("{", "[")):
            content = records.parse(streams.decode(stream.read(), encoding, name), name)
        else:
            blocks = delimited.row_blocks(stream, encoding, opening, name)
            content = [row for _, rows in blocks for row in rows]
    try:
        return _of_json(content) if is_json else _of_cells(content)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _of_json(value: Any) -> Edges:
    if isinstance(value, dict):
        if records.service_of(value):
            raise InputError("this holds posts. Train a model on it, and give that instead.")
        if isinstance(matrix := value.get("matrix"), list) and all(type(r) is list for r in matrix):
            labels = value.get("states", value.get("labels"))
            if labels is not None and not (
                type(labels) is list and set(map(type, labels)) <= {str, int, float}
            ):
                raise InputError("the states must be a list of strings or numbers.")
            return writing_down.of_matrix(matrix, labels)
        edges = value.get("edges", value.get("links"))
        if not (edges and isinstance(edges, list) and isinstance(edges[0], dict | list)):
            return writing_down.of_mapping(value)
        value = edges
    if value and all(isinstance(row, dict) for row in value):
        keys = list(dict.fromkeys(key for row in value for key in row))
        return _of_rows([keys, *([row.get(key) for key in keys] for row in value)])
    if not all(isinstance(row, list) and row for row in value):
        raise InputError(_NO_CHAIN)
    return _of_rows(value)


def _of_cells(rows: list[list[str]]) -> Edges:
    def label(cell: str) -> str:  # without the quote that keeps it from being a formula
        return re.sub(r"^'(?=[=+@-])", "", unicodedata.normalize("NFC", cell.strip()))

    rows = [row for row in (list(map(label, row)) for row in rows) if any(row)]
    while len(rows) > 1 and rows[0][0] and not any(rows[0][1:]) and len(rows[-1]) > 1:  # a title
        rows = rows[1:]
    width = max((at + 1 for row in rows for at, cell in enumerate(row) if cell), default=0)
    if rows and len(rows[0]) == width - 1:  # no corner above the labels, as R writes
        rows[0].insert(0, "")
    for row in rows:
        if len(row) < width:
            raise InputError(f"Row {row[0]!r} has {len(row)} cells, where others have {width}.")
    return _of_rows([row[:width] for row in rows])


def _of_rows(rows: list[list[Any]]) -> Edges:
    if not rows or len(set(map(len, rows))) > 1 or not rows[0]:
        raise InputError(_NO_CHAIN)
    if any(isinstance(cell, list | dict) for row in rows for cell in row):
        raise InputError(_NO_CHAIN)
    head, *body = rows
    if edges := _of_labelled_matrix(head, body) or _of_named_columns(head, body):
        return edges
    if all(number_in(cell) is not None for row in body for cell in row):
        sums = [sum(map(_number, row)) for row in body]
        is_plain = len(head) > 3 or all(abs(total - 1) < 0.02 for total in sums)
        if len(body) == len(head) and (is_plain or None in map(number_in, head)):
            return writing_down.of_matrix(body, head)
        if len(rows) == len(head):
            if not is_plain:
                raise InputError(
                    "this may be a matrix or a list of edges. Add a header, or labels."
                )
            return writing_down.of_matrix(rows, None)
    if len(head) not in (2, 3):
        raise InputError(_NO_CHAIN)
    states = {cell for row in body for cell in row[:2]}
    is_header = (
        body and states.isdisjoint(head[:2]) and (len(head) == 2 or number_in(head[2]) is None)
    )
    listed = body if is_header else rows
    is_apart = len(listed) > 3 and {row[0] for row in listed}.isdisjoint(row[1] for row in listed)
    if is_apart or any(_number(state) % 1 for state in states):
        raise InputError(_NO_CHAIN)
    if is_header and len(head) == 2 and len(body) < 10:  # among more, an edge would have company
        warnings.warn(
            f"The row {head[0]!r}, {head[1]!r} is taken for a header. If it is an edge, "
            "put the header from,to above it.",
            MarkoviaWarning,
            stacklevel=1,
        )
    return _of_edges(listed)


def _number(cell: object) -> float:
    return number_in(cell) or 0


def _of_labelled_matrix(head: list[Any], body: list[list[Any]]) -> Edges | None:
    """Rows are matched to columns by name. A row and a column of totals are left out."""
    if head[0] and number_in(head[0]) is not None:
        return None
    if (
        columns.plain(head[-1]) in _TOTALS
        and len(head) > 2
        and all(abs(sum(map(_number, row[1:-1])) - _number(row[-1])) < 0.02 for row in body)
    ):
        head, body = head[:-1], [row[:-1] for row in body if columns.plain(row[0]) not in _TOTALS]
    for same in (str, columns.plain):
        names, by_name = list(map(same, head[1:])), {same(row[0]): row[1:] for row in body}
        if body and len(by_name) == len(body) and by_name.keys() <= set(names):
            is_edge = len(head) == 3 and any(number_in(row[1]) is None for row in body)
            blank = [0] * len(names)
            return (
                None
                if is_edge
                else writing_down.of_matrix([by_name.get(n, blank) for n in names], head[1:])
            )
    return None


def _of_named_columns(head: list[Any], body: list[list[Any]]) -> Edges | None:
    plains = list(map(columns.plain, head))
    named = [next((at for at, name in enumerate(plains) if name in role), None) for role in _ROLES]
    if None in named[:2]:
        return None
    is_weighed = len(head) == 3 and head[2] and number_in(head[2]) is not None
    if is_weighed and any(cell in head[:2] for row in body for cell in row[:2]):
        return None  # an edge between states called start and end, say
    if named[2] is None:
        spare = [at for at, name in enumerate(plains) if at not in named and name not in ("", "id")]
        spare = [
            at for at in spare if any(row[at] and number_in(row[at]) is not None for row in body)
        ]
        if len(spare) > 1:
            doubt = " or ".join(repr(head[at]) for at in spare)
            raise InputError(f"the weights may be in {doubt}. Call their column weight.")
        named[2] = spare[0] if spare else None
    return _of_edges([[row[at] for at in named if at is not None] for row in body])


def _of_edges(rows: list[list[Any]]) -> Edges:
    for row in rows:
        if "" in row or None in row:
            raise InputError(f"Row {row[0]!r} has an empty cell. Give each edge all its values.")
    return writing_down.of_triples((a, b, weight_of([*rest, 1][0], a, b)) for a, b, *rest in rows)
