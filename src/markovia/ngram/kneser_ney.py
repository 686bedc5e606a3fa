"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), estimated as lmplz does."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from markovia.common.arrays import Array
from markovia.common.progress import report
from markovia.kernels import ngram_estimation as kernel
from markovia.kernels.types import START
from markovia.ngram.adjusted_counts import Counted, count_levels
from markovia.ngram.backoff_tables import BackoffTables, Level, assemble
from markovia.ngram.transitions import TransitionTable
from markovia.text.batch_encoding import frequencies

_FALLBACK = (0.5, 1.0, 1.5)  # the discounts where there is too little text to estimate them
_ALL = np.zeros(0, np.uint8)  # No flags at all say that every n-gram is kept.


def estimate(
    table: TransitionTable, order: int, learned: memoryview, prune: Sequence[int]
) -> BackoffTables:
    """Estimate a Kneser-Ney back-off model from a chain's counts.

    `learned` has a flag for each token id, and only flagged tokens get any probability. `prune`
    has, for each length of n-gram, the highest count that is dropped.
    """
    known = np.array(learned)
    known[START] = 0
    ids = np.arange(len(known), dtype=np.uint32)
    unigrams = Counted(ids, np.array([0, len(ids)], np.uint32), ids, np.zeros(0))
    counted = [unigrams, *count_levels(table, order, len(ids))]
    kept = _kept(counted, prune)
    lower = (known / known.sum()).astype(np.float32)
    levels = []
    for size, level in enumerate(counted):
        report("Smoothing", size, len(counted))
        counts = _adjusted(level, counted[size + 1] if size + 1 < len(counted) else None)
        backoffs = np.empty(len(level.firsts) - 1, np.float32)
        kernel.interpolate(
            level.firsts.data,
            counts.data,
            _discounts(counts).data,
            kept[size].data,
            level.suffixes.data,
            lower.data,
            backoffs.data,
        )
        lower = counts  # The kernel has turned the counts into probabilities.
        levels.append(Level(level.words, lower, level.firsts, backoffs))
    del counted
    return assemble(list(map(_pruned, levels, kept, [_ALL, *kept[:-1]], strict=True)))


def _adjusted(level: Counted, longer: Counted | None) -> Array:
    """Return each n-gram's adjusted count: the number of distinct words seen before it.

    `longer` has the n-grams with one more word. Those of the greatest length, and those that begin
    with START, keep their raw counts.
    """
    counts = np.zeros(len(level.words), np.float32)
    if longer is not None:
        counts[:] = frequencies(longer.suffixes, len(counts))
    counts[: len(level.own_counts)] = level.own_counts
    return counts


def _discounts(counts: Array) -> Array:
    """Estimate the discounts for counts of 0, 1, 2, and 3 or more."""
    times = [0, *(int(np.count_nonzero(counts == count)) for count in (1, 2, 3, 4))]
    found: Sequence[float] = _FALLBACK
    if all(times[1:4]):
        y = times[1] / (times[1] + 2 * times[2])
        found = [k - (k + 1) * y * times[k + 1] / times[k] for k in (1, 2, 3)]
    if min(found) <= 0:  # A discount of zero would leave nothing for unseen words.
        found = _FALLBACK
    return np.array([found[0], *found])  # A weight below 1 is discounted like 1.


def _kept(counted: list[Counted], prune: Sequence[int]) -> list[Array]:
    """For each length of n-gram, flag those whose count is above its threshold in `prune`.

    An empty array means that all of that length are kept.
    """
    kept = [_ALL] * len(counted)
    raw: Array = np.zeros(len(counted[-1].words))
    for size in reversed(range(1, len(counted))):
        if not prune or not (threshold := prune[min(size, len(prune) - 1)]):
            break
        level = counted[size]
        raw[: len(level.own_counts)] = level.own_counts
        kept[size] = (raw > threshold).view(np.uint8)
        raw = np.bincount(level.suffixes, raw, len(counted[size - 1].words))
    return kept


def _pruned(level: Level, kept: Array, kept_before: Array) -> Level:
    """Return `level` with only the n-grams that are flagged in `kept`.

    `kept_before` flags the n-grams one word shorter. An empty array of flags keeps everything.
    """
    if not len(kept):
        return level
    keep = kept.view(bool)
    firsts = np.concatenate([[0], keep.cumsum()]).astype(np.uint32)[level.firsts]
    backoffs = level.backoffs
    if len(kept_before):
        firsts = firsts[np.append(kept_before.view(bool), True)]
        backoffs = backoffs[kept_before.view(bool)]
    return Level(level.words[keep], level.probabilities[keep], firsts, backoffs)
