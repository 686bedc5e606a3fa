"""Learn in memory if the data fits the budget, and otherwise in stages on disk."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import chain
from operator import length_hint
from pathlib import Path
from typing import Any

from markovia.common.memory import drained
from markovia.corpus import editing
from markovia.corpus.settings import Settings
from markovia.ngram import counting
from markovia.ngram.contents import ModelContents
from markovia.options import ScaleOptions
from markovia.readers.training_data import Data, texts_or_sequences
from markovia.text import stretches
from markovia.text.document import Document
from markovia.training import budget

_SURELY_FITS = budget.LEAST - budget.RESERVE


def learn(data: Data, settings: Settings, scale: ScaleOptions) -> ModelContents:
    """Learn the data. If it was built in a file, the result has that file as its `origin`."""
    memory, cluster, output, counts_only, _ = scale
    path = None if output is None else Path(output)
    asked = None if memory is None else budget.parse(memory)
    total = cache(lambda: asked or budget.available())

    def capacity() -> int:
        return min(total() - budget.RESERVE, budget.MOST_AT_ONCE)

    def most_bytes(opening: str) -> int:
        return budget.characters_within(0 if cluster else capacity(), opening, settings)

    token = stretches.most_bytes.set(most_bytes)
    try:
        is_text, items = texts_or_sequences(data)
        items = items if is_text else map(_listed, items)
        held: deque[Any] = deque()
        fits = cluster is None and _hold(items, held, settings, capacity)
        items = chain(drained(held), items)
        if fits:
            corpus = editing.learn_items(is_text, items, settings)
            return ModelContents(corpus, chain=counting.derive_chain(corpus))
        from markovia.training import on_disk

        settings = editing.settings_for(is_text, settings)
        return on_disk.learn(
            is_text, items, settings, total(), bool(asked), cluster, path, counts_only
        )
    finally:
        stretches.most_bytes.reset(token)


def _listed(tokens: Any) -> Any:
    return tokens if hasattr(tokens, "__len__") else list(tokens)


def _hold(items: Iterator[Any], held: deque[Any], settings: Settings, capacity: Any) -> bool:
    """Take items until they end, or until they would not fit. Small data is never measured."""
    worst = spent = measured = 0
    room = _SURELY_FITS
    for item in items:
        held.append(item)
        if isinstance(item, stretches.Flow):
            return False
        worst += (
            budget.WORST_PER_CHARACTER
            * length_hint(item.text if isinstance(item, Document) else item)
            + budget.PER_DOCUMENT
        )
        if spent + worst > room and (room := capacity()) < spent + worst:
            spent += sum(
                budget.cost(held[-at], settings) for at in range(1, len(held) - measured + 1)
            )
            worst, measured = 0, len(held)
            if spent > room:
                return False
    return True
