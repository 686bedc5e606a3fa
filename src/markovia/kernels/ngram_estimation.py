"""The loops of Kneser-Ney estimation. `ngram/adjusted_counts.py` explains the method.

`edges` has a row for each edge of a chain, in the order of the words. For "a b" and "c b" at order
2, two of the rows are:

    source state   target state   word   its node at level 1   at level 2
    START a        a b            b      b                     a b
    START c        c b            b      b                     c b

A row holds only the node of the current level. `endings` has, for each state, the node of the
current level that ends in it. So the next level has a node for each distinct pair of a source's
ending and a word.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import (
        Bytes,
        F32s,
        F64s,
        MutableF32s,
        MutableU32s,
        MutableU64s,
        U32s,
        U64s,
        f64,
        i64,
        prefetch,
        u64,
    )

_AHEAD = cython.declare(cython.int, 24)


def key_edges(edges: U32s, endings: U32s, keys: MutableU64s) -> i64:
    """Write a sort key for each edge: `endings[source]`, then its row. Return how many.

    An edge is skipped if no n-gram of the current length ends in its source state.
    """
    none: u64 = 0xFFFFFFFF
    count: i64 = 0
    at: i64
    with cython.nogil:
        for at in range(len(keys)):
            if at + _AHEAD < len(keys):
                prefetch(endings, edges[4 * (at + _AHEAD)])
            context: u64 = endings[edges[4 * at]]
            keys[count] = context << 32 | at
            count += context != none
    return count


def group_edges(
    keys: U64s,
    edges: MutableU32s,
    endings: MutableU32s,
    firsts: MutableU32s,
    words: MutableU32s,
    suffixes: MutableU32s,
) -> i64:
    """Make the n-grams that are one word longer, from the sorted keys. Return their number.

    Each node gets its last word in `words`, and in `suffixes` its node without the oldest word.
    """
    low: u64 = 0xFFFFFFFF
    previous: u64 = low << 32  # no context is this
    count: i64 = 0
    at: i64
    with cython.nogil:
        for at in range(len(keys)):
            if at + 2 * _AHEAD < len(keys):
                prefetch(edges, 4 * (keys[at + 2 * _AHEAD] & low))
                prefetch(endings, edges[4 * (keys[at + _AHEAD] & low) + 1])
            row: i64 = 4 * (keys[at] & low)
            pair: u64 = keys[at] >> 32 << 32 | edges[row + 2]
            count += pair != previous
            previous = pair
            words[count - 1] = edges[row + 2]
            suffixes[count - 1] = edges[row + 3]
            firsts[(pair >> 32) + 1] = count
            edges[row + 3] = count - 1
            endings[edges[row + 1]] = count - 1
        for at in range(1, len(firsts)):
            firsts[at] = max(firsts[at], firsts[at - 1])
    return count


def interpolate(
    firsts: U32s,
    counts: MutableF32s,
    discounts: F64s,
    kept: Bytes,
    suffixes: U32s,
    lower: F32s,
    backoffs: MutableF32s,
) -> None:
    """Turn one level's adjusted counts a into probabilities, in place.

        p(w | h)   = (a(h w) - D(a(h w))) / S(h) + backoff(h) p(w | h less its oldest word)
        backoff(h) = whatever was discounted or pruned after h, over S(h), the sum of its counts

    `kept` is empty where nothing is pruned.
    """
    context: i64
    node: i64
    count: f64
    with cython.nogil:
        for context in range(len(firsts) - 1):
            total: f64 = 0
            freed: f64 = 0
            for node in range(firsts[context], firsts[context + 1]):
                count = counts[node]
                total += count
                if len(kept) == 0 or kept[node]:
                    discount: f64 = discounts[cython.cast(cython.int, min(count + 0.5, 3.0))]
                    count = min(count, discount)
                counts[node] = counts[node] - count
                freed += count
            backoff: f64 = freed / total if total > 0 else 1
            backoffs[context] = backoff
            for node in range(firsts[context], firsts[context + 1]):
                if node + _AHEAD < len(suffixes):
                    prefetch(lower, suffixes[node + _AHEAD])
                count = counts[node]
                counts[node] = count / total + backoff * lower[suffixes[node]]
