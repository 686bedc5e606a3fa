"""Count the tokens that follow a context, from its occurrences in the suffix array.

The chain has the same counts, but cannot tell which of them come only from private documents.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from markovia.common.arrays import Array
from markovia.corpus.sources import Hits

# For one shard: the context's occurrences in the order of the suffix array, the stream of ids, the
# model's id for each of those (None if they are the same), and the weight of one occurrence.
ShardHits = tuple[Hits, memoryview, Array | None, float]


def tally(
    shards: Iterable[ShardHits], size: int, allow_private: bool
) -> tuple[Array, Array, float]:
    """Count the followers of a context of `size` tokens, over all the shards.

    Give their ids and their probabilities, likeliest first, and the total probability of those
    that were left out because they follow only in private documents.
    """
    found = [(np.zeros(0, np.uint32), np.zeros(0), np.zeros(0, bool))]
    for (shard, _, positions), stream, model_ids, weight in shards:
        if positions:
            tokens = np.asarray(stream)[np.asarray(positions) + np.uint32(size)]
            firsts = np.flatnonzero(np.append(True, tokens[1:] != tokens[:-1]))
            shown = np.ones(len(firsts), bool)
            if shard.has_private and not allow_private:
                is_public = ~shard.private_positions[np.asarray(positions)]
                shown = np.logical_or.reduceat(is_public, firsts)
            ids = tokens[firsts] if model_ids is None else model_ids[tokens[firsts]]
            found.append((ids, weight * np.diff(firsts, append=len(tokens)), shown))
    ids, weights, shown = map(np.concatenate, zip(*found, strict=True))
    if len(found) > 2:
        ids, inverse = np.unique(ids, return_inverse=True)
        weights, shown = np.bincount(inverse, weights), np.bincount(inverse, shown) > 0
    probabilities = weights / (weights.sum() or 1)
    order = np.argsort(-probabilities[shown], kind="stable")
    return ids[shown][order], probabilities[shown][order], float(probabilities[~shown].sum())
