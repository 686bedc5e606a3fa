"""Deal the data into pieces, each of which one worker can index."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from markovia.cluster import budget
from markovia.corpus.settings import Settings
from markovia.errors import InputError
from markovia.text import gutenberg, splitting
from markovia.text.document import Document
from markovia.text.layout import JUDGED, Layout, layout_of
from markovia.text.stretches import Flow, Stretch
from markovia.work import drained

_BLOCK = 1 << 20  # characters
_MOST_OVER = 2  # times its size that a stretch may grow to, in search of a place to end


def pieces(items: Iterable[Any], settings: Settings, allowance: int) -> Iterator[list[Any]]:
    """Each stretch of a long text is a piece of its own."""
    piece: list[Any] = []
    spent = 0
    for item in items:
        cost = allowance + 1 if isinstance(item, Flow) else budget.cost(item, settings)
        if piece and spent + cost > allowance:
            yield piece
            piece, spent = [], 0
        is_divisible = isinstance(item, Document) and (settings.split or item.split) != "document"
        if cost > allowance and is_divisible:
            yield from ([stretch] for stretch in _stretches(item, settings, allowance))
        elif isinstance(item, Flow):
            raise _too_long(item)
        else:
            piece.append(item)
            spent += cost
    if piece:
        yield piece


def _stretches(document: Document, settings: Settings, allowance: int) -> Iterator[Stretch]:
    texts = document.blocks if isinstance(document, Flow) else iter([document.text])
    first = next(texts, "")
    size = budget.characters_within(allowance, first[:_BLOCK], settings)
    step = max(1, min(_BLOCK, size // 8))
    blocks = (
        splitting.utf8(text[at : at + step], document.source or "a document")
        for text in chain([first], texts)
        for at in range(0, len(text), step)
    )
    head = deque(_taken(blocks, JUDGED + _BLOCK))
    opening = splitting.plain_breaks(b"".join(head))
    layout = layout_of(opening, *(gutenberg.bodies(opening) or [(0, 0)])[0])
    in_book: bool | None = gutenberg.is_download(opening) or None
    size = size * len(head[0]) // min(step, len(first)) if first else size  # in bytes
    del opening, first
    every = chain(drained(head), blocks)
    lines = 0
    for number, own in enumerate(_recut(every, size, document, settings, layout)):
        stretch = Stretch("", *document[1:])
        stretch.blocks, stretch.layout, stretch.in_book = own, layout, in_book
        stretch.goes_on, stretch.lines_before = number > 0, lines
        lines += sum(block.count(b"\n") for block in own) or b"".join(own).count(b"\r")
        if in_book is not None:
            ends = [end for _, end in gutenberg.bodies(b"".join(own), in_book)]
            in_book = sum(map(len, own)) in ends
        yield stretch


def _taken(blocks: Iterator[bytes], size: int) -> Iterator[bytes]:
    """Blocks, until they come to a size."""
    while size > 0 and (block := next(blocks, b"")):
        size -= len(block)
        yield block


def _recut(
    blocks: Iterator[bytes], size: int, document: Document, settings: Settings, layout: Layout
) -> Iterator[list[bytes]]:
    """Lists of about a size that end between two units. They are seldom joined, which is slow."""
    split = settings.split or document.split
    waiting: list[bytes] = []
    while more := list(_taken(blocks, max(1, size - sum(map(len, waiting))))):
        waiting += more
        if sum(map(len, waiting)) < size:
            break
        if not (end := splitting.last_break(waiting[-1], split, layout, None)):
            waiting = [b"".join(waiting)]
            end = splitting.last_break(waiting[0], split, layout, settings.language)
        if end:
            rest, waiting[-1] = waiting[-1][end:], waiting[-1][:end]
            yield waiting
            waiting = [rest]
        elif len(waiting[0]) > max(_MOST_OVER * size, JUDGED):
            raise _too_long(document)
        else:
            waiting += _taken(blocks, len(waiting[0]) // 2)
    yield waiting


def _too_long(document: Document) -> InputError:
    return InputError(
        f"{document.source or 'A document'} has a sentence, line or other unit that is too long "
        "for memory as one whole. Raise --memory, or choose a finer --split."
    )
