"""What the two methods have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from markovia.common.arrays import Array
from markovia.common.lazy import derived
from markovia.corpus.corpus import Corpus
from markovia.corpus.suffix_arrays import frequencies
from markovia.corpus.token_counts import folding
from markovia.kernels.types import UNKNOWN


class TrainingSet(NamedTuple):
    """The training texts that have any token."""

    corpus: Corpus
    stream: Array  # with rare words as UNKNOWN
    labels: Array
    places: Array  # from `examples.places`
    width: int  # the number of labels

    def learned(self) -> memoryview:
        """Flags for the ids that the stream has, and UNKNOWN."""
        flags = (frequencies(self.stream, len(self.corpus.vocabulary)) > 0).view("B")
        flags[UNKNOWN] = 1
        return flags.data


class Contribution(NamedTuple):
    """What the ids stream[start:end] add to each label's score."""

    start: int
    end: int
    scores: Array


class Method(ABC):
    """Texts come as a stream of ids, with END before and after each."""

    def __init__(self, corpus: Corpus, arrays: Mapping[str, Any]) -> None:
        self.corpus = corpus
        self.arrays = dict(arrays)  # what is saved beside the corpus

    def as_learned(self, stream: Array) -> Array:
        """With rare words as UNKNOWN."""
        return self._folding[stream] if self.corpus.settings.min_count > 1 else stream

    @derived
    def _folding(self) -> Array:
        return folding(self.corpus)

    @abstractmethod
    def scores(self, stream: Array) -> Array:
        """Each text's log probability of each label, but for a constant."""

    @abstractmethod
    def contributions(self, stream: Array) -> tuple[Array, list[Contribution]]:
        """One text's scores in parts: what no token adds, and what each phrase does."""
