"""Score with a back-off model. In a mix, each probability is the weighted mean of the parts'."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from markovia.common.lazy import derived
from markovia.corpus.corpus import unknown_share
from markovia.corpus.query_splitting import QuerySplitter
from markovia.kernels.backoff_sampling import BackoffState, running_totals
from markovia.kernels.ngram_trie import Trie
from markovia.kernels.token_probabilities import Scorer
from markovia.kernels.types import FIRST_WORD, START, UNKNOWN
from markovia.ngram.backoff_tables import BackoffTables
from markovia.ngram.scoring import Scoring
from markovia.text.markers import Token

if TYPE_CHECKING:
    from markovia.common.arrays import Array

_NO_TOTALS = memoryview(b"").cast("d")


class SmoothedScoring(Scoring):
    def __init__(self, splitter: QuerySplitter, ngrams: Sequence[BackoffTables]) -> None:
        self._ngrams = ngrams
        self._tries: list[Trie] = []
        for part, tables in zip(splitter.corpus.parts, ngrams, strict=True):
            self._tries.append(tables.trie(part.weight, self._tries[-1] if self._tries else None))
        corpus, rare_words = splitter.corpus, 0
        if corpus.settings.min_count > 1:  # A rare word has an id, but no probability.
            unigrams = ngrams[0].probabilities[FIRST_WORD : len(corpus.vocabulary)]
            rare_words = unigrams.tolist().count(0) + corpus.unlisted_words
        super().__init__(splitter, rare_words)

    def new_scorer(self) -> Scorer:
        share = unknown_share(self.rare_words)
        return Scorer(self._tries[-1], None, memoryview(b""), self.order, share)

    def knows(self, token: int) -> bool:
        return token != UNKNOWN and self.alone(token) > 0

    def alone(self, token: int) -> float:
        """A token's probability with no context."""
        return sum(tables.probabilities[token] for tables in self._ngrams) / len(self._ngrams)

    @derived
    def _totals(self) -> list[memoryview[float]]:
        """Each part's running totals of probabilities, from which words are drawn."""
        totals = [memoryview(bytearray(8 * len(part.words))).cast("d") for part in self._ngrams]
        for trie, sums in zip(self._tries, totals, strict=True):
            running_totals(trie, sums)
        return totals

    def cursors(self, ids: list[int], drawing: bool = True) -> list[BackoffState]:
        """Return a `BackoffState` for each part of a mix, for a sentence that begins with `ids`.

        With `drawing=False` they can give probabilities but not draw words, which saves some setup.
        """
        history = [START, *ids[-self.order :]]
        totals = self._totals if drawing else [_NO_TOTALS] * len(self._tries)
        return [
            BackoffState(trie, sums, history)
            for trie, sums in zip(self._tries, totals, strict=True)
        ]

    def distribution(self, ids: list[int]) -> Array:
        """The probability of each token id coming next in a sentence that begins with `ids`."""
        import numpy as np

        probabilities, spare = np.zeros((2, len(self.vocabulary)))
        for cursor in self.cursors(ids, drawing=False):
            cursor.add_distribution(probabilities.data, spare.data)
        return probabilities

    def followers(self, ids: list[int], top: int | None) -> dict[Token, float]:
        import numpy as np

        probabilities = self.distribution(ids)
        least = np.partition(probabilities, -top)[-top] if top and top < len(probabilities) else 0
        chosen = np.flatnonzero((probabilities >= least) & (probabilities > 0))
        chosen = chosen[np.argsort(-probabilities[chosen], kind="stable")[:top]]
        tokens = map(self.vocabulary.token, chosen.tolist())
        return dict(zip(tokens, probabilities[chosen].tolist(), strict=True))
