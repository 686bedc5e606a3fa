"""Look up n-grams in a back-off model, stored as a trie with a node for each n-gram.

A node's followers are the n-grams that extend it by one word. They are consecutive nodes, called a
run, which begins at `firsts[node]`.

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
    from markovia.kernels.buffers import numbers
    from markovia.kernels.types import (
        GLANCE,
        SHORT_RUN,
        UNKNOWN,
        F32s,
        MutableU32s,
        U32s,
        f64,
        i64,
        prefetch,
        prefetch_each,
        u32,
        u64,
    )

_SPARE_SLOTS = cython.declare(cython.int, 256)  # at the end, so that probing never wraps around
_FEW = cython.declare(cython.int, 48)  # lookups
_AHEAD = cython.declare(cython.int, 16)  # how many nodes ahead to prefetch


def _home(context: i64, word: i64, slots: i64) -> i64:
    """The slot at which the search for an n-gram begins. It is part of the file format."""
    all_bits: u64 = 0xFFFFFFFFFFFFFFFF
    golden: u64 = 0x9E3779B97F4A7C15
    other: u64 = 0xBF58476D1CE4E5B9
    key: u64 = (context * golden + word * other) & all_bits
    key = (key ^ key >> 32) * golden & all_bits
    return (key >> 32) * max(slots - _SPARE_SLOTS, 0) >> 32


def count_slots(firsts: U32s) -> i64:
    """The size of the hash table: three slots for each node in a long run, plus a few."""
    hashed: i64 = 0
    context: i64
    for context in range(len(firsts) - 1):
        size: i64 = firsts[context + 1] - firsts[context]
        hashed += size * (size > SHORT_RUN)
    return min(3 * hashed + _SPARE_SLOTS, 4_294_967_295) if hashed else 0


def fill_slots(words: U32s, firsts: U32s, slots: MutableU32s) -> None:
    """Fill the hash table `slots` with the followers of each context that has over SHORT_RUN."""
    context: i64
    node: i64
    with cython.nogil:
        for context in range(len(firsts) - 1):
            hi: i64 = firsts[context + 1]
            if hi - firsts[context] > SHORT_RUN:
                for node in range(firsts[context], min(hi, firsts[context] + _AHEAD)):
                    prefetch(slots, _home(context, words[node], len(slots)))
                for node in range(firsts[context], hi):
                    if node + _AHEAD < hi:
                        prefetch(slots, _home(context, words[node + _AHEAD], len(slots)))
                    slot: i64 = _home(context, words[node], len(slots))
                    while slots[slot] != 0:
                        slot += 1
                    slots[slot] = node


class Trie:
    """One back-off model. In a mix, each part has one, and `older` is the part before it."""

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
        """The word itself, or UNKNOWN if it has no probability, like a word below `min_count`."""
        return word if self.probabilities[word] > 0 else UNKNOWN

    def keep_known(self, words: MutableU32s, size: i64) -> int:
        """Apply `known` to the first `size` words, in place."""
        at: i64
        prefetch_each(self.probabilities, words, 0, size, 1)
        prefetch_each(self.firsts, words, 0, size, 1)
        for at in range(size):
            words[at] = self.known(words[at])
        return 0

    def find(self, context: i64, word: i64) -> i64:
        """The node for `word` after the node `context`, or 0 if there is none."""
        lo: i64 = self.firsts[context]
        hi: i64 = self.firsts[context + 1]
        if hi - lo <= SHORT_RUN:
            while lo < hi and self.words[lo] != word:
                lo += 1
            return lo * (lo < hi)
        slot: i64 = _home(context, word, len(self.slots))
        node: i64 = self.slots[slot]
        while node != 0 and not (lo <= node < hi and self.words[node] == word):
            slot += 1
            node = self.slots[slot]
        return node

    def follow(self, nodes: MutableU32s, words: U32s) -> None:
        """Replace each of `nodes` by the result of `find` for it and its word."""
        at: i64
        with cython.nogil:
            for at in range(len(nodes)):
                nodes[at] = self.find(nodes[at], words[at])


class LookupBatch:
    """Does up to `room` calls of `Trie.find` at once, so that their waits for memory overlap.

    The caller fills `contexts` and `words`, calls `find`, and reads `nodes`.
    """

    def __init__(self, room: i64) -> None:
        self.contexts = numbers(room)
        self.words = numbers(room)
        self.nodes = numbers(room)
        self.scanned = numbers(room)
        self.hashed = numbers(room)
        self.runs = numbers(room)
        self.slots = numbers(room)

    def find(self, trie: Trie, size: i64) -> int:
        """Look up the first `size` (context, word) pairs, and write the results to `self.nodes`.

        A context with few followers is scanned. The others are looked up in the hash table.
        """
        scanned: i64 = 0
        hashed: i64 = 0
        at: i64
        prefetch_each(trie.firsts, self.contexts, 0, size, 2)
        for at in range(size):
            first: i64 = trie.firsts[self.contexts[at]]
            is_short: i64 = trie.firsts[self.contexts[at] + 1] - first <= SHORT_RUN
            with cython.boundscheck(False):
                self.scanned[scanned] = self.hashed[hashed] = at
                self.runs[scanned] = first
                self.slots[hashed] = _home(self.contexts[at], self.words[at], len(trie.slots))
            scanned += is_short
            hashed += 1 - is_short
        prefetch_each(trie.slots, self.slots, 0, hashed, GLANCE)
        prefetch_each(trie.words, self.runs, 0, scanned, SHORT_RUN)
        self._guess(trie, hashed)
        prefetch_each(trie.words, self.slots, 0, hashed, 1)
        if size <= _FEW:  # So few leave the memory idle, so prefetch for the next level too.
            prefetch_each(trie.firsts, self.slots, 0, hashed, 1)
            prefetch_each(trie.firsts, self.runs, 0, scanned, 1)
        self._scan(trie, scanned)
        for at in range(hashed):
            place: i64 = self.hashed[at]
            node: i64 = self.slots[at]
            if node * (trie.words[node] != self.words[place]):
                node = trie.find(self.contexts[place], self.words[place])
            self.nodes[place] = node
        return 0

    @cython.boundscheck(False)
    def _guess(self, trie: Trie, hashed: i64) -> int:
        """Guess the node for each of the first `hashed` lookups in the hash table.

        Each entry of `self.slots` changes from the slot where probing starts to a node near it that
        has the right context, or to 0 if the n-gram is surely absent. `find` then checks the word.
        """
        all_bits: u32 = 0xFFFFFFFF
        at: i64
        step: i64
        for at in range(hashed):
            lo: u32 = trie.firsts[self.contexts[self.hashed[at]]]
            followers: u32 = trie.firsts[self.contexts[self.hashed[at]] + 1] - lo
            slot: i64 = self.slots[at]
            if slot + GLANCE > len(trie.slots):
                raise IndexError("a slot lies outside the table")
            guess: u32 = 0
            is_crowded: u32 = 1
            for step in range(GLANCE):
                node: u32 = trie.slots[slot + step]
                offset: u32 = node - lo & all_bits
                guess = max(guess, node * (offset < followers))
                is_crowded &= node != 0
            self.slots[at] = max(guess, lo * is_crowded)
        return 0

    @cython.boundscheck(False)
    def _scan(self, trie: Trie, scanned: i64) -> int:
        """Do the `scanned` lookups whose contexts have few followers, by comparing them all."""
        at: i64
        step: i64
        for at in range(scanned):
            place: i64 = self.scanned[at]
            lo: i64 = self.runs[at]
            hi: i64 = trie.firsts[self.contexts[place] + 1]
            if hi > len(trie.words) or hi == 0:
                raise IndexError("a follower lies outside the table")
            found: i64 = 0
            for step in range(SHORT_RUN):
                node: i64 = min(lo + step, hi - 1)
                found |= node * (trie.words[node] == self.words[place])
            self.nodes[place] = found * (lo < hi)
        return 0
