"""Write and read rows of decimal numbers, faster than Python's own formatting does.

There are two kinds of row, with tabs between their fields:

    ARPA     -0.3010300   the cat   -0.1249387     log10 probability, words, log10 back-off weight
    scores   -12.3456     21.90     The cat sat.   log probability, perplexity, text
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from math import exp, log10, pow

    from markovia.kernels.buffers import ByteBuffer
    from markovia.kernels.types import (
        Bytes,
        F32s,
        F64s,
        MutableF32s,
        MutableU32s,
        Text,
        U32s,
        copy_bytes,
        f64,
        flag,
        i64,
    )

_PLACES = cython.declare(cython.int, 7)
_LEAST_LOG = cython.declare(cython.double, -37)  # the least log10 that a 32-bit float can hold
_LOG_TEN = cython.declare(cython.double, 2.302585092994046)
_NO_NUMBER = cython.declare(cython.double, 1e300)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _write_log(out: ByteBuffer, at: i64, value: f64) -> i64:
    """Write the log10 of a value at `at`, and return where it ends."""
    logarithm: f64 = max(log10(value), _LEAST_LOG) if value > 0 else _LEAST_LOG
    if -5e-8 < logarithm < 5e-8:
        out.view[at] = 0x30
        return at + 1
    return _write_fixed(out, at, logarithm, _PLACES)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _write_fixed(out: ByteBuffer, at: i64, value: f64, places: i64) -> i64:
    """Write a number below 10^9, rounded to `places` decimals, and return where it ends."""
    scale: i64 = 1
    place: i64
    for place in range(places):  # noqa: B007
        scale *= 10
    digits: i64 = cython.cast(cython.Py_ssize_t, max(value, -value) * scale + 0.5)
    out.view[at] = 0x2D
    at += value < 0
    end: i64 = at + places + 2
    while digits >= 10 * scale:
        scale, end = 10 * scale, end + 1
    for place in range(end - 1, at - 1, -1):
        if place == end - places - 1:
            out.view[place] = 0x2E
        else:
            out.view[place] = 0x30 + digits % 10
            digits //= 10
    return end


def write_scores(log_probs: F64s, perplexities: F64s, lines: list[str]) -> list[str]:
    """Put a log probability and a perplexity before each line, with tabs between them."""
    out: ByteBuffer = ByteBuffer(64)
    rows = []
    row: i64
    for row in range(len(lines)):
        if log_probs[row] > -1e9 and perplexities[row] < 1e9:
            at: i64 = _write_fixed(out, 0, log_probs[row], 4)
            out.view[at] = 0x09
            at = _write_fixed(out, at + 1, perplexities[row], 2)
            out.view[at] = 0x09
            rows.append(out.store[: at + 1].decode() + lines[row])
        else:
            rows.append(f"{log_probs[row]:.4f}\t{perplexities[row]:.3e}\t{lines[row]}")
    return rows


def write_rows(
    blob: Bytes, offsets: U32s, rows: U32s, probabilities: F32s, backoffs: F32s
) -> bytearray:
    """Format ARPA rows. `rows` has each n-gram's ids; `backoffs` is empty for the longest."""
    out: ByteBuffer = ByteBuffer(64 * len(probabilities) + 64)
    width: i64 = len(rows) // max(1, len(probabilities))
    at: i64 = 0
    row: i64
    column: i64
    with cython.nogil:
        for row in range(len(probabilities)):
            out.reserve(at + 16)
            at = _write_log(out, at, min(probabilities[row], 1.0))
            for column in range(width):
                start: i64 = offsets[rows[row * width + column]]
                size: i64 = offsets[rows[row * width + column] + 1] - start
                out.reserve(at + size + 32)
                out.view[at] = 0x20 if column else 0x09
                copy_bytes(out.view, at + 1, blob, start, size)
                at += size + 1
            if len(backoffs) > 0:
                out.view[at] = 0x09
                at = _write_log(out, at + 1, backoffs[row])
            out.view[at] = 0x0A
            at += 1
    return out.store[:at]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _parse_number(text: Text, at: i64, end: i64) -> f64:
    """Parse text[at:end] as a decimal number, or return `_NO_NUMBER`."""
    sign: f64 = -1 if text[at] == 0x2D else 1
    at += text[at] == 0x2D or text[at] == 0x2B
    if sign < 0 and end - at == 3 and text[at] == 0x69 and text[at + 2] == 0x66:  # -inf
        return _LEAST_LOG
    value: f64 = 0
    scale: f64 = 1
    digits: i64 = 0
    fraction: flag = False
    while at < end and text[at] | 0x20 != 0x65:
        if text[at] == 0x2E and not fraction:
            fraction = True
        elif 0x30 <= text[at] <= 0x39 and digits < 100:
            value = 10 * value + (text[at] - 0x30)
            scale *= 10 if fraction else 1
            digits += 1
        else:
            return _NO_NUMBER
        at += 1
    exponent: f64 = 0
    if at < end:
        exponent = _parse_number(text, at + 1, end) if 1 < end - at <= 5 else _NO_NUMBER
        if exponent > 100:
            return _NO_NUMBER
        value *= pow(10, exponent)
    return sign * value / scale if digits else _NO_NUMBER


def read_rows(
    data: bytes,
    at: i64,
    width: i64,
    starts: MutableU32s,
    ends: MutableU32s,
    probabilities: MutableF32s,
    backoffs: MutableF32s,
) -> tuple[i64, i64]:
    """Read ARPA rows of `width` words, until the arrays are full or a line is not such a row.

    Each word's place in `data` goes into `starts` and `ends`. Return the number of rows, and where
    the next line begins. `data` must end with a line break.
    """
    text: Text = data
    limit: i64 = len(data)
    row: i64 = 0
    line: i64 = at
    with cython.nogil:
        while row < len(probabilities) and at < limit:
            field: i64 = 0
            probability: f64 = _NO_NUMBER
            backoff: f64 = 0
            while at < limit and text[at] != 0x0A and field <= width + 1:
                start: i64 = at
                while at < limit and text[at] not in (0x20, 0x09, 0x0A, 0x0D):
                    at += 1
                if at == start:
                    at += 1
                    continue
                if field == 0:
                    probability = _parse_number(text, start, at)
                    if probability > 1e-4:  # a little over zero is rounding
                        break
                elif field <= width:
                    starts[row * width + field - 1] = start
                    ends[row * width + field - 1] = at
                else:
                    backoff = _parse_number(text, start, at)
                field += 1
            while at < limit and text[at] in (0x20, 0x09, 0x0D):
                at += 1
            if field <= width or backoff > -_LEAST_LOG or at >= limit or text[at] != 0x0A:
                break
            probabilities[row] = exp(_LOG_TEN * max(min(probability, 0.0), _LEAST_LOG))
            backoffs[row] = exp(_LOG_TEN * max(backoff, _LEAST_LOG))
            row += 1
            at += 1
            line = at
    return row, line
