"""Turn UTF-8 into token ids.

Scanning the sentences "b a" and "a" numbers the words as they appear, after the reserved ids:

    stream   0 3 4 0 4 0        0 is END, which also stands before the first sentence
    blob     "ba"
    offsets  0 0 0 0 1 2        token t is blob[offsets[t] : offsets[t + 1]]

A word's key in the hash table is a head of 64 bits and a tail of 32. A word of up to eleven bytes
fits in its key, with its length, so equal keys mean equal words. A longer word's head is a hash.
"""

from __future__ import annotations

import mmap

import cython

if not cython.compiled:
    from markovia.kernels.buffers import ByteBuffer, U32Buffer, numbers
    from markovia.kernels.types import (
        END,
        FIRST_WORD,
        UNKNOWN,
        MutableU32s,
        MutableU64s,
        Text,
        U32s,
        first_bytes,
        flag,
        i64,
        prefetch,
        same_bytes,
        u64,
    )

_OWN_KEY = cython.declare(cython.int, 11)  # bytes
_AT_ONCE = cython.declare(cython.int, 128)  # words to gather, and bytes to scan between checks
_NO_WORD = cython.declare(cython.uint, 0xFFFFFFFF)

# For each byte, 1 if it belongs to a word, and 2 more if the word may go on through it.
_WORDS = bytes(3 * (byte > 127 or not chr(byte).isspace()) for byte in range(256))
_TERMS = bytes(
    kind if byte > 127 or chr(byte).isalnum() or byte == 0x27 else kind & 1
    for byte, kind in enumerate(_WORDS)
)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mixed(value: u64) -> u64:
    golden: u64 = 0x9E3779B97F4A7C15
    all_bits: u64 = 0xFFFFFFFFFFFFFFFF
    return (value ^ value >> 32) * golden & all_bits


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _head(text: Text, start: i64, size: i64, limit: i64) -> u64:
    """The first 64 bits of a word's key: its first eight bytes, or a hash of a long word."""
    head: u64 = first_bytes(text, start, min(size, 8), limit)
    at: i64
    if size > _OWN_KEY:
        for at in range(8, size, 8):
            head = _mixed(head) ^ first_bytes(text, start + at, min(size - at, 8), limit)
    return head


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _tail(text: Text, start: i64, size: i64, limit: i64) -> u64:
    """The last 32 bits of a word's key: its next three bytes, and its length."""
    return first_bytes(text, start + 8, max(0, min(size - 8, 3)), limit) << 8 | min(size, 255)


