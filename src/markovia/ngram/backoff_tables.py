"""The arrays of a back-off model. `kernels/ngram_trie.py` shows their layout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from markovia.common.errors import InputError
from markovia.kernels import ngram_trie
from markovia.kernels.ngram_trie import Trie

if TYPE_CHECKING:
    from markovia.common.arrays import Array


class Level(NamedTuple):
    """The n-grams of one length, sorted, and the links to them from those one word shorter."""

    words: Array  # the last word of each n-gram
    probabilities: Array
    firsts: Array  # where each shorter n-gram's followers begin here, and then the total
    backoffs: Array  # the back-off weight of each shorter n-gram


class BackoffTables(NamedTuple):
    """A back-off model's n-grams of all lengths, shortest first. An n-gram's index is its node."""

    words: memoryview
    probabilities: memoryview[float]
    firsts: memoryview
    backoffs: memoryview[float]
    slots: memoryview  # a hash table of the nodes in long runs of followers
    levels: memoryview  # the first node of each length, and then the total

    def trie(self, weight: float = 1.0, older: Trie | None = None) -> Trie:
        """Wrap the arrays in a `Trie`, which does the lookups.

        In a mix, `weight` is this part's share and `older` is the previous part's trie.
        """
        arrays = self.words, self.probabilities, self.firsts, self.backoffs, self.slots
        return Trie(*arrays, len(self.levels) - 2, weight, older)


def assemble(levels: Sequence[Level]) -> BackoffTables:
    """Join the tables for each length of n-gram into one `BackoffTables`.

    `levels[0]` must have a unigram for every token id. Its `firsts` and `backoffs` are unused.
    """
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
