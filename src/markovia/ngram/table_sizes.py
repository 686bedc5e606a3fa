"""Work out how large a chain's scoring tables will be, before they are built.

A chain has at most one edge for each token, whatever its order. Its scoring tables have a node for
each n-gram of every length, so one book at order 1,000 has a hundred million.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from markovia.common.memory import has_room, need_memory
from markovia.kernels.types import START
from markovia.ngram.transitions import TransitionTable

# Bytes at the peak of `kneser_ney.estimate`, as measured. Pruning saves up to two fifths of them.
_PER_NGRAM = 37
_PER_EDGE = 20
_PER_EDGE_TO_COUNT = 70  # at the peak of `level_sizes`

_WORK = "Deriving the scoring tables"
_REMEDY = 'Lower the order, or score a model with smoothing="none".'


def need_room(tables: Sequence[TransitionTable], order: int, budget: int | None = None) -> None:
    """Raise an error if these chains' Kneser-Ney tables would not fit in memory.

    The limit is `budget` bytes if that is given, and otherwise the free memory.
    """
    edges = sum(len(table.targets) for table in tables)
    # No length has more n-grams than there are edges. Even that many nearly always fit.
    if has_room(peak_bytes(edges, edges * (order + 1)), budget):
        return
    need_memory(_PER_EDGE_TO_COUNT * edges, _WORK, _REMEDY, budget)
    ngrams = sum(sum(level_sizes(table, order)) for table in tables)
    need_memory(peak_bytes(edges, ngrams), _WORK, _REMEDY, budget)


def peak_bytes(edges: int, ngrams: int) -> int:
    return _PER_EDGE * edges + _PER_NGRAM * ngrams


def level_sizes(table: TransitionTable, order: int) -> list[int]:
    """Estimate the number of distinct n-grams of each length, from 1 to `order + 1`.

    Each edge ends one n-gram of each length, unless it is too near START. The lengths 1, 2, 4, 8...
    are counted exactly, by prefix doubling: an n-gram is named by the names of its two halves.
    The lengths between them are interpolated.
    """
    targets = np.asarray(table.targets)
    edges = len(targets)
    # Two more positions follow the edges: START itself, and the nothing that comes before it.
    start, nothing = edges, edges + 1
    entering = np.zeros(len(table), np.int64)  # for each state, any edge that leads to it
    entering[targets], entering[START] = np.arange(edges), start
    earlier = np.append(entering[table.sources()], [nothing, nothing])  # `length` tokens back
    names = np.append(table.labels()[targets], [START, START]).astype(np.uint64)
    is_whole = np.arange(edges + 2) != nothing  # whether an n-gram of this length ends here

    lengths, counts = [1], [len(np.unique(names))]
    while 2 * lengths[-1] <= order + 1:
        is_whole &= is_whole[earlier]
        halves = (names[earlier] << np.uint64(32) | names)[is_whole]
        distinct, names[is_whole] = np.unique(halves, return_inverse=True)
        earlier = earlier[earlier]
        lengths.append(2 * lengths[-1])
        counts.append(len(distinct))
    if lengths[-1] <= order:  # at the top, each edge that is far enough from START is its own
        lengths.append(order + 1)
        counts.append(int(is_whole.sum()))
    return [round(size) for size in np.interp(range(1, order + 2), lengths, counts)]
