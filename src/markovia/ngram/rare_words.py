"""The rare words behind UNKNOWN, for chains learned with `min_count`."""

from __future__ import annotations

from typing import NamedTuple

from markovia.kernels.types import UNKNOWN
from markovia.ngram.transitions import TransitionTable


class RareWords(NamedTuple):
    """Word `tokens[i]` followed state `states[i]` with weight `weights[i]`; sorted by both."""

    states: memoryview
    tokens: memoryview
    weights: memoryview[float]


def spelled_out(table: TransitionTable, rare: RareWords) -> TransitionTable:
    """The chain that is walked: each edge to UNKNOWN goes by way of a state for each rare word.

    Walks print nothing for UNKNOWN itself, so they say a word that really stood there.
    """
    import numpy as np

    sources, targets, weights = table.sources(), np.asarray(table.targets), table.weights()
    folded = table.labels()[targets] == UNKNOWN
    unknown_after = np.zeros(len(table), np.uint32)
    unknown_after[sources[folded]] = targets[folded]

    before = np.asarray(rare.states)
    added = np.arange(len(table), len(table) + len(before), dtype=np.uint32)
    labels = np.concatenate([table.labels(), rare.tokens])
    sources = np.concatenate([sources[~folded], before, added])
    targets = np.concatenate([targets[~folded], added, unknown_after[before]])
    weights = np.concatenate([weights[~folded], rare.weights, rare.weights])
    edges = np.argsort(sources.astype(np.uint64) << 32 | labels[targets], kind="stable")
    return TransitionTable.from_edges(labels, sources[edges], targets[edges], weights[edges])
