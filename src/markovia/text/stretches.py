"""A text that is too long to index at once goes in stretches, cut between sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextvars import ContextVar

from markovia.text.document import Document
from markovia.text.layout import Layout

# Set by training: given a file's opening, how many bytes of it may be read whole.
most_bytes: ContextVar[Callable[[str], int] | None] = ContextVar("most_bytes", default=None)


class Flow(Document):
    """A file whose text is still to be read, from `blocks`, before the reader goes on."""

    blocks: Iterator[str]


class Stretch(Document):
    """Its text is in `blocks`, as UTF-8. It carries what only the text before it can tell."""

    blocks: list[bytes]
    goes_on: bool  # from an earlier stretch
    lines_before: int
    layout: Layout
    bodies: list[tuple[int, int]]  # the byte ranges that are no Gutenberg header or footer
