"""Turn UTF-8 into token ids.

Scanning the sentences "b a" and "a" numbers the words as they appear, after the reserved ids:

    stream   0 3 4 0 4 0        0 is END, which also stands before the first sentence
    blob     "ba"
    offsets  0 0 0 0 1 2        token t is blob[offsets[t] : offsets[t + 1]]
"""

from __future__ import annotations

import mmap

import cython

if not cython.compiled:
    from markovia.kernels.buffers import ByteBuffer, U32Buffer
    from markovia.kernels.types import (
        END,
        FIRST_WORD,
        UNKNOWN,
        WORDS_AT_ONCE,
        MutableBytes,
        MutableU32s,
        MutableU64s,
        Text,
        U32s,
        flag,
        i64,
        prefetch_u64,
        u8,
        u64,
    )


def is_space(byte: u8) -> flag:
    """The ASCII characters at which `str.split` splits."""
    return byte <= 32 and (byte >= 28 or 9 <= byte <= 13)


def _word_end(text: Text, at: i64, end: i64) -> i64:
    while at < end and not is_space(text[at]):
        at += 1
    return at


def _is_mark(byte: u8) -> flag:
    """ASCII other than letters, digits and the apostrophe."""
    is_letter: flag = cython.cast(cython.uchar, (byte | 0x20) - 0x61 & 0xFF) < 26
    return (byte < 0x80) & (byte != 0x27) & (not is_letter) & ((byte < 0x30) | (byte > 0x39))


def _piece_end(text: Text, at: i64, end: i64) -> i64:
    """Like `_word_end`, but each mark stands alone."""
    if _is_mark(text[at]):
        return at + (not is_space(text[at]))
    while at < end and not _is_mark(text[at]):
        at += 1
    return at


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


def is_plain(text: Text, lo: i64, hi: i64, split: i64) -> flag:
    """Whether a text is one sentence of ASCII, which `find_words` alone can read."""
    bits: u8 = 0
    at: i64
    for at in range(lo, hi):
        bits |= text[at]
    return bits < 0x80 and not may_divide(text, lo, hi, split)


def is_divisible(data: bytes, split: i64) -> flag:
    return may_divide(data, 0, len(data), split)


def flag_divisible(data: bytes, spans: U32s, split: i64, flags: MutableBytes) -> None:
    text: Text = data
    limit: i64 = len(data)
    at: i64
    with cython.nogil:
        for at in range(len(flags)):
            flags[at] = may_divide(text, spans[2 * at], min(spans[2 * at + 1], limit), split)


def _key(text: Text, start: i64, end: i64) -> u64:
    """Up to seven bytes are their own key, so most words are never compared. Never zero."""
    key: u64 = 1
    prime: u64 = 0x100000001B3
    top_bit: u64 = 0x8000000000000000
    at: i64
    if end - start <= 7:
        for at in range(start, end):
            key = key << 8 | text[at]
        return key
    for at in range(start, end):
        key = (key ^ text[at]) * prime & (top_bit - 1)
    return key | top_bit


