"""Learn from the labels how far to trust each n-gram of the chains.

Four linear models are blended by how they fare on held-out texts: the counts' own log odds (naive
Bayes), and three support vector machines in which an n-gram counts for more the more its rate
differs between a label and the rest (after Wang and Manning's NBSVM, 2012). They share the
features, so the blend is one table, with a last column that scales down long texts.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from markovia.classifier import calibration
from markovia.classifier.bags import Bags, bags_of, nodes_of
from markovia.classifier.method import Contribution, Method, TrainingSet
from markovia.common.arrays import Array
from markovia.common.errors import InputError
from markovia.common.progress import report
from markovia.common.threads import in_parallel
from markovia.corpus.corpus import Corpus
from markovia.kernels import linear_model
from markovia.kernels.types import FIRST_WORD
from markovia.ngram.backoff_tables import BackoffTables
from markovia.ngram.counting import derive_chain
from markovia.ngram.kneser_ney import estimate
from markovia.ngram.table_sizes import need_room

_SMALL = 400_000  # tokens; above it, n-grams seen once are dropped
_CHEAP = 25e6  # sums in a pass; above it, one fold is held out rather than five
_USUAL_CELLS = 32e6  # weights; rare n-grams are dropped to stay below it
_MOST_CELLS = 400e6
_MACHINES = ((False, 1.5), (True, 1.5), (True, 0.25))  # whether it favours rare words, and its C
_USUAL_SHARES = [0.3, 1, 1, 1]
_BIAS_TRUST = 0.05
_SETTLED = 0.03
_MOST_PASSES = 12


class Weighted(Method):
    def __init__(self, corpus: Corpus, arrays: Mapping[str, Any]) -> None:
        super().__init__(corpus, arrays)
        self._ngrams = BackoffTables(*(arrays[name] for name in BackoffTables._fields))
        self._table = np.asarray(arrays["weights"]).reshape(len(self._ngrams.words), -1)

    @classmethod
    def fit(cls, training_set: TrainingSet) -> Weighted:
        corpus, stream, labels, split_keys, label_count = training_set
        ngrams = _features(training_set)
        bags, everything = bags_of(ngrams, stream), np.arange(len(labels))

        def trial(learned_from: Array, held: Array) -> Array:
            trainer = _Trainer(bags, ngrams, labels, label_count, learned_from)
            return np.array(
                [
                    trainer.scores(held, table)
                    for table in trainer.tables([True] * len(_USUAL_SHARES))
                ]
            )

        folds = 5 if len(bags.features) * label_count < _CHEAP else 1
        scores, truth = calibration.held_out(split_keys, labels, folds, trial)
        shares, biases = calibration.blend(scores, truth, _USUAL_SHARES, label_count)
        trainer = _Trainer(bags, ngrams, labels, label_count, everything)
        weights = np.zeros((len(ngrams.words), label_count + 1), np.float32)
        weights[0, :-1], weights[:, -1] = biases, trainer.rarity
        for share, table in zip(shares, trainer.tables(shares > 0), strict=True):
            if share:
                table *= np.float32(share)
                weights[:, :-1] += table
        return cls(corpus, ngrams._asdict() | {"weights": weights.ravel().data})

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
        return self._table[0, :-1], list(map(Contribution, ends - sizes, ends + 1, rows))


def _scale(rarity: Array) -> Array:
    return 1 / np.sqrt(rarity + 1)


def _features(training_set: TrainingSet) -> BackoffTables:
    corpus = training_set.corpus
    ids, order = len(corpus.vocabulary), corpus.settings.order
    if ids * training_set.label_count > _MOST_CELLS:
        raise InputError(
            f"{ids:,} distinct tokens for each of {training_set.label_count:,} labels are too many "
            'weights. Use fewer labels, or method="chains".'
        )
    table = derive_chain(corpus)[0]
    need_room([table], order)
    learned = training_set.learned()
    rare = int(corpus.tokens > _SMALL)
    while True:
        ngrams = estimate(table, order, learned, (0, rare))
        if (len(ngrams.words) - ids) * training_set.label_count <= _USUAL_CELLS:
            return ngrams
        rare = 2 * rare + 1


class _Trainer:
    """In each table, row 0 is the bias."""

    def __init__(
        self, bags: Bags, ngrams: BackoffTables, labels: Array, label_count: int, texts: Array
    ) -> None:
        """It learns from `texts` alone."""
        self.bags, self._labels, self._label_count, self._texts = bags, labels, label_count, texts
        self._counts = bags.counts(texts, labels, (len(ngrams.words), label_count))
        holders = self._holders = np.einsum("fl->f", self._counts)[:, None]
        rarity = (np.log((1 + len(texts)) / (1 + holders)) + 1) ** 2 * (holders > 0)
        self.rarity = rarity.ravel()
        self._scales = _scale(bags.sums(np.arange(len(labels)), rarity)).ravel()
        sizes = np.diff(ngrams.levels)  # longer n-grams repeat what shorter ones say
        self._novelty = (0.8 ** np.arange(len(sizes), dtype=np.float32)).repeat(sizes)[:, None]

    def scores(self, texts: Array, table: Array) -> Array:
        return self.bags.sums(texts, table) * self._scales[texts, None] + table[0]

    def tables(self, wanted: Any) -> list[Array]:
        counts, holders = self._counts, self._holders
        # Of two labels, the second's machine would be the first's upside down.
        trust = self._trust(counts[:, : 1 if self._label_count == 2 else None], holders)

        def table(kind: int) -> Array:
            if not wanted[kind]:
                return holders[:0]
            if kind == 0:
                logs = _log_rates(counts, 0.03)
                logs -= np.einsum("fl->f", logs)[:, None] / np.float32(self._label_count)
                logs *= holders > 0
                return logs
            likes_rare, C = _MACHINES[kind - 1]
            leaning = self._novelty**2 * np.sqrt(self.rarity[:, None]) if likes_rare else 1
            weights = self._machine(trust * leaning, C)
            return np.hstack([weights, -weights]) if self._label_count == 2 else weights

        return list(in_parallel("Weighing the evidence", table, [3, 2, 1, 0], few=True))[::-1]

    def _trust(self, counts: Array, holders: Array) -> Array:
        others = self._label_count - 1
        ratios = _log_rates(counts, 2 / others**0.5)
        ratios -= _log_rates(holders - counts, 2 * others**0.5)
        np.abs(ratios, out=ratios)
        ratios *= np.sqrt(ratios)
        ratios *= self._novelty * (holders > 0)
        return ratios

    def _machine(self, trust: Array, C: float) -> Array:
        texts, everything = self._texts, np.arange(len(self._labels))
        curvatures = self.bags.sums(everything, trust) * self._scales[:, None] ** 2
        usual = np.float32(curvatures[texts].mean() + 1e-12)
        trust /= usual
        trust[0], curvatures = _BIAS_TRUST, curvatures / usual + np.float32(_BIAS_TRUST)
        weights, duals = np.zeros_like(trust), np.zeros_like(curvatures)
        sums, generator = np.zeros(trust.shape[1], np.float32), np.random.default_rng(0)
        for done in range(_MOST_PASSES):
            report("Weighing the evidence", done, _MOST_PASSES)
            turns = generator.permutation(texts).astype(np.uint32)
            fixed = (
                one.ravel().data for one in (turns, self._labels, self._scales, trust, curvatures)
            )
            moving = (one.ravel().data for one in (duals, weights, sums))
            if linear_model.descend(*self.bags, *fixed, 0.5 / C, *moving) < _SETTLED:  # type: ignore[call-arg, arg-type]
                break
        return weights


def _log_rates(counts: Array, padding: float) -> Array:
    rates = counts + np.float32(padding)
    rates /= np.einsum("fl->l", rates, dtype=float).astype(np.float32)
    return np.log(rates, out=rates)
