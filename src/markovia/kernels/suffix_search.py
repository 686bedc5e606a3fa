"""Find phrases in the corpus by binary search in its suffix array, and recognise copies.

For "a b" and "a c", with | for END:

    slot     0       1       2      3      4     5
    suffix   | a b   | a c   a b    a c    b     c

The suffixes that begin with a phrase fill one interval of slots: "a" is in slots 2 and 3, so it
occurs twice. `buckets[t]` is the first slot whose suffix begins with token t.

A phrase is a run of token ids. END as its first id stands for START, and END as its last asks for
the end of a sentence, so (END, a, b, END) finds the whole sentence "a b".
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer
    from markovia.kernels.detokenizing import Lexicon
    from markovia.kernels.token_ids import Scanner
    from markovia.kernels.types import (
        END,
        HALF_WORD,
        LETTER,
        MOST_COPIED,
        NO_WORD,
        START,
        U32s,
        flag,
        i64,
        prefetch,
    )


def allowed_run(half_words: i64) -> i64:
    """The half-words that a sentence of this length may copy in a row: 70% of it, within limits."""
    return max(2, min(MOST_COPIED, 7 * half_words // 10))


class Index:
    """One shard's suffix array, and a link to the shards before it.

    `own_ids` maps the model's ids to the shard's, and is empty where they are the same.
    """

    def __init__(
        self,
        stream: U32s,
        suffixes: U32s,
        buckets: U32s,
        own_ids: U32s,
        part: i64,
        older: Index | None,
    ) -> None:
        self.stream = stream
        self.suffixes = suffixes
        self.buckets = buckets
        self.own_ids = own_ids
        self.part = part
        self.older = older

    def _own(self, token: i64) -> i64:
        """Convert a token id of the whole model to this shard's id for the same token."""
        return self.own_ids[token] if len(self.own_ids) else token

    def _compare(self, slot: i64, phrase: U32Buffer, lo: i64, hi: i64) -> i64:
        """Compare the suffix in `slot` with phrase[lo:hi], which must have the same first token.

        Return 0 if the suffix begins with the phrase. Otherwise return the number of leading tokens
        that they share, negated if the suffix sorts first.
        """
        start: i64 = self.suffixes[slot]
        shared: i64
        for shared in range(1, hi - lo):
            wanted: i64 = self._own(phrase.view[lo + shared])
            found: i64 = self.stream[start + shared]
            if found != wanted:
                return -shared if found < wanted else shared
        return 0

    def _reach_here(self, phrase: U32Buffer, lo: i64, hi: i64) -> i64:
        """The length of the longest prefix of phrase[lo:hi] that occurs in this shard."""
        first: i64 = self._own(phrase.view[lo])
        left: i64 = self.buckets[first]
        right: i64 = self.buckets[first + 1]
        longest: i64 = 0
        # The longest match is a neighbour of where the phrase would go, and both get probed.
        while left < right:
            middle: i64 = self._probe(left, right)
            order: i64 = self._compare(middle, phrase, lo, hi)
            if order == 0:
                return hi - lo
            if order < 0:
                left = middle + 1
            else:
                right = middle
            longest = max(longest, order, -order)
        return longest

    def reach(self, phrase: U32Buffer, lo: i64, hi: i64) -> i64:
        """The length of the longest prefix of phrase[lo:hi] that occurs in any shard."""
        longest: i64 = self._reach_here(phrase, lo, hi)
        if self.older is not None and longest < hi - lo:
            return max(longest, self.older.reach(phrase, lo, hi))
        return longest

    def parts_holding(self, phrase: U32Buffer, lo: i64, hi: i64) -> i64:
        """A mask with a bit set for each part of a mix in which phrase[lo:hi] occurs."""
        parts: i64 = self._reach_here(phrase, lo, hi) == hi - lo
        parts <<= self.part
        if self.older is not None:
            parts |= self.older.parts_holding(phrase, lo, hi)
        return parts

    def _interval(self, phrase: U32Buffer, size: i64) -> tuple[i64, i64]:
        """The range of this shard's slots whose suffixes begin with phrase[:size]."""
        first: i64 = self._own(phrase.view[0])
        left: i64 = self.buckets[first]
        right: i64 = self.buckets[first + 1]
        while size > 1 and left < right:
            middle: i64 = self._probe(left, right)
            order: i64 = self._compare(middle, phrase, 0, size)
            if order == 0:
                return (
                    self._first_above(left, middle, phrase, size, -1),
                    self._first_above(middle + 1, right, phrase, size, 0),
                )
            left = middle + 1 if order < 0 else left
            right = right if order < 0 else middle
        return left, right

    def _first_above(self, left: i64, right: i64, phrase: U32Buffer, size: i64, bar: i64) -> i64:
        """Binary-search from `left` to `right` for the first slot where `_compare` exceeds `bar`.

        With -1 that is the first match of phrase[:size], and with 0 it is just past the last.
        """
        while left < right:
            middle: i64 = self._probe(left, right)
            above: flag = self._compare(middle, phrase, 0, size) > bar
            left = left if above else middle + 1
            right = middle if above else right
        return left

    def _probe(self, left: i64, right: i64) -> i64:
        """Return the middle slot, and prefetch what the search's next two steps may read."""
        middle: i64 = (left + right) >> 1
        eighth: i64 = (right - left) >> 3
        prefetch(self.suffixes, left + eighth)
        prefetch(self.suffixes, middle - eighth)
        prefetch(self.suffixes, middle + eighth)
        prefetch(self.suffixes, right - eighth)
        prefetch(self.stream, self.suffixes[(left + middle) >> 1] + 1)
        prefetch(self.stream, self.suffixes[(middle + right) >> 1] + 1)
        return middle


