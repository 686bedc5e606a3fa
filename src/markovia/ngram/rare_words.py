"""The rare words that `min_count` replaced by UNKNOWN, which outputs print in its place."""

from __future__ import annotations

from typing import NamedTuple

from markovia.kernels.types import UNKNOWN
from markovia.ngram.transitions import TransitionTable


class RareWords(NamedTuple):
    """Records which rare words UNKNOWN replaced after each state, sorted by state, then by token.

    The word `tokens[i]` followed the state `states[i]` with the count `weights[i]`.
    """

    states: memoryview
    tokens: memoryview
    weights: memoryview[float]


def spelled_out(table: TransitionTable, rare: RareWords) -> TransitionTable:
    """Put the rare words back into a chain, as new states on the way to UNKNOWN.

    The edge `the -> UNKNOWN` may become `the -> yak -> UNKNOWN` and `the -> gnu -> UNKNOWN`. A walk
    prints nothing for UNKNOWN itself, so it outputs a word that really occurred there.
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
