"""Turn token ids back into text.

Tokens are joined by spaces, except where their traits say otherwise:

    token    (            yes   ,           no   )
    traits   GLUE_RIGHT         GLUE_LEFT        GLUE_LEFT
    text     (yes, no)

A straight double quote is glued to the right when it opens, and to the left when it closes.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import ByteBuffer, U32Buffer
    from markovia.kernels.types import (
        GLUE_LEFT,
        GLUE_RIGHT,
        QUOTE,
        Bytes,
        U32s,
        copy_bytes,
        i64,
        prefetch,
        prefetch_each,
    )


class Lexicon:
    """How each token is spelled, and how it joins its neighbours."""

    def __init__(self, blob: Bytes, offsets: U32s, traits: Bytes) -> None:
        self.blob = blob
        self.offsets = offsets
        self.traits = traits

    def width(self, token: i64) -> i64:
        """A token's length in characters."""
        size: i64 = 0
        at: i64
        for at in range(self.offsets[token], self.offsets[token + 1]):
            size += self.blob[at] & 0xC0 != 0x80
        return size

    def gap(self, left: i64, right: i64) -> i64:
        """1 if a space always goes between these two tokens, or 0 if they may be joined."""
        if self.traits[left] & (GLUE_RIGHT | QUOTE) or self.traits[right] & (GLUE_LEFT | QUOTE):
            return 0
        return 1

    def _starts_in_quote(self, tokens: U32Buffer, lo: i64, hi: i64) -> i64:
        """1 if the tokens begin inside a quotation, as in `Yes," he said.`, and otherwise 0."""
        quotes: i64 = 0
        at: i64
        for at in range(lo, hi):
            quotes += self.traits[tokens.view[at]] & QUOTE != 0
        return quotes & 1 if self.traits[tokens.view[lo]] & QUOTE == 0 else 0

    def write(self, tokens: U32Buffer, lo: i64, hi: i64, out: ByteBuffer, at: i64) -> i64:
        """Write tokens[lo:hi] as UTF-8 into `out`, from `at` on. Return where the text ends."""
        before: i64 = GLUE_RIGHT
        in_quote: i64 = 2  # 2 means not known yet; it is worked out at the first quote.
        position: i64
        prefetch_each(self.offsets, tokens.view, lo, hi, 1)
        for position in range(lo, hi):
            prefetch(self.traits, tokens.view[position])
            prefetch(self.blob, self.offsets[tokens.view[position]])
        for position in range(lo, hi):
            token: i64 = tokens.view[position]
            traits: i64 = self.traits[token]
            start: i64 = self.offsets[token]
            size: i64 = self.offsets[token + 1] - start
            if size < 0 or start + size > len(self.blob):
                raise IndexError("a token lies outside the vocabulary")
            if traits & QUOTE:
                if in_quote == 2:
                    in_quote = self._starts_in_quote(tokens, lo, hi)
                traits |= GLUE_LEFT if in_quote else GLUE_RIGHT
                in_quote ^= 1
            if at + size + 17 > len(out.view):
                out.reserve(at + size + 17)
            out.view[at] = 32
            at += (before & GLUE_RIGHT) | (traits & GLUE_LEFT) == 0
            copy_bytes(out.view, at, self.blob, start, size)
            at += size
            before = traits
        return at

    def render(self, ids: list[int]) -> str:
        tokens: U32Buffer = U32Buffer(len(ids) + 1)
        text: ByteBuffer = ByteBuffer(64)
        at: i64
        for at in range(len(ids)):
            tokens.view[at] = ids[at]
        end: i64 = self.write(tokens, 0, len(ids), text, 0)
        return text.store[:end].decode("utf-8")
