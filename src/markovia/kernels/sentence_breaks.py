"""Tell quickly whether a text might hold several sentences, so most can skip the slow splitter.

    text              split      may divide
    It rains.         sentence   no
    It rains. Go!     sentence   yes
    Dr. No            sentence   yes, and the splitter will find that it does not
    It rains. Go!     line       no

A `split` is given as a number: 0 is sentence, 1 line, 2 paragraph and 3 document.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import MutableBytes, Text, U32s, flag, i64, u8


def is_space(byte: u8) -> flag:
    """Whether a byte is one of the ASCII characters at which `str.split` splits."""
    return byte <= 32 and (byte >= 28 or 9 <= byte <= 13)


def may_divide(text: Text, lo: i64, hi: i64, split: i64) -> flag:
    """Whether splitting text[lo:hi] might give several pieces. False means that it surely won't.

    It looks for more text after a line break or, if `split` is 0, after a mark such as `.` or `?`.
    """
    stopped: flag = False
    broken: flag = False
    at: i64
    marks: u8 = 0
    if hi - lo >= 3 and text[lo] == 0xEF:  # The splitter has to drop a byte order mark.
        return True
    if split == 3:
        return False
    if split > 0:  # Look for line breaks first, in a loop that compiles to vector instructions.
        for at in range(lo, hi - 1):
            marks |= text[at] <= 0x0D
        if not marks:
            return False
    for at in range(lo, hi):
        byte: u8 = text[at]
        if byte > 32 and (broken or (stopped and byte not in (0x21, 0x22, 0x27, 0x29, 0x2E, 0x3F))):
            return True
        broken = broken or byte in (0x0A, 0x0D) or (stopped and byte <= 32)
        stopped = stopped or (split == 0 and (byte in (0x21, 0x2E, 0x3F) or byte >= 0xCD))
    return False


def is_divisible(data: bytes, split: i64) -> flag:
    """Apply `may_divide` to a whole text."""
    return may_divide(data, 0, len(data), split)


def flag_divisible(data: bytes, spans: U32s, split: i64, flags: MutableBytes) -> None:
    """Apply `may_divide` to each (start, end) pair in `spans`, and write the answers to `flags`."""
    text: Text = data
    limit: i64 = len(data)
    at: i64
    with cython.nogil:
        for at in range(len(flags)):
            flags[at] = may_divide(text, spans[2 * at], min(spans[2 * at + 1], limit), split)