class Interner:
    """A hash table that gives each distinct byte string an id, in order of first appearance.

    A slot is two 64-bit numbers: a key's head, and then `tail << 32 | id`, which is 0 in an empty
    slot.
    """

    def __init__(self) -> None:
        self.size = FIRST_WORD
        self.blob = ByteBuffer(1024)
        self.offsets = U32Buffer(256)
        self.slots = memoryview(bytearray(16 << 10)).cast("Q")
        self.shift = 64 - 10

    def _home(self, head: u64, tail: u64) -> i64:
        return 2 * (_mixed(head ^ _mixed(tail)) >> self.shift)

    @cython.boundscheck(False)
    def _slot(self, text: Text, start: i64, size: i64, head: u64, tail: u64) -> i64:
        """The slot that holds this string, or the empty one where it belongs."""
        slot: i64 = self._home(head, tail)
        while self.slots[slot + 1] != 0:
            if (self.slots[slot] ^ head) | (self.slots[slot + 1] >> 32 ^ tail) == 0:
                if size <= _OWN_KEY:
                    break
                token: i64 = self.slots[slot + 1] & _NO_WORD
                stored: i64 = self.offsets.view[token]
                if self.offsets.view[token + 1] - stored == size and same_bytes(
                    self.blob.view, stored, text, start, size
                ):
                    break
            slot = (slot + 2) & (len(self.slots) - 1)
        return slot

    def _make_room(self, tokens: i64) -> int:
        """Grow the table, if need be, until it can hold this many tokens."""
        old: MutableU64s = self.slots
        size: i64 = len(old)
        while 3 * tokens > size:
            size *= 2
            self.shift -= 1
        if size == len(old):
            return 0
        # Mapped, because the allocator would keep the memory of each outgrown table.
        self.slots = memoryview(mmap.mmap(-1, 8 * size, access=mmap.ACCESS_COPY)).cast("Q")
        at: i64
        for at in range(0, size, 512):
            self.slots[at] = 0  # a page that is read first would be faulted in twice
        for at in range(0, len(old), 2):
            if old[at + 1] != 0:
                slot: i64 = self._home(old[at], old[at + 1] >> 32)
                while self.slots[slot + 1] != 0:
                    slot = (slot + 2) & (size - 1)
                self.slots[slot] = old[at]
                self.slots[slot + 1] = old[at + 1]
        return 0

    @cython.boundscheck(False)
    def _id(self, text: Text, start: i64, size: i64, head: u64, tail: u64, learns: flag) -> i64:
        slot: i64 = self._slot(text, start, size, head, tail)
        if self.slots[slot + 1] != 0:
            return self.slots[slot + 1] & _NO_WORD
        return self._insert(slot, text, start, size, head, tail) if learns else UNKNOWN

    @cython.boundscheck(False)
    def _insert(self, slot: i64, text: Text, start: i64, size: i64, head: u64, tail: u64) -> i64:
        stored: i64 = self.offsets.view[self.size]
        self.blob.reserve(stored + size)
        self.offsets.reserve(self.size + 2)
        at: i64
        for at in range(size):
            self.blob.view[stored + at] = text[start + at]
        self.offsets.view[self.size + 1] = stored + size
        self.slots[slot] = head
        self.slots[slot + 1] = tail << 32 | self.size
        self.size += 1
        if 3 * self.size > len(self.slots):
            with cython.gil:
                self._make_room(self.size)
        return self.size - 1

    def id_of(self, text: Text, start: i64, size: i64, limit: i64, learns: flag) -> i64:
        """The id of the word text[start : start + size], in a text of `limit` bytes.

        A new word is added if `learns` is true, and is otherwise UNKNOWN.
        """
        head: u64 = _head(text, start, size, limit)
        return self._id(text, start, size, head, _tail(text, start, size, limit), learns)

    def add_strings(self, tokens: list[str], ids: MutableU32s) -> None:
        """Write each token's id into `ids`, adding the tokens that are new."""
        at: i64
        for at in range(len(tokens)):
            encoded: bytes = tokens[at].encode()
            ids[at] = self.id_of(encoded, 0, len(encoded), len(encoded), True)

    def look_up(self, tokens: list[str]) -> list[int]:
        """The id of each token, with UNKNOWN for those that are not in the table."""
        ids = []
        token: str
        for token in tokens:
            encoded: bytes = token.encode("utf-8", "surrogatepass")
            ids.append(self.id_of(encoded, 0, len(encoded), len(encoded), False))
        return ids

    def ids_of_table(self, blob: bytes, offsets: U32s, ids: MutableU32s, learns: flag) -> None:
        """Like `ids_of`, for the words of a vocabulary. Its reserved ids are skipped."""
        self.ids_of(blob, offsets[FIRST_WORD:], offsets[FIRST_WORD + 1 :], ids[FIRST_WORD:], learns)

    def ids_of(self, data: bytes, starts: U32s, ends: U32s, ids: MutableU32s, learns: flag) -> None:
        """Write the id of each word data[starts[w] : ends[w]] into ids[w]."""
        text: Text = data
        limit: i64 = len(data)
        word: i64
        self._make_room(len(ends) * learns)
        with cython.nogil:
            for word in range(len(ends)):
                if not starts[word] <= ends[word] <= limit:
                    raise IndexError("a token lies outside the vocabulary")
            for word in range(len(ends)):
                start: i64 = starts[min(word + 16, len(ends) - 1)]
                size: i64 = ends[min(word + 16, len(ends) - 1)] - start
                head: u64 = _head(text, start, size, limit)
                prefetch(self.slots, self._home(head, _tail(text, start, size, limit)))
                ids[word] = self.id_of(text, starts[word], ends[word] - starts[word], limit, learns)

    def table(self) -> tuple[bytes, bytes]:
        """Return the bytes of all the tokens end to end, and the offsets at which they begin."""
        used: i64 = self.offsets.view[self.size]
        return bytes(memoryview(self.blob.store)[:used]), self.offsets.head(self.size + 1)


