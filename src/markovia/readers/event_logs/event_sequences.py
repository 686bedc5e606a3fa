"""Turn an event log, a table with one row for each event, into sequences of states.

    ticket  day  status
    t1      2    done
    t2      1    open        [open, done]
    t1      1    open   ->   [open]
    t2      2    NA          [done]
    t2      3    done

`event_groups` finds the column that tells sequences apart, `event_times` the one that orders
them, and `missing` and `event_gaps` the places at which they break.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

from markovia.common.errors import InputError
from markovia.readers.event_logs import event_gaps, event_groups, event_times
from markovia.readers.event_logs.event_groups import Column
from markovia.readers.event_logs.event_times import Ordering, Rows
from markovia.readers.job import Job
from markovia.readers.tables.columns import named
from markovia.readers.tables.missing import is_missing_mark, missing_among, split_at_gaps

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum)\b")


def sequences(
    names: Sequence[str], table: list[list[Any]], roles: dict[str, int], job: Job
) -> list[list[Any]]:
    """Group the events, sort each group by time, and cut it wherever a state is missing.

    `table` has every column's cells, with None for an empty one. `roles` has the numbers of the
    columns that the options name.
    """
    cells = list(map(_spelled_alike, table))
    states = _with_gaps(cells[roles["state"]], job)
    gaps = states.count(None)
    job.tally.skipped["missing states"] += gaps
    if gaps == len(states):
        return []
    columns = [Column(name.strip(), cells[at], at == 0) for at, name in enumerate(names)]
    if gaps:
        columns, states = _without_margins(columns, states)
        columns = _with_gaps_placed(columns, states)
    groups = [columns[named(name, names, job)] for name in job.columns["group"] if name]
    spare = [one for number, one in enumerate(columns) if number not in roles.values()]

    may_guess_group = job.column("group") is None  # an empty name asks for none
    if may_guess_group and (found := event_groups.by_name(spare, states, job.name)):
        groups = [found]
    spare = [one for one in spare if one not in groups]
    rows = _rows_by_group(groups, len(states), job)

    ordering = None
    if "time" in roles:
        ordering = event_times.named(columns[roles["time"]], spare, job)
    elif job.column("time") is None:
        ordering = event_times.find(spare, rows, job)
    if may_guess_group:
        _check_grouping(groups, ordering, spare, states, rows, job)
    elif len(groups) == 1:
        event_groups.warn_of_shared_sessions(groups[0], spare, job.name)

    after_gaps: set[int] = set()
    if ordering:
        if event_times.is_newest_first(ordering, rows):
            rows = [own[::-1] for own in rows]
        rows = [event_times.in_order(own, ordering.keys) for own in rows]
        after_gaps = event_gaps.rows_after_gaps(ordering, rows)
        job.tally.skipped["moves across absent rows of a regular series"] += len(after_gaps)
    runs: list[list[Any]] = []
    for own in rows:
        runs += split_at_gaps(_states_in(own, states, after_gaps), {None})
    job.tally.read[_description(columns[roles["state"]], groups, ordering)] += sum(map(len, runs))
    return runs


def _states_in(rows: Rows, states: list[Any], after_gaps: set[int]) -> Iterator[Any]:
    """Yield the state of each row, with an extra None before each row that is in `after_gaps`."""
    for row in rows:
        if row in after_gaps:
            yield None
        yield states[row]


def _spelled_alike(cells: list[Any]) -> list[Any]:
    """Turn 1 into "1" if a JSON column has both, so that they count as one value."""
    kinds = set(map(type, cells))
    if str not in kinds or kinds.isdisjoint((int, float)):
        return cells
    texts = {cell for cell in cells if isinstance(cell, str)}
    return [str(cell) if cell is not None and str(cell) in texts else cell for cell in cells]


def _with_gaps(cells: list[Any], job: Job) -> list[Any]:
    """Return the cells of the state column, with missing values such as `NA` replaced by None."""
    distinct = set(cells)
    missing = missing_among(sorted(distinct, key=str), job.event_log.missing, job.name)
    changes: dict[Any, Any] = dict.fromkeys(missing)
    for cell in distinct - missing:
        if isinstance(cell, str) and not unicodedata.is_normalized("NFC", cell):
            changes[cell] = unicodedata.normalize("NFC", cell)
    return list(map(changes.get, cells, cells, strict=True)) if changes else cells


def _without_margins(columns: list[Column], states: list[Any]) -> tuple[list[Column], list[Any]]:
    """Return the columns and states without the non-event rows at the table's top and bottom.

    Those are rows with no state, such as a row of units under the header, or totals and notes.
    """
    events = [row for row, state in enumerate(states) if state is not None]
    margins = [*range(events[0]), *range(events[-1] + 1, len(states))]
    if not margins:
        return columns, states
    usual = [{column.cells[row] for row in events} - {None} for column in columns]
    is_kept = [True] * len(states)
    for row in margins:
        cells = [column.cells[row] for column in columns]
        is_placed = any(
            cell in seen or str(cell)[0].isdigit() for cell, seen in zip(cells, usual, strict=True)
        )
        is_kept[row] = is_placed and not _TOTAL.match(str(cells[0]))
    kept = [one._replace(cells=list(compress(one.cells, is_kept))) for one in columns]
    return kept, list(compress(states, is_kept))


def _with_gaps_placed(columns: list[Column], states: list[Any]) -> list[Column]:
    """Return the columns with the empty cells of each stateless row copied from the row above.

    That gives the row a time and a group, so that it breaks the right sequence at the right place.
    """
    gaps = [row for row, state in enumerate(states) if state is None]
    first = next(row for row, state in enumerate(states) if state is not None)
    placed = []
    for column in columns:
        filled = list(column.cells)
        for row in gaps:
            if is_missing_mark(filled[row]):
                filled[row] = filled[row - 1 if row else first]
        placed.append(column._replace(cells=filled))
    return placed


def _rows_by_group(groups: list[Column], size: int, job: Job) -> list[Rows]:
    """Return a list of row indices for each distinct combination of values in the `groups` columns.

    `size` is the number of rows. A row whose group is missing is skipped if the user named the
    column, and is an error if the column was guessed.
    """
    if not groups:
        return [list(range(size))]
    rows: defaultdict[tuple[Any, ...], Rows] = defaultdict(list)
    for row, key in enumerate(zip(*(group.cells for group in groups), strict=True)):
        rows[key].append(row)
    for place, group in enumerate(groups):
        marks = _missing_ids({key[place] for key in rows})
        for key in [key for key in rows if key[place] in marks]:
            if job.column("group") is None:
                raise InputError(
                    f"{job.name}, column {group.name!r}: event {rows[key][0] + 1:,} has no group. "
                    f"Fill it in, or pass --group-column {group.name!r} to leave such events out."
                )
            job.tally.skipped["events without a group"] += len(rows.pop(key))
    return list(rows.values())


def _missing_ids(ids: set[Any]) -> set[Any]:
    marks = set(filter(is_missing_mark, ids))
    if "NA" in marks and all(re.fullmatch("[A-Z]{2,5}", str(one)) for one in ids - marks):
        marks.remove("NA")  # among such codes, it is a country or a region
    return marks


def _check_grouping(
    groups: list[Column],
    ordering: Ordering | None,
    spare: list[Column],
    states: list[Any],
    rows: list[Rows],
    job: Job,
) -> None:
    """Raise `InputError` if events from different sequences may have been grouped together.

    `groups` are the columns used for grouping, and `spare` are the other columns that no option
    names. `rows` has the row indices of each group.
    """
    if not groups:
        used = ordering.columns if ordering else []
        unused = [one for one in spare if one not in used]
        times = ordering.keys if ordering else None
        is_regular = ordering is not None and event_times.is_regular(ordering)
        event_groups.check_one_series(unused, states, times, is_regular, job.name)
    if ordering and event_times.restarts(ordering, rows):
        raise InputError(
            f"{job.name}: the same times come round again in {ordering.name}, so several sequences "
            "may be mixed. Name the column that tells them apart with --group-column (repeat it "
            "for several; '' for none), or pass --time-column '' to keep the file's order."
        )


def _description(state: Column, groups: list[Column], ordering: Ordering | None) -> str:
    """Return the events' label in the tally, such as `events (state 'page', group 'user')`."""
    used = [f"state {state.name!r}"]
    if groups:
        used.append("group " + " and ".join(repr(group.name) for group in groups))
    if ordering:
        used.append(f"time {ordering.name}")
    return f"events ({', '.join(used)})"
