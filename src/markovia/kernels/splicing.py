"""Splice training sentences into a patchwork, which is the sentence that a search is working on.

A patchwork begins as one training sentence. A splice keeps it on one side of a seam, and replaces
the other side by that of another sentence which has the same words at the seam:

    patchwork     The translator is a small brass box with a taste for mischief.
    splice                                            with a weakness for pickled eggs.

A `step` of 1 means forward, or the ending. A `step` of -1 means backward, or the beginning.
"""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer, numbers
    from markovia.kernels.seam_fit import ShapedStream
    from markovia.kernels.suffix_search import Index
    from markovia.kernels.types import (
        END,
        HALF_WORDS_BIT,
        UNKNOWN,
        MutableU32s,
        U32s,
        f64,
        i64,
        prefetch,
        u64,
    )

LONGEST_PATCHWORK = 400  # tokens

# The tokens that are taken from one sentence: more than the copy guard would allow, so that there
# is something to judge a seam by. UNKNOWN stands for the rest.
_PIECE = cython.declare(cython.int, 64)
_MIDDLE = cython.declare(cython.int, LONGEST_PATCHWORK + 2 * _PIECE)


def model_ids_of(own_ids: U32s, shapes: U32s, model_shapes: MutableU32s) -> Any:
    """Invert a shard's `own_ids`, and copy its shapes into a table that goes by the model's ids."""
    result = memoryview(bytearray(4 * len(shapes))).cast("I")
    model_ids: MutableU32s = result
    token: i64
    for token in range(len(own_ids)):
        own: i64 = own_ids[token]
        if own != UNKNOWN or token == UNKNOWN:
            model_ids[own] = token
            model_shapes[token] = shapes[own]
    return result


class Source:
    """One thread's view of a shard. It is made from a `ShardFacts`, which explains its fields."""

    def __init__(self, facts: Any) -> None:
        self.index: Index = facts.suffix_index
        self.stream: ShapedStream = facts.stream
        self.sentence_starts: U32s = facts.sentence_starts
        self.model_ids: U32s = facts.model_ids
        self.first_position: i64 = facts.first_position
        self.first_sentence: i64 = facts.first_sentence
        self.part_sentences: i64 = facts.part_sentences
        self.scale: f64 = facts.scale
        self.sentences = len(self.sentence_starts) - 1
        self.part_bit = cython.cast(cython.Py_ssize_t, 1) << self.index.part
        self.picks = U32Buffer(64)
        self.count = 0
        self.picked = 0

    def token_at(self, position: i64) -> i64:
        """The model's id for the token at a position of the stream."""
        own: i64 = self.stream.ids[position]
        return self.model_ids[own] if len(self.model_ids) else own

    def look_up(self, phrase: U32Buffer, size: i64) -> i64:
        """Count a phrase, and keep its range of the suffix array in `first_slot` and `count`."""
        end: i64
        self.first_slot, end = self.index._interval(phrase, size)
        self.count = end - self.first_slot
        return self.count

    def count_token(self, token: i64) -> i64:
        """How often the shard has a token, given by the model's id. This needs no search."""
        own: i64 = self.index._own(token)
        return self.index.buckets[own + 1] - self.index.buckets[own]

    def in_one_sentence(self, position: i64, other: i64) -> int:
        """Whether two positions are close together in the same sentence."""
        if max(position - other, other - position) > _PIECE:
            return 0
        at: i64
        for at in range(min(position, other), max(position, other)):
            if self.stream.ids[at] == END:
                return 0
        return 1

    def pick(self, share: f64, salt: u64) -> i64:
        """Pick about a `share` of the occurrences that were last looked up, and return how many.

        Their positions go into `picks`, in order. A salted hash of an occurrence's place in the
        whole corpus decides, so the picks do not depend on how the corpus is cut into shards.
        """
        low_bits: u64 = 0xFFFFFFFF
        factor: u64 = (salt | 1) & low_bits
        offset: u64 = (self.first_position * factor + (salt >> 32)) & low_bits
        limit: u64 = cython.cast(cython.Py_ssize_t, min(share, 1.0) * 4294967296.0)
        picked: i64 = 0
        slot: i64
        for slot in range(self.first_slot, self.first_slot + self.count):
            position: u64 = self.index.suffixes[slot]
            if (position * factor + offset) & low_bits < limit:
                prefetch(self.stream.ids, self.index.suffixes[slot] - 6)
                prefetch(self.stream.ids, self.index.suffixes[slot] + 10)
                if picked == len(self.picks.view):
                    self.picks.reserve(picked + 1)
                at: i64 = picked
                while at > 0 and self.picks.view[at - 1] > position:  # an insertion sort
                    self.picks.view[at] = self.picks.view[at - 1]
                    at -= 1
                self.picks.view[at] = position
                picked += 1
        self.picked = picked
        return picked


