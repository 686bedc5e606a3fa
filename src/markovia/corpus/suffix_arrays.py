"""Build a suffix array. `kernels/suffix_sorting.py` explains the method; NumPy does the sorting."""

from __future__ import annotations

from functools import partial

import numpy as np

from markovia.common.arrays import Array, zeros
from markovia.common.threads import in_parallel
from markovia.kernels import suffix_sorting as kernel
from markovia.text.batch_encoding import frequencies

_BLOCK = 1 << 16  # A sort key has 16 bits for a group, and 16 for a place in the block.


def sort_suffixes(stream: Array, size: int, most_depth: float = np.inf) -> tuple[Array, Array]:
    """Return the suffix array of a stream of token ids, and where each id's suffixes begin in it.

    `size` is the size of the vocabulary.

    Suffixes that share `most_depth` tokens may be left in any order.
    """
    buckets = np.zeros(size + 1, np.uint32)
    frequencies(stream[:-1], size).cumsum(out=buckets[1:])
    suffixes = np.empty(len(stream) - 1, np.uint32)
    kernel.fill_buckets(stream.data, buckets.copy().data, suffixes.data)
    ranks = zeros(len(stream))
    kernel.rank_tokens(stream.data, buckets.data, ranks.data)
    heads = zeros(len(stream), np.uint8)
    heads[buckets] = 1

    def split(block: Array, depth: int) -> None:
        bits = (len(block) - 1).bit_length()
        unsorted, keys = np.empty_like(block), np.empty(len(block), np.uint64)
        arrays = block.data, suffixes.data, heads.data, ranks[depth:].data
        if not kernel.gather_keys(*arrays, bits, unsorted.data, keys.data):
            keys.sort()
        kernel.split_groups(block.data, keys.data, bits, unsorted.data, suffixes.data, heads.data)

    def rank(block: Array) -> Array:
        arrays = block.data, suffixes.data, heads.data, ranks.data
        return block[: kernel.update_ranks(*arrays, int(buckets[1]))]

    depth = 1
    busy = zeros(len(suffixes))
    for lo in range(0, len(busy), _BLOCK):
        busy[lo : lo + _BLOCK] = np.arange(lo, min(lo + _BLOCK, len(busy)), dtype=np.uint32)
    while len(busy):
        # Every block reads the old ranks before any block writes new ones.
        blocks = _divide(busy, heads)
        list(in_parallel("Indexing", partial(split, depth=depth), blocks))
        depth *= 2
        if depth >= most_depth:
            break
        size = 0
        for kept in in_parallel("Indexing", rank, blocks):
            busy[size : (size := size + len(kept))] = kept
        busy = busy[:size]
    return suffixes, buckets


def _divide(busy: Array, heads: Array) -> list[Array]:
    """Cut `busy`, the slots still to be sorted, into blocks that threads can sort separately.

    Suffixes that are tied so far stay in one block. `heads` flags the first of each such group.
    """
    ends = [0]
    while ends[-1] < len(busy):
        ends.append(kernel.block_end(busy.data, heads.data, ends[-1], _BLOCK))
    return np.split(busy, ends[1:-1])
