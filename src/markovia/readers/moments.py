"""Read a column of dates. Whether 01/02 is in January is judged from all of them together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from markovia.errors import InputError

_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)([./-])(\d\d?)\2\d\d")
_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")


def if_iso(values: Sequence[Any]) -> list[Any]:
    """Dates as such where they are written as ISO 8601, and otherwise as they are."""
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
    is_number = isinstance(value, int | float) or (
        isinstance(value, str) and _NUMBER.fullmatch(value)
    )
    return float(str(value).replace(",", ".")) if is_number and type(value) is not bool else None


def sort_keys(values: Sequence[Any], order: str | None, name: str) -> list[float]:
    """Numbers are taken as they are, so a column of steps will do as well as one of times."""
    numbers = list(map(_number, values))
    if None not in numbers:
        return numbers  # type: ignore[return-value]
    return [moment.timestamp() for moment in parse_all(if_iso(values), order, name)]


def parse_all(values: Sequence[Any], order: str | None, name: str) -> list[datetime]:
    """A time without a zone is taken as UTC, and a number as Unix time."""
    distinct = dict.fromkeys(values)
    day_first = _is_day_first([v for v in distinct if isinstance(v, str)], order, name)
    parsed = {}
    for value in distinct:
        try:
            moment = _parse(value, day_first)
        except (ValueError, OverflowError, OSError):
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

    text = str(value)
    day_first = day_first and bool(_DAY_AND_MONTH.match(text))
    return parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first)


def _is_day_first(values: list[str], order: str | None, name: str) -> bool:
    matches = list(filter(None, map(_DAY_AND_MONTH.match, values)))
    if order or all(int(match[1]) == int(match[3]) for match in matches):
        return order == "day-first"
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    if day_first == any(int(match[3]) > 12 for match in matches):
        raise InputError(
            f"{name}: in dates such as {matches[0].string!r}, the day may come first or second. "
            "Say which with --date-order."
        )
    return day_first
