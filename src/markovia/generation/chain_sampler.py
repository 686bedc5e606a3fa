"""Sample sentences from the unsmoothed chain, using slower methods only when faster ones fail.

1. Walk for a short while, until a sentence meets the constraints. Nearly every output ends here.
2. Enumerate the possible sentences. A complete list gives an exact draw, or proves there is none.
3. Walk for longer, if a trial shows that this can succeed. For a lower limit on length, the walk
   may be on a chain that has been unrolled by length.
4. Steer, by backing up from whatever breaks a constraint.

Only steering, and joining several required phrases, depart from the chain's own distribution.
Nothing that is cached here depends on a seed.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, compress
from typing import NamedTuple

from markovia.generation.phrases import Exclusion
from markovia.generation.request import Limits, Rules
from markovia.generation.sample import Sample
from markovia.generation.sampler import MOST_STEPS, Enumeration, NoSentence, SentenceSampler
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.guided_search import GuidedSearch
from markovia.kernels.phrase_paths import Waypoint
from markovia.kernels.random_walks import chance_of, derive_seed
from markovia.kernels.rejection_sampling import RejectionSampler
from markovia.kernels.types import AT_START, GROWN, JOINED, PLAIN, STEERED
from markovia.ngram.transitions import TransitionTable

ENUMERATION_STEPS = 1_000_000
_TRIAL_STEPS = 1_000_000
_STEERING_STEPS = 6_000_000
_CACHED_ENUMERATIONS = 8
_ENUMERATING, _WALKING_LONGER, _STEERING = range(3)  # each has its own random stream from a seed


class _Candidates(NamedTuple):
    """The enumerated sentences to draw from: the balanced ones, or all if none is balanced."""

    enumeration: Enumeration
    samples: list[Sample]
    running_weights: list[float]


class ChainSampler(SentenceSampler):
    def __init__(self, walk_index: WalkIndex, rules: Rules, exclusion: Exclusion) -> None:
        super().__init__(walk_index, rules, exclusion)
        self._waypoints = self._phrases.waypoints()
        if rules.from_anywhere:
            self._waypoints.append(Waypoint(walk_index.anywhere, AT_START, 0, True))
        self._forward = walk_index.at_temperature(walk_index.forward, rules.options.temperature)
        self._mode = {0: PLAIN, 1: GROWN}.get(len(self._waypoints), JOINED)
        self._idle_kernels: list[RejectionSampler] = []  # each serves one thread at a time
        self._candidates: dict[Limits, _Candidates] = {}
        self._last_trial: dict[Limits, TransitionTable | None] = {}

    def sample(
        self, seed: int, first: int, count: int, limits: Limits, budget: int
    ) -> list[Sample]:
        kernel = self._borrow_kernel()
        samples = kernel.run(seed, first, count, limits, self._mode, budget)
        if not all(samples):
            for number, sample in enumerate(samples):
                if sample is None:
                    own_seed = derive_seed(seed, first + number)
                    samples[number] = self._fall_back(kernel, own_seed, limits, budget)
        self._idle_kernels.append(kernel)
        return samples

    def try_quickly(self, seed: int, limits: Limits) -> tuple[Sample | None, int]:
        kernel = self._borrow_kernel()
        limits, budget = self.with_budget(limits)
        [sample] = kernel.run(seed, 0, 1, limits, self._mode, budget)
        steps = kernel.steps
        self._idle_kernels.append(kernel)
        return sample, steps

    def enumerate(self, limits: Limits, budget: int) -> Enumeration:
        kernel = self._borrow_kernel()
        found = Enumeration(*kernel.enumerate(limits, min(budget, MOST_STEPS)), kernel.furthest)
        self._idle_kernels.append(kernel)
        return found

    def _fall_back(self, kernel: RejectionSampler, seed: int, limits: Limits, quick: int) -> Sample:
        """Find a sentence by slower methods, after `quick` steps of random walking found none.

        The methods are stages 2 to 4 in the module's docstring. Raise `NoSentence` if all fail.
        """
        enumeration, candidates, running_weights = self._candidates_within(limits)
        verdict, steps = enumeration.verdict, 0
        if not enumeration.is_complete:
            stages = [(_STEERING, self._forward, STEERED, _STEERING_STEPS + 10 * quick)]
            if table := self._table_for_longer_walks(limits, quick):
                stages.insert(0, (_WALKING_LONGER, table, self._mode, 5 * (_TRIAL_STEPS + quick)))
            for stage, table, mode, budget in stages:
                runner = kernel if table is self._forward else self._new_kernel(table)
                sample: Sample | None
                [sample] = runner.run(seed, stage, 1, limits, mode, min(budget, MOST_STEPS))
                if sample is not None:
                    return sample
                verdict, steps = max(verdict, runner.furthest), steps + runner.steps
        if not candidates:
            raise NoSentence(verdict, enumeration.is_complete, steps)
        drawn = chance_of(derive_seed(seed, _ENUMERATING)) * running_weights[-1]
        return candidates[min(bisect_right(running_weights, drawn), len(candidates) - 1)]

    def _candidates_within(self, limits: Limits) -> _Candidates:
        if (candidates := self._candidates.get(limits)) is None:
            found = self.enumerate(limits, ENUMERATION_STEPS)
            kept = found.balanced if any(found.balanced) else [True] * len(found.samples)
            running_weights = list(accumulate(compress(found.weights, kept)))
            candidates = _Candidates(found, list(compress(found.samples, kept)), running_weights)
            if len(self._candidates) >= _CACHED_ENUMERATIONS:
                self._candidates = {}
            self._candidates[limits] = candidates
        return candidates

    def _table_for_longer_walks(self, limits: Limits, quick: int) -> TransitionTable | None:
        """Return a chain on which a trial run of random walks found a sentence, or else None.

        It is the usual chain, or one unrolled by length. `quick` is the first try's step budget.
        """
        trial = self._last_trial  # another thread may replace it meanwhile
        if limits not in trial:
            trial = self._last_trial = {limits: self._run_trials(limits, _TRIAL_STEPS + quick)}
        return trial[limits]

    def _run_trials(self, limits: Limits, budget: int) -> TransitionTable | None:
        def succeeds(table: TransitionTable) -> bool:
            return all(self._new_kernel(table).run(0, 0, 1, limits, self._mode, budget))

        if succeeds(self._forward):
            return self._forward
        if self._mode == PLAIN and (limits.min_tokens or limits.min_chars):
            from markovia.generation.unrolling import unrolled_by_length

            table = unrolled_by_length(self._forward, self._walk_index.vocabulary, limits)
            if table and succeeds(table):
                return table
        return None

    def _borrow_kernel(self) -> RejectionSampler:
        try:
            return self._idle_kernels.pop()
        except IndexError:
            return self._new_kernel(self._forward)

    def _new_kernel(self, forward: TransitionTable) -> RejectionSampler:
        walk_index, corpus = self._walk_index, self._walk_index.corpus
        backward = forward  # which is never walked backward unless a phrase needs it
        if any(waypoint.place != AT_START for waypoint in self._waypoints):
            temperature = self._rules.options.temperature
            backward = walk_index.at_temperature(walk_index.backward, temperature)
        checker = self._new_checker()
        search = GuidedSearch(
            forward.graph,
            backward.graph,
            checker,
            self._waypoints,
            self._phrases.flat,
            corpus.guard if self._rules.guarded else None,
            corpus.settings.order,
        )
        return RejectionSampler(search, Sample, corpus)
