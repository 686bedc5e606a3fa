"""All that a model has learned: named, weighted parts, each a list of shards."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from markovia.common.lazy import derived
from markovia.corpus.settings import Settings
from markovia.corpus.shard import Shard, Tokens
from markovia.kernels.suffix_search import CopyGuard, Index, PhraseFinder
from markovia.kernels.token_ids import Scanner
from markovia.kernels.types import UNKNOWN
from markovia.options import Phrase
from markovia.text.document import Document
from markovia.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from markovia.corpus.tracing import Tracer

_SAME_IDS = memoryview(b"").cast("I")


class Part(NamedTuple):
    """One corpus of a mix. A model that is no mix has one part, with no name."""

    name: str | None
    weight: float
    shards: tuple[Shard, ...]

    @property
    def sentences(self) -> int:
        return sum(shard.sentences for shard in self.shards)


class Numbering(NamedTuple):
    """The model's vocabulary and, for each shard, its own id for each of the model's."""

    vocabulary: Vocabulary
    own_ids: Sequence[memoryview]


def own_ids_of(ids: Any, size: int) -> memoryview:
    """Turn a shard's map into a vocabulary of `size` around."""
    import numpy as np

    own = np.full(size, UNKNOWN, np.uint32)
    own[ids] = np.arange(len(ids))
    return own.data


def unknown_share(rare_words: int) -> float:
    """One word's share of UNKNOWN's probability, where `min_count` has pooled so many words.

    Each of them gets an equal share, and one more share is for the words that were never seen.
    """
    return 1 / (rare_words + 1)


class Corpus:
    has_text = True
    unlisted_words = 0  # the rare words that are missing from the vocabulary, as in ARPA

    def __init__(
        self, settings: Settings, parts: Sequence[Part], numbering: Numbering | None = None
    ) -> None:
        self.settings = settings
        self.parts = tuple(parts)
        self.shards = [shard for part in parts for shard in part.shards]
        self.part_numbers = [number for number, part in enumerate(parts) for _ in part.shards]
        self.documents = sum(shard.documents - shard.goes_on for shard in self.shards)
        self.sentences = sum(part.sentences for part in parts)
        self.tokens = sum(shard.size - shard.sentences - 1 for shard in self.shards)
        self.longest = max(shard.longest for shard in self.shards)
        if len(self.shards) == 1:
            numbering = Numbering(self.shards[0].vocabulary, [_SAME_IDS])
        if numbering:
            self.numbering = numbering

    @property
    def is_empty(self) -> bool:
        """Whether all its text has been forgotten."""
        return self.has_text and not self.sentences

    def without_texts(self) -> Iterator[Document]:
        return (document for shard in self.shards for document in shard.without_texts())

    def need_text(self, work: str) -> None:
        """Fail if the model came without its text."""

    def with_settings(self, settings: Settings) -> Corpus:
        return Corpus(settings, self.parts, self.numbering)

    @derived
    def is_private(self) -> bool:
        """Whether any document is."""
        return any(shard.has_private for shard in self.shards)

    @derived
    def numbering(self) -> Numbering:
        from markovia.text.numbering import unite

        vocabulary, maps = unite([shard.vocabulary for shard in self.shards])
        return Numbering(vocabulary, [own_ids_of(ids, len(vocabulary)) for ids in maps])

    @derived
    def vocabulary(self) -> Vocabulary:
        return self.numbering.vocabulary

    def link_index(self, tokens: Sequence[Tokens], own_ids: Sequence[memoryview]) -> Index:
        """One index over a stream and suffix array for each shard."""
        index = None
        for shard, ids, part in zip(tokens, own_ids, self.part_numbers, strict=True):
            index = Index(shard.stream, shard.suffixes, shard.buckets, ids, part, index)
        assert index is not None
        return index

    @derived
    def index(self) -> Index:
        self.need_text("Looking up a phrase")
        return self.link_index([shard.tokens for shard in self.shards], self.numbering.own_ids)

    @derived
    def finder(self) -> PhraseFinder:
        return PhraseFinder(self.index)

    @derived
    def tracer(self) -> Tracer:
        from markovia.corpus.tracing import Tracer

        return Tracer(self)

    def guard(self) -> CopyGuard:
        return CopyGuard(self.index, self.vocabulary.lexicon, self.settings.order)

    @derived
    def _scanner(self) -> Scanner | None:
        return self.vocabulary.encoder.new_scanner()

    def count(self, phrase: Phrase) -> int:
        """How often a phrase occurs within the sentences."""
        found = self.finder.count_text(self._scanner, phrase)
        return found if found >= 0 else self.finder.count(self.vocabulary.ids(phrase))

    @derived
    def split_counts(self) -> Counter[str]:
        return sum((Counter(shard.split_counts()) for shard in self.shards), Counter())

    @derived
    def usual_split(self) -> str:
        """The split that was asked for, or else the one that made the most sentences."""
        return self.settings.split or max(
            sorted(self.split_counts), key=self.split_counts.__getitem__, default="sentence"
        )

    def export_metadata(self) -> dict[str, Any]:
        """The settings and the private mark, which other tools' formats have no place for."""
        return {
            "tokenizer": self.settings.tokenizer.description(),
            "split": self.usual_split,
            "splits": dict(self.split_counts),
            "language": self.settings.language,
            "min_count": self.settings.min_count,
            "prune": self.settings.prune,
            "private": self.is_private,
        }
