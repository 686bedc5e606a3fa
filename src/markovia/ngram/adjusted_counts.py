"""List a chain's n-grams of every length, with what Kneser-Ney needs to adjust their counts.

An n-gram's adjusted count is the number of distinct words that come before it. One that begins
with START, or that has the greatest length, has none before it and keeps its own count.

A level is the n-grams of one length. The edge from `a b` to `c` stands for one n-gram in each: `c`,
`b c` and `a b c`. To go up a level, we group the edges by their token and by the n-gram of the
current level that ends in their source state. Each group is a new n-gram.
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

_NONE = np.uint32(2**32 - 1)  # This state is too near START to end an n-gram of this length.


class Counted(NamedTuple):
    """The n-grams of one length, sorted."""

    words: Array  # the last word of each
    firsts: Array  # where each shorter n-gram's followers begin here, and then the total
    suffixes: Array  # the index, in the level before, of each n-gram without its oldest word
    own_counts: Array  # raw counts of the first n-grams, those whose counts are not adjusted


def count_levels(table: TransitionTable, order: int, ids: int) -> Iterator[Counted]:
    """Yield the chain's n-grams, one length at a time, from 2 up to `order + 1`.

    `ids` is the size of the vocabulary. It stops early if no sentence is long enough.
    """
    labels, targets = table.labels(), np.asarray(table.targets)
    sources, weights = table.sources(), table.weights()
    words = labels[targets]
    endings = labels.copy()  # for each state, the n-gram of the current level that ends in it
    endings[END] = _NONE
    nodes = words  # the same for each edge
    size, opening = ids, START + 1  # how many n-grams the level has, and how many open a sentence
    if order > 1:
        sorted_words, places = sort_with_places(words)
        edges = np.empty((len(places), 4), np.uint32)
        edges[:, 0], edges[:, 1] = sources.take(places), targets.take(places)
        edges[:, 2] = edges[:, 3] = sorted_words
        keys = np.empty(len(places), np.uint64)
        for level in range(1, order):
            report("Counting n-grams", level, order)
            live = kernel.key_edges(edges.ravel().data, endings.data, keys.data)
            if live == 0:
                return
            keys[:live].sort()
            endings.fill(_NONE)
            firsts = np.zeros(size + 1, np.uint32)
            last_words, suffixes = np.empty((2, live), np.uint32)
            size = kernel.group_edges(
                keys[:live].data,
                edges.ravel().data,
                endings.data,
                firsts.data,
                last_words.data,
                suffixes.data,
            )
            endings[END] = _NONE
            first = keys[: keys[:live].searchsorted(np.uint64(opening << 32))].astype(np.uint32)
            own_counts = np.bincount(edges[first, 3], weights[places[first]])
            opening = len(own_counts)
            yield Counted(last_words[:size], firsts, suffixes[:size], own_counts)
        nodes = np.empty_like(words)
        nodes[places] = edges[:, 3]
    # At the top level, each edge is an n-gram of its own, and they are in order already.
    shortest = int(np.argmax(endings != _NONE))
    if endings[shortest] != _NONE:
        top = slice(table.edges(shortest).start, None)
        followers = np.zeros(size + 1, np.uint32)
        followers[1:][endings[shortest:]] = np.diff(table.firsts()[shortest:])
        yield Counted(words[top], followers.cumsum(dtype=np.uint32), nodes[top], weights[top])
