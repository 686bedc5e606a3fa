"""Walk a chain whose edges point straight at their next state.

For "a b" and "a c" at order 1:

    state   label   edges (running total of weights, next state)
    0       END
    1       START   (2, 2)
    2       a       (1, 3) (2, 4)
    3       b       (1, 0)
    4       c       (1, 0)

A step draws one edge and prints the label of the state that it reaches, so nothing is hashed or
searched by key. `states` holds (first edge, label) pairs. Every fourth edge has a `guide` entry:
a state's entries cut its total into equal slices and name the edge at which each slice begins.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer, numbers
    from markovia.kernels.types import (
        END,
        START,
        F64s,
        MutableF64s,
        MutableU32s,
        U32s,
        f64,
        i64,
        prefetch,
        prefetch_each,
        u64,
    )

LANES = 256


def scramble(value: u64) -> u64:
    """SplitMix64's output function."""
    all_bits: u64 = 0xFFFFFFFFFFFFFFFF
    first: u64 = 0xBF58476D1CE4E5B9
    second: u64 = 0x94D049BB133111EB
    value = (value ^ value >> 30) * first & all_bits
    value = (value ^ value >> 27) * second & all_bits
    return value ^ value >> 31


def advance(counter: u64) -> u64:
    """Step SplitMix64's counter, which is the whole state of a random stream."""
    all_bits: u64 = 0xFFFFFFFFFFFFFFFF
    golden: u64 = 0x9E3779B97F4A7C15
    return (counter + golden) & all_bits


def chance_of(counter: u64) -> f64:
    """The random number in [0, 1) that a counter stands for."""
    bits: i64 = scramble(counter) >> 11
    return bits * 1.1102230246251565e-16


def derive_seed(seed: u64, number: u64) -> u64:
    """The seed of output `number`. Each has its own, so threads cannot change the results."""
    return scramble(scramble(advance(seed)) ^ number)


def first_above(totals: F64s, lo: i64, last: i64, mark: f64) -> i64:
    """The first index from `lo` at which `totals` exceeds `mark`, but no later than `last`."""
    while lo < last:
        middle: i64 = (lo + last) >> 1
        if totals[middle] <= mark:
            lo = middle + 1
        else:
            last = middle
    return lo


