"""Small pieces of text that every view uses."""

import re

from markovia.chains.states import spoken
from markovia.corpus.sources import Source
from markovia.ngram.statistics import Stats

_CONTROLS = [
    *range(0x20),
    *range(0x7F, 0xA0),
    0x2028,
    0x2029,
    0xFFFE,
    0xFFFF,
    *range(0xD800, 0xE000),
]
_DIRECTION_OVERRIDES = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_HARMLESS = {
    code: " " if chr(code).isspace() else "\ufffd" for code in _CONTROLS + _DIRECTION_OVERRIDES
}


def harmless(text: str) -> str:
    """Text of the same length, on one line, that cannot command a terminal."""
    return text.translate(_HARMLESS)


def one_line(text: str) -> str:
    return harmless(re.sub(r"\s+", " ", text))


def padded(names: list[str]) -> list[str]:
    """Names made equally wide in a terminal."""
    from rich.cells import cell_len, set_cell_size

    width = max(map(cell_len, names))
    return [set_cell_size(name, width) for name in names]


def label(state: object, longest: int = 40) -> str:
    """A state or token, short and visible."""
    parts = state if isinstance(state, tuple) else (state,)
    text = harmless(spoken(tuple("␣" if str(part).isspace() else part for part in parts)))
    return text if len(text) <= longest else text[: longest - 1] + "…"


def odds(probability: float) -> str:
    """A fraction where it is exact and small."""
    for below in range(1, 13):
        above = round(probability * below)
        if above and abs(probability * below - above) < 1e-9:
            return f"{above}/{below}" if below > 1 else "1"
    return f"{probability:.2g}" if probability < 0.99 else f"{min(probability, 0.9999):.4g}"


def percent(share: float) -> str:
    return f"{100 * share:.{3 if share >= 0.01 else 2}g}%" if share >= 1e-5 else "<0.001%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(source: Source) -> str:
    """A source's file and line."""
    name = source.details.source
    if name and source.details.id is not None:  # a post or a row, which its id will name
        return harmless(name)
    return harmless(f"{name}:{source.line}" if name else f"line {source.line}")


def credit(source: Source) -> str:
    """What else is known of a source's document."""
    details = source.details
    known = [None if details.id is None else f"id {details.id}", details.author, details.date]
    return harmless(", ".join(str(part) for part in [*known, details.url] if part))


def summary(stats: Stats) -> str:
    if not stats.tokens:
        return f"{counted(stats.keys, 'distinct token')}, at order {stats.order}"
    units = " and ".join(
        counted(number, split.replace("document", "whole text"))
        for split, number in stats.splits.items()
    )
    if stats.tokenizer == "sequence":
        units = counted(stats.sentences, "sequence")
    return (
        f"{counted(stats.tokens, 'token')} ({stats.keys:,} distinct) in {units} "
        + f"from {counted(stats.documents, 'document')}, " * bool(stats.documents)
        + f"at order {stats.order}"
    )
