"""Sort words by their bytes. Word w is blob[offsets[w] : offsets[w + 1]].

NumPy sorts the words by their first eight bytes, and then `Sorter` breaks the ties:

    word     tomatoes   cat        tomatoes!
    prefix   tomatoes   cat.....   tomatoes      . is a zero byte

Here only "tomatoes" and "tomatoes!" are compared byte by byte.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import (
        Bytes,
        MutableBytes,
        MutableU32s,
        MutableU64s,
        U32s,
        U64s,
        flag,
        i64,
        u64,
    )


def write_prefixes(blob: Bytes, offsets: U32s, words: U32s, prefixes: MutableU64s) -> None:
    """Write each word's first eight bytes as one number, which sorts as the bytes do."""
    word: i64
    at: i64
    for word in range(len(words)):
        start: i64 = offsets[words[word]]
        end: i64 = offsets[words[word] + 1]
        prefix: u64 = 0
        for at in range(start, start + 8):
            prefix = prefix << 8 | blob[at * (at < end)] * (at < end)
        prefixes[word] = prefix


@cython.final
@cython.cclass
class Sorter:
    """Sorts `words` in place. `spare` is scratch space of the same length."""

    blob: Bytes
    offsets: U32s
    words: MutableU32s
    spare: MutableU32s

    def __init__(self, blob: Bytes, offsets: U32s, words: MutableU32s, spare: MutableU32s) -> None:
        self.blob = blob
        self.offsets = offsets
        self.words = words
        self.spare = spare

    def break_ties(self, prefixes: U64s) -> None:
        """Finish sorting words that are in the order of their prefixes."""
        lo: i64 = 0
        hi: i64
        for hi in range(1, len(prefixes) + 1):
            if hi == len(prefixes) or prefixes[hi] != prefixes[lo]:
                self._sort(lo, hi)
                lo = hi

    @cython.cfunc
    def _precedes(self, first: i64, second: i64) -> flag:
        left: i64 = self.offsets[first]
        right: i64 = self.offsets[second]
        while left < self.offsets[first + 1] and right < self.offsets[second + 1]:
            if self.blob[left] != self.blob[right]:
                return self.blob[left] < self.blob[right]
            left += 1
            right += 1
        return right < self.offsets[second + 1]

    @cython.cfunc
    def _sort(self, lo: i64, hi: i64) -> cython.int:
        """A merge sort."""
        if hi - lo < 2:
            return 0
        middle: i64 = (lo + hi) >> 1
        self._sort(lo, middle)
        self._sort(middle, hi)
        left: i64
        for left in range(lo, middle):
            self.spare[left] = self.words[left]
        left = lo
        right: i64 = middle
        while left < middle:
            if right < hi and self._precedes(self.words[right], self.spare[left]):
                self.words[left + right - middle] = self.words[right]
                right += 1
            else:
                self.words[left + right - middle] = self.spare[left]
                left += 1
        return 0


def gather_runs(source: Bytes, starts: U32s, offsets: U32s, target: MutableBytes) -> None:
    """Fill target[offsets[r] : offsets[r + 1]] from source[starts[r] :], for each run r."""
    run: i64
    at: i64
    for run in range(len(starts)):
        for at in range(offsets[run + 1] - offsets[run]):
            target[offsets[run] + at] = source[starts[run] + at]
