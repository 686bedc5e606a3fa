"""`SentenceSampler`, the base class of the ways to sample single sentences.

Work is counted in steps of a walk and never in seconds, so that a seed's outcome is the same on
every machine.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from markovia.generation import constraints
from markovia.generation.phrases import Exclusion, RequestedPhrases
from markovia.generation.request import Limits, Rules
from markovia.generation.sample import Sample
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.constraints import NO_LIMIT, ConstraintChecker

_QUICK_STEPS = 20_000
MOST_STEPS = 400_000_000


class NoSentence(Exception):
    """No output was found. `failures.py` turns this into a message for the user."""

    def __init__(self, verdict: int, proven: bool, steps: int) -> None:
        self.verdict = verdict  # that of the walk which got furthest through the constraints
        self.proven = proven  # whether every possible walk was tried
        self.steps = steps


class Enumeration(NamedTuple):
    """The sentences that meet a request, as found by trying the possible walks one by one."""

    samples: list[Sample]
    weights: list[float]  # in proportion to their probabilities
    balanced: list[bool]
    is_complete: bool  # false if the steps ran out first
    verdict: int  # that of the walk which got furthest through the constraints


class SentenceSampler(ABC):
    """Samples sentences that keep one set of rules. The limits on length may change each time."""

    def __init__(self, walk_index: WalkIndex, rules: Rules, exclusion: Exclusion) -> None:
        self._walk_index = walk_index
        self._rules = rules
        self._phrases = RequestedPhrases(walk_index, rules, exclusion)
        self.setting = constraints.Setting(rules, walk_index.corpus, self._phrases)

    def with_budget(self, limits: Limits) -> tuple[Limits, int]:
        """Cap the limits so that no loop runs away, and give the steps that a quick try gets."""
        longest_learned = self._walk_index.corpus.longest
        asked = 2 * max(limits.min_tokens, limits.min_chars)
        asked += sum(len(phrase.words) for phrase in self._phrases.required)
        runaway, usual = max(1000, 20 * longest_learned) + asked, longest_learned + asked
        if limits.cut < NO_LIMIT:
            runaway = usual = limits.cut
        steps = max(_QUICK_STEPS, 2 * min(limits.max_tokens, usual))
        return limits._replace(max_tokens=min(limits.max_tokens, runaway)), min(steps, MOST_STEPS)

    def _new_checker(self) -> ConstraintChecker:
        lexicon = self._walk_index.vocabulary.lexicon
        return ConstraintChecker(lexicon, constraints.build_all(self.setting))

    @abstractmethod
    def sample(
        self, seed: int, first: int, count: int, limits: Limits, budget: int
    ) -> list[Sample]:
        """Make `count` of a seed's sentences, from number `first` on, or raise `NoSentence`.

        `limits` and `budget` come from `with_budget`.
        """

    @abstractmethod
    def try_quickly(self, seed: int, limits: Limits) -> tuple[Sample | None, int]:
        """Give a sentence if one comes easily, and the number of steps that were taken."""

    def enumerate(self, limits: Limits, budget: int) -> Enumeration | None:
        """List the sentences that `budget` steps can find. None means that there are too many."""
        return None
