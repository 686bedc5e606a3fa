"""Learn from held-out texts how far to trust each of several scores."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from markovia.common.arrays import Array

_FOLDS = 5
_FEWEST = 30  # held-out texts that say more than the usual shares do


def held_out(
    split_keys: Array, labels: Array, folds: int, score: Callable[[Array, Array], Array]
) -> tuple[Array, Array]:
    """Scores, as (kind, text, label), from models that did not learn those texts; and the truth."""
    scores, truth = [], []
    for fold in range(folds if len(labels) >= _FEWEST else 0):
        held = (split_keys * _FOLDS).astype(int) == fold
        held &= np.isin(labels, labels[~held])  # a class's only example stays to be learned
        if held.any():
            scores.append(score(np.flatnonzero(~held), np.flatnonzero(held)))
            truth.append(labels[held])
    return (
        (np.concatenate(scores, axis=1), np.concatenate(truth))
        if truth
        else (split_keys[:0], labels[:0])
    )


def blend(scores: Array, truth: Array, usual: list[float], label_count: int) -> tuple[Array, Array]:
    """Fit each kind's share and each label's bias."""
    kinds = len(usual)
    start = np.concatenate([usual, np.zeros(label_count)])
    if len(truth) < _FEWEST:
        return start[:kinds], start[kinds:]
    rows = np.arange(len(truth))
    scores = scores - scores.mean(axis=2, keepdims=True, dtype=float)
    spread = np.append(
        scores.std(axis=(1, 2)) + 1e-9, np.ones(label_count)
    )  # evens the search's steps
    pull = np.append(np.full(kinds, 0.3), np.ones(label_count))

    def loss(scaled: Array) -> tuple[float, Array]:
        point = scaled / spread
        logs = log_softmax(
            np.einsum("k,ktl->tl", point[:kinds], scores) + (point[kinds:] if label_count else 0), 1
        )
        errors = np.exp(logs)
        errors[rows, truth] -= 1
        slope = np.append(np.einsum("ktl,tl->k", scores, errors), errors.sum(axis=0)[:label_count])
        away = point - start
        return pull @ away**2 - logs[rows, truth].sum(), (slope + 2 * pull * away) / spread

    bounds = [(0, None)] * kinds + [(None, None)] * label_count
    best = minimize(loss, start * spread, jac=True, method="L-BFGS-B", bounds=bounds).x / spread
    return best[:kinds], best[kinds:]
