"""Recognise and parse columns of dates, times and step numbers.

Whether 01/02 is in January or February is decided from all the dates of a column together.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any, cast

from markovia.common.errors import InputError

_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)([./-])(\d\d?)\2\d\d")
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d+)?([eE][-+]\d+)?\s*")
_WHOLE_NUMBER = re.compile(r"\s*-?\d{1,30}\s*")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?\s?([ap]m)?"
_DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}"
    rf"|([a-z]+,? )?(\[?\d\d?[ /-]{_MONTH}|{_MONTH} \d\d?(st|nd|rd|th)?),?[ /-]\d\d+)"
    r"([T ,:].*)?"
    rf"|\d{{4}}-(0\d|1[012])|{_MONTH}[ -]\d{{4}}"
)
# As web servers write it: [10/Dec/2023:13:55:36 -0700]
_SERVER_TIME = re.compile(r"^\[?(\d\d?/[A-Za-z]{3}/\d{4}):([^\]]+)\]?$")
# A period or step with its number: 2027-Q1, 2027-W05, week 3, t12.
_NUMBERED = r"(\d{4})?[ -]?([^\W\d]+)[ -]?(\d+)"
# Hours from UTC. A log that spans a change to summer time has two of these.
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONE_SECONDS = {name: 3600 * hours for name, hours in _ZONES.items()}
_SAMPLE_SIZE = 50


class UnclearDates(InputError):
    """Raised when a column's dates do not show whether the day or the month comes first."""


def if_iso(values: Sequence[Any]) -> list[Any]:
    """Parse the values that are ISO 8601 dates, and leave the others as they are."""
    with suppress(ValueError, TypeError):
        if "-" in values[0]:
            return list(map((date if len(values[0]) == 10 else datetime).fromisoformat, values))
    return [_iso(value) if value else None for value in values]


def _iso(value: Any) -> Any:
    if isinstance(value, str) and value[4:5] == "-":
        with suppress(ValueError):
            return (date if len(value) == 10 else datetime).fromisoformat(value)
    return value


def _number(value: Any) -> float | None:
    if not isinstance(value, str):
        return value if type(value) in (int, float) else None
    if _WHOLE_NUMBER.fullmatch(value):
        return int(value)  # a float would lose the last digits of a time in nanoseconds
    return float(value.replace(",", ".")) if _NUMBER.fullmatch(value) else None


def _sample(values: Iterable[Any]) -> list[Any]:
    return list(islice((value for value in values if value is not None), _SAMPLE_SIZE))


def are_numbers(values: Iterable[Any]) -> bool:
    """Whether a column holds numbers, to judge by its first values."""
    return all(_number(value) is not None for value in _sample(values))


def are_whole_numbers(values: Iterable[Any]) -> bool:
    return all(type(_number(value)) is int for value in _sample(values))


def _mostly_match(pattern: str, values: Iterable[Any]) -> bool:
    sample = _sample(values)
    matches = sum(bool(re.fullmatch(pattern, str(value), re.IGNORECASE)) for value in sample)
    return 2 * matches > len(sample)


def look_like_clocks(values: Iterable[Any]) -> bool:
    """Whether a column holds times of day without their dates."""
    return _mostly_match(_CLOCK, values)


def look_like_dates(values: Iterable[Any]) -> bool:
    return _mostly_match(_DATE, values)


def look_like_moments(values: Collection[Any]) -> bool:
    """Whether a column holds dates or times of day."""
    return look_like_dates(values) or look_like_clocks(values)


def sort_keys(values: Sequence[Any], order: str | None, name: str) -> list[float]:
    """Convert each date, time or step label (such as `week 3`) to a number that sorts in order.

    `order` is the option `date_order`. `name` says where the values came from, for error messages.
    """
    distinct = list(dict.fromkeys(values))
    keys = _counts(distinct) or _timestamps(distinct, order, name)
    return list(map(dict(zip(distinct, keys, strict=True)).__getitem__, values))


def are_counts(values: Iterable[Any]) -> bool:
    """Whether a column's first values are numbers, month names, or numbered periods such as Q3."""
    return bool(_counts(_sample(values)))


def _counts(values: list[Any]) -> list[float] | None:
    """The values as numbers, if all are numbers, months, or numbered periods such as `week 3`."""
    if values and all(re.fullmatch(_MONTH, str(value), re.IGNORECASE) for value in values):
        return [1 + _MONTHS.index(value[:3].casefold()) for value in values]
    if are_numbers(values) and None not in (numbers := list(map(_number, values))):
        return cast(list[float], numbers)
    return _numbered(values)


def _numbered(values: list[Any]) -> list[float] | None:
    """Convert labels such as `2027-Q1` or `week 3` to numbers that sort in order.

    Returns None unless every value has that form, with the same unit (`Q` or `week`).
    """
    numbers: list[float] = []
    units = set()
    for value in values:
        if not (match := re.fullmatch(_NUMBERED, str(value))):
            return None
        year, unit, number = match.groups()
        units.add(unit)
        numbers.append(1000 * int(year or 0) + int(number))
    return numbers if len(units) == 1 else None


def _timestamps(values: list[Any], order: str | None, name: str) -> list[float]:
    def seconds(date_order: str | None) -> list[float]:
        return [moment.timestamp() for moment in parse_all(if_iso(values), date_order, name)]

    def ranking(keys: list[float]) -> list[int]:
        return sorted(range(len(keys)), key=keys.__getitem__)

    try:
        return seconds(order)
    except UnclearDates:
        day_first = seconds("day-first")
        if ranking(day_first) == ranking(seconds("month-first")):
            return day_first  # both readings put the events in the same order
        raise


def parse_all(values: Sequence[Any], order: str | None, name: str) -> list[datetime]:
    """Parse a column of dates. A time without a zone is UTC, and a large number is Unix time.

    `order` is the option `date_order`. `name` says where the values came from, for error messages.
    """
    distinct = dict.fromkeys(values)
    day_first = _is_day_first([v for v in distinct if isinstance(v, str)], order, name)
    parsed = {}
    for value in distinct:
        try:
            moment = _parse(value, day_first)
        except ValueError, OverflowError, OSError:
            raise InputError(f"{name}: {value!r:.60} is no date. Write it as 2027-01-31.") from None
        parsed[value] = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return list(map(parsed.__getitem__, values))


def _parse(value: Any, day_first: bool) -> datetime:
    if isinstance(value, date):
        return (
            value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        )
    number = _number(value)
    if number is not None and number > 1e8:  # smaller ones are years, or days as 20270131
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
    from dateutil import parser

    text = _SERVER_TIME.sub(r"\1 \2", str(value))
    day_first = day_first and bool(_DAY_AND_MONTH.match(text))
    return parser.parse(
        text, default=datetime(2000, 1, 1), dayfirst=day_first, tzinfos=_ZONE_SECONDS
    )


def _is_day_first(values: list[str], order: str | None, name: str) -> bool:
    matches = list(filter(None, map(_DAY_AND_MONTH.match, values)))
    matches = [match for match in matches if int(match[1]) != int(match[3])]
    if order or not matches:
        return order == "day-first"
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    if day_first == any(int(match[3]) > 12 for match in matches):
        raise UnclearDates(
            f"{name}: in dates such as {matches[0].string!r}, the day may come first or second. "
            "Say which with --date-order."
        )
    return day_first
