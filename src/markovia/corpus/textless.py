"""The stand-in corpus of a model that came without its text, such as one from an ARPA file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from markovia.common.errors import InputError
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.settings import Settings
from markovia.text.vocabulary import Vocabulary


class Summary(NamedTuple):
    """The sizes and other facts that a model keeps when it has no text. An unknown size is 0."""

    documents: int = 0
    sentences: int = 0
    tokens: int = 0
    longest: int = 0
    splits: dict[str, int] | None = None
    private: bool = False
    unlisted_words: int = 0

    @classmethod
    def of(cls, corpus: Corpus) -> Summary:
        sizes = corpus.documents, corpus.sentences, corpus.tokens, corpus.longest
        return cls(*sizes, dict(corpus.split_counts), corpus.is_private, corpus.unlisted_words)


class TextlessCorpus(Corpus):
    """The corpus of a model without its training text: a vocabulary and sizes, but no documents."""

    has_text = False

    def __init__(
        self, settings: Settings, parts: Sequence[Part], vocabulary: Vocabulary, summary: Summary
    ) -> None:
        self.settings = settings
        self.parts = tuple(part._replace(shards=()) for part in parts)
        self.shards = []
        self.vocabulary = vocabulary
        self.documents, self.sentences = summary.documents, summary.sentences
        self.tokens, self.longest = summary.tokens, summary.longest
        self.split_counts = Counter(summary.splits)
        self.is_private = summary.private
        self.unlisted_words = summary.unlisted_words

    @classmethod
    def of(cls, corpus: Corpus) -> TextlessCorpus:
        """Copy a corpus without its text, keeping its settings, vocabulary and sizes."""
        return cls(corpus.settings, corpus.parts, corpus.vocabulary, Summary.of(corpus))

    def need_text(self, work: str) -> NoReturn:
        raise InputError(
            f"{work} needs the training text, and this model came without it. "
            "Train a model on the text instead."
        )

    def with_settings(self, settings: Settings) -> Corpus:
        """Copy the corpus with new settings. Raise an error if any but `prune` has changed."""
        if (settings.order, settings.min_count) != (self.settings.order, self.settings.min_count):
            self.need_text("Another order or min_count")
        return TextlessCorpus(settings, self.parts, self.vocabulary, Summary.of(self))