@cython.final
@cython.cclass
class PhraseFinder:
    """Lets Python code query an `Index` with lists of ids. Threads may share it."""

    index: Index
    phrase: U32Buffer
    lock: cython.pymutex

    def __init__(self, index: Index) -> None:
        self.index = index
        self.phrase = U32Buffer(64)
        if not cython.compiled:
            self.lock = cython.pymutex()

    @cython.cfunc
    def _load(self, ids: list[int]) -> i64:
        at: i64
        self.phrase.reserve(len(ids))
        for at in range(len(ids)):
            token: i64 = ids[at]
            self.phrase.view[at] = END if token == START else token
        return len(ids)

    def intervals(self, ids: list[int]) -> list[tuple[int, int]]:
        """For each shard, oldest first, the (start, end) of the suffixes that begin with `ids`."""
        found = []
        shard: Index | None = self.index
        with self.lock:
            size: i64 = self._load(ids)
            while shard is not None:
                found.append(shard._interval(self.phrase, size))
                shard = shard.older
        return found[::-1]

    def count(self, ids: list[int]) -> i64:
        """Count a phrase's occurrences in the corpus. One that spans two sentences counts as 0."""
        at: i64
        with self.lock:
            size: i64 = self._load(ids)
            for at in range(1, size - 1):
                if self.phrase.view[at] == END:  # no phrase runs from one sentence into the next
                    return 0
            return self._count(size)

    def count_text(self, scanner: Scanner | None, text: object) -> i64:
        """Count a phrase given as a string. Return -1 if `scanner` is None or cannot encode it."""
        if scanner is None or (encoded := scanner.prepare(text)) is None:
            return -1
        with self.lock:  # This guards `scanner` too.
            return self._count(scanner.sentence(encoded, self.phrase, 0) - 1)

    @cython.cfunc
    def _count(self, size: i64) -> i64:
        total: i64 = 0
        left: i64
        right: i64
        shard: Index | None = self.index
        while size > 0 and shard is not None:
            left, right = shard._interval(self.phrase, size)
            total += right - left
            shard = shard.older
        return total

    def reach(self, ids: list[int]) -> i64:
        """The length of the longest prefix of `ids` that occurs in the corpus."""
        with self.lock:
            size: i64 = self._load(ids)
            return self.index.reach(self.phrase, 0, size)

    def is_copy(self, guard: CopyGuard, ids: list[int]) -> flag:
        """Whether `guard` finds that a sentence copies the corpus. `ids` has END on both sides."""
        with self.lock:
            size: i64 = self._load(ids)
            return guard.is_copy(self.phrase, size - 2) != 0


class CopyGuard:
    """Tells whether a sentence, tokens[1 : count + 1] with END on both sides, copies the corpus.

    Lengths are in half-words: two for a word, one for a character of an unspaced script.
    """

    def __init__(self, index: Index, lexicon: Lexicon, order: i64) -> None:
        self.index = index
        self.traits = lexicon.traits
        self.order = order

    def _weight(self, tokens: U32Buffer, at: i64) -> i64:
        """The length of the token at `at`, in half-words: 2 for a word, 1 for a Chinese character.

        It is 0 for a token that is no word, and for a letter that continues a word.
        """
        traits: i64 = self.traits[tokens.view[at]]
        if traits & NO_WORD or traits & LETTER & self.traits[tokens.view[at - 1]]:
            return 0
        return 1 if traits & HALF_WORD else 2

    def _run_start(self, tokens: U32Buffer, end: i64, allowed: i64) -> i64:
        """Find the last `start` at which tokens[start:end] is too long to copy, or 0 if none is.

        Too long means over `allowed` half-words, and also over order + 1 tokens.
        """
        weight: i64 = 0
        if self.traits[tokens.view[end - 1]] & self.traits[tokens.view[end]] & LETTER:
            weight = -2  # the run stops inside a word, which does not count
        start: i64 = end - 1
        while start > 0:
            weight += self._weight(tokens, start)
            if weight > allowed and end - start > self.order + 1:
                break
            start -= 1
        return start

    def is_copy(self, tokens: U32Buffer, count: i64) -> int:
        """Whether the sentence copies over 70% of its words, or over 15, in a row from the corpus.

        The run must also be longer than order + 1 tokens, since every step copies that many. A
        sentence that is too short to have such a run is a copy only if the corpus has it whole.
        """
        weight: i64 = 0
        at: i64
        for at in range(1, count + 1):
            weight += self._weight(tokens, at)
        allowed: i64 = allowed_run(weight)
        end: i64 = count + 1
        start: i64 = self._run_start(tokens, end, allowed)
        if start == 0:
            return self.index.reach(tokens, 0, count + 2) == count + 2
        while start > 0:
            found: i64 = self.index.reach(tokens, start, end)
            if found == end - start:
                return 1
            # A run that covers the match and the token after it is not in the corpus either.
            end = start + found
            start = self._run_start(tokens, end, allowed)
        return 0

    def ends_in_copy(self, tokens: U32Buffer, count: i64) -> int:
        """Whether an unfinished sentence already ends in over 15 words copied from the corpus."""
        start: i64 = self._run_start(tokens, count + 1, MOST_COPIED)
        return start > 0 and self.index.reach(tokens, start, count + 1) == count + 1 - start
