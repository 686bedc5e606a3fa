"""Deal the data into pieces, each of which one worker can index."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from markovia.cluster import budget
from markovia.corpus.settings import Settings
from markovia.errors import InputError
from markovia.text.document import Document
from markovia.text.stretches import Flow, stretches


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
            blocks = item.blocks if isinstance(item, Flow) else iter([item.text])
            first = next(blocks, "")
            size = budget.characters_within(allowance, first, settings)
            yield from ([stretch] for stretch in stretches(item, chain([first], blocks), size))
        elif isinstance(item, Flow):
            raise InputError(
                f"{item.source} is too long for memory as one whole. Try --split line."
            )
        else:
            piece.append(item)
            spent += cost
    if piece:
        yield piece
