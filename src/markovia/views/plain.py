"""Small pieces of text that every view uses."""

from markovia.corpus.sources import Source
from markovia.corpus.statistics import Stats

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029]
_DIRECTION_OVERRIDES = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_HARMLESS = {
    code: " " if chr(code).isspace() else "\ufffd" for code in _CONTROLS + _DIRECTION_OVERRIDES
}


def harmless(text: str) -> str:
    """Text of the same length, on one line, that cannot command a terminal."""
    return text.translate(_HARMLESS)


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
    units = " and ".join(
        counted(number, split.replace("document", "whole text"))
        for split, number in stats.splits.items()
    )
    if stats.tokenizer == "sequence":
        units = counted(stats.sentences, "sequence")
    return (
        f"{counted(stats.tokens, 'token')} ({stats.keys:,} distinct) in {units} "
        f"from {counted(stats.documents, 'document')}, at order {stats.order}"
    )
