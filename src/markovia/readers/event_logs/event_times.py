"""Find the columns that give the time order of an event log's rows, or raise if it is unclear."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

from markovia.common.errors import InputError
from markovia.readers.event_logs import event_names
from markovia.readers.event_logs.event_groups import Column
from markovia.readers.event_logs.event_names import CALENDAR, words_of
from markovia.readers.job import Job
from markovia.readers.tables import dates

Rows = list[int]  # the indices of the rows of one sequence

_DAY = 86_400  # seconds
# A drop of at least this much may be a wrap-around, as from month 12 to month 1.
_WRAPS = {"quarter": 3, "month": 7, "week": 27, "day": 6, "hour": 12, "clock": _DAY // 2}
_UNITS = (*CALENDAR[:4], "date", "day", "hour", "clock", "time", *CALENDAR[-2:])
# Unix times, in seconds down to nanoseconds, and days written as 20270131.
_TIME_RANGES = [(5 * 10 ** (8 + digits), 3 * 10 ** (9 + digits)) for digits in (0, 3, 6, 9)]
_TIME_RANGES.append((1950_01_01, 2099_12_31))


class Ordering(NamedTuple):
    """One way to order the rows: by a column, or by several such as year, month and day."""

    columns: list[Column]
    keys: list[Any]  # the sort key of each row
    unit: str = ""  # the smallest unit of time in the columns, from _UNITS, or "" if unknown
    is_sure: bool = True  # whether the columns surely hold the time of the events

    @property
    def name(self) -> str:
        return " and ".join(repr(column.name) for column in self.columns)


def named(column: Column, others: list[Column], job: Job) -> Ordering:
    """Return the ordering by `column`, which the user named as the time column.

    If it holds dates and one of `others` holds times of day, or the reverse, the two are combined.
    """
    ordering = _ordering_by(column, job)
    partners = {"date": ("clock",), "clock": ("date",), "time": ("date",)}.get(ordering.unit, ())
    found = [one for one in others if unit_of(one) in partners and _is_surely_time(one)]
    if len(found) > 1:
        found = [one for one in found if words_of(one.name) in (["date"], ["time"])]
    if len(found) == 1 and (ordering.unit != "date" or _are_days(ordering.keys)):
        return _joined([ordering, _ordering_by(found[0], job)])
    return ordering


def find(columns: list[Column], sequences: list[Rows], job: Job) -> Ordering | None:
    """Guess which columns give the order of the events, from their names and values.

    Returns None to keep the file's order, and raises `InputError` if the user must choose.
    """
    orderings = _with_parts_joined(list(_candidates(columns, sequences, job)))
    sure = [one for one in orderings if one.is_sure and not _may_wrap(one, sequences)]
    for ordering in sure:
        ordered = [in_order(rows, ordering.keys) for rows in sequences] if len(sure) > 1 else []
        if all(_rises(other.keys, ordered) for other in sure):
            return ordering
    if sure:
        _ask(sure, job)
    if disagreeing := [one for one in orderings if not _rises(one.keys, sequences)]:
        _ask(disagreeing, job)
    return None


def in_order(rows: Rows, keys: list[Any]) -> Rows:
    return sorted(rows, key=keys.__getitem__)


def is_newest_first(ordering: Ordering, sequences: list[Rows]) -> bool:
    """Whether the file runs backward in time. Events at the same time are then reversed too."""
    if not _rises(ordering.keys, sequences, operator.ge):
        return False
    return sum(len({ordering.keys[row] for row in rows}) - 1 for rows in sequences) > 1


def restarts(ordering: Ordering, sequences: list[Rows]) -> bool:
    """Whether times are out of order and often repeat, as in 1, 2, 3, 1, 2, 3.

    That suggests that several series have been put one after another.
    """
    if _rises(ordering.keys, sequences) or _rises(ordering.keys, sequences, operator.ge):
        return False
    distinct = sum(len({ordering.keys[row] for row in rows}) for rows in sequences)
    return 4 * distinct <= 3 * len(ordering.keys)


def is_regular(ordering: Ordering) -> bool:
    """Whether the log looks like periodic readings, such as daily weather, and not like events.

    No time may occur twice. The times must also be whole dates or calendar units, in which gaps are
    allowed, or else be evenly spaced at least an hour apart.
    """
    if not ordering.unit or ordering.unit == "time" or len(set(ordering.keys)) < len(ordering.keys):
        return False
    if len(ordering.columns) > 1:
        return ordering.unit in CALENDAR
    steps = {later - earlier for earlier, later in pairwise(sorted(ordering.keys))}
    is_even = len(steps) == 1 and min(steps) >= 3600
    return is_even or ordering.unit in CALENDAR or _are_days(ordering.keys)


def _are_days(keys: list[Any]) -> bool:
    return all(key % _DAY == 0 for key in keys)


def _ask(orderings: list[Ordering], job: Job) -> NoReturn:
    names = " or ".join(ordering.name for ordering in orderings[:6])
    raise InputError(
        f"{job.name}: the events may be ordered by {names}. Name their column with "
        "--time-column, or pass --time-column '' to keep the order of the file."
    )


def _candidates(columns: list[Column], sequences: list[Rows], job: Job) -> Iterator[Ordering]:
    """Yield an ordering for each column that is, or may be, the time of the events."""
    for column in columns:
        is_sure = _is_surely_time(column)
        if not is_sure and not _may_be_time(column, sequences):
            continue
        if all(len({column.cells[row] for row in rows}) == 1 for rows in sequences):
            continue  # a date of birth, say, which orders nothing
        try:
            yield _ordering_by(column, job)._replace(is_sure=is_sure)
        except InputError as error:
            if isinstance(error, dates.UnclearDates):
                raise
            if is_sure:
                remedy = "Or name another --time-column; '' keeps the order of the file."
                raise InputError(f"{error} {remedy}") from None


def _is_surely_time(column: Column) -> bool:
    words = set(words_of(column.name))
    if dates.look_like_moments(column.cells):
        if words & event_names.DURATIONS - {"on"} or words & {"birth", "dob", "due", "expiry"}:
            return False
        # A column that most events lack, such as when they were closed, is not their time.
        return 2 * column.cells.count(None) < len(column.cells)
    bare = words - event_names.MOMENT_DETAILS - event_names.ID_WORDS
    if bare and bare <= event_names.MOMENTS:
        return any(cell is not None for cell in column.cells)
    is_counter = len(bare) == 1 and bare <= event_names.COUNTERS | set(CALENDAR)
    return is_counter and dates.are_counts(column.cells) and None not in column.cells


def _may_be_time(column: Column, sequences: list[Rows]) -> bool:
    """Whether a column's name or its numbers suggest times, without proving it."""
    if None in column.cells:
        return False
    if event_names.is_time(column.name) or event_names.is_time_passed(column.name):
        return any(character.isdigit() for character in str(column.cells[0]))
    if not dates.are_whole_numbers(column.cells[:50]):
        return False
    try:
        numbers = list(map(int, column.cells))
    except ValueError, TypeError:
        return False
    if any(least <= min(numbers) and max(numbers) <= most for least, most in _TIME_RANGES):
        return not event_names.is_id(column.name)
    return len(numbers) > 2 and all(_are_consecutive(numbers, rows) for rows in sequences)


