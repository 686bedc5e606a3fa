"""Build a suffix array. `kernels/suffixes.py` explains the method; NumPy does the sorting."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markovia.kernels import suffixes as kernel
from markovia.work import in_parallel

_BLOCK = 1 << 16  # a key has 16 bits each for a group and a slot of the block

Array = NDArray[Any]


def zeros(size: int, kind: type[np.generic] = np.uint32) -> Array:
    """Zeros that take memory only once written, and that give it back when they are dropped.

    glibc keeps freed blocks of up to 32 MiB for itself, so a large array asks for more than that.
    """
    width = np.dtype(kind).itemsize
    return np.zeros(size if size * width < 1 << 22 else max(size, (33 << 20) // width), kind)[:size]


def frequencies(stream: Array, size: int) -> Array:
    counts = np.zeros(size, np.uint32)
    kernel.tally(stream.data, counts.data)
    return counts


def sort_suffixes(stream: Array, size: int, most_depth: float = np.inf) -> tuple[Array, Array]:
    """The sorted suffixes of a stream of ids below `size`, and each token's first slot.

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

    def split(block: slice, depth: int) -> bool:
        slots, flags = suffixes[block], heads[block.start : block.stop + 1]
        bits = (len(slots) - 1).bit_length()
        keys = np.empty(len(slots), np.uint64)
        count, ascending = kernel.gather_keys(
            slots.data, flags.data, ranks.data, depth, bits, keys.data
        )
        if not ascending:
            keys[:count].sort()
        kernel.split_groups(keys[:count].data, bits, slots.copy().data, slots.data, flags.data)
        return count > 0

    def rank(block: slice) -> None:
        kernel.update_ranks(
            suffixes[block].data, heads[block].data, ranks.data, block.start, int(buckets[1])
        )

    depth = 1
    blocks = [slice(0, len(suffixes))]
    while blocks:
        # Every block reads the old ranks before any block writes new ones.
        blocks = [part for block in blocks for part in _divide(heads, block)]
        busy = list(in_parallel("Indexing", partial(split, depth=depth), blocks))
        depth *= 2
        if depth >= most_depth:
            break
        blocks = [block for block, is_busy in zip(blocks, busy, strict=True) if is_busy]
        list(in_parallel("Indexing", rank, blocks))
    return suffixes, buckets


def _divide(heads: Array, block: slice) -> list[slice]:
    parts = []
    lo = block.start
    while lo < block.stop:
        hi = kernel.block_end(heads[: block.stop + 1].data, lo, _BLOCK)
        parts.append(slice(lo, hi))
        lo = hi
    return parts
