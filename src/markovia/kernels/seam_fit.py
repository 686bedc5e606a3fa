"""Judge a seam: a place where an output leaves one training sentence and goes on in another.

    head    The translator is a small brass box   with a   | taste for mischief.
    tail         The lodger is a pale young man   with a   | weakness for pickled eggs.

The output has the head's beginning, the shared words, and the tail's ending. It tends to be
grammatical if the two sentences have the same shape on both sides of the shared words. Shapes are
compared by word classes, within the clause (up to a comma) and the statement (up to a stop).
"""

from __future__ import annotations

import math
from array import array

import cython

if not cython.compiled:
    from markovia.kernels.types import (
        CLASSES,
        COMMA,
        END,
        FIRST_WORD,
        HALF_WORDS_BIT,
        NESTING_BIT,
        ONLY_QUOTES,
        PAUSE_BIT,
        QUESTION,
        RARITY_BIT,
        SINGLE_QUOTES_BIT,
        STOP,
        STRAY_FIRST,
        STRAY_LAST,
        WIDTH_BIT,
        Bytes,
        U32s,
        f64,
        flag,
        i64,
        u64,
    )

_REACH = cython.declare(cython.int, 16)  # tokens that are looked at on each side
_RARE = cython.declare(cython.int, 8)  # a rarity: about one word in 4,000
_NEAR = cython.declare(cython.int, 3000)  # tokens; about a chapter
_HOPE = cython.declare(cython.double, 0.1)  # Few seams add less than this in their second half.
_ROOTS = memoryview(array("d", map(math.sqrt, range(_REACH + 1))))


def _pause_of(shape: i64) -> i64:
    return shape >> PAUSE_BIT & 3


def _class_of(shape: i64) -> i64:
    return shape & (CLASSES - 1)


def _rarity_of(shape: i64) -> i64:
    return shape >> RARITY_BIT & 15


def _half_words_of(shape: i64) -> i64:
    return shape >> HALF_WORDS_BIT & 3


def _nesting_of(shape: i64) -> i64:
    return (shape >> NESTING_BIT & 7) - 3


def _single_quotes_of(shape: i64) -> i64:
    return (shape >> SINGLE_QUOTES_BIT & 7) - 3


def _count_bits(bits: u64) -> i64:
    pairs: u64 = 0x5555555555555555
    fours: u64 = 0x3333333333333333
    eights: u64 = 0x0F0F0F0F0F0F0F0F
    ones: u64 = 0x0101010101010101
    bits -= bits >> 1 & pairs
    bits = (bits & fours) + (bits >> 2 & fours)
    return ((bits + (bits >> 4)) & eights) * ones >> 56 & 255


def _difference(one: u64, other: u64) -> f64:
    """How much two sets of classes differ, from 0 to nearly 1."""
    return _count_bits(one ^ other) / (1.0 + _count_bits(one | other))


def _cost(log_odds: f64) -> f64:
    """About log(1 + exp(log_odds)), whose own last digits would depend on the machine."""
    above: f64 = max(log_odds + 3, 0.0)
    return above * above * (1 / 12.0)


class Weights:
    """What each measure adds to the log odds that a seam reads badly.

    `benchmarks/seam_weights.py` fits them, and `SeamFit` shows what each one measures.
    """

    def __init__(self) -> None:
        self.alike_after = -0.271
        self.alike_before = -0.129
        self.alike_next_clause = -0.436
        self.any_seam = -1.751
        self.both_long = 0.086
        self.clauses_differ = 1.047
        self.few_shared = 0.573
        self.head_classes_missing = 0.052
        self.long_tail_before = 0.081
        self.near = -0.249
        self.one_had_comma = -0.157
        self.one_is_question = 0.356
        self.pause_among_shared = 0.359
        self.pause_at_seam = 0.385
        self.rare_in_beginning = 0.174
        self.rare_in_ending = 0.094
        self.rare_shared_word = -0.062
        self.statements_differ = 1.085
        self.tail_has_next_clause = 0.252


