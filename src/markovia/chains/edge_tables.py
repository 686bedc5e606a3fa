"""Read a table that lists one edge in each row: from, to, and perhaps a weight.

An event log has the same shape, so something must show that the rows are edges: the header,
two columns that share their states' names, or weights that are each state's probabilities.
A header must also say which way the edges lead.
"""

from __future__ import annotations

from collections import defaultdict

from markovia.chains import constructors, edge_names
from markovia.chains.constructors import Edges, number_in, weight_of
from markovia.chains.matrix_tables import EVENT_LOG_HINT, TOTALS, Row, are_probabilities
from markovia.common.errors import InputError
from markovia.readers import chats
from markovia.readers.event_logs import event_names
from markovia.readers.tables import dates
from markovia.readers.tables.column_names import plain
from markovia.readers.tables.missing import is_missing_mark

_USUAL_STATES = {"start", "end", "new", "old"}  # common as states, and also in headers
_IN_DOUBT = (
    f"this may be an event log, and not a list of edges. {EVENT_LOG_HINT} "
    "If it lists edges, give it the header from,to,weight (or from,to)."
)


def with_named_columns(head: Row, body: list[Row]) -> Edges | None:
    """Read rows as edges if the header names a source and a target column, such as `from,to`.

    Returns None if it does not. `head` is the table's first row, and `body` holds the others.
    """
    pairs = edge_names.directed_pairs(head)
    if len(pairs) != 1:
        return None  # there may be several, as with the columns previous, current and next
    source, target = pairs[0]
    is_weighed = len(head) == 3 and head[2] and number_in(head[2]) is not None
    may_be_edge = is_weighed or (len(head) == 2 and edge_names.subject(head[source]))
    if may_be_edge and any(cell in head[:2] for row in body for cell in row[:2]):
        return None  # the first row is itself an edge, such as start,end
    if _are_time_spans(head, body, source, target):
        raise InputError(
            f"{head[source]!r} and {head[target]!r} seem to hold times or measurements. "
            f"{EVENT_LOG_HINT} If they hold states, keep only them and the weights."
        )
    return _in_columns(head, body, source, target)


def _in_columns(head: Row, body: list[Row], source: int, target: int) -> Edges:
    """Read one edge per row, from the columns with the indices `source` and `target`.

    The states are marked as private if the header suggests messages between people.
    """
    spare = [column for column in range(len(head)) if column not in (source, target)]
    weight = _weight_column(head, body, spare)
    columns = [source, target] if weight is None else [source, target, weight]
    edges = _of_rows([[row[column] for column in columns] for row in body])
    names = tuple(str(name) for name in head if not edge_names.is_weight(name))
    edges.states.is_private = chats.evidence_in_names(names, are_texts=False) is not None
    return edges


def _are_time_spans(head: Row, body: list[Row], source: int, target: int) -> bool:
    """Whether the two columns hold the start and end times of something, instead of two states.

    An example is `status,start_date,end_date`.
    """
    ends = [[row[column] for row in body] for column in (source, target)]
    others = [column for column in range(len(head)) if column not in (source, target)]
    spare = [column for column in others if not edge_names.is_weight(head[column])]
    has_subject = bool(edge_names.subject(head[source]))  # as start_date or price_before has
    if not body or not (spare or has_subject):
        return False
    if any(map(dates.look_like_moments, ends)):
        return True
    if set(ends[0]).isdisjoint(ends[1]) and plain(head[source]) != "from":
        is_mixed = dates.are_numbers(ends[0]) != dates.are_numbers(ends[1])
        if is_mixed or any((number_in(cell) or 0) % 1 for cell in ends[0][:50]):
            return True
    has_state = any(
        plain(head[column]) in ("state", "status")
        or not dates.are_numbers(row[column] for row in body)
        for column in spare
    )
    may_be_measured = has_subject or plain(head[source]) == "start"
    return has_state and may_be_measured and dates.are_numbers(ends[0])


