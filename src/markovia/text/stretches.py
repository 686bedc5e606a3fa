"""A text that is too long to index at once goes in stretches, cut between sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar

from markovia.text import gutenberg
from markovia.text.document import Document
from markovia.text.layout import Layout, layout_of

# Set by training: given a file's opening, how many bytes of it may be read whole.
most_bytes: ContextVar[Callable[[str], int] | None] = ContextVar("most_bytes", default=None)

_BREAKS = ("\n\n", "\n\r\n", "\n", "\r", ". ", "。", " ")


class Flow(Document):
    """A file whose text is still to be read, from `blocks`, before the reader goes on."""

    blocks: Iterator[str]


class Stretch(Document):
    """It carries what only the text before it can tell."""

    lines_before: int
    layout: Layout
    in_book: bool | None  # None unless the text is a Project Gutenberg download


def stretches(document: Document, blocks: Iterable[str], size: int) -> Iterator[Stretch]:
    lines, layout = 0, None
    in_book: bool | None = None
    for text in _recut(blocks, size):
        if layout is None:
            data = text.encode(errors="replace")
            layout = layout_of(data, *(gutenberg.bodies(data) or [(0, 0)])[0])
            in_book = gutenberg.is_download(data) or None
        stretch = Stretch(text, *document[1:])
        stretch.lines_before, stretch.layout, stretch.in_book = lines, layout, in_book
        yield stretch
        lines += text.count("\n") or text.count("\r")
        if in_book is not None:
            data = text.encode(errors="replace")
            in_book = any(end == len(data) for _, end in gutenberg.bodies(data, in_book))


def _recut(blocks: Iterable[str], size: int) -> Iterator[str]:
    waiting: list[str] = []
    length = 0
    for block in blocks:
        waiting.append(block)
        length += len(block)
        if length > size:
            text, start = "".join(waiting), 0
            waiting.clear()
            while len(text) - start > size:
                places = (
                    (text.rfind(mark, start + size // 2, start + size), mark) for mark in _BREAKS
                )
                end = next((at + len(mark) for at, mark in places if at >= 0), start + size)
                yield text[start:end]
                start = end
            waiting, length = [text[start:]], len(text) - start
    yield "".join(waiting)
