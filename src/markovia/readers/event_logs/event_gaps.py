"""Find the missing rows in a regularly spaced series, such as a daily record that skips a day.

Irregular events may be any time apart, so only a long, almost evenly spaced series is checked.
"""

from __future__ import annotations

from datetime import date
from itertools import pairwise
from statistics import median_low
from typing import Any

from markovia.readers.event_logs.event_names import CALENDAR
from markovia.readers.event_logs.event_times import Ordering, Rows, unit_of

_FEWEST_STEPS = 10  # the average sequence must have this many steps for gaps to be looked for
_EVEN_SHARE = 0.9  # the fraction of steps that must have the usual length; trading days have 0.8
_LEEWAY = 0.15  # how far a step may be from the usual length, as a fraction; months vary in length


def rows_after_gaps(ordering: Ordering, sequences: list[Rows]) -> set[int]:
    """Return the indices of the rows that follow a gap, as day 5 does in days 1, 2, 3, 5, 6.

    Each of `sequences` is a list of row indices, sorted by time. The result is empty unless the
    series is long and almost evenly spaced.
    """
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
    """Return each row's time as one number, so that subtracting gives a duration, or else None."""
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
    """Convert each key, such as `(year, month, day)`, to a count of days, or return None.

    `units` names the parts of each key. The year and the month may be absent.
    """
    if not set(units) <= {"year", "month", "day"}:
        return None
    usual_year = 2000 if (2, 29) in keys else 2001  # a leap year only if it must be
    days = []
    for key in keys:
        parts = dict(zip(units, key, strict=True))
        try:
            first_of_month = date(parts.get("year", usual_year), parts.get("month", 1), 1)
        except TypeError, ValueError, OverflowError:
            return None
        days.append(first_of_month.toordinal() + parts["day"])
    return days