def _weight_column(head: Row, body: list[Row], spare: list[int]) -> int | None:
    """Return the index of the column, among `spare`, whose name says it holds weights, or None.

    Raises `InputError` if a numeric column may or may not hold weights; it could be prices.
    """
    named = [column for column in spare if edge_names.is_weight(head[column])]
    for usual in ("weight", "probability", "prob", "count"):
        for column in named:
            if plain(head[column]) == usual:
                return column
    if len(named) == 1:
        return named[0]
    doubtful = named or [
        column
        for column in spare
        if (head[column] != "" or column > 0)  # a first column without a name numbers the rows
        and not event_names.is_id_or_time(head[column])
        and any(row[column] and number_in(row[column]) is not None for row in body)
    ]
    if doubtful:
        names = " or ".join(repr(head[column]) for column in doubtful)
        raise InputError(
            f"the column {names} may or may not say how often each move is made. If it does, "
            "call it weight. If not, remove it, and each row counts once."
        )
    return None


def ends_in_weights(head: Row) -> bool:
    """Whether a header has three names and only the last means a weight, as in `i,j,count`."""
    return (
        len(head) == 3
        and edge_names.is_surely_weight(head[2])
        and not any(map(edge_names.is_surely_weight, head[:2]))
    )


def by_position(rows: list[Row], are_surely_edges: bool) -> Edges:
    """Read rows of two or three cells as edges, when the header is unfamiliar or missing.

    Raises `InputError` if the rows could be an event log instead, unless `are_surely_edges` is set.
    """
    head, *body = rows
    has_header = _has_header(head, body)
    if not (are_surely_edges or _look_like_edges(body if has_header else rows)):
        raise InputError(_IN_DOUBT)
    if not has_header:
        return _of_rows(rows)
    first, second = map(edge_names.side, head[:2])
    may_be_edge = len(head) == 2 and not _USUAL_STATES.isdisjoint(map(plain, head))
    has_third_side = len(head) == 3 and edge_names.side(head[2]) != 0
    if first == second or may_be_edge or has_third_side:
        raise InputError(
            f"the first row, {', '.join(map(str, head)):.200}, does not say which way the edges "
            "lead. Make the header from,to,weight (or from,to), in the order that fits the "
            f"columns; if that row is an edge, put the header above it. {EVENT_LOG_HINT}"
        )
    return _in_columns(head, body, 0, 1) if first < second else _in_columns(head, body, 1, 0)


def _has_header(head: Row, body: list[Row]) -> bool:
    if not body or (len(head) == 3 and number_in(head[2]) is not None):
        return False
    if all(number_in(cell) is not None for cell in head):
        return False
    return {cell for row in body for cell in row[:2]}.isdisjoint(head[:2])


def _look_like_edges(rows: list[Row]) -> bool:
    """Whether the values show clearly that the rows are edges, and not the events of a log."""
    sources, targets = ([row[column] for row in rows] for column in (0, 1))
    if dates.look_like_moments(sources) or dates.look_like_moments(targets):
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
    """Read rows of `from, to` or `from, to, weight`."""
    if rows and plain(rows[-1][0]) in TOTALS and rows[-1][1] == "":
        rows = rows[:-1]
    constructors.check_thousands([weight for row in rows for weight in row[2:]])
    for row in rows:
        if "" in row or None in row:
            raise InputError(f"Row {row[0]!r} has an empty cell. Give each edge all its values.")
    marks = sorted(filter(is_missing_mark, {state for row in rows for state in row[:2]}), key=str)
    # If the weights are probabilities, somebody has already taken NA or the like for a state.
    if marks and not _weights_are_probabilities(rows):
        raise InputError(
            f"some edges lead from or to {marks[0]!r}, which usually stands for a missing value. "
            "Remove those rows, or if it is a state, give it another name."
        )
    weights = [weight_of(weight[0], a, b) if weight else 1 for a, b, *weight in rows]
    edges = constructors.of_pairs(((a, b) for a, b, *_ in rows), weights)
    if len(rows) == len(edges.states) ** 2 and edges.weights.max(initial=0) <= 1:
        constructors.check_as_matrix(edges)  # this is a matrix, written out cell by cell
    return edges
