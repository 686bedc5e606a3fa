"""What a model holds: a corpus, and whatever has been derived from it so far."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

from markovia.common.errors import InputError, OptionError
from markovia.common.lazy import derived
from markovia.common.memory import need_memory
from markovia.corpus.corpus import Corpus
from markovia.ngram.rare_words import spelled_out

if TYPE_CHECKING:
    from markovia.corpus.cutting import QuerySplitter
    from markovia.ngram.backoff_tables import BackoffTables
    from markovia.ngram.rare_words import RareWords
    from markovia.ngram.scoring import Scoring
    from markovia.ngram.smoothed_scoring import Smoothed
    from markovia.ngram.transitions import TransitionTable

SMOOTHINGS = ("none", "kneser-ney")

_PER_TOKEN = 40  # bytes, to derive a chain


class ModelContents:
    """`ready` gives any of `chain`, `part_tables` and `ngrams` that need not be derived."""

    def __init__(self, corpus: Corpus, **ready: Any) -> None:
        self.corpus = corpus
        vars(self).update((name, layer) for name, layer in ready.items() if layer)
        self.origin: Any = None  # the file that holds it all, if one does
        self.has_counts = (corpus.has_text and not corpus.is_empty) or self.holds("chain")

    def holds(self, layer: str) -> bool:
        return layer in vars(self)

    @derived
    def chain(self) -> tuple[TransitionTable, RareWords | None]:
        if self.corpus.is_empty:
            raise InputError("This model has forgotten all its text. Give it some with add.")
        if not self.has_counts:
            raise OptionError(
                "This model came from an ARPA file, which has smoothed probabilities but no "
                "counts, so it has no plain chain. Use it with smoothing, or train on the text."
            )
        from markovia.ngram.counting import derive_chain

        need_memory(
            _PER_TOKEN * self.corpus.tokens, "Counting again", "Train on the files instead."
        )
        return derive_chain(self.corpus)

    @derived
    def walkable(self) -> TransitionTable:
        """The chain that is walked, in which UNKNOWN leads on to the rare words behind it."""
        table, rare = self.chain
        return spelled_out(table, rare) if rare else table

    @derived
    def part_tables(self) -> list[TransitionTable]:
        """Each part's own whole counts."""
        if len(self.corpus.parts) == 1:
            return [self.chain[0]]
        from markovia.ngram.counting import count_parts

        return count_parts(self.corpus)

    @derived
    def learned(self) -> memoryview:
        """Flags for the ids that the chain tells apart; the rest count as UNKNOWN."""
        from markovia.ngram.unsmoothed_scoring import learned_flags

        return learned_flags(self.chain[0], len(self.corpus.vocabulary))

    def check_room_to_score(self, budget: int | None = None) -> None:
        from markovia.ngram.table_sizes import need_room

        need_room(self.part_tables, self.corpus.settings.order, budget)

    @derived
    def ngrams(self) -> list[BackoffTables]:
        """Each part's Kneser-Ney tables, over the vocabulary of them all."""
        from markovia.ngram.kneser_ney import estimate

        self.check_room_to_score()
        settings = self.corpus.settings
        return [
            estimate(table, settings.order, self.learned, settings.prune)
            for table in self.part_tables
        ]

    @derived
    def smoothed(self) -> Smoothed:
        from markovia.ngram.smoothed_scoring import Smoothed

        return Smoothed(self._lasting_cutter, self.ngrams)

    @derived
    def _plain(self) -> Scoring:
        from markovia.ngram.unsmoothed_scoring import Plain

        folds = self.corpus.settings.min_count > 1
        return Plain(
            self._lasting_cutter, self.chain[0], self.learned if folds else memoryview(b"")
        )

    @derived
    def cutter(self) -> QuerySplitter:
        """What cuts the texts that are asked about. It derives the chain only if it needs it."""
        from markovia.ngram.unsmoothed_scoring import cutter_for

        contents = weakref.proxy(self)  # a cycle would keep a dropped model in memory
        return cutter_for(self.corpus, (lambda: contents.chain[0]) if self.has_counts else None)

    @derived
    def _lasting_cutter(self) -> QuerySplitter:
        """The same, for scores, which explain themselves even after their model is dropped."""
        from markovia.ngram.unsmoothed_scoring import cutter_for

        if not self.has_counts:
            return self.cutter
        table = self.chain[0]
        return cutter_for(self.corpus, lambda: table)

    def smooths(self, smoothing: str | None) -> bool:
        """None asks for the plain chain, where there is one."""
        if smoothing is not None and smoothing not in SMOOTHINGS:
            raise OptionError(f"smoothing must be 'none' or 'kneser-ney', not {smoothing!r}.")
        return not self.has_counts if smoothing is None else smoothing != "none"

    def scoring(self, smoothing: str | None) -> Scoring:
        return self.smoothed if self.smooths(smoothing) else self._plain
