"""Build the suffix array of a stream of token ids, and count the chain's transitions from it.

For "a b" and "a c", with | for END:

    stream     |  a  b  |  a  c  |
    position   0  1  2  3  4  5  6
    suffixes   0 3  1 4  2  5         | a b, | a c, a b, a c, b, c

A suffix stops at its sentence's END; one that begins at an END is the next sentence, START first.

Sorting doubles the compared depth each round. Suffixes that are equal so far form a group, whose
first slot is flagged in `heads`, and share a rank. Each END has a rank of its own, below every
word's, so a repeated line leaves the sort after as many rounds as the logarithm of its length.
`busy` lists the slots whose groups have several suffixes; no other slot is looked at again.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import numbers
    from markovia.kernels.types import (
        BURST,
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
        prefetch_each,
        u32,
        u64,
    )


def translate(ids: MutableU32s, table: U32s) -> None:
    """Replace each id by its entry in the table."""
    at: i64
    with cython.nogil:
        for at in range(len(ids)):
            if at % BURST == 0:
                prefetch_each(table, ids, at, min(at + BURST, len(ids)), 1)
            ids[at] = table[ids[at]]


def expand(stream: U32s, starts: U32s, pieces: U32s, separator: u32, expanded: MutableU32s) -> i64:
    """Replace each word w by pieces[starts[w] : starts[w + 1]]. Return the new stream's size.

    A `separator` other than 0 goes between the words of a sentence.
    """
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
    """Add one to counts[id] for each id."""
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
    """Give each position its rank by its first token alone. Each END gets a rank of its own."""
    ends: u32 = 0
    at: i64
    with cython.nogil:
        for at in range(len(stream)):
            ranks[at] = ends if stream[at] == END else buckets[stream[at]] + 1
            ends += stream[at] == END


def block_end(busy: U32s, heads: Bytes, lo: i64, size: i64) -> i64:
    """Return where a block of about `size` entries of `busy`, starting at `lo`, should end.

    A block never ends inside a group, which is a run of suffixes that are tied so far.

    A group that is larger than `size` is a block by itself.
    """
    hi: i64 = min(lo + size, len(busy))
    while hi < len(busy) and not heads[busy[hi]]:
        hi -= 1
    if hi == lo:
        hi = lo + size
        while hi < len(busy) and not heads[busy[hi]]:
            hi += 1
    return hi


def gather_keys(
    busy: U32s,
    suffixes: U32s,
    heads: Bytes,
    ranks_on: U32s,
    bits: i64,
    unsorted: MutableU32s,
    keys: MutableU64s,
) -> flag:
    """Write a sort key of (group, rank, place) for each suffix of a block.

    `ranks_on` is `ranks[depth:]`, so it ranks what follows the tokens compared so far. Return
    whether the keys are already in order.
    """
    group: i64 = 0
    previous: u64 = 0
    ascending: flag = True
    burst: i64
    at: i64
    with cython.nogil:
        for at in range(len(busy)):
            unsorted[at] = suffixes[busy[at]]
        for burst in range((len(busy) + BURST - 1) // BURST):
            lo: i64 = burst * BURST
            hi: i64 = min(lo + BURST, len(busy))
            prefetch_each(ranks_on, unsorted, hi, min(hi + BURST, len(busy)), 1)
            for at in range(lo, hi):
                group = max(group, at * heads[busy[at]])
                keys[at] = (
                    cython.cast(cython.ulonglong, group) << 32 | ranks_on[unsorted[at]]
                ) << bits | at
                ascending &= previous <= keys[at]
                previous = keys[at]
    return ascending


def split_groups(
    busy: U32s, keys: U64s, bits: i64, unsorted: U32s, suffixes: MutableU32s, heads: MutableBytes
) -> None:
    """Reorder a block's suffixes by their sorted `keys`, and flag in `heads` where ties now end.

    The low `bits` bits of a key are the suffix's index in `unsorted`.
    """
    place_mask: u64 = (cython.cast(cython.ulonglong, 1) << bits) - 1
    at: i64
    with cython.nogil:
        for at in range(len(keys)):
            suffixes[busy[at]] = unsorted[keys[at] & place_mask]
        for at in range(1, len(keys)):
            heads[busy[at]] = keys[at] >> bits != keys[at - 1] >> bits


def update_ranks(
    busy: MutableU32s, suffixes: U32s, heads: Bytes, ranks: MutableU32s, sentences: i64
) -> i64:
    """Give each suffix of a block the rank of its group.

    Slots whose groups still have several suffixes move to the front of `busy`. Return their number.
    """
    places: MutableU32s = numbers(BURST)
    readable: U32s = ranks
    rank: i64 = 0
    kept: i64 = 0
    burst: i64
    at: i64
    with cython.nogil:
        for burst in range((len(busy) + BURST - 1) // BURST):
            lo: i64 = burst * BURST
            size: i64 = min(BURST, len(busy) - lo)
            for at in range(size):
                places[at] = suffixes[busy[lo + at]]
            prefetch_each(readable, places, 0, size, 1)
            for at in range(size):
                slot: i64 = busy[lo + at]
                rank = max(rank, (slot + 1) * heads[slot])
                if slot >= sentences:  # an END keeps its own
                    ranks[places[at]] = rank
                busy[kept] = slot
                kept += 1 - (heads[slot] & heads[slot + 1])
    return kept


def link(
    stream: U32s,
    suffixes: U32s,
    depth: i64,
    states: MutableU32s,
    targets: MutableU32s,
    totals: MutableU32s,
    places: MutableU32s,
    reached: MutableU32s,
) -> tuple[i64, i64, i64]:
    """Write a state for each context of `depth` tokens, and an edge for each token that follows.

    The target states may not have numbers yet, so `targets` gets a position of the edge's token in
    the stream. The caller looks that up later: the context that ends at position `places[i]` is the
    state `reached[i]`. Return the numbers of states, edges and places.
    """
    state: i64 = 0
    edge: i64 = 0
    place: i64 = 0
    previous: i64 = -1
    total: u32 = 0
    slot: i64
    with cython.nogil:
        for slot in range(len(suffixes)):
            if slot % BURST == 0:
                hi: i64 = min(slot + 2 * BURST, len(suffixes))
                prefetch_each(stream, suffixes, slot + BURST, hi, min(depth + 1, 16))
            at: i64 = suffixes[slot]
            size: i64 = 1
            while size < depth and stream[at + size] != END:
                size += 1
            if size < depth:
                continue
            new_state: i64 = previous < 0
            previous = at if previous < 0 else previous
            for size in range(depth):
                new_state |= stream[at + size] != stream[previous + size]
            last: u32 = stream[at + depth - 1]
            # Written always and kept only when new, which spares two unpredictable branches.
            states[2 * state] = edge
            states[2 * state + 1] = START if last == END else last
            targets[edge] = at + depth
            state += new_state
            edge += new_state | (stream[at + depth] != stream[previous + depth])
            total = total * (1 - new_state) + 1
            totals[edge - 1] = total
            places[place] = at + depth - 1
            reached[place] = state - 1
            place += last != END
            previous = at
    return state, edge, place


def scatter(values: U32s, base: u32, places: U32s, target: MutableU32s) -> None:
    """Set target[places[i]] to values[i] + base, for each i."""
    readable: U32s = target
    at: i64
    with cython.nogil:
        for at in range(len(places)):
            if at % BURST == 0:
                prefetch_each(readable, places, at, min(at + BURST, len(places)), 1)
            target[places[at]] = values[at] + base
