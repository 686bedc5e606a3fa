"""What followed a context, read off the suffix array, and whether any public text says so."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from markovia.common.arrays import Array
from markovia.corpus.shard import Shard


class Followers(NamedTuple):
    """Likeliest first. `hidden` is the probability of those that were left out as private."""

    ids: Array
    probabilities: Array
    hidden: float


class Run(NamedTuple):
    """One shard's occurrences of a context."""

    shard: Shard
    positions: memoryview
    stream: memoryview
    model_ids: Array | None  # for each id of the stream, unless they are the same
    weight: float  # of each occurrence


def tally(runs: Iterable[Run], size: int, hide_private: bool) -> Followers:
    found = [(np.zeros(0, np.uint32), np.zeros(0), np.zeros(0, bool))]
    for shard, positions, stream, model_ids, weight in runs:
        if positions:
            tokens = np.asarray(stream)[np.asarray(positions) + np.uint32(size)]
            firsts = np.flatnonzero(np.append(True, tokens[1:] != tokens[:-1]))
            shown = np.ones(len(firsts), bool)
            if hide_private and shard.has_private:
                shown = np.logical_or.reduceat(
                    ~shard.private_positions[np.asarray(positions)], firsts
                )
            ids = tokens[firsts] if model_ids is None else model_ids[tokens[firsts]]
            found.append((ids, weight * np.diff(firsts, append=len(tokens)), shown))
    ids, weights, shown = map(np.concatenate, zip(*found, strict=True))
    if len(found) > 2:
        ids, places = np.unique(ids, return_inverse=True)
        weights, shown = np.bincount(places, weights), np.bincount(places, shown) > 0
    odds = weights / (weights.sum() or 1)
    order = np.argsort(-odds[shown], kind="stable")
    return Followers(ids[shown][order], odds[shown][order], float(odds[~shown].sum()))
