"""Check the values that are given for options against their declarations in `options.py`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, get_args, get_origin

from markovia.common.errors import OptionError, UnknownOption
from markovia.options import Declaration, declarations

# Where values come from. In a file they have the types of JSON or TOML. In text, such as a URL's
# query, a number or a flag may also be spelled as a string.
Origin = Literal["python", "file", "text"]

_NOUNS = {
    bool: "true or false",
    str: "text",
    int: "a whole number",
    float: "a number",
    dict: "a table",
}


def parse[Group: tuple[Any, ...]](group: type[Group], given: Mapping[str, Any]) -> Group:
    """Check keyword arguments, and return them as an instance of the options class `group`.

    Options that are absent or None take their defaults.
    """
    return group(**checked(declarations(group), given))


def pick[Group: tuple[Any, ...]](group: type[Group], values: Mapping[str, Any]) -> Group:
    """Build the options class `group` from already checked `values`, ignoring any that it lacks."""
    return group(**{name: values[name] for name in declarations(group).keys() & values.keys()})


def checked(
    declared: Mapping[str, Declaration],
    given: Mapping[str, Any],
    origin: Origin = "python",
    place: str = "",
) -> dict[str, Any]:
    """Check the `given` options against those `declared`, and return them in their declared types.

    An unknown name or a bad value raises `OptionError`. Values that are None are dropped. `origin`
    says where the values came from: with "text", for example, "3" is accepted as a number.

    `place` says in an error where the value was found, as in "[generate] of bot.toml".
    """
    within = f" in {place}" if place else ""
    values = {}
    for name, value in given.items():
        if name not in declared:
            raise UnknownOption(f"There is no option {name!r:.60}{within}. {_hint(name, declared)}")
        if value is None:
            continue
        declaration = declared[name]
        if origin == "python" and declaration.option.written:
            values[name] = value
        elif (converted := _converted(value, declaration, origin)) is not None:
            values[name] = converted
        else:
            wanted = describe(declaration, written=origin != "python")
            is_written_flag = isinstance(value, bool) and origin != "python"
            shown = str(value).lower() if is_written_flag else repr(value)
            raise OptionError(f"{name}{within} must be {wanted}, not {shown:.80}.")
    return values


def _hint(name: str, declared: Mapping[str, Declaration]) -> str:
    import difflib

    if close := difflib.get_close_matches(name[:60], declared, 1):
        return f"Did you mean {close[0]!r}?"
    return f"Try: {', '.join(declared)}."


def _converted(value: Any, declaration: Declaration, origin: Origin) -> Any:
    """Convert a value to its option's type, with lists as tuples. Return None if it is invalid."""
    members = declaration.members(written=origin != "python")
    if get_origin(members[0]) is Callable:
        return value if callable(value) else None
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        value = value.tolist()
    # Importing msgspec would add a tenth to a short command, so a plain value does without it.
    is_choice = isinstance(value, str) and any(value in get_args(member) for member in members)
    if type(value) not in members and not is_choice and not _is_plain_list(value, members):
        value = _by_msgspec(value, members, origin)
    if isinstance(value, list):
        value = tuple(value)
    least, most = declaration.option.least, declaration.option.most
    for item in value if isinstance(value, tuple) else [value]:
        if type(item) in (int, float) and not least <= item <= most:
            return None
    return value


def _is_plain_list(value: Any, members: Sequence[Any]) -> bool:
    """Whether a value is a list that needs no conversion, as `["a"]` is for `Sequence[str]`."""
    allowed = [get_args(member) for member in members if get_origin(member) in (list, Sequence)]
    is_list = type(value) in (list, tuple)
    return is_list and any({*map(type, value)} <= set(types) for types in allowed)


def _by_msgspec(value: Any, members: Sequence[Any], origin: Origin) -> Any:
    import msgspec

    # One type at a time, since msgspec refuses a union with two kinds of string or list.
    for member in members:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(value, member, strict=origin != "text")
    return None


def describe(declaration: Declaration, written: bool = False) -> str:
    """Describe an option's valid values for an error, as in "a whole number from 1 to 1,000".

    With `written`, describe what a file or a URL may give, which can be less than Python code may.
    """
    option = declaration.option
    kinds: list[str] = []
    for member in declaration.members(written):
        if get_origin(member) is Literal:
            kinds += map(repr, get_args(member))
        elif member in (int, float) and option.least >= 0:
            top = f"to {option.most:,}" if option.most < 2**63 else "up"
            kinds.append(f"{_NOUNS[member]} from {option.least:,} {top}")
        elif get_origin(member) is Callable:
            kinds.append("a function")
        elif get_origin(member) in (list, Sequence):
            [item] = get_args(member)
            kinds.append("a list of those" if kinds else f"a list, each item being {_NOUNS[item]}")
        else:
            kinds.append(_NOUNS.get(member) or f"a {member.__name__}")
    return " or ".join(kinds)
