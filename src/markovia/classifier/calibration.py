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

# A function that takes the indexes of the texts to train on and of the texts to score, and returns
# scores indexed by (model, text, label).
Trial = Callable[[Array, Array], Array]

_FOLDS = 5
_FEWEST = 30  # with fewer held-out texts, the prior coefficients are the better guess


def calibrate(
    data: TrainingSet, trial: Trial, prior: Sequence[float], biases: int, all_folds: bool
) -> Array:
    """Fit the weights with which to blend several models' scores, by cross-validation.

    `trial` trains the models on some texts and scores others. The result has a coefficient for each
    model, regularized toward `prior`, and then `biases` bias terms: one for each label, or none.
    Without `all_folds`, only one of the five folds is held out, which is quicker.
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
    """Return the coefficients and biases that minimize the log loss of the blended `scores`.

    `scores` is indexed by (model, text, label), and `truth` has each text's true label. The search
    begins at `start`, and an L2 penalty keeps the result near it.
    """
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
