"""Declare each API action's parameters, and limit their sizes so that no request costs too much.

The limits apply by type, so a new option of `generate` is limited without any change here.
"""

import json
import math
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

from markovia import END, START, UNKNOWN, OptionError
from markovia.options import (
    Declaration,
    GenerateOptions,
    Option,
    SeedOptions,
    TrainOptions,
    declarations,
)
from markovia.validation import checked

MOST_BODY = 1 << 20  # bytes
MOST_CORPUS = 200_000  # characters
MOST_TEXT = 5000  # characters, or tokens of an output

_MOST_NUMBER = 100
_MOST_ITEMS = 100  # in a list
_MOST_CHARACTERS = 500
# The parameters whose limits differ from `_MOST_NUMBER` or `_MOST_CHARACTERS`.
_SIZES = ("min_tokens", "max_tokens", "min_chars", "max_chars", "length")
_OTHER_NUMBERS = {"order": 10, "sentences": 20, "seed": 2**64 - 1, "temperature": math.inf}
_OTHER_NUMBERS |= {"best_of": 10, "author": 2**63}
_OTHER_NUMBERS |= dict.fromkeys(_SIZES, MOST_TEXT)
_OTHER_CHARACTERS = {"corpus": MOST_CORPUS, "text": MOST_TEXT}
_MARKERS = {marker.name: marker for marker in (START, END, UNKNOWN)}


class _Shared(NamedTuple):
    html: Annotated[bool, Option("Add the result as HTML.")] = False
    corpus: Annotated[str, Option("A text to learn, which stands in for the model.")] = ""


class _Generate(NamedTuple):
    n: Annotated[int, Option("How many outputs to make.", 1)] = 1
    trace: Annotated[bool, Option("Add where each phrase came from.")] = False


class _Trace(NamedTuple):
    text: Annotated[str, Option("The text to trace and score.")] = ""


class _Walk(NamedTuple):
    path: Annotated[str, Option("The tokens so far, as a JSON list.")] = "[]"


def _limited(*groups: Any) -> dict[str, Declaration]:
    """Return an action's parameter declarations, with their numeric ranges cut to the web's limits.

    They are the options in `groups`, plus `html`, `corpus`, `order` and `tokens`.
    """
    training = {name: declarations(TrainOptions)[name] for name in ("order", "tokens")}
    limited = {}
    for name, declared in (declarations(*groups, _Shared) | training).items():
        least = max(declared.option.least, -(2**63))
        most = min(declared.option.most, _OTHER_NUMBERS.get(name, _MOST_NUMBER))
        limited[name] = declared._replace(option=declared.option._replace(least=least, most=most))
    return limited


PARAMETERS = {
    "generate": _limited(_Generate, SeedOptions, GenerateOptions),
    "trace": _limited(_Trace),
    "walk": _limited(_Walk, SeedOptions),
    "stats": _limited(),
}


def parse(action: str, given: dict[str, Any]) -> dict[str, Any]:
    """Validate and convert a request's parameters. Numbers and booleans may come as strings."""
    declared = PARAMETERS[action]
    path = given.pop("path", None) if "path" in declared else None
    for name in given.keys() & declared.keys():
        given[name] = _plain(name, given[name], declared[name].members(written=True))
    values = checked(declared, given, "text")
    # Pass lists, since a model of sequences would treat a tuple of phrases as a single token.
    values |= {name: list(value) for name, value in values.items() if isinstance(value, tuple)}
    return values if path is None else values | {"path": _tokens(path)}


def _plain(name: str, value: Any, types: list[Any]) -> Any:
    """Check one parameter's length, and convert a form's strings: "on" to True, ".5" to 0.5.

    `types` lists the types that the parameter accepts. Too long a list or string raises an error.
    """
    if isinstance(value, list):
        if len(value) > _MOST_ITEMS or any(isinstance(item, list) for item in value):
            raise OptionError(f"{name} cannot take more than a list of {_MOST_ITEMS} values.")
        return [_plain(name, item, types) for item in value]
    if not isinstance(value, str):
        return value
    if len(value) > (most := _OTHER_CHARACTERS.get(name, _MOST_CHARACTERS)):
        raise OptionError(f"{name} may have up to {most:,} characters.")
    if value == "on" and types == [bool]:
        return True
    if types in ([int], [float]):
        with suppress(ValueError):
            return types[0](value)
    return value.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair


def _tokens(path: Any) -> list[Any]:
    """Parse the `path` parameter, a list or a JSON string of one, into the tokens walked so far."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        listed = json.loads(path) if isinstance(path, str) else path
        if isinstance(listed, list) and len(listed) <= MOST_TEXT:
            return list(map(_token, listed))
    raise OptionError(f"path must be a JSON list of up to {MOST_TEXT:,} tokens.")


def _token(value: Any) -> Any:
    if isinstance(value, dict):
        return _MARKERS[value["marker"]]
    return tuple(map(_token, value)) if isinstance(value, list) else value
