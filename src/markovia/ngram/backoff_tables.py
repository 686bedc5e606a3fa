"""The arrays of a back-off model; `kernels/ngram_trie.py` shows their layout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from markovia.common.errors import InputError
from markovia.kernels import ngram_trie
from markovia.kernels.ngram_trie import Trie

if TYPE_CHECKING:
    from markovia.common.arrays import Array


class Level(NamedTuple):
    """The n-grams of one length, sorted, and how the level before leads to them."""

    words: Array
    probabilities: Array
    firsts: Array  # for each shorter n-gram, its first follower here; then the total
    backoffs: Array  # of each shorter n-gram


class BackoffTables(NamedTuple):
    words: memoryview
    probabilities: memoryview[float]
    firsts: memoryview
    backoffs: memoryview[float]
    slots: memoryview
    levels: memoryview  # the first node of each length, then the total

    def trie(self, weight: float = 1.0, older: Trie | None = None) -> Trie:
        return Trie(*self[:5], len(self.levels) - 2, weight, older)


def assemble(levels: Sequence[Level]) -> BackoffTables:
    """The first level has an entry for every id. Its `firsts` and `backoffs` are not used."""
    import numpy as np

    starts = np.cumsum([0, *(len(level.words) for level in levels)])
    if starts[-1] >= 2**32:
        raise InputError("There are over 4 billion n-grams. Prune, or lower the order.")
    firsts = np.full(starts[-2] + 1, starts[-1], np.uint32)
    for size, level in enumerate(levels[1:], 1):
        shorter = firsts[starts[size - 1] : starts[size]]
        np.add(level.firsts[:-1], np.uint32(starts[size]), out=shorter)
    words = np.concatenate([level.words for level in levels])
    slots = np.zeros(ngram_trie.count_slots(firsts.data), np.uint32)
    ngram_trie.fill_slots(words.data, firsts.data, slots.data)
    probabilities = np.concatenate([level.probabilities for level in levels])
    backoffs = np.concatenate([np.zeros(0, np.float32), *(level.backoffs for level in levels[1:])])
    arrays = words, probabilities, firsts, backoffs, slots, starts.astype(np.uint32)
    return BackoffTables(*(array.data for array in arrays))  # type: ignore[arg-type]
