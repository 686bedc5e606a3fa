"""Format numbers, names and untrusted text for display. All the views share these helpers."""

import math
import re
from typing import Any

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029]
_NOT_CHARACTERS = [0xFFFE, 0xFFFF, *range(0xD800, 0xE000)]
_DIRECTION_OVERRIDES = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_HARMLESS = {
    code: " " if chr(code).isspace() else "\ufffd"
    for code in _CONTROLS + _NOT_CHARACTERS + _DIRECTION_OVERRIDES
}


def harmless(text: str) -> str:
    """Replace each control character, so that the text cannot break a line or command a terminal.

    The length stays the same, so offsets into the text still hold.
    """
    return text.translate(_HARMLESS)


def one_line(text: str) -> str:
    """Collapse each run of whitespace to one space, and replace any control characters."""
    return harmless(re.sub(r"\s+", " ", text))


def padded(names: list[str]) -> list[str]:
    """Pad names with spaces until they are equally wide in a terminal."""
    from rich.cells import cell_len, set_cell_size

    width = max(map(cell_len, names))
    return [set_cell_size(name, width) for name in names]


def state_name(state: object) -> str:
    """Write a state as it is printed and typed: `("the", "cat")` is `the cat`."""
    return " ".join(map(str, state)) if isinstance(state, tuple) else str(state)


def label(state: object, longest: int = 40) -> str:
    """Name a state or a token in at most `longest` characters, with ␣ for a blank token."""
    parts = state if isinstance(state, tuple) else (state,)
    text = harmless(state_name(tuple("␣" if str(part).isspace() else part for part in parts)))
    return text if len(text) <= longest else text[: longest - 1] + "…"


def odds(probability: float) -> str:
    """Write a probability as a simple fraction such as 2/3 if it is one, or else as a decimal."""
    for denominator in range(1, 13):
        numerator = round(probability * denominator)
        if numerator and abs(probability * denominator - numerator) < 1e-9:
            return f"{numerator}/{denominator}" if denominator > 1 else "1"
    return f"{probability:.2g}" if probability < 0.99 else f"{min(probability, 0.9999):.4g}"


def percent(share: float) -> str:
    """Write a share as a percentage, to two or three significant digits."""
    return f"{100 * share:.{3 if share >= 0.01 else 2}g}%" if share >= 1e-5 else "<0.001%"


def surprise(probability: float) -> float:
    """The surprisal of an event with this probability, in bits."""
    return 0.0 - math.log2(probability) if probability else math.inf


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, as in "1 token" or "2,000 tokens"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(sizes: dict[str, Any]) -> str:
    """Describe a model in one line, from the data of `Stats.sizes`."""
    order = f"at order {sizes['order']}"
    if not sizes["tokens"]:
        return f"{counted(sizes['keys'], 'distinct token')}, {order}"
    units = " and ".join(
        counted(number, split.replace("document", "whole text"))
        for split, number in sizes["splits"].items()
    )
    if sizes["tokenizer"] == "sequence":
        units = counted(sizes["sentences"], "sequence")
    if sizes["documents"]:
        units += f" from {counted(sizes['documents'], 'document')},"
    return f"{counted(sizes['tokens'], 'token')} ({sizes['keys']:,} distinct) in {units} {order}"
