"""Find where a regular series, with a row for each day or hour, lacks some of its rows.

Irregular events may be any time apart, so only a long and nearly even series counts as regular.
"""

from __future__ import annotations

from datetime import date
from itertools import pairwise
from statistics import median_low
from typing import Any

from markovia.readers.event_logs.event_names import CALENDAR
from markovia.readers.event_logs.event_times import Ordering, Rows, unit_of

_FEWEST_STEPS = 10  # in the average sequence
_EVEN_SHARE = 0.9  # the share of steps that must be even; trading days have only 0.8
_LEEWAY = 0.15  # the share by which an even step may differ, since months differ in length


def rows_after_gaps(ordering: Ordering, sequences: list[Rows]) -> set[int]:
    """The rows that come more than one step after the row before. Each sequence must be sorted."""
    if sum(map(len, sequences)) < (_FEWEST_STEPS + 1) * len(sequences):
        return set()
    times = _on_one_scale(ordering)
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


def _on_one_scale(ordering: Ordering) -> list[Any] | None:
    """The times as numbers whose differences are durations, if they can be had."""
    units = tuple(map(unit_of, ordering.columns))
    if units == ("date",):
        return ordering.keys
    if units == ("date", "clock"):
        return [day + time for day, time in ordering.keys]
    if units == ("year", "month"):
        return [12 * year + month for year, month in ordering.keys]
    if ordering.unit == "day" and len(units) > 1:
        return _days(units, ordering.keys)
    # Larger numbers may be dates such as 20270131, which leap at the end of each month.
    if len(units) == 1 and ordering.unit in CALENDAR and max(ordering.keys) < 10_000:
        return ordering.keys
    return None


def _days(units: tuple[str, ...], keys: list[Any]) -> list[int] | None:
    """Number the days that are given as year, month and day. The first two may be absent."""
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