class Scanner:
    """Splits text into words and looks up their ids, many at a time. Each thread needs its own.

    Words end at ASCII whitespace. With `at_marks`, ASCII marks other than ' are words too.
    With `lowercase`, text must be lowered before it is scanned, which `prepare` does.

    A word that is neither known nor ASCII may need the full tokenizer. `strangers` has a row for
    each of these: its place in the stream, and its start and end in the text.
    """

    def __init__(
        self, interner: Interner, learns: flag, at_marks: flag, lowercase: flag = False
    ) -> None:
        self.lowercase = lowercase
        self.interner = interner
        self.learns = learns
        self.kinds = memoryview(_TERMS if at_marks else _WORDS)
        self.starts = numbers(2 * _AT_ONCE + 4)
        self.ends = numbers(len(self.starts))
        self.homes = numbers(len(self.starts))
        self.keys = memoryview(bytearray(16 * len(self.starts))).cast("Q")
        self.whole = numbers(2)
        self.strangers = U32Buffer(3)
        self.noted = 0

    def scan(self, data: bytes, spans: U32s, stream: MutableU32s, size: i64) -> i64:
        """Append the ids of each (start, end) span of `data`, and END, to stream[:size].

        Return the stream's new size.
        """
        text: Text = data
        limit: i64 = len(data)
        with cython.nogil:
            size = self._scan(text, limit, spans, stream, size)
        return size

    def take_strangers(self) -> bytes:
        """Return and clear the list of unknown non-ASCII words that scanning has met.

        Each is three 32-bit numbers: its position in the stream, and its start and end in the text.
        """
        noted: i64 = self.noted
        self.noted = 0
        return self.strangers.head(noted)

    def prepare(self, text: object) -> bytes | None:
        """Encode an ASCII string for `scan`, in lower case if need be. Anything else gives None."""
        if type(text) is not str:
            return None
        words: str = text
        if not words.isascii():
            return None
        if self.lowercase:
            words = words.lower()
        return words.encode()

    def sentence(self, data: bytes, ids: U32Buffer, size: i64) -> i64:
        """Append the ids of all of `data`, and END, to ids[:size]. Return the new size."""
        ids.reserve(size + len(data) + 1)
        self.whole[1] = len(data)
        self.noted = 0
        return self._scan(data, len(data), self.whole, ids.view, size)

    @cython.boundscheck(False)
    def _scan(self, text: Text, limit: i64, spans: U32s, stream: MutableU32s, size: i64) -> i64:
        closed: i64 = 0
        span: i64
        at: i64
        for span in range(len(spans) // 2):
            lo: i64 = spans[2 * span]
            end: i64 = min(spans[2 * span + 1], limit)
            opened: i64 = closed
            before: i64 = 0
            while True:
                if closed >= _AT_ONCE:
                    size = self._flush(text, limit, closed, stream, size)
                    self.starts[0] = self.starts[closed]
                    opened -= closed
                    closed = 0
                # Every position is written, but only a word's edge is kept. That avoids a branch.
                for at in range(lo, min(lo + _AT_ONCE, end)):
                    kind: i64 = self.kinds[text[at]]
                    is_edge: i64 = (kind & before) >> 1 ^ 1
                    self.starts[opened] = self.ends[closed] = at
                    opened += is_edge & kind
                    closed += is_edge & before
                    before = kind
                lo += _AT_ONCE
                if lo >= end:
                    break
            self.ends[closed] = end
            self.starts[opened] = _NO_WORD
            closed = opened + 1
        return self._flush(text, limit, closed, stream, size)

    @cython.boundscheck(False)
    def _flush(self, text: Text, limit: i64, count: i64, stream: MutableU32s, size: i64) -> i64:
        """Look up the `count` words that have been gathered, and append their ids."""
        if size + count > len(stream):
            raise IndexError("the stream has no room")
        word: i64
        for word in range(count):
            start: i64 = self.starts[word]
            if start != _NO_WORD:
                head: u64 = _head(text, start, self.ends[word] - start, limit)
                tail: u64 = _tail(text, start, self.ends[word] - start, limit)
                self.keys[2 * word], self.keys[2 * word + 1] = head, tail
                self.homes[word] = self.interner._home(head, tail)
        for word in range(count):
            prefetch(self.interner.slots, self.homes[word])
            prefetch(self.interner.slots, self.homes[word] + 4)
        for word in range(count):
            start = self.starts[word]
            token: i64 = END
            if start != _NO_WORD:
                head, tail = self.keys[2 * word], self.keys[2 * word + 1]
                token = self.interner._id(
                    text, start, self.ends[word] - start, head, tail, self.learns
                )
            if token == UNKNOWN:
                self._note(size + word, text, start, self.ends[word])
            stream[size + word] = token
        return size + count

    def _note(self, place: i64, text: Text, start: i64, end: i64) -> int:
        """Add an unknown word to `strangers`, unless it is ASCII."""
        bits: i64 = 0
        at: i64
        for at in range(start, end):
            bits |= text[at]
        if bits > 0x7F:
            self.strangers.reserve(self.noted + 3)
            self.strangers.view[self.noted] = place
            self.strangers.view[self.noted + 1] = start
            self.strangers.view[self.noted + 2] = end
            self.noted += 3
        return 0
