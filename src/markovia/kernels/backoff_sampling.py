"""Draw words from a back-off model, or write out its whole distribution after a context.

Suppose that the model lists two words after "the":

    after "the"     cat 0.5   dog 0.3                        0.2 is left over
    after nothing   cat 0.2   dog 0.2   a 0.4   END 0.2

A random number below 0.8 picks cat or dog. Otherwise words are drawn from the shorter context until
one comes that is not listed after "the", so a and END share the 0.2 in proportion. No vector over
the whole vocabulary is needed.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer
    from markovia.kernels.ngram_trie import Trie
    from markovia.kernels.random_walks import advance, chance_of, first_above
    from markovia.kernels.types import END, START, F64s, MutableF64s, f64, i64, u64

# If only a rounding error is left over, every redraw gives a listed word, so they must end.
_MOST_REDRAWS = cython.declare(cython.int, 100_000)


def running_totals(trie: Trie, totals: MutableF64s) -> None:
    """Fill `totals` with running sums of the trie's probabilities, restarting at each context."""
    context: i64
    node: i64
    with cython.nogil:
        for context in range(len(trie.firsts)):
            total: f64 = 0
            for node in range(trie.firsts[context - 1] if context else 0, trie.firsts[context]):
                total += trie.probabilities[node]
                totals[node] = total


@cython.final
@cython.cclass
class BackoffState:
    """The last few tokens of a sentence, as nodes of a trie, for predicting the next token.

    A mix of models has one trie, and so one of these, for each part.

    `contexts[n]` is the node of the last n tokens, or 0 if the trie does not have that n-gram.
    """

    trie: Trie
    totals: F64s
    contexts: U32Buffer
    counter: u64
    redraws: i64

    def __init__(self, trie: Trie, totals: F64s, history: list[int]) -> None:
        self.trie = trie
        self.totals = totals
        self.contexts = U32Buffer(trie.order + 1)
        for token in history[max(0, len(history) - trie.order) :]:
            self.push(token)

    @cython.ccall
    def push(self, token: i64) -> cython.int:
        """Add a token to the history."""
        if token != START:
            token = self.trie.known(token)
        size: i64 = self.trie.order
        while size > 1:
            context: i64 = self.contexts.view[size - 1]
            self.contexts.view[size] = self.trie.find(context, token) if context else 0
            size -= 1
        self.contexts.view[1] = token
        return 0

    def share(self, word: i64) -> f64:
        """The probability that `word` comes next, times this part's weight in the mix."""
        word = self.trie.known(word)
        size: i64 = self.trie.order
        while size > 0:
            context: i64 = self.contexts.view[size]
            node: i64 = self.trie.find(context, word) if context else 0
            if node:
                return self._backoff_above(size) * self.trie.probabilities[node]
            size -= 1
        return self._backoff_above(0) * self.trie.probabilities[word]

    def add_distribution(self, probabilities: MutableF64s, spare: MutableF64s) -> None:
        """Add `share(word)` to `probabilities` for every word. `spare` is scratch space."""
        node: i64
        size: i64
        backoff: f64 = self._backoff_above(0)
        for node in range(len(spare)):
            spare[node] = backoff * self.trie.probabilities[node]
        for size in range(1, self.trie.order + 1):
            context: i64 = self.contexts.view[size]
            if context:
                backoff = self._backoff_above(size)
                for node in range(self.trie.firsts[context], self.trie.firsts[context + 1]):
                    spare[self.trie.words[node]] = backoff * self.trie.probabilities[node]
        for node in range(len(spare)):
            probabilities[node] += spare[node]

    @cython.cfunc
    def _backoff_above(self, size: i64) -> f64:
        """The part's weight times the back-off weights of the contexts longer than `size`."""
        backoff: f64 = self.trie.weight
        longer: i64
        for longer in range(size + 1, self.trie.order + 1):
            if self.contexts.view[longer]:
                backoff *= self.trie.backoffs[self.contexts.view[longer]]
        return backoff

    @cython.cfunc
    def _draw(self, size: i64) -> i64:
        """Draw a word that follows the last `size` tokens."""
        while size > 0 and self.contexts.view[size] == 0:
            size -= 1
        context: i64 = self.contexts.view[size]
        lo: i64 = self.trie.firsts[context] if size else 0
        hi: i64 = self.trie.firsts[context + 1] if size else self.trie.firsts[0]
        if lo == hi:
            return self._draw(size - 1)
        self.counter = advance(self.counter)
        mark: f64 = chance_of(self.counter)
        if size > 0 and mark >= self.totals[hi - 1]:
            while self.redraws < _MOST_REDRAWS:
                self.redraws += 1
                word: i64 = self._draw(size - 1)
                if self.trie.find(context, word) == 0:
                    return word
        if size == 0 or mark >= self.totals[hi - 1]:
            mark *= self.totals[hi - 1]
        return self.trie.words[first_above(self.totals, lo, hi - 1, mark)]


def walk(cursors: list[BackoffState], counter: u64, most: i64) -> list[int]:
    """Draw up to `most` token ids, stopping after END.

    `cursors` has a state for each part of a mix. Each step picks a part by its weight, and draws a
    word from it. `counter` is the state of the random number generator.
    """
    ids: list[int] = []
    cursor: BackoffState
    word: i64 = START
    while word != END and len(ids) < most:
        counter = advance(counter)
        share: f64 = chance_of(counter)
        for cursor in cursors:
            share -= cursor.trie.weight
            if share < 0:
                break
        cursor.counter = counter
        cursor.redraws = 0
        word = cursor._draw(cursor.trie.order)
        counter = cursor.counter
        ids.append(word)
        for cursor in cursors:
            cursor.push(word)
    return ids
