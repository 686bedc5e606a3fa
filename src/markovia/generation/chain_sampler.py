"""Make single sentences under fixed rules, trying harder only for those that need it.

1. Walk until a sentence is accepted, for a short while. Nearly every output ends here.
2. List every possible output. If the list ends, it gives an exact draw, or proof that none exists.
3. Walk for longer, on the chain or its unrolling by length, if a trial shows that this can succeed.
4. Steer. Only this, and joining several phrases, departs from the chain's own distribution.

Work is counted in steps, and what is cached does not depend on any seed.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from markovia.generation import phrases
from markovia.generation.request import Limits, Rules
from markovia.generation.sample import Sample
from markovia.generation.sampler import MOST_STEPS, Listing, NoSentence, SentenceSampler
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.guided_search import GuidedSearch
from markovia.kernels.phrase_paths import Waypoint
from markovia.kernels.random_walks import chance_of, derive_seed
from markovia.kernels.rejection_sampling import RejectionSampler
from markovia.kernels.types import AT_START, GROWN, JOINED, PLAIN, STEERED
from markovia.ngram.transitions import TransitionTable

LISTING_STEPS = 1_000_000
_TRIAL_STEPS = 1_000_000
_STEERING_STEPS = 6_000_000
_LISTING, _LONGER, _STEERING = range(3)  # each draws its own numbers from a seed


class ChainSampler(SentenceSampler):
    def __init__(self, walk_index: WalkIndex, rules: Rules, exclusion: phrases.Exclusion) -> None:
        super().__init__(walk_index, rules)
        placed = phrases.slots_of(walk_index, rules, exclusion)
        self._waypoints = phrases.waypoints(walk_index, rules, placed)
        self._phrases = phrases.for_judge(placed, exclusion)
        self._forward = walk_index.at_temperature(walk_index.forward, rules.options.temperature)
        self._mode = (PLAIN, GROWN, JOINED)[min(len(self._waypoints), 2)]
        self._idle: list[RejectionSampler] = []
        self._listings: dict[Limits, tuple[Listing, list[Sample], list[float]]] = {}
        self._trials: dict[Limits, TransitionTable | None] = {}

    def make(self, seed: int, first: int, count: int, limits: Limits, budget: int) -> list[Sample]:
        sampler = self._borrow()
        samples = sampler.run(seed, first, count, limits, self._mode, budget)
        if not all(samples):
            for number, sample in enumerate(samples):
                if sample is None:
                    own_seed = derive_seed(seed, first + number)
                    samples[number] = self._fall_back(sampler, own_seed, limits, budget)
        self._idle.append(sampler)
        return samples

    def try_quickly(self, seed: int, limits: Limits) -> tuple[Sample | None, int]:
        sampler = self._borrow()
        limits, budget = self.bounded(limits)
        sample = sampler.run(seed, 0, 1, limits, self._mode, budget)[0]
        steps = sampler.steps
        self._idle.append(sampler)
        return sample, steps

    def listing(self, limits: Limits, budget: int) -> Listing:
        sampler = self._borrow()
        listing = Listing(*sampler.list_all(limits, min(budget, MOST_STEPS)), sampler.furthest)
        self._idle.append(sampler)
        return listing

    def _borrow(self) -> RejectionSampler:
        try:
            return self._idle.pop()
        except IndexError:
            return self._sampler(self._forward)

    def _fall_back(
        self, sampler: RejectionSampler, seed: int, limits: Limits, quick: int
    ) -> Sample:
        listing, listed, totals = self._listed(limits)
        verdict, steps = listing.verdict, 0
        if not listing.whole:
            stages = [(_STEERING, self._forward, STEERED, _STEERING_STEPS + 10 * quick)]
            if table := self._fair_table(limits, quick):
                stages.insert(0, (_LONGER, table, self._mode, 5 * (_TRIAL_STEPS + quick)))
            for stage, table, mode, budget in stages:
                runner = sampler if table is self._forward else self._sampler(table)
                budget = min(budget, MOST_STEPS)
                sample: Sample | None = runner.run(seed, stage, 1, limits, mode, budget)[0]
                if sample is not None:
                    return sample
                verdict, steps = max(verdict, runner.furthest), steps + runner.steps
        if not listed:
            raise NoSentence(verdict, listing.whole, steps)
        mark = chance_of(derive_seed(seed, _LISTING)) * totals[-1]
        return listed[min(bisect_right(totals, mark), len(listed) - 1)]

    def _listed(self, limits: Limits) -> tuple[Listing, list[Sample], list[float]]:
        """The listing, its best samples, and the running totals of their weights."""
        if (found := self._listings.get(limits)) is None:
            listing = self.listing(limits, LISTING_STEPS)
            best = [n for n, balanced in enumerate(listing.balanced) if balanced]
            best = best or list(range(len(listing.samples)))
            totals = list(accumulate(listing.weights[n] for n in best))
            found = listing, [listing.samples[n] for n in best], totals
            if len(self._listings) >= 8:
                self._listings = {}
            self._listings[limits] = found
        return found

    def _fair_table(self, limits: Limits, quick: int) -> TransitionTable | None:
        """A chain on which a trial run of unsteered walks succeeds, if there is one."""
        trials = self._trials
        if limits not in trials:
            trials = self._trials = {limits: next(self._fair_tables(limits, quick), None)}
        return trials[limits]

    def _fair_tables(self, limits: Limits, quick: int) -> Iterator[TransitionTable]:
        def works(table: TransitionTable) -> bool:
            return all(self._sampler(table).run(0, 0, 1, limits, self._mode, _TRIAL_STEPS + quick))

        if works(self._forward):
            yield self._forward
        elif self._mode == PLAIN and (limits.min_tokens or limits.min_chars):
            from markovia.generation.unrolling import long_enough

            table = long_enough(self._forward, self._walk_index.vocabulary, limits)
            if table and works(table):
                yield table

    def _sampler(self, forward: TransitionTable) -> RejectionSampler:
        walk_index, rules = self._walk_index, self._rules
        checker = self.checker(self._phrases)
        backward = forward
        if any(waypoint.place != AT_START for waypoint in self._waypoints):
            backward = walk_index.at_temperature(walk_index.backward, rules.options.temperature)
        search = GuidedSearch(
            forward.graph, backward.graph, checker, self._waypoints, self._anchor()
        )
        return RejectionSampler(forward.graph, checker, search, Sample, walk_index.corpus)

    def _anchor(self) -> Waypoint | None:
        """The phrase to grow from: the rarest, unless only one can begin the output."""
        return min(
            self._waypoints,
            key=lambda waypoint: (not waypoint.mid_sentence, waypoint.paths.total()),
            default=None,
        )
