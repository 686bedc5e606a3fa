"""Turn each text into the set of its n-grams, a "bag". An n-gram's id is its node in the trie."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from markovia.common.arrays import Array
from markovia.common.threads import in_parallel
from markovia.kernels import linear_model
from markovia.kernels.types import END, START
from markovia.ngram.backoff_tables import BackoffTables

_TOKENS_AT_ONCE = 1 << 17


class Bags(NamedTuple):
    """Text t has the distinct n-grams `features[starts[t] : starts[t + 1]]`."""

    starts: memoryview
    features: memoryview

    def sums(self, texts: Array, table: Array) -> Array:
        """For each text whose index is in `texts`, sum the rows of `table` for its n-grams."""
        sums = np.zeros((len(texts), table.shape[1]), np.float32)
        chosen = texts.astype(np.uint32).data
        linear_model.add_up(*self, chosen, table.ravel().data, sums.ravel().data)
        return sums

    def counts(self, texts: Array, labels: Array, shape: tuple[int, int]) -> Array:
        """Return a table that counts the texts with each n-gram (row) and label (column).

        Only the texts whose indexes are in `texts` are counted. `labels` has the label of every
        text.
        """
        table = np.zeros(shape, np.float32)
        chosen = texts.astype(np.uint32).data
        linear_model.count(*self, chosen, labels.data, table.ravel().data, shape[1])
        return table


def nodes_of(ngrams: BackoffTables, stream: Array) -> Array:
    """Look up the id of every n-gram in a stream of token ids.

    Entry `[n - 1, i]` of the result is the id of the n-gram of `n` tokens that ends at position
    `i`, or 0 if that n-gram is not in `ngrams`.
    """
    trie = ngrams.trie()
    nodes = np.zeros((len(ngrams.levels) - 1, len(stream)), np.uint32)
    nodes[0] = stream
    for size in range(1, len(nodes)):
        nodes[size, 1:] = nodes[size - 1, :-1]
        nodes[size, 1:][stream[:-1] == END] = START if size == 1 else 0
        trie.follow(nodes[size].data, nodes[0].data)
    return nodes


def bags_of(ngrams: BackoffTables, stream: Array, threads: int | None = None) -> Bags:
    """Find the distinct n-grams of each text in a stream of ids, working on batches in parallel."""

    def of_stretch(bounds: tuple[int, int]) -> tuple[Array, Array]:
        stretch = stream[ends[bounds[0]] : ends[bounds[1]] + 1]
        nodes = nodes_of(ngrams, stretch).ravel()
        seen = np.zeros(len(ngrams.words) // 32 + 1, np.uint32)
        starts, features = np.zeros(bounds[1] - bounds[0] + 1, np.uint32), np.empty_like(nodes)
        linear_model.gather(stretch.data, nodes.data, seen.data, starts.data, features.data)
        return np.diff(starts), features[: starts[-1]]

    ends = np.flatnonzero(stream == END)
    cuts = np.unique([*ends.searchsorted(range(0, len(stream), _TOKENS_AT_ONCE)), len(ends) - 1])
    found = in_parallel("Finding phrases", of_stretch, list(pairwise(cuts)), threads)
    sizes, features = zip(*found, strict=True)
    starts = np.concatenate([[0], *sizes]).cumsum()
    if starts[-1] >= 2**32:
        raise MemoryError
    return Bags(starts.astype(np.uint32).data, np.concatenate(features).data)
