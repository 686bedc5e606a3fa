"""Make long walks on one chain by Walker's alias method: a step is one lookup, with no search.

A step picks one of the state's edges evenly, and then either keeps that edge's target or takes its
alias. For a state that leads to a with probability 1/4 and to b with 3/4:

    edge   target   alias   chance of keeping the target
    0      a        b       1/2
    1      b        b

`slices` holds these three numbers for each edge, with the chance as a share of 2^32. The edges of
state s begin at `firsts[s]`.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.random_walks import advance, scramble
    from markovia.kernels.types import MutableF64s, MutableU32s, U32s, f64, i64, u64


def fill_slices(firsts: U32s, targets: U32s, sizes: MutableF64s, slices: MutableU32s) -> None:
    """Build the alias table in `slices`.

    `sizes` has each edge's probability times its state's number of edges, and is overwritten. An
    edge whose size is below 1 fills up its slice from an edge whose size is above 1.
    """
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
                if giver == hi:  # What is missing is only a rounding error.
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
    output: list[object],
    length: i64,
) -> list[object]:
    """Walk at random from `state`, appending `items[s]` to `output` for each state s entered.

    Stop when `output` has `length` items, or at a state with no edges. `counter` is the state of
    the random number generator.
    """
    low: u64 = 0xFFFFFFFF
    while len(output) < length:
        edges: u64 = firsts[state + 1] - firsts[state]
        if edges == 0:
            break
        counter = advance(counter)
        bits: u64 = scramble(counter)
        edge: i64 = firsts[state] + ((bits >> 32) * edges >> 32)
        state = slices[3 * edge + ((bits & low) >= slices[3 * edge + 2])]
        output.append(items[state])
    return output
