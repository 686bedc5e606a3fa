"""Blend several models' scores into calibrated probabilities, with the help of held-out texts.

This is Platt scaling with several inputs: a logistic regression of the true labels on the scores
that the models gave to texts that they had not learned.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from markovia.classifier.method import TrainingSet
from markovia.common.arrays import Array

# Given the texts to learn and the texts to score, it gives scores indexed by (model, text, label).
Trial = Callable[[Array, Array], Array]

_FOLDS = 5
_FEWEST = 30  # with fewer held-out texts, the prior coefficients are the better guess


def calibrate(
    data: TrainingSet, trial: Trial, prior: Sequence[float], biases: int, all_folds: bool
) -> Array:
    """Fit a coefficient for each model, followed by a bias for each label if `biases` is not 0.

    The coefficients are drawn toward `prior`. Without `all_folds`, only one fold is held out.
    """
    labels, start = data.labels, np.concatenate([prior, np.zeros(biases)])
    if len(labels) < _FEWEST:
        return start
    scores, truth = [], []
    for fold in range(_FOLDS if all_folds else 1):
        held = (data.split_keys * _FOLDS).astype(int) == fold
        held &= np.isin(labels, labels[~held])  # a label's only example must stay to be learned
        if held.any():
            scores.append(trial(np.flatnonzero(~held), np.flatnonzero(held)))
            truth += labels[held].tolist()
    return start if len(truth) < _FEWEST else _fit(np.hstack(scores), np.array(truth), start)


def _fit(scores: Array, truth: Array, start: Array) -> Array:
    """Minimize the log loss, plus an L2 penalty for moving away from `start`."""
    models, biases, rows = len(scores), len(start) - len(scores), np.arange(len(truth))
    scores = scores - scores.mean(axis=2, keepdims=True, dtype=float)
    # The optimizer works on standardized coefficients, which makes it converge sooner.
    scale = np.append(scores.std(axis=(1, 2)) + 1e-9, np.ones(biases))
    penalty = np.append(np.full(models, 0.3), np.ones(biases))

    def loss_and_gradient(scaled: Array) -> tuple[float, Array]:
        point = scaled / scale
        blended = np.einsum("k,ktl->tl", point[:models], scores)
        logs = log_softmax(blended + point[models:] if biases else blended, 1)
        errors = np.exp(logs)
        errors[rows, truth] -= 1
        gradient = np.append(np.einsum("ktl,tl->k", scores, errors), errors.sum(axis=0)[:biases])
        away = point - start
        return penalty @ away**2 - logs[rows, truth].sum(), (gradient + 2 * penalty * away) / scale

    bounds = [(0, None)] * models + [(None, None)] * biases
    best = minimize(loss_and_gradient, start * scale, jac=True, method="L-BFGS-B", bounds=bounds)
    return np.asarray(best.x / scale)
