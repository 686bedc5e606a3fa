"""The method "weighted": a linear model with a weight for each n-gram and label.

It blends four models: multinomial naive Bayes, and three support vector machines (SVMs). An SVM
scales each n-gram by its log-count ratio, which says how much commoner it is with one label than
with the rest (NBSVM; Wang and Manning, 2012). All four have the same features, so their blend is
one table:

    row 0        each label's bias
    row n        the weight of n-gram n for each label
    last column  each n-gram's squared inverse document frequency (idf)

A text's score is the sum of its n-grams' rows, divided by the length of its vector of idfs.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from markovia.classifier.bags import Bags, bags_of, nodes_of
from markovia.classifier.calibration import calibrate
from markovia.classifier.method import Contribution, Method, TrainingSet
from markovia.common.arrays import Array
from markovia.common.errors import InputError
from markovia.common.progress import report
from markovia.common.threads import in_parallel
from markovia.corpus.corpus import Corpus
from markovia.kernels import linear_model
from markovia.kernels.types import FIRST_WORD
from markovia.ngram.backoff_tables import BackoffTables
from markovia.ngram.counting import count_transitions
from markovia.ngram.kneser_ney import estimate
from markovia.ngram.table_sizes import need_room

_SMALL = 400_000  # tokens; with more, the n-grams that occur once are dropped
_CHEAP = 25e6  # additions in one training pass; with more, calibration holds out only one fold
_USUAL_CELLS = 32e6  # rare n-grams are dropped until there are no more weights than this
_MOST_CELLS = 400e6
_SVMS = ((False, 1.5), (True, 1.5), (True, 0.25))  # whether each scales by idf too, and its C
_PRIOR_COEFFICIENTS = (0.3, 1, 1, 1)  # of naive Bayes, and then of each SVM
_MODELS = len(_PRIOR_COEFFICIENTS)
_BIAS_FEATURE = 0.05  # the square of the constant feature that gives an SVM its bias
_TOLERANCE = 0.03
_MOST_PASSES = 12


class Weighted(Method):
    def __init__(self, corpus: Corpus, arrays: Mapping[str, Any]) -> None:
        super().__init__(corpus, arrays)
        self._ngrams = BackoffTables(*(arrays[name] for name in BackoffTables._fields))
        self._table = np.asarray(arrays["weights"]).reshape(len(self._ngrams.words), -1)

    @classmethod
    def fit(cls, data: TrainingSet) -> Weighted:
        ngrams, label_count = _features(data), data.label_count
        bags = bags_of(ngrams, data.stream)

        def trial(learned_from: Array, held: Array) -> Array:
            trainer = _Trainer(bags, ngrams, data, learned_from)
            return np.array(
                [trainer.scores(held, table) for table in trainer.tables(range(_MODELS))]
            )

        all_folds = len(bags.features) * label_count < _CHEAP
        fitted = calibrate(data, trial, _PRIOR_COEFFICIENTS, label_count, all_folds)
        coefficients, biases = fitted[:_MODELS], fitted[_MODELS:]
        trainer = _Trainer(bags, ngrams, data, np.arange(len(data.labels)))
        weights = np.zeros((len(ngrams.words), label_count + 1), np.float32)
        weights[0, :-1], weights[:, -1:] = biases, trainer.squared_idf
        used = np.flatnonzero(coefficients).tolist()
        for model, table in zip(used, trainer.tables(used), strict=True):
            table *= np.float32(coefficients[model])
            weights[:, :-1] += table
        return cls(data.corpus, ngrams._asdict() | {"weights": weights.ravel().data})

    def scores(self, stream: Array) -> Array:
        bags = bags_of(self._ngrams, stream, threads=1)
        sums = bags.sums(np.arange(len(bags.starts) - 1), self._table).astype(float)
        return sums[:, :-1] * _scale(sums[:, -1:]) + self._table[0, :-1]

    def contributions(self, stream: Array) -> tuple[Array, list[Contribution]]:
        nodes = nodes_of(self._ngrams, stream).T
        found, first = np.unique(nodes, return_index=True)
        rows = self._table[found[found >= FIRST_WORD]].astype(float)
        ends, sizes = np.divmod(first[found >= FIRST_WORD], nodes.shape[1])
        rows = rows[:, :-1] * _scale(rows[:, -1].sum())
        contributions = map(Contribution, ends - sizes, ends + 1, rows, strict=True)
        return self._table[0, :-1], list(contributions)


def _scale(squared_length: Array) -> Array:
    """The factor that brings a text's vector of idfs to about unit length."""
    return 1 / np.sqrt(squared_length + 1)


