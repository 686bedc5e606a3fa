"""Read a chain from a CSV or JSON file that holds either a list of edges or a matrix."""

from __future__ import annotations

import os
import re
import unicodedata
from typing import Any

from markovia.chains import constructors, edge_tables, matrix_tables
from markovia.chains.constructors import Edges, number_in
from markovia.chains.matrix_tables import EVENT_LOG_HINT, Row
from markovia.common.errors import InputError
from markovia.readers import registry, streams
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job
from markovia.readers.tables import delimited, json_records, separators
from markovia.readers.tables.headers import filled

_NO_CHAIN = (
    "this is neither a list of edges (from, to, weight) nor a square matrix. "
    "For an event log, name its --state-column; for texts, their --text-column or --format text."
)


def read(path: str | os.PathLike[str], **options: Any) -> Edges:
    """Read the edges in a file, with the options of `Chain.read`."""
    job = Job.from_options(streams.name_of(os.fspath(path)), options, None)
    with streams.opened(os.fspath(path)) as stream:
        file = InputFile(stream, job)
        if is_json := file.opening.lstrip().startswith(("{", "[")):
            content = json_records.parse(file.text(), job.name)
        else:
            separator = separators.choose(file.opening, job.options.separator, job.name)
            content = [row for _, rows in delimited.row_blocks(file, separator) for row in rows]
    try:
        edges = _of_json(content) if is_json else _of_cells(content)
    except InputError as error:
        raise InputError(f"{job.name}: {error}") from None
    if job.privacy.private is not None:
        edges.states.is_private = job.privacy.private
    return edges


def _of_json(value: Any) -> Edges:
    are_surely_edges = isinstance(value, dict)
    if isinstance(value, dict):
        if registry.reader_of_records([value]):
            raise InputError("this holds posts. Train a model on it, and give that instead.")
        if isinstance(matrix := value.get("matrix"), list) and all(type(r) is list for r in matrix):
            labels = value.get("states", value.get("labels"))
            if labels is not None and not (
                type(labels) is list and set(map(type, labels)) <= {str, int, float}
            ):
                raise InputError("the states must be a list of strings or numbers.")
            return constructors.of_matrix(matrix, labels)
        edges = value.get("edges", value.get("links"))
        if not (edges and isinstance(edges, list) and isinstance(edges[0], dict | list)):
            return _of_columns(value) or constructors.of_mapping(value)
        value = edges
    if value and all(isinstance(row, dict) for row in value):
        keys = list(dict.fromkeys(key for row in value for key in row))
        return _of_rows(
            [keys, *([row.get(key) for key in keys] for row in value)], are_surely_edges
        )
    if not all(isinstance(row, list) and row for row in value):
        raise InputError(_NO_CHAIN)
    return _of_rows(value, are_surely_edges)


def _of_columns(table: dict[str, Any]) -> Edges | None:
    """Read a table that is stored by columns, as in `{"from": [...], "to": [...]}`.

    Give None if the keys are states instead, since a dict of states can have the same shape.
    """
    columns = []
    for column in table.values():
        if isinstance(column, dict) and all(map(str.isdecimal, column)):
            if not column.keys().isdisjoint(table):
                return None
            column = list(column.values())
        if not isinstance(column, list) or any(isinstance(cell, list | dict) for cell in column):
            return None
        columns.append(column)
    if len(columns) < 2 or len(set(map(len, columns))) > 1 or len(columns[0]) < 2:
        return None
    head, body = list(table), list(map(list, zip(*columns, strict=True)))
    if any(str(cell) in table for row in body for cell in row):
        return None
    if edges := edge_tables.with_named_columns(head, body):
        return edges
    is_square = len(body) == len(head) and all(
        number_in(cell) is not None for row in body for cell in row
    )
    if is_square and (
        matrix_tables.are_probabilities(columns) or not matrix_tables.may_be_log(head, body)
    ):
        return None
    raise InputError(
        f"this may be a table with the columns {', '.join(head):.200}. {EVENT_LOG_HINT} "
        "If those are states, write their moves as a list of edges."
    )


def _of_cells(rows: list[list[str]]) -> Edges:
    """Read a CSV's rows, after removing its titles, footnotes and empty columns."""

    def label(cell: str) -> str:  # `to_csv` puts a quote before what looks like a formula
        return re.sub(r"^'(?=[=+@-])", "", unicodedata.normalize("NFC", cell.strip()))

    rows = [row for row in (list(map(label, row)) for row in rows) if filled(row)]
    while len(rows) > 1 and rows[0][0] and not any(rows[0][1:]) and len(rows[-1]) > 1:  # a title
        rows = rows[1:]
    while len(rows) > 2 and _is_footnote(rows[-1]) and any(rows[0][1:]):
        rows.pop()
    width = max((at + 1 for row in rows for at, cell in enumerate(row) if cell), default=0)
    if len(rows) > 1 and _lacks_corner(rows, width):
        rows[0].insert(0, "")
    _check_widths(rows, width)
    rows = [row + [""] * (width - len(row)) for row in rows]
    used = [column for column in range(width) if any(row[column] for row in rows)]
    return _of_rows([[row[column] for column in used] for row in rows])


def _is_footnote(row: Row) -> bool:
    """Whether a row is a lone remark such as "Source: our survey", and no state's name."""
    return not any(row[1:]) and (": " in row[0] or row[0].count(" ") > 2)


def _lacks_corner(rows: list[Row], width: int) -> bool:
    """Whether the header is one cell short because it omits the top-left cell, as R's tables do."""
    head, first, *_ = rows
    if not head[0] or len(head) != width - 1 or any(len(row) < width for row in rows[1:]):
        return False
    return number_in(first[0]) is not None or number_in(first[width - 1]) is not None


def _check_widths(rows: list[Row], width: int) -> None:
    """Raise `InputError` if the shortest row lacks cells in which other rows have numbers.

    A row that lacks only text cells, such as a comment, is allowed.
    """
    shortest = min(rows, key=len, default=[])
    lacking = [cell for row in rows[1:] for cell in row[len(shortest) :] if cell]
    if any(number_in(cell) is not None for cell in lacking):
        raise InputError(
            f"Row {shortest[0]!r} has {len(shortest)} cells, where others have {width}."
        )


def _of_rows(rows: list[Row], are_surely_edges: bool = False) -> Edges:
    """Work out whether a table's rows are a matrix or a list of edges, and return its edges.

    The layouts are tried in this order: a matrix with row labels, edges under a header such as
    `from,to`, a matrix without row labels, and edges in two or three columns with an unfamiliar
    header or none. With `are_surely_edges`, the two matrix layouts are skipped.
    """
    if not rows or len(set(map(len, rows))) > 1 or not rows[0]:
        raise InputError(_NO_CHAIN)
    if any(isinstance(cell, list | dict) for row in rows for cell in row):
        raise InputError(_NO_CHAIN)
    head, *body = rows
    found = None if are_surely_edges else matrix_tables.labelled(head, body)
    found = found or edge_tables.with_named_columns(head, body)
    if not found and not are_surely_edges and not edge_tables.ends_in_weights(head):
        found = matrix_tables.unlabelled(head, body)
    if found:
        return found
    if len(head) not in (2, 3):
        raise InputError(_NO_CHAIN)
    return edge_tables.by_position(rows, are_surely_edges)
