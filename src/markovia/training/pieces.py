"""Divide the data into pieces, each small enough for one worker to index in memory.

Short documents are grouped. A long one is cut between sentences into parts, called stretches.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from markovia.common.errors import InputError
from markovia.common.memory import drained
from markovia.corpus.settings import Settings
from markovia.text import gutenberg, splitting
from markovia.text.document import Document
from markovia.text.layout import JUDGED, Body, Layout, plain_breaks
from markovia.text.stretches import StreamedDocument, Stretch
from markovia.training import budget

_BLOCK = 1 << 20  # characters
_MOST_OVER = 2  # A stretch may reach this many times its planned size, to end with a sentence.


def pieces(items: Iterable[Any], settings: Settings, allowance: int) -> Iterator[list[Any]]:
    """Group documents or token lists into lists that each need at most `allowance` bytes to learn.

    A document that needs more is cut into stretches, and each stretch is a list by itself. An item
    that cannot be cut is also yielded alone, though it exceeds the allowance.
    """
    piece: list[Any] = []
    spent = 0
    for item in items:
        cost = allowance + 1 if isinstance(item, StreamedDocument) else budget.cost(item, settings)
        if piece and spent + cost > allowance:
            yield piece
            piece, spent = [], 0
        is_divisible = isinstance(item, Document) and (settings.split or item.split) != "document"
        if cost > allowance and is_divisible:
            yield from ([stretch] for stretch in _stretches(item, settings, allowance))
        elif isinstance(item, StreamedDocument):
            raise _too_long(item)
        else:
            piece.append(item)
            spent += cost
    if piece:
        yield piece


def _stretches(document: Document, settings: Settings, allowance: int) -> Iterator[Stretch]:
    """Cut a long document between sentences, into parts that each need about `allowance` bytes.

    The document is read gradually, as the parts are asked for.
    """
    texts = document.blocks if isinstance(document, StreamedDocument) else iter([document.text])
    first = next(texts, "")
    size = budget.characters_within(allowance, first[:_BLOCK], settings)
    step = max(1, min(_BLOCK, size // 8))
    ranges: list[tuple[int, int]] = []
    blocks = _encoded(chain([first], texts), step, document.source or "a document", ranges)
    head = deque(_take_blocks(blocks, JUDGED + _BLOCK))
    opening = plain_breaks(b"".join(head))
    layout = splitting.main_layout(splitting.splitter_for(None, settings.language).bodies(opening))
    if first:  # from characters to bytes
        size = size * len(first[:step].encode(errors="replace")) // min(step, len(first))
    del opening, first
    blocks = chain(drained(head), blocks)
    lines = start = 0
    for number, own in enumerate(_cut_at_sentences(blocks, size, document, settings, layout)):
        end = start + sum(map(len, own))
        stretch = Stretch("", *document[1:])
        stretch.blocks = own
        overlaps = ((max(lo, start), min(hi, end)) for lo, hi in ranges)
        stretch.bodies = [Body(lo - start, hi - start, layout) for lo, hi in overlaps if lo < hi]
        stretch.goes_on, stretch.lines_before = number > 0, lines
        has_returns = any(b"\r" in block for block in own)
        plain = [plain_breaks(b"".join(own))] if has_returns else own
        lines += sum(block.count(b"\n") for block in plain)
        start = end
        del plain
        yield stretch


def _encoded(
    texts: Iterator[str], step: int, name: str, ranges: list[tuple[int, int]]
) -> Iterator[bytes]:
    """Yield the texts as blocks of UTF-8, each of at most `step` characters. Errors use `name`.

    Meanwhile, append to `ranges` the (start, end) byte ranges to train on: everything but a byte
    order mark and Project Gutenberg's header and licence.
    """
    start = 0
    for kind, text in gutenberg.passages(texts):
        for at in range(0, len(text), step):
            block = splitting.utf8(text[at : at + step], name)
            end = start + len(block)
            if kind is gutenberg.Kind.TEXT:
                if ranges and ranges[-1][1] == start:
                    start = ranges.pop()[0]
                elif start == 0 and block.startswith(splitting.BOM):
                    start = len(splitting.BOM)
                ranges.append((start, end))
            start = end
            yield block


def _take_blocks(blocks: Iterator[bytes], size: int) -> Iterator[bytes]:
    """Yield blocks until they add up to at least `size` bytes."""
    while size > 0 and (block := next(blocks, b"")):
        size -= len(block)
        yield block


def _cut_at_sentences(
    blocks: Iterator[bytes], size: int, document: Document, settings: Settings, layout: Layout
) -> Iterator[list[bytes]]:
    """Group the blocks into lists of about `size` bytes that end between two sentences.

    Joining blocks is slow, so that is done only if the last block has no clear break.
    """
    split = settings.split or document.split
    waiting: list[bytes] = []
    while more := list(_take_blocks(blocks, max(1, size - sum(map(len, waiting))))):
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
            waiting += _take_blocks(blocks, len(waiting[0]) // 2)
    yield waiting


def _too_long(document: Document) -> InputError:
    return InputError(
        f"{document.source or 'A document'} has a sentence, line or other unit that is too long "
        "for memory as one whole. Raise --memory, or choose a finer --split."
    )
