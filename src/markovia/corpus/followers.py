"""Count the tokens that follow a context, from its interval of the suffix array.

The chain has the same counts, but cannot tell which of them come only from private documents.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from markovia.common.arrays import Array
from markovia.corpus.shard import Shard


class Followers(NamedTuple):
    """The tokens that follow a context, likeliest first."""

    ids: Array
    probabilities: Array
    hidden: float  # the total probability of those that were left out as private


class Run(NamedTuple):
    """The occurrences of a context in one shard, in the order of the suffix array."""

    shard: Shard
    positions: memoryview
    stream: memoryview
    model_ids: Array | None  # for each id of the stream, unless they are the same
    weight: float  # of each occurrence


def tally(runs: Iterable[Run], size: int, hide_private: bool) -> Followers:
    """Count the followers of a context of `size` tokens, over all the shards."""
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
        ids, inverse = np.unique(ids, return_inverse=True)
        weights, shown = np.bincount(inverse, weights), np.bincount(inverse, shown) > 0
    probabilities = weights / (weights.sum() or 1)
    order = np.argsort(-probabilities[shown], kind="stable")
    return Followers(
        ids[shown][order], probabilities[shown][order], float(probabilities[~shown].sum())
    )
