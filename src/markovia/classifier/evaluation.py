"""Measure a classifier on texts that it never learned."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc

from markovia.classifier import examples
from markovia.classifier.estimator import Classifier, Texts
from markovia.common.arrays import Array
from markovia.common.errors import InputError, OptionError, whole_number


class Evaluation(NamedTuple):
    tested: int
    accuracy: float
    baseline: float  # the accuracy of always giving the commonest training label
    beats_baseline: bool  # by more than luck would, by a one-sided sign test at 5%
    macro_f1: float
    mean_error: float | None  # for ordered labels: in their units, or in bins
    baseline_error: float | None
    labels: list[Any]
    confusion: list[list[int]]  # a row for each true label, a column for each predicted one


def evaluate(
    classifier: Classifier,
    texts: Texts,
    labels: Iterable[Any],
    *,
    folds: int | None = None,
    test_size: float = 0.2,
    seed: int = 0,
) -> Evaluation:
    """On a stratified split, or by cross-validation. Copies of a text stay on one side."""
    given = np.array(examples.plain(texts), object)
    classes, numbers = examples.classes_of(labels, len(given))
    places = examples.places(map(examples.essence, given), numbers, seed)
    if folds is None and not 0 < test_size < 1:
        raise OptionError(f"test_size must be a share between 0 and 1, not {test_size!r}.")
    tests = [places < test_size]
    if folds is not None:
        dealt = (places * whole_number("folds", folds, 2, 100)).astype(int)
        tests = [dealt == fold for fold in range(folds)]
    outcomes = []
    for held in tests:
        if len(set(numbers[~held])) < 2:
            raise InputError("Holding texts back leaves only one label to learn. Add more texts.")
        if held.any():
            fitted = Classifier(**classifier.get_params()).fit(given[~held], numbers[~held])
            commonest = np.full(held.sum(), np.bincount(numbers[~held]).argmax())
            outcomes.append([numbers[held], fitted.predict(given[held]), commonest])
    if not outcomes:
        raise InputError("There are too few distinct texts to hold any back. Add more.")
    return _measured(classes.tolist(), *np.concatenate(outcomes, axis=1))


def evaluate_fitted(classifier: Classifier, texts: Texts, labels: Sequence[Any]) -> Evaluation:
    """On other texts, less any that it learned."""
    corpus = classifier._fitted().corpus
    learned = [shard.document(n) for shard in corpus.shards for n in range(shard.documents)]
    known = {examples.essence(document.text) for document in learned}
    given = examples.plain(texts)
    new = [at for at, text in enumerate(given) if examples.essence(text) not in known]
    if not new:
        raise InputError("The classifier learned every one of these texts. Test it on others.")
    predicted = classifier.predict([given[at] for at in new]).tolist()
    every = [*(labels[at] for at in new), *predicted, *(document.label for document in learned)]
    classes, numbers = examples.classes_of(every, len(every))
    truth, guesses, taught = np.split(numbers, [len(new), 2 * len(new)])
    return _measured(
        classes.tolist(), truth, guesses, np.full(len(new), np.bincount(taught).argmax())
    )


def _measured(labels: list[Any], truth: Array, predicted: Array, commonest: Array) -> Evaluation:
    confusion = np.zeros((len(labels),) * 2, int)
    np.add.at(confusion, (truth, predicted), 1)
    involved = confusion.sum(axis=0) + confusion.sum(axis=1)
    macro_f1 = float((2 * confusion.diagonal()[involved > 0] / involved[involved > 0]).mean())
    right, lucky = predicted == truth, commonest == truth
    wins, losses = int((right & ~lucky).sum()), int((lucky & ~right).sum())
    beats = wins > losses and bool(bdtrc(wins - 1, wins + losses, 0.5) < 0.05)
    errors: list[Any] = [None, None]
    if len(labels) > 2 and (ranks := examples.ranks_of(labels)):
        scale = np.array(ranks)
        errors = [
            float(abs(scale[guess] - scale[truth]).mean()) for guess in (predicted, commonest)
        ]
        order = scale.argsort()
        labels, confusion = [labels[at] for at in order], confusion[order][:, order]
    accuracies = float(right.mean()), float(lucky.mean())
    return Evaluation(
        len(truth), *accuracies, beats, macro_f1, errors[0], errors[1], labels, confusion.tolist()
    )
