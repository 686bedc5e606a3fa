"""`evaluate`: train a classifier on some of the texts, and test it on the others."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from markovia.classifier import examples
from markovia.classifier.estimator import Classifier, Texts
from markovia.classifier.metrics import Evaluation, measure
from markovia.common.errors import InputError, OptionError
from markovia.documenting import takes
from markovia.options import ClassifierOptions, EvaluateOptions
from markovia.validation import parse


@takes(EvaluateOptions, ClassifierOptions)
def evaluate(
    classifier: Classifier,
    texts: Texts,
    labels: Iterable[Any],
    *,
    folds: int | None = None,
    test_size: float = EvaluateOptions().test_size,
    seed: int = ClassifierOptions().seed,
) -> Evaluation:
    """Test a classifier's settings on a stratified split of some texts, or by cross-validation.

    Texts that differ only in case or spacing stay on the same side of every split.

    Args:
        classifier: Only its parameters are used. To test what it learned, call its own `evaluate`.
        texts: The texts, as strings or `Document`s.
        labels: The label of each text.
        {options}
    """
    folds, test_size = parse(EvaluateOptions, {"folds": folds, "test_size": test_size})
    if folds is None and test_size in (0, 1):
        raise OptionError(f"test_size must be a share between 0 and 1, not {test_size:g}.")
    given = np.array(examples.strings(texts), object)
    classes, numbers = examples.classes_of(labels, len(given))
    keys = examples.split_keys(given, numbers, seed)
    tests = [(keys * folds).astype(int) == n for n in range(folds)] if folds else [keys < test_size]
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
    return measure(classes.tolist(), *np.concatenate(outcomes, axis=1))
