"""Give each token of a stream its probability, under a back-off model or the plain chain.

A back-off model uses the longest n-gram that it has for each token. At order 2:

    token   level 1          level 2               probability
    a       START a found                          p(a | START)
    b       a b found        START a b missed      backoff(START a) p(b | a)
    END     b END missed     a b END missed        backoff(a b) backoff(b) p(END)

The search goes a level at a time: first every bigram in a window of tokens, then the trigram after
each bigram that was found, and so on. The lookups of one level do not depend on each other, so
their waits for memory overlap, even within a single sentence.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from math import log

    from markovia.kernels.buffers import U32Buffer, numbers
    from markovia.kernels.ngram_trie import LookupBatch, Trie
    from markovia.kernels.random_walks import Graph
    from markovia.kernels.sentence_breaks import may_divide
    from markovia.kernels.token_ids import Scanner
    from markovia.kernels.types import (
        END,
        START,
        UNKNOWN,
        Bytes,
        MutableF64s,
        MutableU32s,
        U32s,
        f64,
        i64,
        prefetch_each,
    )

_WINDOW = cython.declare(cython.int, 256)
_FLOOR = cython.declare(cython.double, 1e-300)  # hundreds of back-offs in a row would underflow
_SMALL = cython.declare(cython.double, 1e-150)
_IMPOSSIBLE = cython.declare(cython.double, float("-inf"))


@cython.final
@cython.cclass
class Scorer:
    """Scores sentences with `trie` or, if that is None, with the plain chain in `graph`.

    `learned` flags the ids that the plain chain has; it is empty if that is all of them. A token
    that counts as UNKNOWN gets `unknown_share` of UNKNOWN's probability.
    """

    trie: Trie | None
    graph: Graph | None
    learned: Bytes
    state: i64
    order: i64
    unknown_share: f64
    window: i64
    probabilities: MutableF64s
    factors: MutableF64s
    matched: MutableU32s
    tokens: MutableU32s
    best: MutableU32s
    places: MutableU32s
    missed_places: MutableU32s
    missed_contexts: MutableU32s
    lookups: LookupBatch
    ids: U32Buffer
    total: MutableF64s
    lock: cython.pymutex

    def __init__(
        self,
        trie: Trie | None,
        graph: Graph | None,
        learned: Bytes,
        order: i64,
        unknown_share: f64 = 1.0,
    ) -> None:
        self.unknown_share = unknown_share
        self.trie = trie
        self.graph = graph
        self.learned = learned
        self.order = order
        self.window = max(_WINDOW, 4 * order)
        size: i64 = self.window + order + 1
        self.probabilities = memoryview(bytearray(8 * size)).cast("d")
        self.factors = memoryview(bytearray(8 * size)).cast("d")
        self.matched = numbers(size)
        self.tokens = numbers(size)
        self.best = numbers(size)
        self.places = numbers(size)
        self.missed_places = numbers(size)
        self.missed_contexts = numbers(size)
        self.lookups = LookupBatch(size)
        self.ids = U32Buffer(64)
        self.total = memoryview(bytearray(8)).cast("d")
        if not cython.compiled:
            self.lock = cython.pymutex()

    def sentences(self, stream: U32s, log_probs: MutableF64s) -> None:
        """Write each sentence's log probability to `log_probs`. In `stream`, END surrounds each."""
        with cython.nogil:
            self._score_stream(stream, len(stream), log_probs)

    def sentence(self, ids: list[int]) -> tuple[float, int]:
        """Return a sentence's log probability, and its number of tokens, counting END."""
        with self.lock:
            return self._score_loaded(self._load(ids))

    def line(self, scanner: Scanner | None, text: object, split: i64) -> tuple[float, int]:
        """Tokenize a string with `scanner` and score it as one sentence, as `sentence` does.

        Return (0.0, 0) if `scanner` cannot encode it, or if the split numbered `split` might cut it
        into several sentences. The caller must then use the full tokenizer.
        """
        if scanner is None or (encoded := scanner.prepare(text)) is None:
            return 0.0, 0
        if may_divide(encoded, 0, len(encoded), split):
            return 0.0, 0
        with self.lock:
            return self._score_loaded(scanner.sentence(encoded, self.ids, 1) - 1)

    def steps(self, ids: list[int]) -> list[tuple[float, int]]:
        """For each token and END, its probability and the length of the context that matched."""
        steps = []
        lo: i64 = 1
        at: i64
        with self.lock:
            size: i64 = self._load(ids) + 1
            self.ids.view[size - 1] = END
            while lo < size:
                hi: i64 = min(lo + self.window, size)
                base: i64 = self._score_window(self.ids.view, lo, hi)
                for at in range(lo - base, hi - base):
                    steps.append((self.probabilities[at], self.matched[at]))
                lo = hi
        return steps

    @cython.cfunc
    def _load(self, ids: list[int]) -> i64:
        """Copy a sentence into `self.ids`, after its opening END. Return where it ends."""
        at: i64
        self.ids.reserve(len(ids) + 2)
        for at in range(len(ids)):
            self.ids.view[at + 1] = ids[at]
        return len(ids) + 1

    @cython.cfunc
    def _score_loaded(self, size: i64) -> tuple[float, int]:
        """Score the one sentence in `self.ids`."""
        self.ids.view[size] = END
        self._score_stream(self.ids.view, size + 1, self.total)
        return self.total[0], size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _score_stream(self, stream: U32s, size: i64, log_probs: MutableF64s) -> cython.int:
        """Write each sentence's log probability. Multiplying first saves most calls of `log`."""
        product: f64 = 1
        logs: f64 = 0
        sentence: i64 = 0
        lo: i64 = 1
        at: i64
        while lo < size:
            hi: i64 = min(lo + self.window, size)
            base: i64 = self._score_window(stream, lo, hi)
            for at in range(lo, hi):
                probability: f64 = self.probabilities[at - base]
                if probability < _SMALL:
                    logs += log(probability) if probability > 0 else _IMPOSSIBLE
                else:
                    product *= probability
                if product < _SMALL or stream[at] == END:
                    logs += log(product)
                    product = 1
                    if stream[at] == END:
                        log_probs[sentence] = logs
                        sentence += 1
                        logs = 0
            lo = hi
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _score_window(self, stream: U32s, lo: i64, hi: i64) -> i64:
        """Write the probabilities of stream[lo:hi] into `self.probabilities`.

        Return the position in the stream that `self.probabilities[0]` stands for.
        """
        at: i64
        if self.trie is None:
            for at in range(lo, hi):
                self.probabilities[at - lo] = self._chain_step(stream[at - 1] == END, stream[at])
            return lo
        base: i64 = max(0, lo - self.order)
        for at in range(hi - base):
            self.tokens[at] = stream[base + at]
            self.probabilities[at] = 0
            self.matched[at] = 0
        self.trie.keep_known(self.tokens, hi - base)
        self._add_part(self.trie, hi - base)
        if self.unknown_share < 1:
            for at in range(hi - base):
                self.probabilities[at] *= self.unknown_share if self.tokens[at] == UNKNOWN else 1.0
        return base

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _chain_step(self, opens: cython.bint, token: i64) -> f64:
        """Follow `token` in the unsmoothed chain, and return the probability of that step.

        If `opens` is true, the token begins a sentence, so the step is taken from START.
        """
        if opens:
            self.state = START
        if self.graph is None or self.state == END:  # the sentence is impossible already
            return 0
        if len(self.learned) > 0 and not self.learned[token]:
            token = UNKNOWN
        state: i64 = self.state
        edge: i64 = self.graph.find(state, token)
        self.state = END if edge < 0 else self.graph.targets[edge]
        if edge < 0:
            return 0
        share: f64 = self.unknown_share if token == UNKNOWN else 1.0
        return share * self.graph.probability(state, edge)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    @cython.boundscheck(False)
    def _add_part(self, trie: Trie, size: i64) -> cython.int:
        """Add to `self.probabilities` each token's probability under `trie`, times its weight.

        Then do the same for the earlier parts of a mix, which are linked by `trie.older`.

        At each level, `places` lists the positions whose context of `level` tokens is in the trie.
        `best` has each position's longest n-gram so far, and `factors` its back-off weights.
        """
        at: i64
        place: i64
        node: i64
        level: i64 = 1
        active: i64 = size - 1
        missed: i64 = 0
        for at in range(1, size):
            self.best[at] = self.lookups.words[at - 1] = self.tokens[at]
            self.factors[at] = trie.weight
            self.places[at - 1] = at
            before: i64 = self.tokens[at - 1]
            self.lookups.contexts[at - 1] = START if before == END else before
        while active > 0 and level <= trie.order:
            self.lookups.find(trie, active)
            self._back_off(trie, missed)  # for the level before, whose weights are now in the cache
            found: i64 = 0
            for at in range(active):
                place, node = self.places[at], self.lookups.nodes[at]
                self.places[found] = self.missed_places[at - found] = place
                self.lookups.nodes[found] = node
                self.missed_contexts[at - found] = self.lookups.contexts[at]
                found += node != 0
            missed, active = active - found, 0
            prefetch_each(trie.backoffs, self.missed_contexts, 0, missed, 1)
            for at in range(found):
                place = self.places[at]
                self.best[place] = self.lookups.contexts[active] = self.lookups.nodes[at]
                self.factors[place] = trie.weight
                self.matched[place] = max(self.matched[place], level)
                self.places[active] = place + 1
                self.lookups.words[active] = self.tokens[place + 1]
                active += (self.tokens[place] != END) & (place + 1 < size)
            level += 1
        prefetch_each(trie.probabilities, self.best, 0, size, 1)
        self._back_off(trie, missed)
        with cython.boundscheck(True):
            for at in range(1, size):
                self.probabilities[at] += max(
                    _FLOOR, self.factors[at] * trie.probabilities[self.best[at]]
                )
        if trie.older is not None:
            self._add_part(trie.older, size)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _back_off(self, trie: Trie, missed: i64) -> cython.int:
        """Multiply in the back-off weights of the contexts whose lookups missed."""
        at: i64
        for at in range(missed):
            self.factors[self.missed_places[at]] *= trie.backoffs[self.missed_contexts[at]]
        return 0
