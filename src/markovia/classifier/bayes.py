"""The method "chains": a Kneser-Ney chain for each label, combined by Bayes's rule.

A chain treats each token as independent evidence, so it is overconfident, especially about long
texts. Each text's log probabilities are therefore multiplied by an inverse temperature,
a + b / sqrt(length) + c / length, whose coefficients are fitted on held-out texts.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from markovia.classifier.calibration import calibrate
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

_SMALL = 300_000  # tokens; with more, only one fold is held out for calibration
_LENGTH_POWERS = np.array([0, 0.5, 1])[:, None]
_PRIOR_COEFFICIENTS = (0.1, 1, 0)


class Chains(Method):
    def __init__(self, corpus: Corpus, arrays: Mapping[str, Any]) -> None:
        super().__init__(corpus, arrays)
        self._priors, self._coefficients = (np.asarray(arrays[n]) for n in ("priors", "shares"))
        self._tries = [
            BackoffTables(*(arrays[f"{label}.{name}"] for name in BackoffTables._fields)).trie()
            for label in range(len(self._priors))
        ]

    @classmethod
    def fit(cls, data: TrainingSet) -> Chains:
        corpus, stream, labels = data.corpus, data.stream, data.labels
        sizes, order, learned = _lengths(stream), corpus.settings.order, data.learned()

        def stream_of(texts: Array) -> Array:
            is_picked = np.zeros(len(labels), bool)
            is_picked[texts] = True
            return stream[np.append(True, is_picked.repeat(sizes))]

        def of_label(texts: Array) -> BackoffTables:
            table = count_stream(stream_of(texts), len(corpus.vocabulary), order)
            need_room([table], order)
            return estimate(table, order, learned, corpus.settings.prune)

        def fitted(texts: Array, coefficients: Array) -> Chains:
            each = [texts[labels[texts] == label] for label in range(data.label_count)]
            priors = np.log([len(own) / len(texts) for own in each])
            arrays = {"priors": priors.data, "shares": coefficients.data}
            for at, ngrams in enumerate(in_parallel("Learning labels", of_label, each, few=True)):
                arrays |= {f"{at}.{name}": array for name, array in ngrams._asdict().items()}
            return cls(corpus, arrays)

        def trial(learned_from: Array, held: Array) -> Array:
            joint = fitted(learned_from, np.zeros(3))._joint(stream_of(held))
            return joint * (sizes[held] ** -_LENGTH_POWERS)[:, :, None]

        coefficients = calibrate(data, trial, _PRIOR_COEFFICIENTS, 0, len(stream) < _SMALL)
        return fitted(np.arange(len(labels)), coefficients + 1e-6)  # at 0, all labels would tie

    def _scorers(self) -> list[Scorer]:
        order = self.corpus.settings.order
        return [Scorer(trie, None, memoryview(b""), order) for trie in self._tries]

    def _joint(self, stream: Array) -> Array:
        """The joint log probability of each text with each label."""
        log_probs = np.empty((len(self._priors), np.count_nonzero(stream == END) - 1))
        for scorer, row in zip(self._scorers(), log_probs, strict=True):
            scorer.sentences(stream.data, row.data)
        return log_probs.T + self._priors

    def _inverse_temperatures(self, lengths: Array) -> Array:
        return self._coefficients @ lengths**-_LENGTH_POWERS

    def scores(self, stream: Array) -> Array:
        lengths = _lengths(stream)
        scores = self._joint(stream) * self._inverse_temperatures(lengths)[:, None]
        scores[lengths == 1] = self._priors  # an empty text is no evidence
        return scores

    def contributions(self, stream: Array) -> tuple[Array, list[Contribution]]:
        if len(stream) == 2:
            return self._priors, []
        [factor] = self._inverse_temperatures(_lengths(stream))
        steps = np.array([scorer.steps(stream[1:-1].tolist()) for scorer in self._scorers()])
        logs, matched = factor * np.log(steps[:, :, 0].T), steps[:, :, 1].max(axis=0).astype(int)
        found = [Contribution(at - matched[at - 1], at + 1, row) for at, row in enumerate(logs, 1)]
        return factor * self._priors, found


def _lengths(stream: Array) -> Array:
    """Return the number of tokens in each text of a stream, plus one for its END."""
    return np.diff(np.flatnonzero(stream == END))