def fill_guide(states: U32s, totals: F64s, guide: MutableU32s) -> None:
    """Fill `guide`, which tells a random draw at which of a state's edges to begin searching.

    `totals` has the running totals of the edges' weights. A state's total is cut into equal slices,
    and each entry is the edge at which a slice begins. States of up to four edges need none.
    """
    state: i64
    entry: i64
    with cython.nogil:
        for state in range(len(states) // 2 - 1):
            edge: i64 = states[2 * state]
            hi: i64 = states[2 * state + 2]
            if hi - edge <= 4:
                continue
            first: i64 = (edge + 3) >> 2
            entries: i64 = ((hi + 3) >> 2) - first
            for entry in range(entries):
                while edge < hi - 1 and totals[edge] * entries <= totals[hi - 1] * entry:
                    edge += 1
                guide[first + entry] = edge


def accumulate(states: U32s, weights: MutableF64s) -> None:
    """Turn weights into running totals that restart at each state."""
    state: i64
    edge: i64
    with cython.nogil:
        for state in range(len(states) // 2 - 1):
            for edge in range(states[2 * state] + 1, states[2 * state + 2]):
                weights[edge] += weights[edge - 1]


class Graph:
    """A chain's arrays, with the operations that other kernels need for one step."""

    def __init__(self, states: U32s, targets: U32s, totals: F64s, guide: U32s) -> None:
        self.states = states
        self.targets = targets
        self.totals = totals
        self.guide = guide

    def label(self, state: i64) -> i64:
        """The token that is printed on entering a state."""
        return self.states[2 * state + 1]

    def degree(self, state: i64) -> i64:
        """The number of edges that leave a state."""
        return self.states[2 * state + 2] - self.states[2 * state]

    def _guide_entry(self, lo: i64, hi: i64, chance: f64) -> i64:
        """The index of the guide entry for a random number, among the edges from lo to hi."""
        first: i64 = (lo + 3) >> 2
        return first + cython.cast(cython.Py_ssize_t, chance * (((hi + 3) >> 2) - first))

    def _scan_edges(self, edge: i64, hi: i64, chance: f64) -> i64:
        """Scan forward from `edge` to the edge that the random number picks."""
        if edge < hi - 1:
            mark: f64 = chance * self.totals[hi - 1]
            while edge < hi - 1 and self.totals[edge] <= mark:
                edge += 1
        return edge

    def draw(self, state: i64, chance: f64) -> i64:
        """Pick one of a state's edges by weight, given a random number `chance` in [0, 1)."""
        lo: i64 = self.states[2 * state]
        hi: i64 = self.states[2 * state + 2]
        prefetch(self.totals, hi - 1)
        edge: i64 = lo if hi - lo <= 4 else self.guide[self._guide_entry(lo, hi, chance)]
        prefetch(self.targets, edge)
        return self._scan_edges(edge, hi, chance)

    def find(self, state: i64, token: i64) -> i64:
        """The edge from `state` that prints a token, or -1 if there is none."""
        lo: i64 = self.states[2 * state]
        hi: i64 = self.states[2 * state + 2]
        while lo < hi:
            middle: i64 = (lo + hi) >> 1
            found: i64 = self.label(self.targets[middle])
            if found == token:
                return middle
            if found < token:
                lo = middle + 1
            else:
                hi = middle
        return -1

    def probability(self, state: i64, edge: i64) -> f64:
        """The probability that a step from `state` takes `edge`."""
        before: f64 = self.totals[edge - 1] if edge > self.states[2 * state] else 0
        return (self.totals[edge] - before) / self.totals[self.states[2 * state + 2] - 1]


class Lanes:
    """Makes many walks from START side by side, so that their waits for memory overlap.

    Each walk has a lane. Lane l draws from `counters[l]`. Its label at each step goes to
    `labels[step * width + l]`, from START at step 0 to END at step `lengths[l]`.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.labels = U32Buffer(256)
        self.counters = memoryview(bytearray(8 * LANES)).cast("Q")
        self.chances = memoryview(bytearray(8 * LANES)).cast("d")
        self.lengths = numbers(LANES)
        self.live = numbers(LANES)
        self.places = numbers(LANES)  # a state, then an entry of the guide
        self.edges = numbers(LANES)
        self.lasts = numbers(LANES)

    def walk(self, width: i64, most_steps: i64) -> int:
        """Make `width` random walks from START. One that is cut off at `most_steps` has no END."""
        active: i64 = width
        step: i64 = 0
        at: i64
        for at in range(width):
            self.live[at] = at
            self.places[at] = START
        while active > 0 and step <= most_steps:
            if (step + 1) * width > len(self.labels.view):
                self.labels.reserve((step + 1) * width)
            for at in range(active):
                state: i64 = self.places[at]
                prefetch(self.graph.states, 2 * state)
                prefetch(self.graph.states, 2 * state + 2)
            active = self._begin_step(active, step, width)
            prefetch_each(self.graph.guide, self.places, 0, active, 1)
            for at in range(active):
                prefetch(self.graph.totals, self.lasts[at])
            for at in range(active):
                is_guided: i64 = self.lasts[at] - self.edges[at] >= 4
                self.edges[at] = max(self.edges[at], is_guided * self.graph.guide[self.places[at]])
            prefetch_each(self.graph.targets, self.edges, 0, active, 4)
            for at in range(active):
                prefetch(self.graph.totals, self.edges[at])
                prefetch(self.graph.totals, self.edges[at] + 3)
            for at in range(active):
                edge: i64 = self.graph._scan_edges(
                    self.edges[at], self.lasts[at] + 1, self.chances[at]
                )
                self.places[at] = self.graph.targets[edge]
            step += 1
        return 0

    def _begin_step(self, active: i64, step: i64, width: i64) -> i64:
        """Record each active walk's token and draw its next random number.

        Drop the walks that have reached END, and return how many remain.
        """
        kept: i64 = 0
        at: i64
        for at in range(active):
            lane: i64 = self.live[at]
            state: i64 = self.places[at]
            lo: i64 = self.graph.states[2 * state]
            hi: i64 = self.graph.states[2 * state + 2]
            self.labels.view[step * width + lane] = self.graph.states[2 * state + 1]
            self.lengths[lane] = step
            self.counters[lane] = advance(self.counters[lane])
            chance: f64 = chance_of(self.counters[lane])
            self.live[kept] = lane
            self.chances[kept] = chance
            self.places[kept] = self.graph._guide_entry(lo, hi, chance) * (hi - lo > 4)
            self.edges[kept] = lo
            self.lasts[kept] = max(hi - 1, 0)
            kept += state != END
        return kept
