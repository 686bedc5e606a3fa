"""Read a table that holds a transition matrix, with or without the names of its states."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import groupby, pairwise, permutations
from typing import Any

from markovia.chains import constructors
from markovia.chains.constructors import Edges, number_in
from markovia.common.errors import InputError
from markovia.readers.event_logs import event_names
from markovia.readers.tables.column_names import plain

Row = list[Any]

EVENT_LOG_HINT = "If it is an event log, name its --state-column."

TOTALS = ("total", "totals", "sum", "all", "grandtotal", "rowtotal", "rowsum")
_REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments", "description", "source")
_WIDEST_LOG = 12  # columns; a square table wider than this is never taken for an event log


def labelled(head: Row, body: list[Row]) -> Edges | None:
    """Read a matrix that has state names in its header and in a column of row labels.

    `head` is the table's first row, and `body` holds the others. Returns None for any other layout.
    """
    label_column = _label_column(head, body)
    if label_column is None:
        return None
    labels = [row[label_column] for row in body]
    key = _name_key(head, labels)
    known = set(map(key, labels))
    kept = [
        column
        for column, name in enumerate(head)
        if column != label_column and (key(name) in known or _may_be_state(name, column, body))
    ]
    kept = _without_summaries(head, body, kept, {n for n in kept if key(head[n]) not in known})
    names = [head[column] for column in kept]
    places = set(map(key, names))
    rows: dict[str, Row] = {}
    for label, row in zip(labels, body, strict=True):
        weights = [row[column] for column in kept]
        if key(label) in rows:
            raise InputError(f"there are two rows for {label!r}. Keep one. {EVENT_LOG_HINT}")
        if key(label) in places:
            rows[key(label)] = weights
        elif any(weights) and plain(label) not in TOTALS:
            raise InputError(_mismatch(label, [name for name in names if key(name) not in known]))
    _check_empty_cells(rows)
    terminal = [0] * len(names)
    return constructors.of_matrix([rows.get(key(name), terminal) for name in names], names)


def _check_empty_cells(rows: dict[str, Row]) -> None:
    """Raise `InputError` if a row with an empty cell sums to under 1 and the others sum to 1."""
    short = [label for label, row in rows.items() if "" in row and 0 < _sum(row) < 0.97]
    if short and are_probabilities([row for label, row in rows.items() if label not in short]):
        raise InputError(
            f"the row {short[0]!r} has an empty cell, and does not sum to one as the others do. "
            "Fill it in, with 0 if there is no such move."
        )


def _label_column(head: Row, body: list[Row]) -> int | None:
    """Return the index of the column that holds a matrix's row labels, or None if there is none.

    It is recognised by its cells, most of which are also the names of numeric columns.
    """
    places = {plain(name): column for column, name in enumerate(head) if name != ""}
    for column, name in enumerate(head):
        if name != "" and number_in(name) is not None:
            continue
        if len(body) > 2 * len(head) or (
            column and len(head) > _WIDEST_LOG and _is_numeric(column, body)
        ):
            continue
        labels = {plain(row[column]) for row in body if row[column] != ""}
        named = {places[label] for label in labels if label in places} - {column}
        if named and 2 * len(named) >= len(labels) and _are_weights(named, body):
            return column
    # No label matches, but an empty corner above them still shows that this is a matrix.
    is_square = len(body) == len(head) - 1 and not _is_numeric(0, body)
    if head[0] == "" and is_square and _are_weights(set(range(1, len(head))), body):
        return 0
    return None


def _is_numeric(column: int, body: list[Row]) -> bool:
    return all(number_in(row[column]) is not None for row in body)


def _are_weights(columns: set[int], body: list[Row]) -> bool:
    """Whether most cells in these columns are numbers, judging by the first 20 rows and columns."""
    cells = [row[column] for column in sorted(columns)[:20] for row in body[:20]]
    return 2 * sum(number_in(cell) is not None for cell in cells) > len(cells)


def _name_key(head: Row, labels: Row) -> Callable[[Any], str]:
    """Return the function that normalizes names, for matching row labels to column names.

    It ignores case and punctuation, unless that would make two different states equal.
    """
    for names in (head, labels):
        filled = {str(name) for name in names if name != ""}
        if len(set(map(plain, filled))) < len(filled):
            return str
    return plain


def _may_be_state(name: Any, column: int, body: list[Row]) -> bool:
    """Whether a column could hold a state's weights: it has numbers, and no name like `notes`."""
    cells = [row[column] for row in body if row[column] not in ("", None)]
    return plain(name) not in _REMARKS and any(number_in(cell) is not None for cell in cells)


