"""How often each token occurs in a whole corpus, and which tokens are too rare to keep."""

import numpy as np

from markovia.common.arrays import Array
from markovia.corpus.corpus import Corpus
from markovia.kernels.types import FIRST_WORD, UNKNOWN


def model_ids(corpus: Corpus) -> list[Array]:
    """For each shard, a map from its own ids to the model's."""
    maps = []
    for shard, own_ids in zip(corpus.shards, corpus.numbering.own_ids, strict=True):
        ids = np.arange(len(shard.vocabulary), dtype=np.uint32)
        if own_ids:
            ids[FIRST_WORD:] = np.flatnonzero(np.asarray(own_ids) >= FIRST_WORD)
        maps.append(ids)
    return maps


def token_counts(corpus: Corpus) -> Array:
    counts = np.zeros(len(corpus.vocabulary), np.int64)
    for shard, ids in zip(corpus.shards, model_ids(corpus), strict=True):
        counts[ids] += np.diff(shard.tokens.buckets)
    return counts


def folding(corpus: Corpus) -> Array:
    """An array that maps each token id to itself, or to UNKNOWN if it is rarer than `min_count`."""
    counts = token_counts(corpus)
    folded = np.arange(len(counts), dtype=np.uint32)
    folded[FIRST_WORD:][counts[FIRST_WORD:] < corpus.settings.min_count] = UNKNOWN
    return folded
