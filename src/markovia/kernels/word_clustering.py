"""Cluster words by the exchange algorithm (Kneser and Ney 1993; Martin, Liermann and Ney 1998).

Each word in turn moves to the class that makes the text likeliest under a bigram model of classes.
Words that have the same neighbours, such as "he" and "she", end up together. But for a constant,
the log likelihood is

    the sum of n log n over the counts of pairs of classes
    - twice the sum of n log n over the counts of classes
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import numbers
    from markovia.kernels.types import F64s, MutableF64s, MutableU32s, U32s, f64, i64


@cython.final
@cython.cclass
class Exchange:
    """Improves `classes`, which has a class for each word, in place.

    Word w has the neighbours from firsts[w] up to firsts[w + 1], and `counts` says how often it has
    each. The neighbour 2 * v is the word v after it, and 2 * v + 1 is the word v before it. No word
    is its own neighbour. A `context` is a neighbour's class, numbered in the same way.

    `pairs[context * size + c]` counts how often the class c has that context. `n_log_n` is a table
    of that function, rounded so that the sums are exact on every machine. It must reach twice the
    length of the text.
    """

    firsts: U32s
    neighbours: U32s
    counts: U32s
    n_log_n: F64s
    classes: MutableU32s
    size: i64
    pairs: MutableU32s
    totals: MutableU32s
    contexts: MutableU32s
    gains: MutableF64s

    def __init__(
        self,
        firsts: U32s,
        neighbours: U32s,
        counts: U32s,
        n_log_n: F64s,
        classes: MutableU32s,
        size: i64,
    ) -> None:
        self.firsts = firsts
        self.neighbours = neighbours
        self.counts = counts
        self.n_log_n = n_log_n
        self.classes = classes
        self.size = size
        self.pairs = numbers(2 * size * size)
        self.totals = numbers(size)
        self.contexts = numbers(2 * size)
        self.gains = memoryview(bytearray(8 * size)).cast("d")
        word: i64
        context: i64
        for word in range(len(classes)):
            self.totals[classes[word]] += self._count_contexts(word)
            for context in range(2 * size):
                self.pairs[context * size + classes[word]] += self.contexts[context]

    def pair_counts(self) -> bytes:
        """A copy of `pairs`."""
        return bytes(self.pairs)

    def improve(self, fixed: i64) -> None:
        """Move each word once. The first `fixed` words and classes are left to each other."""
        word: i64
        for word in range(fixed, len(self.classes)):
            count: i64 = self._count_contexts(word)
            self._change(self.classes[word], count, -1)
            self.classes[word] = self._best_class(count, fixed)
            self._change(self.classes[word], count, 1)

    @cython.cfunc
    def _count_contexts(self, word: i64) -> i64:
        """Fill `contexts` with a word's count of each, and return the word's own count."""
        at: i64
        for at in range(2 * self.size):
            self.contexts[at] = 0
        both_sides: i64 = 0
        for at in range(self.firsts[word], self.firsts[word + 1]):
            neighbour: i64 = self.neighbours[at]
            self.contexts[2 * self.classes[neighbour >> 1] + (neighbour & 1)] += self.counts[at]
            both_sides += self.counts[at]
        return both_sides // 2

    @cython.cfunc
    def _change(self, own: i64, count: i64, sign: i64) -> cython.int:
        """Add the word that was last counted to the class `own`, or with a sign of -1 remove it."""
        self.totals[own] += sign * count
        context: i64
        for context in range(2 * self.size):
            if self.contexts[context]:
                change: i64 = sign * self.contexts[context]
                self.pairs[context * self.size + own] += change
                # The same pairs, as the neighbour sees them.
                self.pairs[(2 * own + 1 - (context & 1)) * self.size + (context >> 1)] += change
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    @cython.boundscheck(False)
    def _gain(self, count: i64, more: i64) -> f64:
        return self.n_log_n[count + more] - self.n_log_n[count]

    @cython.cfunc
    @cython.boundscheck(False)
    def _best_class(self, count: i64, fixed: i64) -> i64:
        """The class that gains most from the word that was last counted, which is now in none."""
        choice: i64
        for choice in range(fixed, self.size):
            # The word's neighbours within the class add to one count, from both sides at once.
            inside: i64 = self.pairs[2 * choice * self.size + choice]
            after: i64 = self.contexts[2 * choice]
            before: i64 = self.contexts[2 * choice + 1]
            self.gains[choice] = self._gain(inside + after, before) - self._gain(inside, before)
            self.gains[choice] -= 2 * self._gain(self.totals[choice], count)
        context: i64
        for context in range(2 * self.size):
            more: i64 = self.contexts[context]
            if more:
                for choice in range(fixed, self.size):
                    self.gains[choice] += self._gain(self.pairs[context * self.size + choice], more)
        best: i64 = fixed
        for choice in range(fixed, self.size):
            if self.gains[choice] > self.gains[best]:
                best = choice
        return best
