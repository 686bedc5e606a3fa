"""What every maker of single sentences has in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from markovia.generation import phrases
from markovia.generation.request import Limits, Rules
from markovia.generation.sample import Sample
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.constraints import NO_LIMIT, ConstraintChecker, Phrases

_QUICK_STEPS = 20_000
MOST_STEPS = 400_000_000


class NoSentence(Exception):
    """No output was found. `verdict` is the last rule that any walk got as far as."""

    def __init__(self, verdict: int, proven: bool, steps: int) -> None:
        self.verdict = verdict
        self.proven = proven
        self.steps = steps


class Listing(NamedTuple):
    samples: list[Sample]
    weights: list[float]
    balanced: list[bool]
    whole: bool
    verdict: int


class SentenceSampler(ABC):
    def __init__(self, walk_index: WalkIndex, rules: Rules) -> None:
        self._walk_index = walk_index
        self._rules = rules

    def bounded(self, limits: Limits) -> tuple[Limits, int]:
        """The limits with an end to runaway loops, and the steps that a quick try may take."""
        corpus = self._walk_index.corpus
        asked = 2 * max(limits.min_tokens, limits.min_chars) + self._words
        natural, usual = max(1000, 20 * corpus.longest) + asked, corpus.longest + asked
        if limits.cut < NO_LIMIT:
            natural = usual = limits.cut
        steps = max(_QUICK_STEPS, 2 * min(limits.max_tokens, usual))
        return limits._replace(max_tokens=min(limits.max_tokens, natural)), min(steps, MOST_STEPS)

    @property
    def _words(self) -> int:
        return sum(len(words) for _, words in phrases.required(self._rules))

    def checker(self, wanted: Phrases | None) -> ConstraintChecker:
        corpus, rules = self._walk_index.corpus, self._rules
        lexicon, order = corpus.vocabulary.lexicon, corpus.settings.order
        guard = corpus.guard() if rules.guarded else None
        blend = corpus.index if rules.blend else None
        return ConstraintChecker(
            lexicon, wanted, guard, blend, len(corpus.parts), order, rules.balanced
        )

    @abstractmethod
    def make(self, seed: int, first: int, count: int, limits: Limits, budget: int) -> list[Sample]:
        """Outputs `first` onward of a seed. `limits` and `budget` come from `bounded`."""

    @abstractmethod
    def try_quickly(self, seed: int, limits: Limits) -> tuple[Sample | None, int]:
        """A sentence if one comes easily, and the steps that were taken."""

    @abstractmethod
    def listing(self, limits: Limits, budget: int) -> Listing:
        """As many of the possible outputs as so many steps find."""
