"""A back-off model: every n-gram is a node, and its followers are a sorted run of nodes.

For "x y" and "x z" at order 1:

    node        0    1      2        3  4  5    6          7     8     9        10
    n-gram      END  START  UNKNOWN  x  y  z    START x    x y   x z   y END    z END
    firsts      6    6      7        7  9  10   11

A word's own node is its id. Node 0 follows nothing, so it also means "not found". Short runs are
scanned; the nodes of long ones are in the hash table `slots` as well.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import (
        SHORT_RUN,
        UNKNOWN,
        F32s,
        MutableU32s,
        U32s,
        f64,
        i64,
        prefetch_u32,
        u64,
    )

_SPARE_SLOTS = cython.declare(cython.int, 256)  # after the last home, so probes never wrap around
_AHEAD = cython.declare(cython.int, 16)


def _home(context: i64, word: i64, slots: i64) -> i64:
    all_bits: u64 = 0xFFFFFFFFFFFFFFFF
    golden: u64 = 0x9E3779B97F4A7C15
    other: u64 = 0xBF58476D1CE4E5B9
    key: u64 = (context * golden + word * other) & all_bits
    key = (key ^ key >> 32) * golden & all_bits
    return (key >> 32) * (slots - _SPARE_SLOTS) >> 32


def count_slots(firsts: U32s) -> i64:
    hashed: i64 = 0
    context: i64
    for context in range(len(firsts) - 1):
        size: i64 = firsts[context + 1] - firsts[context]
        hashed += size * (size > SHORT_RUN)
    return min(3 * hashed + _SPARE_SLOTS, 4_294_967_295) if hashed else 0


def fill_slots(words: U32s, firsts: U32s, slots: MutableU32s) -> None:
    context: i64
    node: i64
    with cython.nogil:
        for context in range(len(firsts) - 1):
            hi: i64 = firsts[context + 1]
            if hi - firsts[context] > SHORT_RUN:
                for node in range(firsts[context], min(hi, firsts[context] + _AHEAD)):
                    prefetch_u32(slots, _home(context, words[node], len(slots)))
                for node in range(firsts[context], hi):
                    if node + _AHEAD < hi:
                        prefetch_u32(slots, _home(context, words[node + _AHEAD], len(slots)))
                    slot: i64 = _home(context, words[node], len(slots))
                    while slots[slot] != 0:
                        slot += 1
                    slots[slot] = node


class Trie:
    """In a mix each part has one, with its `weight` and a link to the part before it."""

    def __init__(
        self,
        words: U32s,
        probabilities: F32s,
        firsts: U32s,
        backoffs: F32s,
        slots: U32s,
        order: i64,
        weight: f64,
        older: Trie | None,
    ) -> None:
        self.words = words
        self.probabilities = probabilities
        self.firsts = firsts
        self.backoffs = backoffs
        self.slots = slots
        self.order = order
        self.weight = weight
        self.older = older

    def known(self, word: i64) -> i64:
        """Words below `min_count` have no probability of their own. Nor has START."""
        return word if self.probabilities[word] > 0 else UNKNOWN

    def _scan(self, context: i64, word: i64) -> i64:
        """Without a branch, which would be mispredicted."""
        lo: i64 = self.firsts[context]
        hi: i64 = self.firsts[context + 1]
        found: i64 = 0
        step: i64
        for step in range(SHORT_RUN):
            node: i64 = (lo + step) * (lo + step < hi)
            found |= node * (self.words[node] == word)
        return found

    def _probe(self, context: i64, word: i64, slot: i64) -> i64:
        lo: i64 = self.firsts[context]
        hi: i64 = self.firsts[context + 1]
        found: i64 = self.slots[slot]
        while found != 0 and not (lo <= found < hi and self.words[found] == word):
            slot += 1
            found = self.slots[slot]
        return found

    def find(self, context: i64, word: i64) -> i64:
        if self.firsts[context + 1] - self.firsts[context] <= SHORT_RUN:
            return self._scan(context, word)
        return self._probe(context, word, _home(context, word, len(self.slots)))

    def find_each(
        self, nodes: MutableU32s, words: MutableU32s, size: i64, spare: MutableU32s
    ) -> int:
        """Replace each context by its follower. Each pass fetches what the next will read.

        `spare` has room for three times `size`: the scanned places, the hashed ones, their slots.
        """
        scanned: i64 = 0
        hashed: i64 = 0
        at: i64
        place: i64
        for at in range(size):
            is_short: i64 = self.firsts[nodes[at] + 1] - self.firsts[nodes[at]] <= SHORT_RUN
            spare[scanned] = spare[size + hashed] = at
            scanned += is_short
            hashed += 1 - is_short
        for at in range(hashed):
            place = spare[size + at]
            spare[2 * size + at] = _home(nodes[place], words[place], len(self.slots))
            prefetch_u32(self.slots, spare[2 * size + at])
        for at in range(scanned):
            prefetch_u32(self.words, self.firsts[nodes[spare[at]]])
        for at in range(hashed):
            prefetch_u32(self.words, self.slots[spare[2 * size + at]])
        for at in range(scanned):
            nodes[spare[at]] = self._scan(nodes[spare[at]], words[spare[at]])
        for at in range(hashed):
            place = spare[size + at]
            nodes[place] = self._probe(nodes[place], words[place], spare[2 * size + at])
        return 0

    def follow(self, nodes: MutableU32s, words: MutableU32s) -> None:
        """`find_each`, for any number of contexts."""
        spare: MutableU32s = memoryview(bytearray(4 * 3 * 256)).cast("I")
        lo: i64
        at: i64
        with cython.nogil:
            for lo in range(0, len(nodes), 256):
                hi: i64 = min(lo + 256, len(nodes))
                for at in range(lo, hi):
                    prefetch_u32(self.firsts, nodes[at])
                self.find_each(nodes[lo:hi], words[lo:hi], hi - lo, spare)