class Interner:
    """Gives each distinct byte string an id, in order of first appearance."""

    def __init__(self) -> None:
        self.size = FIRST_WORD
        self.blob = ByteBuffer(1024)
        self.offsets = U32Buffer(256)
        self.slots = memoryview(bytearray(16 << 10)).cast("Q")  # (key, id) pairs
        self.shift = 64 - 10

    def _home(self, key: u64) -> i64:
        golden: u64 = 0x9E3779B97F4A7C15
        all_bits: u64 = 0xFFFFFFFFFFFFFFFF
        return 2 * ((key * golden & all_bits) >> self.shift)

    @cython.boundscheck(False)
    def _slot(self, text: Text, start: i64, end: i64, key: u64) -> i64:
        """The slot that holds this string, or the empty one where it belongs."""
        slot: i64 = self._home(key)
        stored: i64
        at: i64
        while self.slots[slot] != 0:
            if self.slots[slot] == key:
                if end - start <= 7:
                    break
                stored = self.offsets.view[self.slots[slot + 1]]
                if self.offsets.view[self.slots[slot + 1] + 1] - stored == end - start:
                    at = start
                    while at < end and text[at] == self.blob.view[stored + at - start]:
                        at += 1
                    if at == end:
                        break
            slot = (slot + 2) & (len(self.slots) - 1)
        return slot

    def _rehash(self) -> int:
        old: MutableU64s = self.slots
        blob: Text = self.blob.store  # type: ignore[assignment]
        # Mapped, because the allocator would keep the memory of each outgrown table.
        self.slots = memoryview(mmap.mmap(-1, 16 * len(old), access=mmap.ACCESS_COPY)).cast("Q")
        self.shift -= 1
        token: i64
        at: i64
        for at in range(0, len(old), 2):
            if old[at] != 0:
                token = old[at + 1]
                slot: i64 = self._slot(
                    blob, self.offsets.view[token], self.offsets.view[token + 1], old[at]
                )
                self.slots[slot] = old[at]
                self.slots[slot + 1] = token
        return 0

    @cython.boundscheck(False)
    def find(self, text: Text, start: i64, end: i64) -> i64:
        slot: i64 = self._slot(text, start, end, _key(text, start, end))
        return self.slots[slot + 1] if self.slots[slot] != 0 else UNKNOWN

    def find_words(
        self, text: Text, at: i64, end: i64, ids: U32Buffer, size: i64, spare: MutableU64s
    ) -> i64:
        """Append the id of each run of non-whitespace to the first `size` ids; give the sum.

        `spare` has room for the start, end and key of each of `WORDS_AT_ONCE` words.
        """
        ids.reserve(size + (end - at) // 2 + 2)
        word: i64
        while at < end:
            count: i64 = 0
            while at < end and count < 3 * WORDS_AT_ONCE:
                start: i64 = at
                at = _word_end(text, at, end)
                if at > start:
                    spare[count], spare[count + 1] = start, at
                    spare[count + 2] = _key(text, start, at)
                    prefetch_u64(self.slots, self._home(spare[count + 2]))
                    count += 3
                at += 1
            for word in range(0, count, 3):
                slot: i64 = self._slot(text, spare[word], spare[word + 1], spare[word + 2])
                ids.view[size] = self.slots[slot + 1] if self.slots[slot] != 0 else UNKNOWN
                size += 1
        return size

    @cython.boundscheck(False)
    def _add(self, text: Text, start: i64, end: i64) -> i64:
        key: u64 = _key(text, start, end)
        slot: i64 = self._slot(text, start, end, key)
        if self.slots[slot] != 0:
            return self.slots[slot + 1]
        stored: i64 = self.offsets.view[self.size]
        self.blob.reserve(stored + end - start)
        self.offsets.reserve(self.size + 2)
        at: i64
        for at in range(start, end):
            self.blob.view[stored + at - start] = text[at]
        self.offsets.view[self.size + 1] = stored + end - start
        self.slots[slot] = key
        self.slots[slot + 1] = self.size
        self.size += 1
        if 3 * self.size > len(self.slots):
            with cython.gil:
                self._rehash()
        return self.size - 1

    def add_strings(self, tokens: list[str], ids: MutableU32s) -> None:
        at: i64
        for at in range(len(tokens)):
            encoded: bytes = tokens[at].encode()
            ids[at] = self._add(encoded, 0, len(encoded))

    def add_table(self, blob: bytes, offsets: U32s, ids: MutableU32s) -> None:
        """Add another table's words, and note their ids here."""
        token: i64
        for token in range(FIRST_WORD, len(offsets) - 1):
            if not offsets[token] <= offsets[token + 1] <= len(blob):
                raise IndexError("a token lies outside the vocabulary")
            ids[token] = self._add(blob, offsets[token], offsets[token + 1])

    def find_all(self, other: Interner, ids: MutableU32s) -> None:
        """Note the id here of each of another interner's words."""
        text: Text = other.blob.store  # type: ignore[assignment]
        token: i64
        with cython.nogil:
            for token in range(FIRST_WORD, other.size):
                ids[token] = self.find(
                    text, other.offsets.view[token], other.offsets.view[token + 1]
                )

    def look_up(self, tokens: list[str]) -> list[int]:
        ids = []
        token: str
        for token in tokens:
            encoded: bytes = token.encode("utf-8", "surrogatepass")
            ids.append(self.find(encoded, 0, len(encoded)))
        return ids

    def scan(self, data: bytes, spans: U32s, stream: MutableU32s, size: i64, at_marks: flag) -> i64:
        """Append the words of each (start, end) span, and END, to the stream. Gives its size."""
        text: Text = data
        limit: i64 = len(data)
        span: i64
        with cython.nogil:
            for span in range(len(spans) // 2):
                at: i64 = spans[2 * span]
                end: i64 = min(spans[2 * span + 1], limit)
                while at < end:
                    start: i64 = at
                    at = _piece_end(text, at, end) if at_marks else _word_end(text, at, end)
                    if at > start:
                        stream[size] = self._add(text, start, at)
                        size += 1
                    at += at < end and is_space(text[at])
                stream[size] = END
                size += 1
        return size

    def table(self) -> tuple[bytes, bytes]:
        """The blob and its offsets."""
        used: i64 = self.offsets.view[self.size]
        return bytes(self.blob.store[:used]), self.offsets.head(self.size + 1)

    @cython.boundscheck(False)
    def _precedes(self, first: i64, second: i64) -> flag:
        left: i64 = self.offsets.view[first]
        right: i64 = self.offsets.view[second]
        while left < self.offsets.view[first + 1] and right < self.offsets.view[second + 1]:
            if self.blob.view[left] != self.blob.view[right]:
                return self.blob.view[left] < self.blob.view[right]
            left += 1
            right += 1
        return right < self.offsets.view[second + 1]

    def write_prefixes(self, prefixes: MutableU64s) -> None:
        """Each token's first eight bytes, as a number that sorts as they do."""
        token: i64
        at: i64
        for token in range(self.size):
            prefix: u64 = 0
            for at in range(self.offsets.view[token], self.offsets.view[token] + 8):
                prefix <<= 8
                if at < self.offsets.view[token + 1]:
                    prefix |= self.blob.view[at]
            prefixes[token] = prefix

    def finish_sort(self, order: MutableU32s, spare: MutableU32s) -> None:
        """Sort tokens by their bytes: a merge sort that is quick on nearly sorted input."""
        size: i64 = len(order)
        width: i64 = 1
        while width < size:
            middle: i64 = width
            while middle < size:
                # Left tokens that precede the whole right half are in place already.
                out: i64 = middle
                held: i64 = 0
                while out > middle - width and self._precedes(order[middle], order[out - 1]):
                    out -= 1
                    spare[held] = order[out]
                    held += 1
                right: i64 = middle
                while held > 0:
                    if right < min(middle + width, size) and self._precedes(
                        order[right], spare[held - 1]
                    ):
                        order[out] = order[right]
                        right += 1
                    else:
                        held -= 1
                        order[out] = spare[held]
                    out += 1
                middle += 2 * width
            width *= 2