def _are_consecutive(numbers: list[int], rows: Rows) -> bool:
    own = {numbers[row] for row in rows}
    return len(own) == len(rows) == max(own) - min(own) + 1


def unit_of(column: Column) -> str:
    """Return a column's unit of time: "date", "clock" (time of day), one like "week", or ""."""
    if dates.look_like_clocks(column.cells):
        return "clock"
    if dates.look_like_dates(column.cells):
        return "date"
    words = [word for word in words_of(column.name) if word not in event_names.ID_WORDS]
    return words[0] if len(words) == 1 and words[0] in _UNITS else ""


def _ordering_by(column: Column, job: Job) -> Ordering:
    source = f"{job.name}, column {column.name!r}"
    for number, cell in enumerate(column.cells, 1):
        if cell is None or cell != cell:
            raise InputError(f"{source}: event {number:,} has no time. Fill it in.")
    keys = dates.sort_keys(column.cells, job.options.date_order, source)
    return Ordering([column], keys, unit_of(column))


def _with_parts_joined(orderings: list[Ordering]) -> list[Ordering]:
    """Merge the orderings that are parts of one time: year, month and day, or date and clock.

    Other orderings are returned as they are.
    """
    parts = [one for one in orderings if one.unit and one.is_sure]
    units = [one.unit for one in parts]
    if len(set(units)) < len(units):
        return orderings
    spare: tuple[str, ...] = ()
    if "date" in units:  # a full date makes a column for its year, month or day redundant
        has_time = not _are_days(parts[units.index("date")].keys)
        spare = (*CALENDAR, "clock") if has_time else CALENDAR[:5]
    elif "month" in units and "day" in units:
        spare = ("week",)
    needed = [one for one in parts if one.unit not in spare]
    others = [one for one in orderings if not (one.unit and one.is_sure)]
    return [_joined(needed), *others] if needed else others


def _joined(parts: list[Ordering]) -> Ordering:
    if len(parts) == 1:
        return parts[0]
    parts = sorted(parts, key=lambda part: _UNITS.index(part.unit))
    keys = list(zip(*(part.keys for part in parts), strict=True))
    return Ordering([part.columns[0] for part in parts], keys, parts[-1].unit)


def _may_wrap(ordering: Ordering, sequences: list[Rows]) -> bool:
    """Whether times may wrap around, as months do in 11, 12, 1, 2, making it unsafe to sort."""
    wrap = _WRAPS.get(unit_of(ordering.columns[0]))
    if wrap is None:
        return False
    keys = ordering.keys if len(ordering.columns) == 1 else [key[0] for key in ordering.keys]
    if ordering.unit == "day" and max(keys) > 31:
        return False
    moves = (move for rows in sequences for move in pairwise(rows))
    return any(keys[earlier] - keys[later] >= wrap for earlier, later in moves)


def _rises(keys: list[Any], sequences: list[Rows], compare: Any = operator.le) -> bool:
    """Whether the rows' `keys` never decrease within any sequence.

    With `compare=operator.ge`, it tests that they never increase.
    """
    for rows in sequences:
        own = list(map(keys.__getitem__, rows))
        if not all(map(compare, own, own[1:], strict=False)):
            return False
    return True
