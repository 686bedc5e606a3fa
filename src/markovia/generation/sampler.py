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
        self.verdict = verdict  # why the most nearly successful walk was rejected
        self.proven = proven  # whether every possible walk was tried
        self.steps = steps


class Enumeration(NamedTuple):
    """The sentences that meet a request, as found by trying the possible walks one by one."""

    samples: list[Sample]
    weights: list[float]  # in proportion to their probabilities
    balanced: list[bool]
    is_complete: bool  # false if the steps ran out first
    verdict: int  # the best verdict that any walk got; see `kernels/types.py`


class SentenceSampler(ABC):
    """Samples sentences that obey one `Rules`. The limits on length are passed with each call."""

    def __init__(self, walk_index: WalkIndex, rules: Rules, exclusion: Exclusion) -> None:
        self._walk_index = walk_index
        self._rules = rules
        self._phrases = RequestedPhrases(walk_index, rules, exclusion)
        self.setting = constraints.Setting(rules, walk_index.corpus, self._phrases)

    def with_budget(self, limits: Limits) -> tuple[Limits, int]:
        """Return `limits` with `max_tokens` capped, and the step budget for a first, quick try.

        The cap stops a walk that is stuck in a loop of the chain.
        """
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
        """Generate sentences `first` to `first + count - 1` for a seed, or raise `NoSentence`.

        `limits` and `budget` come from `with_budget`.
        """

    @abstractmethod
    def try_quickly(self, seed: int, limits: Limits) -> tuple[Sample | None, int]:
        """Try for a sentence on a small step budget. Return it (or None) and the steps taken."""

    def enumerate(self, limits: Limits, budget: int) -> Enumeration | None:
        """List the possible sentences, stopping after `budget` steps of search.

        Return None if this kind of sampler cannot list its sentences.
        """
        return None
