"""One Kneser-Ney chain for each label, and Bayes's rule."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from markovia.classifier import calibration
from markovia.classifier.method import Contribution, Method, TrainingSet
from markovia.common.arrays import Array
from markovia.common.threads import in_parallel
from markovia.corpus.corpus import Corpus
from markovia.kernels.token_probabilities import Scorer
from markovia.kernels.types import END
from markovia.ngram.backoff_tables import BackoffTables
from markovia.ngram.counting import count_stream
from markovia.ngram.kneser_ney import estimate
from markovia.ngram.table_sizes import need_room

_SMALL = 300_000  # tokens; more are calibrated on one fold
# A chain takes its steps for independent evidence, so it is too sure, the more so of long texts.
_DAMPING = np.array([0, 0.5, 1])[:, None]  # powers of the length that the scores are divided by
_USUAL_SHARES = [0.1, 1, 0]


class Chains(Method):
    def __init__(self, corpus: Corpus, arrays: Mapping[str, Any]) -> None:
        super().__init__(corpus, arrays)
        self._priors, self._shares = np.asarray(arrays["priors"]), np.asarray(arrays["shares"])
        self._tries = [
            BackoffTables(*(arrays[f"{label}.{name}"] for name in BackoffTables._fields)).trie()
            for label in range(len(self._priors))
        ]

    @classmethod
    def fit(cls, training_set: TrainingSet) -> Chains:
        corpus, stream, labels, split_keys, label_count = training_set
        sizes = np.diff(np.flatnonzero(stream == END))
        settings, ids = corpus.settings, len(corpus.vocabulary)
        learned = training_set.learned()

        def picked(texts: Array) -> Array:
            is_picked = np.zeros(len(labels), bool)
            is_picked[texts] = True
            return stream[np.append(True, is_picked.repeat(sizes))]

        def of_label(texts: Array) -> BackoffTables:
            table = count_stream(picked(texts), ids, settings.order)
            need_room([table], settings.order)
            return estimate(table, settings.order, learned, settings.prune)

        def fitted(texts: Array, shares: Array) -> Chains:
            each = [texts[labels[texts] == label] for label in range(label_count)]
            priors = np.log([len(own) / len(texts) for own in each])
            arrays = {"priors": priors.data, "shares": shares.data}
            for label, ngrams in enumerate(
                in_parallel("Learning labels", of_label, each, few=True)
            ):
                arrays |= {f"{label}.{name}": array for name, array in ngrams._asdict().items()}
            return cls(corpus, arrays)

        def trial(learned_from: Array, held: Array) -> Array:
            joint = fitted(learned_from, np.zeros(3))._joint(picked(held))
            return joint * (sizes[held] ** -_DAMPING)[:, :, None]

        folds = 5 if len(stream) < _SMALL else 1
        shares = calibration.blend(
            *calibration.held_out(split_keys, labels, folds, trial), _USUAL_SHARES, 0
        )[0]
        return fitted(np.arange(len(labels)), shares + 1e-6)  # never so humble as to tie

    def _scorers(self) -> list[Scorer]:
        return [
            Scorer(trie, None, memoryview(b""), self.corpus.settings.order) for trie in self._tries
        ]

    def _joint(self, stream: Array) -> Array:
        """The log probability of each text together with each label."""
        log_probs = np.empty((len(self._priors), np.count_nonzero(stream == END) - 1))
        for scorer, row in zip(self._scorers(), log_probs, strict=True):
            scorer.sentences(stream.data, row.data)
        return log_probs.T + self._priors

    def _trust(self, stream: Array) -> Array:
        return self._shares @ np.diff(np.flatnonzero(stream == END)) ** -_DAMPING

    def scores(self, stream: Array) -> Array:
        is_empty = np.diff(np.flatnonzero(stream == END))[:, None] == 1
        return np.where(is_empty, self._priors, self._joint(stream) * self._trust(stream)[:, None])

    def contributions(self, stream: Array) -> tuple[Array, list[Contribution]]:
        if len(stream) == 2:
            return self._priors, []
        [trust] = self._trust(stream)
        steps = np.array([scorer.steps(stream[1:-1].tolist()) for scorer in self._scorers()])
        logs, matched = trust * np.log(steps[:, :, 0].T), steps[:, :, 1].max(axis=0).astype(int)
        found = [Contribution(at - matched[at - 1], at + 1, row) for at, row in enumerate(logs, 1)]
        return trust * self._priors, found
