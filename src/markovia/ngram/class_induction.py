"""Derive word classes from a corpus. `word_classes.py` says what they are for.

Words are put in lower case, and commas and stops count as words. A word that is too rare to show
its ways is pooled with others that end in the same letters, or with all that have a capital.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.shard import Shard
from markovia.kernels.token_shapes import POOLED, pool_of, word_and_outline
from markovia.kernels.types import (
    ABBREVIATION,
    CLASSES,
    COMMA,
    END,
    NO_PAUSE,
    POOL_RARITY,
    RARITY_BIT,
    STOP,
)
from markovia.kernels.word_clustering import Exchange
from markovia.ngram.word_classes import ClassTables, basis_of
from markovia.text.token_marks import ends_a_sentence, pause_after

_MOST_TOKENS = 200_000  # More text takes longer, and makes the classes little better.
_LONGEST_SENTENCE = 20_000  # tokens; the rest of a longer one is left out
_RUN = 32  # sentences in a row, so that few pages of a huge file are read
_LEAST_COUNT = 4
_PASSES = 3
_JUDGED_SENTENCES = 500  # for how a corpus's sentences open and end
_STOP, _COMMA, _FIRST_FREE = range(3)  # The two pauses are the first words, and the first classes.


class _Sample(NamedTuple):
    """Sentences as ids with END after each, and each id's token. END's token is empty."""

    stream: Array
    tokens: list[str]
    ends: Array  # the positions of END in the stream


def induce(corpus: Corpus, shards: Iterator[Shard] | None = None) -> ClassTables:
    """Derive the classes. `shards` may open the corpus's shards one at a time, to save memory."""
    shards = shards or iter(corpus.shards)
    room, basis = _MOST_TOKENS // len(corpus.parts), basis_of(corpus)
    samples = [
        _sample(part, shards, size, room) for part, size in zip(corpus.parts, basis, strict=True)
    ]
    sample = _joined(samples)
    words, outlines = zip(*map(word_and_outline, sample.tokens), strict=True)
    counts = np.bincount(sample.stream, minlength=len(words))

    # Each token goes by a name: its word in lower case, or else that word's pool.
    lowered = list(map(str.lower, words))
    _, word_of, word_counts = _tally(lowered, counts)
    is_common = (word_counts >= _LEAST_COUNT)[word_of].tolist()
    token_names = [
        own if common else pool_of(word)
        for word, own, common in zip(words, lowered, is_common, strict=True)
    ]
    pauses = np.array(list(map(cache(pause_after), outlines)))
    pauses[sample.stream[sample.ends]] = STOP
    is_word = np.array(["a" in outline for outline in outlines]) | (pauses == NO_PAUSE)
    names, name_of, name_counts = _tally(token_names, counts * is_word)
    is_abbreviation = _abbreviations(sample, outlines, names, name_of, name_counts)
    pauses[is_abbreviation[name_of] & (pauses == STOP)] = NO_PAUSE

    # Each token becomes its name and then its pause. Either may be missing, which -1 stands for.
    items = np.empty((len(words), 2), np.int64)
    items[:, 0] = np.where(is_word, _FIRST_FREE + name_of, -1)
    items[:, 1] = np.select([pauses == COMMA, pauses > COMMA], [_COMMA, _STOP], -1)
    sequence = np.append([_STOP], items[sample.stream])
    classes, pairs = cluster(sequence[sequence >= 0], _FIRST_FREE + len(names))

    # A rarity of 0 is one word in 32 or more, and each step up halves that.
    _, binary_digits = np.frexp(len(sample.stream) // np.maximum(name_counts, 1))
    rarities = np.clip(binary_digits - 5, 0, POOL_RARITY + 1)
    rarities[[name.startswith(POOLED) for name in names]] = POOL_RARITY
    codes = classes[_FIRST_FREE:] | rarities << RARITY_BIT | ABBREVIATION * is_abbreviation
    habits = bytes([all(map(_opens_in_capitals, samples)), all(map(_ends_in_stops, samples))])
    return ClassTables(
        memoryview("\n".join(names).encode()),
        codes.astype(np.uint32).data,
        _likeness(pairs).data,
        memoryview(habits),
    )


def _tally(names: list[str], counts: Array) -> tuple[list[str], Array, Array]:
    """Add up the counts of equal names.

    Return the distinct names from the commonest down, each given name's index among them, and their
    totals.
    """
    distinct = sorted(set(names))
    index_of = dict(zip(distinct, range(len(distinct)), strict=True))
    indexes = np.array(list(map(index_of.__getitem__, names)))
    totals = np.bincount(indexes, counts).astype(np.int64)
    ranked = np.argsort(-totals, kind="stable")
    return [distinct[at] for at in ranked.tolist()], ranked.argsort()[indexes], totals[ranked]


def _abbreviations(
    sample: _Sample, outlines: Sequence[str], names: list[str], name_of: Array, totals: Array
) -> Array:
    """Flag the short words, such as "Mr", that nearly always have a dot within a sentence."""
    inner = np.delete(sample.stream, sample.ends - 1)
    has_dot = np.array([outline.endswith("a.") for outline in outlines])
    dotted = np.bincount(name_of[inner[has_dot[inner]]], minlength=len(names))
    is_short = np.array([len(name) <= 4 and not name.startswith(POOLED) for name in names])
    flags: Array = is_short & (dotted > 0.8 * totals)
    return flags


def cluster(sequence: Array, words: int) -> tuple[Array, Array]:
    """Give each word of a sequence a class. Words must be numbered from the commonest down.

    Also return the counts of pairs of classes, with a row for the first of a pair.
    """
    differs = sequence[:-1] != sequence[1:]
    before, after = sequence[:-1][differs], sequence[1:][differs]
    links = np.append(2 * (before * words + after), 2 * (after * words + before) + 1)
    links, counts = np.unique(links, return_counts=True)
    owners, neighbours = np.divmod(links, 2 * words)
    sizes = np.arange(2.0 * len(sequence) + 1)
    n_log_n = np.rint(1024 * sizes * np.log(np.maximum(sizes, 1)))
    classes = np.minimum(np.arange(words), CLASSES - 1).astype(np.uint32)
    exchange = Exchange(
        starts_of(np.bincount(owners, minlength=words)).data,
        neighbours.astype(np.uint32).data,
        counts.astype(np.uint32).data,
        n_log_n.data,
        classes.data,
        CLASSES,
    )
    for _ in range(_PASSES):
        exchange.improve(_FIRST_FREE)
    pairs = np.frombuffer(exchange.pair_counts(), np.uint32).reshape(CLASSES, 2, CLASSES)
    return classes, pairs[:, 1]


def _likeness(pairs: Array) -> Array:
    """For each two classes, how alike the classes before them are (Bhattacharyya's coefficient)."""
    smoothed = 100 * pairs.astype(np.int64) + 1
    # Whole numbers make the product the same on every machine.
    roots = (4096 * np.sqrt(smoothed / smoothed.sum(axis=0))).astype(np.int64)
    likeness: Array = (roots.T @ roots * 255 // 4096**2).astype(np.uint8)
    return likeness.ravel()


def _sample(part: Part, shards: Iterator[Shard], sentences: int, room: int) -> _Sample:
    """Take about `room` tokens at most, in evenly spaced runs of a part's first `sentences`."""
    firsts_of_shards = [0, *accumulate(shard.sentences for shard in part.shards)]
    tokens_in_all = 0
    for shard, (first, last) in zip(part.shards, pairwise(firsts_of_shards), strict=True):
        if last <= sentences:
            tokens_in_all += shard.size - 1
        elif first < sentences:
            tokens_in_all += shard.tokens.sentence_starts[sentences - first]
    spacing = _RUN * (1 + tokens_in_all // room)
    chosen = np.add.outer(np.arange(0, sentences, spacing), np.arange(_RUN)).ravel()
    chosen = chosen[chosen < sentences]
    samples = []
    for first, last in pairwise(firsts_of_shards):
        shard = next(shards)
        own = chosen[(first <= chosen) & (chosen < last)] - first
        starts = np.asarray(shard.tokens.sentence_starts)
        firsts, ends = starts[own] + 1, starts[own + 1]
        sizes = np.minimum(ends - firsts, _LONGEST_SENTENCE).astype(np.int64) + 1
        offsets = sizes.cumsum() - sizes
        places = np.arange(sizes.sum()) + (firsts - offsets).repeat(sizes)
        stream = np.asarray(shard.tokens.stream)[places]
        new_ends = offsets + sizes - 1
        stream[new_ends] = END
        is_used = np.bincount(stream, minlength=len(shard.vocabulary)) > 0
        tokens = list(map(shard.vocabulary.stored, np.flatnonzero(is_used).tolist()))
        samples.append(_Sample((is_used.cumsum() - 1)[stream], tokens, new_ends))
    return _joined(samples)


def _joined(samples: list[_Sample]) -> _Sample:
    """Put samples end to end. A token that several have gets an id for each."""
    streams, ends = [], []
    tokens: list[str] = []
    size = 0
    for sample in samples:
        streams.append(sample.stream + len(tokens))
        ends.append(sample.ends + size)
        tokens += sample.tokens
        size += len(sample.stream)
    return _Sample(np.concatenate(streams), tokens, np.concatenate(ends))


def _opens_in_capitals(sample: _Sample) -> bool:
    """Whether hardly any sentence opens in lower case, unlike those of a chat."""
    starts = [0, *(sample.ends[:-1][:_JUDGED_SENTENCES] + 1).tolist()]
    # The first token may be only a quote or a dash.
    words = [word_and_outline(_spelled(sample, start, start + 2))[0] for start in starts]
    return sum(word[:1].islower() for word in words) < 0.15 * len(words)


def _ends_in_stops(sample: _Sample) -> bool:
    """Whether nearly every sentence ends in a full stop or the like, unlike titles or verse."""
    ends = sample.ends[:_JUDGED_SENTENCES].tolist()
    return sum(ends_a_sentence(_spelled(sample, end - 2, end)) for end in ends) > 0.8 * len(ends)


def _spelled(sample: _Sample, start: int, end: int) -> str:
    return "".join([sample.tokens[token] for token in sample.stream[max(start, 0) : end].tolist()])
