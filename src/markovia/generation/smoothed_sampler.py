"""Make single sentences from the smoothed model, where any word may follow any other.

Walks are drawn exactly, and those that break a rule are dropped. A required phrase is placed after
a prefix drawn, from those of several walks, in proportion to how likely the phrase is there.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, repeat
from typing import NamedTuple

from markovia.common.lazy import derived
from markovia.generation import phrases
from markovia.generation.request import Limits, Rules
from markovia.generation.sample import Sample
from markovia.generation.sampler import Listing, NoSentence, SentenceSampler
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.backoff_sampling import walk
from markovia.kernels.random_walks import chance_of, derive_seed
from markovia.kernels.types import (
    ACCEPTED,
    ANYWHERE,
    AT_END,
    AT_START,
    END,
    FIRST_WORD,
    START,
    TOO_LONG,
    UNBALANCED,
    UNKNOWN,
)
from markovia.ngram.smoothed_scoring import Smoothed
from markovia.text.vocabulary import Vocabulary

_PATIENCE = 100  # times the steps of a quick try
_PREFIX_WALKS = 12
_MOST_UNBALANCED = 500
_DENSE_STEP = 200  # what a tempered step costs, in steps

Seeds = Iterator[int]


class _Origin:
    """What a smoothed output is traced by."""

    def __init__(self, smoothed: Smoothed) -> None:
        self.vocabulary: Vocabulary = smoothed.vocabulary
        self._smoothed = smoothed

    @derived
    def tracer(self) -> object:
        from markovia.corpus.tracing import Tracer

        return Tracer(self._smoothed.corpus, self._smoothed.weigh)


class _Try(NamedTuple):
    sample: Sample | None
    verdict: int
    steps: int


class SmoothedSampler(SentenceSampler):
    def __init__(self, walk_index: WalkIndex, rules: Rules, exclusion: phrases.Exclusion) -> None:
        super().__init__(walk_index, rules)
        self._model = walk_index.contents.smoothed
        self._origin = _Origin(self._model)
        self._placed = phrases.slots_of(walk_index, rules, exclusion)
        self._phrases = phrases.for_judge(self._placed, exclusion)
        self._banned = [token for token, ban in enumerate(exclusion.last_banned) if ban == 1]

    @derived
    def _rare(self) -> list[int]:
        """The words that UNKNOWN stands for."""
        if self._walk_index.corpus.settings.min_count == 1:
            return []
        words = range(FIRST_WORD, len(self._walk_index.vocabulary))
        return [word for word in words if not self._model.knows(word)]

    def make(self, seed: int, first: int, count: int, limits: Limits, budget: int) -> list[Sample]:
        samples = []
        for number in range(first, first + count):
            sample, verdict, steps = self._try(
                derive_seed(seed, number), limits, _PATIENCE * budget
            )
            if sample is None:
                raise NoSentence(verdict, False, steps)
            samples.append(sample)
        return samples

    def try_quickly(self, seed: int, limits: Limits) -> tuple[Sample | None, int]:
        sample, _, steps = self._try(seed, *self.bounded(limits))
        return sample, steps

    def listing(self, limits: Limits, budget: int) -> Listing:
        return Listing([], [], [], False, TOO_LONG)  # there is no end to them

    def _try(self, seed: int, limits: Limits, budget: int) -> _Try:
        checker = self.checker(self._phrases)
        checker.limit(*limits)
        seeds = map(derive_seed, repeat(seed), count())
        longest = min(limits.max_tokens, limits.max_chars)
        cost = _DENSE_STEP if self._rules.options.temperature != 1 else 1
        cost *= 1 + _PREFIX_WALKS * sum(place != AT_START for place, _ in self._placed)
        best, furthest, steps, unbalanced = None, TOO_LONG, 0, 0
        while steps < budget and unbalanced < _MOST_UNBALANCED:
            ids = self._walk(seeds, min(longest + 1, limits.cut))
            steps += cost * len(ids) + 20
            words = ids[:-1] if ids[-1] == END else ids
            if UNKNOWN in words and self._rare:
                rare = self._rare
                words = [rare[next(seeds) % len(rare)] if w == UNKNOWN else w for w in words]
            if not words or UNKNOWN in words:
                continue
            verdict = checker.assess(words)
            furthest = max(furthest, verdict)
            if verdict == ACCEPTED or (verdict == UNBALANCED and best is None):
                walked = array("I", [START, *words, *ids[len(words) :]]).tobytes()
                best = Sample(self._walk_index.vocabulary.render(words), walked, self._origin)
            if verdict == ACCEPTED:
                break
            unbalanced += verdict == UNBALANCED
        return _Try(best, furthest, steps)

    def _walk(self, seeds: Seeds, most: int) -> list[int]:
        """Up to about `most` ids that say each phrase, with END if it was reached."""
        ids: list[int] = []
        for place, slots in sorted(self._placed, key=lambda p: (_TURN[p[0]], next(seeds))):
            prefixes = [ids]
            if place != AT_START:
                walks = [self._onward(ids, seeds, most) for _ in range(_PREFIX_WALKS)]
                prefixes = [ids + one[:at] for one in walks for at in range(len(one))] or prefixes
            said = [self._said(prefix, slots, place, seeds) for prefix in prefixes]
            ids = said[_drawn([weight for _, weight in said], seeds)][0]
        return ids if ids[-1:] == [END] else ids + self._onward(ids, seeds, most)

    def _said(
        self, ids: list[int], slots: phrases.Slots, place: int, seeds: Seeds
    ) -> tuple[list[int], float]:
        """The ids with a word of each slot after them, and how likely the slots are there."""
        cursors = self._model.cursors(ids)
        ids, weight = list(ids), 1.0
        for slot in [*slots, [END]] if place == AT_END else slots:
            odds = [sum([cursor.share(word) for cursor in cursors]) for word in slot]
            ids.append(slot[_drawn(odds, seeds)] if len(slot) > 1 else slot[0])
            weight *= sum(odds)
            for cursor in cursors:
                cursor.push(ids[-1])
        return ids, weight

    def _onward(self, ids: list[int], seeds: Seeds, most: int) -> list[int]:
        temperature = self._rules.options.temperature
        if temperature == 1:
            return walk(self._model.cursors(ids), next(seeds), most - len(ids))
        onward = list(ids)
        while len(onward) < most and onward[-1:] != [END]:
            odds = self._model.distribution(onward)
            odds[self._banned + [UNKNOWN] * (not self._rare)] = 0
            odds /= odds.max()
            odds = odds == 1 if temperature == 0 else (odds > 0) * odds ** (1 / temperature)
            totals = odds.cumsum()
            onward.append(int(totals.searchsorted(chance_of(next(seeds)) * totals[-1], "right")))
        return onward[len(ids) :]


_TURN = {AT_START: 0, ANYWHERE: 1, AT_END: 2}


def _drawn(weights: Sequence[float], seeds: Seeds) -> int:
    totals = list(accumulate(weights))
    return min(bisect_right(totals, chance_of(next(seeds)) * totals[-1]), len(totals) - 1)
