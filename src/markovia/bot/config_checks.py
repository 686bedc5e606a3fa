"""What each setting of `bot.toml` may hold, and the check of a table against that."""

from __future__ import annotations

import codecs
import datetime
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from markovia.common.errors import OptionError
from markovia.ngram.contents import SMOOTHINGS
from markovia.options import HIGHEST_ORDER, LONGEST_OUTPUT
from markovia.readers.job import DATE_ORDERS, FORMATS
from markovia.text.splitting import SPLITS
from markovia.text.tokenizers import NAMES as TOKENIZERS


class Kind(NamedTuple):
    """The values that a setting accepts. `description` completes "... must be"."""

    description: str
    accepts: Callable[[Any], object]


def whole(least: int, most: int) -> Kind:
    return Kind(
        f"a whole number from {least:,} to {most:,}",
        lambda value: type(value) is int and least <= value <= most,
    )


def number(description: str, is_in_range: Callable[[float], bool]) -> Kind:
    return Kind(description, lambda value: type(value) in (int, float) and is_in_range(value))


def one_of(*choices: str) -> Kind:
    return Kind(f"one of {', '.join(map(repr, choices))}", lambda value: value in choices)


def either(first: Kind, second: Kind) -> Kind:
    return Kind(
        f"{first.description}, or {second.description}",
        lambda value: first.accepts(value) or second.accepts(value),
    )


def _is_encoding(name: object) -> bool:
    try:
        return isinstance(name, str) and bool(codecs.lookup(name))
    except (LookupError, ValueError):
        return False


FLAG = Kind("true or false, without quotes", lambda value: type(value) is bool)
TEXT = Kind("text in quotes", lambda value: isinstance(value, str))
FILLED = Kind("some text in quotes", lambda value: TEXT.accepts(value) and value.strip())
PHRASES = Kind(
    "a list of words or phrases in quotes",
    lambda value: isinstance(value, list) and all(map(FILLED.accepts, value)),
)
TABLE = Kind("a table of settings", lambda value: isinstance(value, dict))
TABLES = Kind(
    "tables of settings, each under a heading in double brackets",
    lambda value: isinstance(value, list) and all(map(TABLE.accepts, value)),
)
_COLUMN = either(TEXT, whole(1, 100_000))
_DATE = Kind(
    "a date such as 2027-01-31, or a year",
    lambda value: isinstance(value, str | datetime.date) or type(value) is int,
)

TOP = {
    "title": FILLED,
    "every": Kind('a time in quotes, such as "30m", "6h" or "1d"', TEXT.accepts),
    "banned": PHRASES,
    "content_warning": TEXT,
    "allow_private": FLAG,
    "show_private": FLAG,
    "sources": TABLES,
    "model": TABLE,
    "generate": TABLE,
    "site": TABLE,
    "targets": TABLES,
}
SOURCE = {
    "path": FILLED,
    "weight": number("a number from 0 up", lambda value: 0 <= value < math.inf),
    "encoding": Kind('the name of an encoding, such as "utf-8"', _is_encoding),
    "format": one_of(*FORMATS),
    "header": FLAG,
    "separator": Kind("a character in quotes", lambda value: TEXT.accepts(value) and value),
    "text_column": _COLUMN,
    "id_column": _COLUMN,
    "link_column": _COLUMN,
    "author_column": _COLUMN,
    "date_column": _COLUMN,
    "label_column": _COLUMN,
    "date_order": one_of(*DATE_ORDERS),
    "author": either(FILLED, PHRASES),
    "since": _DATE,
    "until": _DATE,
    "strip_links": FLAG,
    "strip_mentions": FLAG,
    "strip_hashtags": FLAG,
    "include_private": FLAG,
    "include_warned": FLAG,
    "private": FLAG,
}
MODEL = {
    "order": whole(1, HIGHEST_ORDER),
    "tokens": one_of(*TOKENIZERS),
    "split": one_of(*SPLITS),
    "lowercase": FLAG,
    "min_count": whole(1, 2**31),
    "language": FILLED,
}
GENERATE = {
    "start": either(TEXT, PHRASES),
    "contains": either(FILLED, PHRASES),
    "end": either(TEXT, PHRASES),
    "exclude": either(FILLED, PHRASES),
    "min_tokens": whole(0, LONGEST_OUTPUT),
    "max_tokens": whole(1, LONGEST_OUTPUT),
    "min_chars": whole(0, LONGEST_OUTPUT),
    "max_chars": whole(1, LONGEST_OUTPUT),
    "sentences": either(whole(1, 1000), Kind("'fit'", lambda value: value == "fit")),
    "length": whole(1, LONGEST_OUTPUT),
    "temperature": number("a number from 0 up", lambda value: value >= 0),
    "allow_copies": FLAG,
    "balanced": FLAG,
    "blend": FLAG,
    "smoothing": one_of(*SMOOTHINGS),
}
SITE = {"folder": FILLED, "address": TEXT}


def checked(table: Mapping[str, Any], kinds: Mapping[str, Kind], place: str) -> dict[str, Any]:
    """The table, if it has only known settings with fitting values. `place` names it in errors."""
    for name, value in table.items():
        if name not in kinds:
            raise OptionError(f"{place} has no setting {name!r}. Try: {', '.join(kinds)}.")
        if not kinds[name].accepts(value):
            written = str(value).lower() if isinstance(value, bool) else repr(value)
            raise OptionError(
                f"{name} in {place} must be {kinds[name].description}, not {written:.80}."
            )
    return dict(table)
