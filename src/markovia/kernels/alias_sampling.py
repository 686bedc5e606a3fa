"""Long walks on one chain, by Walker's alias method: a step is one lookup and no search.

Each edge owns an equal slice of its state's probability, and gives the part that it does not need
to another edge. `slices` holds (own target, other target, own part out of 2^32) for each edge.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.random_walks import advance, scramble
    from markovia.kernels.types import MutableF64s, MutableU32s, U32s, f64, i64, u64


def fill_slices(firsts: U32s, targets: U32s, sizes: MutableF64s, slices: MutableU32s) -> None:
    """`sizes` has each edge's probability times its state's number of edges, and is used up."""
    state: i64
    edge: i64
    for state in range(len(firsts) - 1):
        hi: i64 = firsts[state + 1]
        giver: i64 = firsts[state]
        for edge in range(giver, hi):
            slices[3 * edge] = slices[3 * edge + 1] = targets[edge]
        for edge in range(giver, hi):
            taker: i64 = edge
            while taker <= edge and sizes[taker] < 1:
                while giver < hi and sizes[giver] < 1:
                    giver += 1
                if giver == hi:  # only rounding is left
                    break
                own: f64 = max(sizes[taker], 0.0)
                slices[3 * taker + 1] = targets[giver]
                slices[3 * taker + 2] = cython.cast(cython.longlong, own * 4294967296.0)
                sizes[giver] -= 1 - own
                taker = giver


def walk(
    firsts: U32s,
    slices: U32s,
    state: i64,
    counter: u64,
    items: list[object],
    said: list[object],
    length: i64,
) -> list[object]:
    """Extend `said` with the item of each state entered, up to `length` or a dead end."""
    low: u64 = 0xFFFFFFFF
    while len(said) < length:
        edges: u64 = firsts[state + 1] - firsts[state]
        if edges == 0:
            break
        counter = advance(counter)
        bits: u64 = scramble(counter)
        edge: i64 = firsts[state] + ((bits >> 32) * edges >> 32)
        state = slices[3 * edge + ((bits & low) >= slices[3 * edge + 2])]
        said.append(items[state])
    return said
