"""`Evaluation`: compare a classifier's predictions with the true labels."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc

from markovia.classifier.examples import ranks_of
from markovia.common.arrays import Array


class Evaluation(NamedTuple):
    """How well a classifier labelled texts that it had not learned.

    Attributes:
        tested: The number of texts that it was tested on.
        accuracy: The share of those that got the right label.
        baseline: The accuracy of always giving the commonest label of the training texts.
        beats_baseline: Whether it beats the baseline by a one-sided sign test at 5%.
        macro_f1: The mean of the labels' F1 scores.
        mean_error: The mean distance from the true label, in the labels' units or in bins.
            It is None unless there are over two labels, and they are numbers or bins.
        baseline_error: The `mean_error` of the baseline.
        labels: The labels, in the order of the rows and columns of `confusion`.
        confusion: Counts of texts, with a row for each true label and a column for each prediction.
    """

    tested: int
    accuracy: float
    baseline: float
    beats_baseline: bool
    macro_f1: float
    mean_error: float | None
    baseline_error: float | None
    labels: list[Any]
    confusion: list[list[int]]

    def to_dict(self) -> dict[str, Any]:
        """Give the attributes as plain data, as `markovia classifier evaluate --json` does."""
        return self._asdict()


def measure(labels: list[Any], truth: Array, predicted: Array, baseline: Array) -> Evaluation:
    """Compute accuracy and the other metrics of `predicted`, and compare it with `baseline`.

    `truth`, `predicted` and `baseline` have an index into `labels` for each text: its true label,
    the classifier's guess, and the commonest training label.
    """
    confusion = np.zeros((len(labels),) * 2, int)
    np.add.at(confusion, (truth, predicted), 1)
    involved = confusion.sum(axis=0) + confusion.sum(axis=1)
    macro_f1 = float((2 * confusion.diagonal()[involved > 0] / involved[involved > 0]).mean())
    right, lucky = predicted == truth, baseline == truth
    wins, losses = int((right & ~lucky).sum()), int((lucky & ~right).sum())
    beats = wins > losses and bool(bdtrc(wins - 1, wins + losses, 0.5) < 0.05)
    error = baseline_error = None
    if len(labels) > 2 and (ranks := ranks_of(labels)):
        scale = np.array(ranks)
        error = float(abs(scale[predicted] - scale[truth]).mean())
        baseline_error = float(abs(scale[baseline] - scale[truth]).mean())
        order = scale.argsort()
        labels, confusion = [labels[at] for at in order], confusion[order][:, order]
    accuracies = float(right.mean()), float(lucky.mean())
    return Evaluation(
        len(truth), *accuracies, beats, macro_f1, error, baseline_error, labels, confusion.tolist()
    )
