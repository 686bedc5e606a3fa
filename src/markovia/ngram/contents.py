"""What a model holds: a corpus, and whatever has been derived from it so far."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, get_args

from markovia.common.errors import OptionError
from markovia.common.lazy import derived
from markovia.corpus.corpus import Corpus
from markovia.ngram.plain_chain import PlainChain, TransitionCounts
from markovia.ngram.rare_words import spelled_out
from markovia.ngram.word_classes import WordClasses, basis_of, has_word_text
from markovia.options import Smoothing

if TYPE_CHECKING:
    from markovia.corpus.query_splitting import QuerySplitter
    from markovia.ngram.backoff_tables import BackoffTables
    from markovia.ngram.scoring import Scoring
    from markovia.ngram.smoothed_scoring import SmoothedScoring
    from markovia.ngram.transitions import TransitionTable

SMOOTHINGS = get_args(Smoothing)


class ModelContents:
    """A corpus and its tables. A table that is not passed in is derived when it is first used.

    Nothing that it holds may refer back to it, since a cycle would keep a dropped model in memory.
    """

    def __init__(
        self,
        corpus: Corpus,
        counts: TransitionCounts | None = None,
        part_tables: list[TransitionTable] | None = None,
        ngrams: list[BackoffTables] | None = None,
        word_classes: WordClasses | None = None,
    ) -> None:
        self.corpus = corpus
        self.chain = PlainChain(corpus, counts)
        self.has_counts = bool(counts) or (corpus.has_text and not corpus.is_empty)
        self.has_ngrams = bool(ngrams)  # whether they have been derived yet
        self.known_classes = word_classes  # None until they have been derived
        self.origin: Any = None  # the file that holds all of this, if there is one
        if part_tables:
            self.part_tables = part_tables
        if ngrams:
            self.ngrams = ngrams

    def grown(self, corpus: Corpus) -> ModelContents:
        """Make the contents for a corpus that has all of this one's text, and perhaps more."""
        keeps_classes = basis_of(corpus) == basis_of(self.corpus)
        return ModelContents(corpus, word_classes=self.known_classes if keeps_classes else None)

    @derived
    def word_classes(self) -> WordClasses:
        if self.known_classes is None:
            from markovia.ngram.class_induction import induce

            self.known_classes = WordClasses(induce(self.corpus))
        return self.known_classes

    def prepare_to_generate(self) -> None:
        """Derive the word classes if the model can have any, so that its file opens ready."""
        if has_word_text(self.corpus):
            self.known_classes = self.word_classes

    @derived
    def walkable(self) -> TransitionTable:
        """The chain used for generating, with the rare words that `min_count` hid put back in."""
        table, rare_words = self.chain.counts
        return spelled_out(table, rare_words) if rare_words else table

    @derived
    def part_tables(self) -> list[TransitionTable]:
        """The chain of each part of a mix on its own, with counts that are not weighted."""
        if len(self.corpus.parts) == 1:
            return [self.chain.table]
        from markovia.ngram.counting import count_parts

        return count_parts(self.corpus)

    def check_room_to_score(self, budget: int | None = None) -> None:
        """Raise an error if `ngrams` would not fit in free memory, or in `budget` bytes."""
        from markovia.ngram.table_sizes import need_room

        need_room(self.part_tables, self.corpus.settings.order, budget)

    @derived
    def ngrams(self) -> list[BackoffTables]:
        """Each part's Kneser-Ney tables, over the vocabulary of the whole model."""
        from markovia.ngram.kneser_ney import estimate

        self.check_room_to_score()
        settings, learned = self.corpus.settings, self.chain.learned
        ngrams = [estimate(t, settings.order, learned, settings.prune) for t in self.part_tables]
        self.has_ngrams = True
        return ngrams

    @derived
    def query_splitter(self) -> QuerySplitter:
        from markovia.corpus.query_splitting import QuerySplitter

        return QuerySplitter(self.corpus, self.chain.new_scorer if self.has_counts else None)

    @derived
    def smoothed(self) -> SmoothedScoring:
        from markovia.ngram.smoothed_scoring import SmoothedScoring

        return SmoothedScoring(self.query_splitter, self.ngrams)

    @derived
    def _unsmoothed(self) -> Scoring:
        from markovia.ngram.unsmoothed_scoring import UnsmoothedScoring

        return UnsmoothedScoring(self.query_splitter, self.chain)

    def smooths(self, smoothing: str | None) -> bool:
        """Whether to use the smoothed model, given the option `smoothing`.

        None means yes only if the model has no raw counts, like one from an ARPA file.
        """
        if smoothing is not None and smoothing not in SMOOTHINGS:
            choices = " or ".join(map(repr, SMOOTHINGS))
            raise OptionError(f"smoothing must be {choices}, not {smoothing!r}.")
        return not self.has_counts if smoothing is None else smoothing != "none"

    def scoring(self, smoothing: str | None) -> Scoring:
        return self.smoothed if self.smooths(smoothing) else self._unsmoothed