class Splice:
    """One change to the patchwork that `parent` leads to. Without a parent, it is a first sentence.

    Attributes:
        step: The side that is replaced, or 0 for a first sentence.
        at: The last shared token's place in the patchwork.
        position: That token's place in `source`. For a first sentence, it is where the required
            phrase begins, or else the sentence.
        kept_tokens: For a first sentence, the length of the required phrase.
        shared: The number of tokens that the two sentences share at the seam.
        cost: The sum of the seams' costs so far.
        seams_needed: An estimate of the further seams that a whole output would take.
        parts: A bit for each part of a mix that has been used.
        is_drawn: Whether it is a first sentence that was drawn from all, not for a phrase.
    """

    def __init__(
        self, parent: Splice | None, source: Source, position: i64, parts: i64, cost: f64
    ) -> None:
        self.parent = parent
        self.source = source
        self.position = position
        self.parts = parts
        self.cost = cost
        self.noise: f64 = 0
        self.seams_needed: f64 = 1
        self.step = self.at = self.shared = self.kept_tokens = 0
        self.is_drawn = False


class Patchwork:
    """Its tokens are `ids[first : last + 1]`. Later splices keep `first_kept` to `last_kept`.

    Where a seam follows a token, `overlaps` has the half-words that are shared there.
    """

    def __init__(self, shapes: U32s) -> None:
        self.ids = numbers(2 * _MIDDLE + 2 * LONGEST_PATCHWORK)
        self.overlaps = numbers(len(self.ids))
        self.stream = ShapedStream(self.ids, shapes)

    def build(self, splice: Splice) -> int:
        """Make the sentence that a splice and those before it lead to."""
        if splice.parent is None:
            kept: i64 = splice.kept_tokens
            self.first_kept = _MIDDLE
            self.last_kept = _MIDDLE + kept - 1
            self.first = self._copy(splice.source, splice.position - 1, _MIDDLE - 1, -1, _PIECE)
            self.last = self._copy(splice.source, splice.position, _MIDDLE, 1, kept + _PIECE)
            return 0
        self.build(splice.parent)
        at: i64 = splice.at
        if splice.step > 0:
            self.last = self._copy(splice.source, splice.position + 1, at + 1, 1, _PIECE)
        else:
            self.first = self._copy(splice.source, splice.position, at, -1, _PIECE)
            self.first_kept = at - splice.shared
        self.last_kept = max(self.last_kept, at + 1)
        self.overlaps[at] = self.half_words(at - splice.shared + 1, at)
        return 0

    def _copy(self, source: Source, position: i64, at: i64, step: i64, most: i64) -> i64:
        """Copy a source's sentence from `position` to its edge. Return the last place written."""
        stop: i64 = at + step * most
        token: i64 = source.token_at(position)
        while token != END and at != stop:
            self.ids[at] = token
            self.overlaps[at] = 0
            at += step
            position += step
            token = source.token_at(position)
        self.ids[at] = END if token == END else UNKNOWN
        return at - step

    def cut_beginning(self) -> int:
        """Drop all that comes before the tokens that must be kept."""
        self.first = _MIDDLE
        self.ids[_MIDDLE - 1] = END
        return 0

    def _half_words_at(self, at: i64) -> i64:
        return self.stream.shapes[self.ids[at]] >> HALF_WORDS_BIT & 3

    def half_words(self, first: i64, last: i64) -> i64:
        total: i64 = 0
        at: i64
        for at in range(first, last + 1):
            total += self._half_words_at(at)
        return total

    def longest_run(self, first: i64, last: i64) -> i64:
        """The most half-words in a row, between two places, that come from one sentence."""
        longest: i64 = 0
        run: i64 = 0
        at: i64
        for at in range(first, last + 1):
            run += self._half_words_at(at)
            longest = max(longest, run)
            if self.overlaps[at]:
                run = self.overlaps[at]
        return longest

    def shared_with(self, at: i64, source: Source, position: i64) -> i64:
        """The number of tokens up to `at` that a source has too, up to `position`.

        It is 0 if a seam there would change nothing on one side.
        """
        if source.token_at(position + 1) == self.ids[at + 1]:
            return 0
        shared: i64 = 0
        while source.token_at(position - shared) == self.ids[at - shared]:
            if self.ids[at - shared] == END or shared == _PIECE // 2:
                return 0
            shared += 1
        return shared