class ShapedStream:
    """Token ids with END between sentences, and the shape of each id. See `token_shapes.py`."""

    def __init__(self, ids: U32s, shapes: U32s) -> None:
        self.ids = ids
        self.shapes = shapes

    def shape_at(self, at: i64) -> i64:
        return self.shapes[self.ids[at]]


def has_tidy_edge(stream: ShapedStream, at: i64, step: i64) -> int:
    """Whether a sentence may end (a `step` of 1) or begin (-1) with the token at `at`."""
    stray: i64 = STRAY_LAST if step > 0 else STRAY_FIRST
    while stream.ids[at] >= FIRST_WORD and not stream.shape_at(at) & stray:
        if not stream.shape_at(at) & ONLY_QUOTES:
            return 1
        at -= step
    return 0


def closes_its_quotes(stream: ShapedStream, first: i64, last: i64) -> int:
    """Whether each quote, bracket or underscore that opens is closed later, and no other is."""
    depth: i64 = 0
    single_quotes: i64 = 0
    at: i64
    for at in range(first, last + 1):
        depth += _nesting_of(stream.shape_at(at))
        single_quotes += _single_quotes_of(stream.shape_at(at))
        if depth < 0 or single_quotes < 0:
            return 0
    return depth == 0 and single_quotes == 0


