"""Sort a stream's suffixes, and read the chain off them.

For "a b" and "a c", with | for END:

    stream     |  a  b  |  a  c  |
    position   0  1  2  3  4  5  6
    suffixes   0 3  1 4  2  5         | a b, | a c, a b, a c, b, c

A suffix stops at its sentence's END; one that begins at an END is the next sentence, START first.

Sorting doubles the compared depth each round. Suffixes that are equal so far form a group, whose
first slot is flagged in `heads`, and share a rank. Each END has a rank of its own, below every
word's, so a repeated line leaves the sort after as many rounds as the logarithm of its length.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import (
        END,
        START,
        Bytes,
        MutableBytes,
        MutableU32s,
        MutableU64s,
        U32s,
        U64s,
        flag,
        i64,
        prefetch_u32,
        u32,
        u64,
    )

_OLD_HEAD = cython.declare(cython.uchar, 1)
_NEW_HEAD = cython.declare(cython.uchar, 2)
_AHEAD = cython.declare(cython.int, 24)  # how far prefetches run ahead


def translate(ids: MutableU32s, table: U32s) -> None:
    """Replace each id by its entry in the table."""
    at: i64
    with cython.nogil:
        for at in range(len(ids)):
            if at + _AHEAD < len(ids):
                prefetch_u32(table, ids[at + _AHEAD])
            ids[at] = table[ids[at]]


def expand(stream: U32s, starts: U32s, pieces: U32s, separator: u32, expanded: MutableU32s) -> i64:
    """Replace word w by pieces[starts[w] : starts[w + 1]], with any separator between words."""
    size: i64 = 0
    at: i64
    piece: i64
    with cython.nogil:
        for at in range(len(stream)):
            word: u32 = stream[at]
            if separator and word != END and starts[word] < starts[word + 1]:
                expanded[size] = separator
                size += expanded[size - 1] != END
            for piece in range(starts[word], starts[word + 1]):
                expanded[size] = pieces[piece]
                size += 1
    return size


def tally(ids: U32s, counts: MutableU32s) -> None:
    at: i64
    with cython.nogil:
        for at in range(len(ids)):
            counts[ids[at]] += 1


def fill_buckets(stream: U32s, cursors: MutableU32s, suffixes: MutableU32s) -> None:
    """Order the suffixes by their first token. `cursors` begins as each token's first slot."""
    at: i64
    with cython.nogil:
        for at in range(len(suffixes)):
            token: u32 = stream[at]
            suffixes[cursors[token]] = at
            cursors[token] += 1


def rank_tokens(stream: U32s, buckets: U32s, ranks: MutableU32s) -> None:
    ends: u32 = 0
    at: i64
    with cython.nogil:
        for at in range(len(stream)):
            ranks[at] = ends if stream[at] == END else buckets[stream[at]] + 1
            ends += stream[at] == END


def block_end(heads: Bytes, lo: i64, size: i64) -> i64:
    """The end of the whole groups that fit in `size` slots from `lo`, or of one larger group."""
    hi: i64 = min(lo + size, len(heads) - 1)
    while not heads[hi]:
        hi -= 1
    if hi == lo:
        hi = lo + size
        while not heads[hi]:
            hi += 1
    return hi


def gather_keys(
    suffixes: U32s, heads: Bytes, ranks: U32s, depth: i64, bits: i64, keys: MutableU64s
) -> tuple[i64, flag]:
    """Pack (group, rank `depth` tokens on, slot) for each suffix of a block that has company.

    Gives the number of keys, and whether they are in order already.
    """
    count: i64 = 0
    group: u64 = 0
    previous: u64 = 0
    ascending: flag = True
    slot: i64
    with cython.nogil:
        for slot in range(len(suffixes)):
            group = slot if heads[slot] else group
            keys[count] = group << 32 << bits | slot
            count += not (heads[slot] & heads[slot + 1])
        slot_mask: u64 = (cython.cast(cython.ulonglong, 1) << bits) - 1
        for slot in range(count):
            if slot + _AHEAD < count:
                prefetch_u32(ranks, suffixes[keys[slot + _AHEAD] & slot_mask] + depth)
            rank: u64 = ranks[suffixes[keys[slot] & slot_mask] + depth]
            keys[slot] |= rank << bits
            ascending &= previous <= keys[slot]
            previous = keys[slot]
    return count, ascending


def split_groups(
    keys: U64s, bits: i64, unsorted: U32s, suffixes: MutableU32s, heads: MutableBytes
) -> None:
    """Put a block's suffixes in the order of their sorted keys, and flag where ranks differ."""
    slot_mask: u64 = (cython.cast(cython.ulonglong, 1) << bits) - 1
    slot: i64 = -1
    previous: u64 = 0
    at: i64
    with cython.nogil:
        for at in range(len(keys)):
            key: u64 = keys[at] >> bits
            group: i64 = key >> 32
            slot = max(slot + 1, group)
            suffixes[slot] = unsorted[keys[at] & slot_mask]
            if slot != group:
                heads[slot] = _NEW_HEAD * (key != previous)
            previous = key


def update_ranks(
    suffixes: U32s, heads: MutableBytes, ranks: MutableU32s, first: i64, sentences: i64
) -> None:
    """Give the new groups of a block, which begins at slot `first`, their ranks."""
    rank: u32 = 0  # zero while the group keeps its rank
    slot: i64
    with cython.nogil:
        for slot in range(len(suffixes)):
            if heads[slot] == _NEW_HEAD and first + slot >= sentences:
                rank = first + slot + 1
            elif heads[slot]:
                rank = 0
            if heads[slot] == _NEW_HEAD:
                heads[slot] = _OLD_HEAD
            if rank:
                ranks[suffixes[slot]] = rank


def link(
    stream: U32s,
    suffixes: U32s,
    depth: i64,
    states: MutableU32s,
    targets: MutableU32s,
    totals: MutableU32s,
    state_at: MutableU32s,
    state: i64,
    edge: i64,
) -> tuple[i64, i64]:
    """Append a state for each context of `depth` tokens, and an edge for each follower.

    An edge's target is, for now, a position of its token in the stream; `state_at` tells the
    state after each position. Takes and gives the numbers of states and edges so far.
    """
    previous: i64 = -1
    total: u32 = 0
    slot: i64
    with cython.nogil:
        for slot in range(len(suffixes)):
            if slot + _AHEAD < len(suffixes):
                prefetch_u32(stream, suffixes[slot + _AHEAD] + 1)
                prefetch_u32(state_at, suffixes[slot + _AHEAD] + depth - 1)
            at: i64 = suffixes[slot]
            size: i64 = 1
            while size < depth and stream[at + size] != END:
                size += 1
            if size < depth:
                continue
            new_state: flag = previous < 0
            if previous >= 0:
                for size in range(depth):
                    new_state |= stream[at + size] != stream[previous + size]
            new_edge: flag = new_state or stream[at + depth] != stream[previous + depth]
            last: u32 = stream[at + depth - 1]
            # Written always and kept only when new, which spares two unpredictable branches.
            states[2 * state] = edge
            states[2 * state + 1] = START if last == END else last
            targets[edge] = at + depth
            state += new_state
            edge += new_edge
            total = total * (not new_state) + 1
            totals[edge - 1] = total
            state_at[at + depth - 1] = END if last == END else state - 1
            previous = at
    return state, edge