def _without_summaries(head: Row, body: list[Row], kept: list[int], rowless: set[int]) -> list[int]:
    """Return the column indices in `kept`, except for row numbers, totals and sample sizes.

    `rowless` holds the indices of the columns whose names match no row label.
    """
    numbering = {column for column in rowless if _is_row_number(head[column], column, body)}
    kept = [column for column in kept if column not in numbering]
    for column in kept[::-1]:
        is_total = plain(head[column]) in TOTALS
        if not is_total and column not in rowless:
            continue
        others = [[row[one] for one in kept if one != column] for row in body]
        own = [number_in(row[column]) or 0 for row in body]
        adds_up = all(map(_is_near, map(_sum, others), own, strict=True))
        are_shares = are_probabilities(others)
        is_sample_size = are_shares and min(own) >= 1 and _sum(others[0]) < 2
        is_summary = is_total or head[column] == "" or plain(head[column]) in ("n", "count")
        if (is_total and adds_up) or is_sample_size:
            kept.remove(column)
        elif column in rowless and is_summary:
            if not adds_up and not are_shares:
                raise InputError(
                    f"the column {head[column]!r} has numbers, but is neither a state with a row "
                    "nor the rows' totals. Remove it, or give it a row."
                )
            kept.remove(column)
    return kept


def _is_row_number(name: Any, column: int, body: list[Row]) -> bool:
    """Whether a column merely numbers the rows."""
    numbers = [number_in(row[column]) for row in body]
    counts = numbers in (list(range(len(body))), list(range(1, len(body) + 1)))
    return plain(name) == "id" or (counts and (column == 0 or name == ""))


def _mismatch(label: Any, rowless: Row) -> str:
    message = f"the row {label!r} has no column of that name"
    if rowless:
        message += f", and the column {', '.join(map(repr, rowless[:5]))} has no row"
    return f"{message}. Give each state the same name in both. {EVENT_LOG_HINT}"


def unlabelled(head: Row, body: list[Row]) -> Edges | None:
    """Read a square matrix whose rows have no labels. Give None if this is not one."""
    columns = [n for n in range(len(head)) if _may_be_state(head[n], n, body)]
    if len(columns) == len(body) < len(head) and not any(map(number_in, head)):
        weights = [[row[column] for column in columns] for row in body]
        if are_probabilities(weights):  # then the other columns are remarks
            return constructors.of_matrix(weights, [head[column] for column in columns])
    if len(body) not in (len(head), len(head) - 1):
        return None
    if not all(_is_numeric(column, body) for column in range(len(head))):
        return None
    has_names = None in map(number_in, head)
    if len(body) == len(head):
        if _is_stochastic(body):
            return constructors.of_matrix(body, head)
        if has_names and may_be_log(head, body):
            raise InputError(
                f"this may be a matrix or a log. {EVENT_LOG_HINT} "
                "If it is a matrix, begin each row with its state."
            )
        return constructors.of_matrix(body, head) if has_names or len(head) > 3 else None
    if has_names:
        return None
    rows = [head, *body]
    may_be_list = len(head) <= 3 or _times_rise_within_ids(*_number_columns([r[:2] for r in rows]))
    if may_be_list and not _is_stochastic(rows):
        raise InputError(
            "this may be a matrix, a list of edges or a log. Add a header, or labels. "
            f"{EVENT_LOG_HINT}"
        )
    return constructors.of_matrix(rows, None)


def may_be_log(head: Row, body: list[Row]) -> bool:
    """Whether a square table of numbers may be an event log: a column looks like ids or times."""
    if len(head) > _WIDEST_LOG:
        return False
    has_log_name = any(map(event_names.is_id_or_time, head))
    # Columns that are all called "step 1", "step 2" and so on are states, not ids and times.
    first_words = {words[0] for words in map(event_names.words_of, head) if words}
    if len(first_words) > 1 and (has_log_name or {"state", "status"} & set(map(plain, head))):
        return True
    columns = _number_columns(body)
    if len(body) > 2 and all(earlier < later for earlier, later in pairwise(columns[0])):
        return True
    return any(_times_rise_within_ids(ids, times) for ids, times in permutations(columns[:3], 2))


def _number_columns(rows: list[Row]) -> list[list[float]]:
    return [[number_in(cell) or 0 for cell in column] for column in zip(*rows, strict=True)]


def _times_rise_within_ids(ids: list[float], times: list[float]) -> bool:
    """Whether two columns look like a log's: within each id, the times rise from the same start."""
    blocks = [
        [time for _, time in rows]
        for _, rows in groupby(zip(ids, times, strict=True), lambda row: row[0])
    ]
    return (
        len(set(ids)) == len(blocks) < len(ids)
        and len({block[0] for block in blocks}) == 1
        and all(earlier < later for block in blocks for earlier, later in pairwise(block))
    )


def _is_stochastic(rows: list[Row]) -> bool:
    """Whether all the rows, or all the columns, sum to 1 (or to 100).

    Columns count too, so that a transposed matrix is recognised and later gets a helpful error.
    """
    return are_probabilities(rows) or are_probabilities(_number_columns(rows))


def are_probabilities(rows: list[Row]) -> bool:
    """Whether every row that has any weight sums to 1, or every such row to 100."""
    sums = [total for total in map(_sum, rows) if total]
    return any(all(_is_near(total, whole) for total in sums) for whole in (1, 100)) and bool(sums)


def _sum(cells: Row) -> float:
    return sum(number_in(cell) or 0 for cell in cells)


def _is_near(total: float, expected: float) -> bool:
    return math.isclose(total, expected, rel_tol=0.021)
