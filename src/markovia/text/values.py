"""Encode the tokens of a model trained on lists, not text, as JSON, so 1, 1.0 and "1" differ."""

import json
from typing import Any

from markovia.common.errors import InputError
from markovia.text.markers import Token


def encode(token: Token) -> str:
    return json.dumps(_plain(token), separators=(",", ":"))


def decode(stored: str) -> Token:
    return _with_tuples(json.loads(stored))


def _plain(token: Any) -> Any:
    if isinstance(token, tuple):
        return [_plain(part) for part in token]
    if getattr(token, "shape", None) == ():  # a NumPy scalar
        token = token.item()
    if not isinstance(token, str | int | float):
        raise InputError(
            f"A token must be a string, a number or a tuple of them, not {token!r}. "
            "Convert it before learning."
        )
    if token != token:
        raise InputError("A token is NaN, which equals nothing. Drop it or give it a name.")
    return token


def _with_tuples(value: Any) -> Token:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
