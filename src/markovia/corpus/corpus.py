"""All the documents that a model has learned.

A corpus has one weighted part for each model that was mixed into it. Each part is stored in shards,
which are batches of documents with an index of their own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from markovia.common.lazy import derived
from markovia.corpus.settings import Settings
from markovia.corpus.shard import Shard, Tokens
from markovia.kernels.suffix_search import CopyGuard, Index, PhraseFinder
from markovia.kernels.types import UNKNOWN
from markovia.options import Phrase
from markovia.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from markovia.corpus.tracing import Tracer

_SAME_IDS = memoryview(b"").cast("I")  # An empty map says that a shard has the model's own ids.


class Part(NamedTuple):
    """One corpus of a mix. A model that is no mix has one part, with no name."""

    name: str | None
    weight: float
    shards: tuple[Shard, ...]

    @property
    def sentences(self) -> int:
        return sum(shard.sentences for shard in self.shards)


class Numbering(NamedTuple):
    """A model's vocabulary, and for each shard a map from the model's ids to the shard's own."""

    vocabulary: Vocabulary
    own_ids: Sequence[memoryview]


def own_ids_of(ids: Any, size: int) -> memoryview:
    """Invert `ids`, which maps a shard's token ids to those of a model with `size` tokens.

    Tokens that the shard does not have map to UNKNOWN.
    """
    import numpy as np

    own = np.full(size, UNKNOWN, np.uint32)
    own[ids] = np.arange(len(ids))
    return own.data


def unknown_share(rare_words: int) -> float:
    """The fraction of UNKNOWN's probability that one rare or unseen word gets.

    `rare_words` is the number of words that `min_count` replaced by UNKNOWN. Each gets an equal
    share, and one more share is for the words that were never seen.
    """
    return 1 / (rare_words + 1)


class Corpus:
    """A model's documents, with one vocabulary and one search index across all their shards.

    `numbering` is that vocabulary with each shard's id map. If not given, it is built on first use.
    """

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
        self.longest = max(shard.longest for shard in self.shards)  # sentence, in tokens
        if len(self.shards) == 1:
            numbering = Numbering(self.shards[0].vocabulary, [_SAME_IDS])
        if numbering:
            self.numbering = numbering

    @property
    def is_empty(self) -> bool:
        """Whether all its text has been forgotten."""
        return self.has_text and not self.sentences

    def need_text(self, work: str) -> None:
        """Raise an error if the model came without its text. `work` names what needed it."""

    def with_settings(self, settings: Settings) -> Corpus:
        return Corpus(settings, self.parts, self.numbering)

    @derived
    def is_private(self) -> bool:
        """Whether any document is private."""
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
        """Make one index that searches all the shards, given the arrays and id map of each."""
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

    @derived
    def guard(self) -> CopyGuard:
        return CopyGuard(self.index, self.vocabulary.lexicon, self.settings.order)

    @derived
    def count(self) -> Callable[[Phrase], int]:
        """A function that counts a phrase's occurrences. It is a closure for speed."""
        finder, vocabulary = self.finder, self.vocabulary
        scanner = vocabulary.encoder.new_scanner()

        def count(phrase: Phrase) -> int:
            found = finder.count_text(scanner, phrase)
            return found if found >= 0 else finder.count(vocabulary.ids(phrase))

        return count

    @derived
    def split_counts(self) -> Counter[str]:
        """The number of sentences that each kind of split made."""
        return sum((Counter(shard.split_counts()) for shard in self.shards), Counter())

    @derived
    def usual_split(self) -> str:
        """The split that was asked for, or else the one that made the most sentences."""
        return self.settings.split or max(
            sorted(self.split_counts), key=self.split_counts.__getitem__, default="sentence"
        )
