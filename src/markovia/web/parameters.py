"""A request's parameters, typed and held to the API's limits."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

from markovia.common.errors import OptionError, whole_number
from markovia.text.markers import Marker, Token
from markovia.text.tokenizers import NAMES

MOST_BODY = 1 << 20  # bytes
MOST_CORPUS = 200_000  # characters
MOST_TEXT = 5000  # characters, or tokens of an output
_MOST_PHRASES = 100

Parser = Callable[[str, Any], Any]


def _text(most: int) -> Parser:
    def parse(name: str, value: Any) -> str:
        if not isinstance(value, str) or len(value) > most:
            raise OptionError(f"{name} must be text of up to {most:,} characters.")
        return value.encode(errors="replace").decode()

    return parse


def _whole(least: int, most: int) -> Parser:
    def parse(name: str, value: Any) -> int:
        is_written = (
            isinstance(value, str) and len(value) < 25 and value.removeprefix("-").isdecimal()
        )
        return whole_number(name, int(value) if is_written else value, least, most)

    return parse


def _flag(name: str, value: Any) -> bool:
    if value not in (True, False, "true", "false", "on", "1", "0"):
        raise OptionError(f"{name} must be true or false.")
    return value in (True, "true", "on", "1")


def _number(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan  # which the model refuses in its own words


def _phrases(name: str, value: Any) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    if len(listed) > _MOST_PHRASES:
        raise OptionError(f"{name} takes up to {_MOST_PHRASES} phrases.")
    return [_text(500)(name, phrase) for phrase in listed]


def _tokenizer(name: str, value: Any) -> str:
    if value not in NAMES:
        raise OptionError(f"{name} must be one of {', '.join(NAMES)}.")
    return str(value)


def _token(value: Any) -> Token:
    if isinstance(value, dict):
        return Marker[value["marker"]]
    return tuple(map(_token, value)) if isinstance(value, list) else value


def _path(name: str, value: Any) -> list[Token]:
    try:
        listed = json.loads(value) if isinstance(value, str) else value
        if isinstance(listed, list) and len(listed) <= MOST_TEXT:
            return list(map(_token, listed))
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise OptionError(f"{name} must be a JSON list of up to {MOST_TEXT:,} tokens.")


_SEED = _whole(-(2**63), 2**64 - 1)
_SHARED = {
    "html": _flag,
    "corpus": _text(MOST_CORPUS),
    "order": _whole(1, 10),
    "tokens": _tokenizer,
}
_SIZES = ("min_tokens", "max_tokens", "min_chars", "max_chars", "length")
PARAMETERS: dict[str, dict[str, Parser]] = {
    "generate": {
        "n": _whole(1, 100),
        "seed": _SEED,
        "sentences": lambda name, value: value if value == "fit" else _whole(1, 20)(name, value),
        "temperature": _number,
        **dict.fromkeys(_SIZES, _whole(0, MOST_TEXT)),
        **dict.fromkeys(("start", "end", "smoothing"), _text(500)),
        **dict.fromkeys(("contains", "exclude"), _phrases),
        **dict.fromkeys(("allow_copies", "balanced", "blend", "trace"), _flag),
    },
    "trace": {"text": _text(MOST_TEXT)},
    "walk": {"path": _path, "seed": _SEED},
    "stats": {},
}


def parse(action: str, given: Mapping[str, Any]) -> dict[str, Any]:
    parsers = PARAMETERS[action] | _SHARED
    for name in given.keys() - parsers.keys():
        raise OptionError(f"{action} has no parameter {name[:40]!r}. Try: {', '.join(parsers)}.")
    return {name: parsers[name](name, value) for name, value in given.items() if value is not None}
