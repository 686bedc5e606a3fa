"""The base class of the "chains" and "weighted" classifiers, and the data that they train on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from markovia.common.arrays import Array
from markovia.common.lazy import derived
from markovia.corpus.corpus import Corpus
from markovia.corpus.id_streams import of_strings
from markovia.corpus.token_counts import folding
from markovia.kernels.types import UNKNOWN
from markovia.text import splitting
from markovia.text.batch_encoding import frequencies


class TrainingSet(NamedTuple):
    """The training texts as token ids, with their labels. Texts with no tokens are left out."""

    corpus: Corpus
    stream: Array  # with END before and after each text, and with rare words as UNKNOWN
    labels: Array  # the index of each text's label
    split_keys: Array  # see `examples.split_keys`
    label_count: int

    def learned(self) -> memoryview:
        """Return a byte for each token id: 1 if it occurs in `stream` or is UNKNOWN, and else 0."""
        flags = (frequencies(self.stream, len(self.corpus.vocabulary)) > 0).view("B")
        flags[UNKNOWN] = 1
        return flags.data


class Contribution(NamedTuple):
    """What the phrase `stream[start:end]` adds to the score of each label."""

    start: int
    end: int
    scores: Array


class Method(ABC):
    """A trained classification model. It takes texts as a stream of ids, with END around each."""

    def __init__(self, corpus: Corpus, arrays: Mapping[str, Any]) -> None:
        self.corpus = corpus
        self.arrays = dict(arrays)  # what is saved beside the corpus

    def ids_of(self, texts: list[str]) -> Array:
        """Turn texts into a stream of ids, with rare words as UNKNOWN."""
        splitter = splitting.splitter_for("document", "en")
        streamed = of_strings(self.corpus, splitter, texts)
        if streamed.counts.max() > 1:  # a text that joins several books has an END after each
            streamed = of_strings(self.corpus, splitter, list(map(learned_part, texts)))
        stream = streamed.stream
        return self._folding[stream] if self.corpus.settings.min_count > 1 else stream

    @derived
    def _folding(self) -> Array:
        return folding(self.corpus)

    @abstractmethod
    def scores(self, stream: Array) -> Array:
        """The log probability of each label for each text, up to a constant for that text."""

    @abstractmethod
    def contributions(self, stream: Array) -> tuple[Array, list[Contribution]]:
        """Break down the scores of the one text in `stream`, in order to explain them.

        Return each label's bias, and a list of what each phrase adds to each label's score.
        """


def learned_part(text: str) -> str:
    """Remove from a text what learning leaves out, such as Project Gutenberg's licence."""
    return "\n".join(splitting.split_text(text, "document", "en"))
