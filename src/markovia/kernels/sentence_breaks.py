"""A quick look at UTF-8, to tell the many texts that are one sentence from the rest."""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import MutableBytes, Text, U32s, flag, i64, u8


def is_space(byte: u8) -> flag:
    """The ASCII characters at which `str.split` splits."""
    return byte <= 32 and (byte >= 28 or 9 <= byte <= 13)


def may_divide(text: Text, lo: i64, hi: i64, split: i64) -> flag:
    """Whether `SPLITS[split]` might cut a text. Most are one sentence, and need no closer look."""
    stopped: flag = False
    broken: flag = False
    at: i64
    marks: u8 = 0
    if hi - lo >= 3 and text[lo] == 0xEF:  # cutting drops a byte order mark
        return True
    if split == 3:
        return False
    if split > 0:  # a quick look, which compiles to vector instructions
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
    return may_divide(data, 0, len(data), split)


def flag_divisible(data: bytes, spans: U32s, split: i64, flags: MutableBytes) -> None:
    text: Text = data
    limit: i64 = len(data)
    at: i64
    with cython.nogil:
        for at in range(len(flags)):
            flags[at] = may_divide(text, spans[2 * at], min(spans[2 * at + 1], limit), split)
