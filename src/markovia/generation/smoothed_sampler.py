"""Sample sentences from the smoothed model, in which any word may follow any other.

Walks are drawn exactly, and those that break a constraint are dropped. To place a required phrase,
several walks are drawn, and one of their prefixes is picked by how likely the phrase is after it.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, repeat

from markovia.common.lazy import derived
from markovia.generation.phrases import Exclusion, Slots
from markovia.generation.request import Limits, Rules
from markovia.generation.sample import Sample
from markovia.generation.sampler import NoSentence, SentenceSampler
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.backoff_sampling import walk
from markovia.kernels.constraints import ConstraintChecker
from markovia.kernels.random_walks import chance_of, derive_seed
from markovia.kernels.types import (
    ACCEPTED,
    AT_END,
    AT_START,
    BANNED,
    END,
    FIRST_WORD,
    START,
    TOO_LONG,
    UNBALANCED,
    UNKNOWN,
)
from markovia.ngram.smoothed_scoring import SmoothedScoring

_PATIENCE = 100  # times the steps of a quick try
_PREFIX_WALKS = 12
_MOST_UNBALANCED = 500
_TEMPERED_STEP = 200  # a step with a temperature scores every word, so it counts as this many

Seeds = Iterator[int]


class _Origin:
    """Stands in for the corpus in a `Sample`, so that its trace has smoothed probabilities.

    If `SmoothedScoring` held the tracer itself, the cycle would keep a dropped model in memory.
    """

    def __init__(self, smoothed: SmoothedScoring) -> None:
        self.vocabulary = smoothed.vocabulary
        self._smoothed = smoothed

    @derived
    def tracer(self) -> object:
        from markovia.corpus.tracing import Tracer

        return Tracer(self._smoothed.corpus, self._smoothed.weigh)


class SmoothedSampler(SentenceSampler):
    def __init__(self, walk_index: WalkIndex, rules: Rules, exclusion: Exclusion) -> None:
        super().__init__(walk_index, rules, exclusion)
        self._model = walk_index.contents.smoothed
        self._origin = _Origin(self._model)
        self._idle_checkers: list[ConstraintChecker] = []  # each serves one thread at a time
        self._banned = [token for token, ban in enumerate(exclusion.bans) if ban == BANNED]

    @derived
    def _rare_words(self) -> list[int]:
        """The words that UNKNOWN stands for."""
        if self._walk_index.corpus.settings.min_count == 1:
            return []
        words = range(FIRST_WORD, len(self._walk_index.vocabulary))
        return [word for word in words if not self._model.knows(word)]

    def sample(
        self, seed: int, first: int, count: int, limits: Limits, budget: int
    ) -> list[Sample]:
        samples = []
        for number in range(first, first + count):
            own_seed = derive_seed(seed, number)
            sample, verdict, steps = self._search(own_seed, limits, _PATIENCE * budget)
            if sample is None:
                raise NoSentence(verdict, False, steps)
            samples.append(sample)
        return samples

    def try_quickly(self, seed: int, limits: Limits) -> tuple[Sample | None, int]:
        sample, _, steps = self._search(seed, *self.with_budget(limits))
        return sample, steps

    def _search(self, seed: int, limits: Limits, budget: int) -> tuple[Sample | None, int, int]:
        """Draw sentences until one meets the constraints, or `budget` steps have been used.

        Return the sentence or None, the best verdict seen, and the number of steps. If none is
        accepted, the first whose only fault is unbalanced quotes or brackets is returned.
        """
        try:
            checker = self._idle_checkers.pop()
        except IndexError:
            checker = self._new_checker()
        checker.length.set_limits(*limits)
        seeds = map(derive_seed, repeat(seed), count())
        longest = min(limits.max_tokens, limits.max_chars)
        cost = _TEMPERED_STEP if self._rules.options.temperature != 1 else 1
        placed = [phrase for phrase in self._phrases.required if phrase.place != AT_START]
        cost *= 1 + _PREFIX_WALKS * len(placed)
        best, furthest, steps, unbalanced = None, TOO_LONG, 0, 0
        while steps < budget and unbalanced < _MOST_UNBALANCED:
            ids = self._walk(seeds, min(longest + 1, limits.cut))
            steps += cost * len(ids) + 20
            words = ids[:-1] if ids[-1] == END else ids
            if UNKNOWN in words and self._rare_words:
                rare = self._rare_words
                words = [rare[next(seeds) % len(rare)] if w == UNKNOWN else w for w in words]
            if not words or UNKNOWN in words:
                continue
            verdict = checker.check(words)
            furthest = max(furthest, verdict)
            if verdict == ACCEPTED or (verdict == UNBALANCED and best is None):
                walked = array("I", [START, *words, *ids[len(words) :]]).tobytes()
                best = Sample(self._walk_index.vocabulary.render(words), walked, self._origin)
            if verdict == ACCEPTED:
                break
            unbalanced += verdict == UNBALANCED
        self._idle_checkers.append(checker)
        return best, furthest, steps

    def _walk(self, seeds: Seeds, most: int) -> list[int]:
        """Draw the token ids of one candidate sentence that contains every required phrase.

        Drawing stops at END, which is included, or at `most` ids. The required phrases are added
        whole, so the result can be longer than `most`.
        """
        ids: list[int] = []
        # `start` comes first, then the `contains` phrases in random order, and then `end`.
        phrases = sorted(self._phrases.required, key=lambda phrase: (phrase.place, next(seeds)))
        for place, _, slots in phrases:
            prefixes = [ids]
            if place != AT_START:
                walks = [self._continuation(ids, seeds, most) for _ in range(_PREFIX_WALKS)]
                prefixes = [ids + one[:at] for one in walks for at in range(len(one))] or prefixes
            extended = [self._append_phrase(prefix, slots, place, seeds) for prefix in prefixes]
            ids = extended[_draw([weight for _, weight in extended], seeds)][0]
        return ids if ids[-1:] == [END] else ids + self._continuation(ids, seeds, most)

    def _append_phrase(
        self, ids: list[int], slots: Slots, place: int, seeds: Seeds
    ) -> tuple[list[int], float]:
        """Return `ids` with a phrase added, and the probability that the phrase follows `ids`.

        One token is drawn from each of `slots`. If `place` is AT_END, END is added too.
        """
        cursors = self._model.cursors(ids)
        ids, weight = list(ids), 1.0
        for slot in [*slots, [END]] if place == AT_END else slots:
            weights = [sum([cursor.share(word) for cursor in cursors]) for word in slot]
            ids.append(slot[_draw(weights, seeds)] if len(slot) > 1 else slot[0])
            weight *= sum(weights)
            for cursor in cursors:
                cursor.push(ids[-1])
        return ids, weight

    def _continuation(self, ids: list[int], seeds: Seeds, most: int) -> list[int]:
        """Draw the ids that follow `ids`, until END or until there are `most` in all."""
        temperature = self._rules.options.temperature
        if temperature == 1:
            return walk(self._model.cursors(ids), next(seeds), most - len(ids))
        onward = list(ids)
        while len(onward) < most and onward[-1:] != [END]:
            weights = self._model.distribution(onward)
            weights[self._banned] = 0
            if not self._rare_words:
                weights[UNKNOWN] = 0
            weights /= weights.max()
            if temperature == 0:
                weights = weights == 1
            else:
                weights = (weights > 0) * weights ** (1 / temperature)
            totals = weights.cumsum()
            onward.append(int(totals.searchsorted(chance_of(next(seeds)) * totals[-1], "right")))
        return onward[len(ids) :]


def _draw(weights: Sequence[float], seeds: Seeds) -> int:
    """Draw an index, with a probability in proportion to its weight."""
    totals = list(accumulate(weights))
    return min(bisect_right(totals, chance_of(next(seeds)) * totals[-1]), len(totals) - 1)
