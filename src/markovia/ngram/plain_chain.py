"""A model's chain without smoothing, which is counted from the corpus when it is first used."""

from __future__ import annotations

from typing import NamedTuple

from markovia.common.errors import InputError, OptionError
from markovia.common.lazy import derived
from markovia.common.memory import need_memory
from markovia.corpus.corpus import Corpus
from markovia.kernels.token_probabilities import Scorer
from markovia.kernels.types import END, UNKNOWN
from markovia.ngram.rare_words import RareWords
from markovia.ngram.transitions import TransitionTable

_BYTES_PER_TOKEN = 40  # at the peak of counting


class TransitionCounts(NamedTuple):
    """A chain's transitions, and the words that `min_count` replaced by UNKNOWN in them, if any."""

    table: TransitionTable
    rare_words: RareWords | None = None


class PlainChain:
    """The chain of a corpus. Pass `counts` if they are known, as when a model is loaded."""

    def __init__(self, corpus: Corpus, counts: TransitionCounts | None) -> None:
        self._corpus = corpus
        if counts:
            self.counts = counts

    @derived
    def counts(self) -> TransitionCounts:
        from markovia.ngram.counting import count_transitions

        corpus = self._corpus
        if corpus.is_empty:
            raise InputError("This model has forgotten all its text. Give it some with add.")
        if not corpus.has_text:
            raise OptionError(
                "This model came from an ARPA file, which has smoothed probabilities but no "
                "counts, so it has no plain chain. Use it with smoothing, or train on the text."
            )
        remedy = "Train on the files instead."
        need_memory(_BYTES_PER_TOKEN * corpus.tokens, "Counting again", remedy)
        return count_transitions(corpus)

    @property
    def table(self) -> TransitionTable:
        return self.counts.table

    @derived
    def learned(self) -> memoryview:
        """A flag for each id, which is set unless the chain counts that token as UNKNOWN."""
        import numpy as np

        flags = np.zeros(len(self._corpus.vocabulary), np.uint8)
        flags[self.table.labels()] = 1
        flags[[END, UNKNOWN]] = 1
        return flags.data

    def new_scorer(self, unknown_share: float = 1.0) -> Scorer:
        settings = self._corpus.settings
        learned = self.learned if settings.min_count > 1 else memoryview(b"")  # empty means all
        return Scorer(None, self.table.graph, learned, settings.order, unknown_share)