def _features(data: TrainingSet) -> BackoffTables:
    """Choose the n-grams that get weights, dropping rare ones until the weights fit in memory."""
    corpus = data.corpus
    ids, order = len(corpus.vocabulary), corpus.settings.order
    if ids * data.label_count > _MOST_CELLS:
        raise InputError(
            f"{ids:,} distinct tokens for each of {data.label_count:,} labels are too many "
            'weights. Use fewer labels, or method="chains".'
        )
    table = count_transitions(corpus).table
    need_room([table], order)
    learned = data.learned()
    rare = 1 if corpus.tokens > _SMALL else 0
    while True:
        ngrams = estimate(table, order, learned, (0, rare))
        if (len(ngrams.words) - ids) * data.label_count <= _USUAL_CELLS:
            return ngrams
        rare = 2 * rare + 1


class _Trainer:
    """Trains naive Bayes and the three SVMs on the texts whose indexes are in `texts`.

    A trained model is a table of weights, with a row for each n-gram and a column for each label.
    Row 0 holds the biases.
    """

    def __init__(self, bags: Bags, ngrams: BackoffTables, data: TrainingSet, texts: Array) -> None:
        self._bags, self._labels, self._texts = bags, data.labels, texts
        self._counts = bags.counts(texts, data.labels, (len(ngrams.words), data.label_count))
        self._totals = totals = np.einsum("fl->f", self._counts)[:, None]  # texts with each n-gram
        self.squared_idf = (np.log((1 + len(texts)) / (1 + totals)) + 1) ** 2 * (totals > 0)
        self._scales = _scale(bags.sums(np.arange(len(data.labels)), self.squared_idf))
        # Longer n-grams count for less, since they repeat what the shorter ones say.
        sizes = np.diff(ngrams.levels)
        self._discounts = (0.8 ** np.arange(len(sizes), dtype=np.float32)).repeat(sizes)[:, None]

    def scores(self, texts: Array, table: Array) -> Array:
        return self._bags.sums(texts, table) * self._scales[texts] + table[0]

    def tables(self, models: Sequence[int]) -> list[Array]:
        """Train the listed models and return their weights. 0 is naive Bayes; 1 to 3 are SVMs."""
        is_binary = self._counts.shape[1] == 2  # then one label's SVM is the negative of the other
        ratios = self._log_count_ratios(self._counts[:, :1] if is_binary else self._counts)

        def table(model: int) -> Array:
            if model == 0:
                return self._naive_bayes()
            uses_idf, C = _SVMS[model - 1]
            idf = self._discounts**2 * np.sqrt(self.squared_idf) if uses_idf else 1
            weights = self._svm(ratios * idf, C)
            return np.hstack([weights, -weights]) if is_binary else weights

        # The SVMs take longest, so they are started first.
        return list(in_parallel("Weighing the evidence", table, models[::-1], few=True))[::-1]

    def _naive_bayes(self) -> Array:
        logs = _log_rates(self._counts, 0.03)
        logs -= np.einsum("fl->f", logs)[:, None] / np.float32(logs.shape[1])
        logs *= self._totals > 0
        return logs

    def _log_count_ratios(self, counts: Array) -> Array:
        """Measure how strongly each n-gram (row) tells each label (column) from the other labels.

        The measure is `abs(log(rate with the label / rate with the others)) ** 1.5`, scaled down
        for longer n-grams. `counts` has the number of texts with each n-gram and label.
        """
        others = self._counts.shape[1] - 1
        ratios = _log_rates(counts, 2 / others**0.5)
        ratios -= _log_rates(self._totals - counts, 2 * others**0.5)
        np.abs(ratios, out=ratios)
        ratios *= np.sqrt(ratios)
        ratios *= self._discounts * (self._totals > 0)
        return ratios

    def _svm(self, squares: Array, C: float) -> Array:
        """Train a one-against-the-rest SVM for each label, by dual coordinate descent.

        `squares` holds the square of each feature's value for each label, and is changed in place.
        """
        norms = self._bags.sums(np.arange(len(self._labels)), squares) * self._scales**2
        mean_norm = np.float32(norms[self._texts].mean() + 1e-12)
        squares /= mean_norm
        squares[0], norms = _BIAS_FEATURE, norms / mean_norm + np.float32(_BIAS_FEATURE)
        weights, duals = np.zeros_like(squares), np.zeros_like(norms)
        sums, generator = np.zeros(squares.shape[1], np.float32), np.random.default_rng(0)
        inputs = [one.ravel().data for one in (self._labels, self._scales, squares, norms)]
        outputs = [one.ravel().data for one in (duals, weights, sums)]
        for done in range(_MOST_PASSES):
            report("Weighing the evidence", done, _MOST_PASSES)
            order = generator.permutation(self._texts).astype(np.uint32).data
            if linear_model.descend(*self._bags, order, *inputs, 0.5 / C, *outputs) < _TOLERANCE:  # type: ignore[call-arg, arg-type]
                break
        return weights


def _log_rates(counts: Array, smoothing: float) -> Array:
    """The log of each count's share of its column, with additive smoothing."""
    rates = counts + np.float32(smoothing)
    rates /= np.einsum("fl->l", rates, dtype=float).astype(np.float32)
    return np.log(rates, out=rates)
