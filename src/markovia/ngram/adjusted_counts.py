"""The n-grams of every length, and their adjusted counts, from the edges of a chain.

An edge stands for each n-gram that ends with its token. Going up a level, edges are grouped by
the shorter n-gram that ends in their source state, and by their token.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from markovia.common.arrays import Array
from markovia.common.progress import report
from markovia.kernels import ngram_estimation as kernel
from markovia.kernels.types import END, START
from markovia.ngram.transitions import TransitionTable, sort_with_places

_NONE = np.uint32(2**32 - 1)  # the state is too near START to end an n-gram so long


class Counted(NamedTuple):
    words: Array
    firsts: Array
    suffixes: Array  # each n-gram less its oldest word, in the level before
    own_counts: Array  # of the first n-grams: those that begin with START, or all at the top


def count_levels(table: TransitionTable, order: int, ids: int) -> Iterator[Counted]:
    """Bigrams and up, until the top or until no sentence is so long."""
    labels, targets = table.labels(), np.asarray(table.targets)
    sources, weights = table.sources(), table.weights()
    words = labels[targets]
    endings = labels.copy()  # for each state, the node of the last level that ends in it
    endings[END] = _NONE
    nodes = words  # likewise for each edge
    size, opening = ids, START + 1
    if order > 1:
        sorted_words, places = sort_with_places(words)
        edges = np.empty((len(places), 4), np.uint32)
        kernel.gather_edges(
            places.data, sorted_words.data, sources.data, targets.data, edges.ravel().data
        )
        keys = np.empty(len(places), np.uint64)
        for level in range(1, order):
            report("Counting n-grams", level, order)
            live = kernel.key_edges(edges.ravel().data, endings.data, keys.data)
            if live == 0:
                return
            keys[:live].sort()
            endings.fill(_NONE)
            firsts = np.zeros(size + 1, np.uint32)
            found = np.empty((2, live), np.uint32)
            size = kernel.group_edges(
                keys[:live].data,
                edges.ravel().data,
                endings.data,
                firsts.data,
                found[0].data,
                found[1].data,
            )
            endings[END] = _NONE
            first = keys[: keys[:live].searchsorted(np.uint64(opening << 32))].astype(np.uint32)
            own_counts = np.bincount(edges[first, 3], weights[places[first]])
            opening = len(own_counts)
            yield Counted(found[0, :size], firsts, found[1, :size], own_counts)
        nodes = np.empty_like(words)
        nodes[places] = edges[:, 3]
    # At the top each edge is an n-gram of its own, and they are in order already.
    shortest = int(np.argmax(endings != _NONE))
    if endings[shortest] != _NONE:
        top = slice(table.edges(shortest).start, None)
        followers = np.zeros(size + 1, np.uint32)
        followers[1:][endings[shortest:]] = np.diff(table.firsts()[shortest:])
        yield Counted(words[top], followers.cumsum(dtype=np.uint32), nodes[top], weights[top])
