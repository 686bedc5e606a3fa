"""Find where a regular series, with a row for each day or hour, lacks some of its rows.

Irregular events may be any time apart, so only a long and nearly even series counts as regular.
"""

from __future__ import annotations

from datetime import date
from itertools import pairwise
from statistics import median_low
from typing import Any

from markovia.readers.event_logs.event_names import CALENDAR
from markovia.readers.event_logs.event_times import Clock, Rows, unit_of

_FEWEST_STEPS = 10  # in the average sequence
_EVEN_SHARE = 0.9  # of the steps; trading days, which skip weekends, have 0.8
_LEEWAY = 0.15  # of a step, since months differ in length


def rows_after_gaps(clock: Clock, sequences: list[Rows]) -> set[int]:
    """The rows that come more than one step after the row before. The sequences are in order."""
    if sum(map(len, sequences)) < (_FEWEST_STEPS + 1) * len(sequences):
        return set()
    times = _on_one_scale(clock)
    if not times or not sequences:
        return set()
    steps = {
        later: times[later] - times[earlier]
        for rows in sequences
        for earlier, later in pairwise(rows)
    }
    usual = median_low(steps.values())
    even = sum(abs(step - usual) < _LEEWAY * usual for step in steps.values())
    if even < _EVEN_SHARE * len(steps):
        return set()
    return {row for row, step in steps.items() if step > 1.5 * usual}


def _on_one_scale(clock: Clock) -> list[Any] | None:
    """The times as numbers whose differences are durations, if they can be had."""
    units = tuple(map(unit_of, clock.columns))
    if units == ("date",):
        return clock.keys
    if units == ("date", "clock"):
        return [day + time for day, time in clock.keys]
    if units == ("year", "month"):
        return [12 * year + month for year, month in clock.keys]
    if clock.unit == "day" and len(units) > 1:
        return _days(units, clock.keys)
    # Larger numbers may be dates such as 20270131, which leap at the end of each month.
    if len(units) == 1 and clock.unit in CALENDAR and max(clock.keys) < 10_000:
        return clock.keys
    return None


def _days(units: tuple[str, ...], keys: list[Any]) -> list[int] | None:
    """Days that are given in parts. A year or a month that never changes is not among those."""
    if not set(units) <= {"year", "month", "day"}:
        return None
    usual_year = 2000 if (2, 29) in keys else 2001  # a leap year only if it must be
    days = []
    for key in keys:
        parts = dict(zip(units, key, strict=True))
        try:
            first_of_month = date(parts.get("year", usual_year), parts.get("month", 1), 1)
        except (TypeError, ValueError, OverflowError):
            return None
        days.append(first_of_month.toordinal() + parts["day"])
    return days
