"""Sort words by their bytes. Word w is blob[offsets[w] : offsets[w + 1]].

NumPy sorts the words by their first eight bytes, and then `break_ties` does the rest:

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


def break_ties(blob: bytes, offsets: U32s, prefixes: U64s, words: MutableU32s) -> None:
    """Finish sorting words that are in the order of their prefixes."""
    lo: i64 = 0
    hi: i64
    at: i64
    for hi in range(1, len(prefixes) + 1):
        if hi < len(prefixes) and prefixes[hi] == prefixes[lo]:
            continue
        if hi - lo > 1:
            tied = {}
            for at in range(lo, hi):
                tied[blob[offsets[words[at]] : offsets[words[at] + 1]]] = words[at]
            for at, spelling in enumerate(sorted(tied), lo):
                words[at] = tied[spelling]
        lo = hi


def gather_runs(source: Bytes, starts: U32s, offsets: U32s, target: MutableBytes) -> None:
    """Fill target[offsets[r] : offsets[r + 1]] from source[starts[r] :], for each run r."""
    run: i64
    at: i64
    for run in range(len(starts)):
        for at in range(offsets[run + 1] - offsets[run]):
            target[offsets[run] + at] = source[starts[run] + at]