class Extent:
    """The size of a part of a sentence. `nesting` is the number of quotes that it leaves open."""

    def measure(self, stream: ShapedStream, at: i64, step: i64, most_half_words: i64) -> int:
        """Measure from `at` to the sentence's edge. If that is too far, `is_whole` is false."""
        tokens: i64 = 0
        chars: i64 = 0
        half_words: i64 = 0
        nesting: i64 = 0
        rare_words: i64 = 0
        while stream.ids[at] >= FIRST_WORD and max(half_words, tokens // 2) <= most_half_words:
            shape: i64 = stream.shapes[stream.ids[at]]
            tokens += 1
            chars += shape >> WIDTH_BIT
            half_words += _half_words_of(shape)
            nesting += _nesting_of(shape) + _single_quotes_of(shape)
            rare_words += _rarity_of(shape) >= _RARE
            at += step
        self.tokens = tokens
        self.chars = chars
        self.half_words = half_words
        self.nesting = nesting
        self.rare_words = rare_words
        self.is_whole = stream.ids[at] == END
        return 0


class Side:
    """What a sentence has before a seam, or after it, as far as the nearest stop.

    Sizes are in tokens. A set of classes has a bit for each.
    """

    def read(self, stream: ShapedStream, at: i64, step: i64) -> int:
        """Read backward (a `step` of -1) or forward (1) from a seam after the token at `at`."""
        classes: u64 = 0
        one: u64 = 1
        size: i64 = 0
        self.clause_size = -1
        self.next_opening = 0
        # A pause follows its token. So going backward it comes first, and going forward last.
        pause: i64 = _pause_of(stream.shape_at(at))
        while pause < STOP and size < _REACH:
            shape: i64 = stream.shape_at(at + (step > 0))
            if pause == COMMA and self.clause_size < 0 and (step < 0 or size > 0):
                self.clause_size = size
                self.clause_classes = classes
                self.next_opening = _class_of(shape)
            classes |= one << _class_of(shape)
            size += 1
            at += step
            pause = _pause_of(stream.shape_at(at))
        if self.clause_size < 0:
            self.clause_size = size
            self.clause_classes = classes
        self.size = size
        self.classes = classes
        self.is_question = pause == QUESTION
        return 0


class Place:
    """One sentence's side of a seam, which follows the token at `at` of a stream.

    `kept` is the part of the output that comes from this sentence. The caller measures it.
    """

    def __init__(self) -> None:
        self.before = Side()
        self.after = Side()
        self.kept = Extent()

    def move_to(self, stream: ShapedStream, at: i64) -> int:
        """Move to a place, and read what comes before it."""
        self.stream = stream
        self.at = at
        return self.before.read(stream, at, -1)

    def read_on(self) -> int:
        """Read what comes after the place too."""
        return self.after.read(self.stream, self.at, 1)

    def shape(self, offset: i64) -> i64:
        return self.stream.shape_at(self.at + offset)


class SeamFit:
    """Gives a seam its cost, which is about minus the log of the chance that it reads well.

    A seam is judged in two halves, since most can be ruled out after the first.
    `likeness[a * CLASSES + b]` is how alike two classes are, from 0 to 255.
    """

    def __init__(self, likeness: Bytes) -> None:
        self.likeness = likeness
        self.weights = Weights()
        self.roots = _ROOTS

    def judge_before(self, head: Place, tail: Place, shared: i64, distance: i64) -> f64:
        """Judge what comes before a seam. Return the cost if what comes after fits very well.

        `shared` is the number of shared tokens. `distance` is how many tokens apart the two
        sentences are in the corpus, or -1 if that is not known.
        """
        half_words: i64 = 0
        at: i64
        for at in range(shared):
            half_words += _half_words_of(head.shape(-at))
        self.shared_half_words = half_words
        ours: Side = head.before
        theirs: Side = tail.before
        head_words: i64 = max(ours.clause_size - shared, 0)
        tail_words: i64 = max(theirs.clause_size - shared, 0)
        one_had_comma: flag = (ours.size > head_words + shared) != (
            theirs.size > tail_words + shared
        )
        agreement: f64 = self._agreement(head, head_words, tail, tail_words, -shared)
        weights: Weights = self.weights
        self.log_odds = (
            weights.any_seam
            + weights.few_shared * 4 / max(half_words, 2)
            + weights.rare_shared_word * _rarity_of(head.shape(-1))
            + weights.pause_at_seam * (_pause_of(head.shape(0)) > 0)
            + weights.pause_among_shared * (_pause_of(head.shape(-1)) > 0)
            + weights.one_had_comma * one_had_comma
            + weights.long_tail_before * self._root(theirs.size - shared)
            + weights.near * (0 <= distance < _NEAR)
            + weights.alike_before * agreement
            + weights.clauses_differ * _difference(ours.clause_classes, theirs.clause_classes)
            + weights.statements_differ * _difference(ours.classes, theirs.classes)
        )
        return _cost(self.log_odds + _HOPE)

    def judge_after(self, head: Place, tail: Place) -> f64:
        """Judge the rest of the seam that `judge_before` was last given, and return its cost."""
        ours: Side = head.after
        theirs: Side = tail.after
        agreement: f64 = self._agreement(head, ours.clause_size, tail, theirs.clause_size, 1)
        beginning: f64 = self._root((head.kept.half_words - self.shared_half_words) // 2)
        weights: Weights = self.weights
        self.log_odds += (
            weights.alike_next_clause * self._alike(ours.next_opening, theirs.next_opening)
            + weights.head_classes_missing * self._root(_count_bits(ours.classes & ~theirs.classes))
            + weights.tail_has_next_clause * (theirs.size > theirs.clause_size)
            + weights.one_is_question * (ours.is_question != theirs.is_question)
            + weights.rare_in_beginning * self._root(head.kept.rare_words)
            + weights.rare_in_ending * self._root(tail.kept.rare_words)
            + weights.both_long * beginning * self._root(tail.kept.half_words // 2)
            + weights.alike_after * agreement
        )
        return _cost(self.log_odds)

    def _root(self, count: i64) -> f64:
        """A square root, of `_REACH` at most."""
        return self.roots[max(0, min(count, _REACH))]

    def _alike(self, one: i64, other: i64) -> f64:
        return self.likeness[_class_of(one) * CLASSES + _class_of(other)] * (1 / 255.0)

    def _agreement(
        self, head: Place, head_words: i64, tail: Place, tail_words: i64, offset: i64
    ) -> f64:
        """How alike the next three words are, from 0 to 3, going away from the seam from `offset`.

        A word counts only as far as the nearer ones agree. Each sentence's clause has only so many
        words left, and clauses that end together agree fully.
        """
        so_far: f64 = 1
        total: f64 = 0
        word: i64
        for word in range(3):
            if word < head_words and word < tail_words:
                so_far *= self._alike(head.shape(offset), tail.shape(offset))
            elif head_words != tail_words:
                break
            total += so_far
            offset += 1 if offset > 0 else -1
        return total
