"""Sample fluent sentences: walks that change their source sentence seldom, and only where it fits.

`kernels/seam_search.py` looks for such a walk. Where it finds none, as in a tiny corpus or under
tight constraints, the output is the best of a few plain walks. So a request that the plain chain
can meet never fails here.
"""

from __future__ import annotations

from markovia.common.lazy import derived
from markovia.generation.chain_sampler import ChainSampler
from markovia.generation.phrases import Exclusion
from markovia.generation.request import Limits, Rules
from markovia.generation.sample import Sample
from markovia.generation.sampler import SentenceSampler
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.guided_search import anchor_rank
from markovia.kernels.random_walks import derive_seed
from markovia.kernels.seam_search import SeamSearch
from markovia.kernels.splice_finding import SpliceFinder
from markovia.kernels.splicing import LONGEST_PATCHWORK, Patchwork

_ROUNDS = 150  # of one search, for each required phrase and one more
_QUICK_ROUNDS = 40
_STEPS_PER_ROUND = 500  # A round takes about as long as this many steps of a plain walk.
_PLAIN_WALKS = 8
_MOST_PLAIN_WALKS = 40  # while none is tidy


class FluentSampler(SentenceSampler):
    def __init__(self, walk_index: WalkIndex, rules: Rules, exclusion: Exclusion) -> None:
        super().__init__(walk_index, rules, exclusion)
        self._anchor = min(self._phrases.waypoints(), key=anchor_rank, default=None)
        self._idle_searches: list[SeamSearch] = []  # each serves one thread at a time

    @derived
    def _plain(self) -> ChainSampler:
        return ChainSampler(self._walk_index, self._rules, self._phrases.exclusion)

    def sample(
        self, seed: int, first: int, count: int, limits: Limits, budget: int
    ) -> list[Sample]:
        samples = []
        rounds = _ROUNDS * (1 + len(self._phrases.required))
        for number in range(first, first + count):
            sample, _ = self._search(seed, number, limits, rounds)
            if sample is None:
                [walk] = self._plain.sample(seed, number, 1, limits, budget)
                sample = self._best_walk(walk, derive_seed(seed, number), limits)
            samples.append(sample)
        return samples

    def try_quickly(self, seed: int, limits: Limits) -> tuple[Sample | None, int]:
        sample, steps = self._search(seed, 0, self.with_budget(limits)[0], _QUICK_ROUNDS)
        if sample is not None:
            return sample, steps
        walk, plain_steps = self._plain.try_quickly(seed, limits)
        if walk is not None and self._rules.balanced and not self._walk_index.seams.is_tidy(walk):
            walk = None
        return walk, steps + plain_steps

    def _search(
        self, seed: int, number: int, limits: Limits, rounds: int
    ) -> tuple[Sample | None, int]:
        """Return a fluent sentence or None, and the work that it took, in steps."""
        if limits.min_tokens > LONGEST_PATCHWORK or limits.min_chars > 10 * LONGEST_PATCHWORK:
            return None, 0
        search = self._borrow_search()
        search.checker.length.set_limits(*limits)
        found = search.find(seed, number, rounds)
        steps = _STEPS_PER_ROUND * search.rounds
        self._idle_searches.append(search)
        if found is None:
            return None, steps
        return Sample(*found, self._walk_index.corpus), steps

    def _borrow_search(self) -> SeamSearch:
        try:
            return self._idle_searches.pop()
        except IndexError:
            return self._new_search()

    def _new_search(self) -> SeamSearch:
        seams, corpus = self._walk_index.seams, self._walk_index.corpus
        checker = self._new_checker()
        finder = SpliceFinder(
            seams.new_sources(),
            Patchwork(seams.shapes),
            seams.new_fit(),
            checker.length,
            corpus.settings.order,
            parts_wanted=(1 << len(corpus.parts)) - 1 if self._rules.blend else 0,
            pairs_quotes=self._rules.balanced,
        )
        search = SeamSearch(finder, checker, self._longest_target())
        if self._anchor is not None:
            search.anchor_at(
                self._anchor, self._walk_index.forward.graph, self._anchor.paths.total()
            )
        return search

    def _longest_target(self) -> int:
        """The greatest length to aim for, in tokens. Long outputs need many seams."""
        corpus, phrases = self._walk_index.corpus, len(self._phrases.required)
        if phrases > 1:
            return 0  # It is hard enough to say them all, so any length will do.
        usual_length = corpus.tokens / corpus.sentences
        return min(int(usual_length * (0.8 if phrases else 1.5)), LONGEST_PATCHWORK // 2)

    def _best_walk(self, walk: Sample, seed: int, limits: Limits) -> Sample:
        """Of one plain walk and a few more that come easily, return that with the best seams."""
        if len(walk._ids()) > LONGEST_PATCHWORK:
            return walk
        seams = self._walk_index.seams
        walks = [walk]
        lacks_tidy = self._rules.balanced and not seams.is_tidy(walk)
        for number in range(1, _MOST_PLAIN_WALKS):
            if number >= _PLAIN_WALKS and not lacks_tidy:
                break
            other, _ = self._plain.try_quickly(derive_seed(seed, number), limits)
            if other is not None:
                walks.append(other)
                lacks_tidy = lacks_tidy and not seams.is_tidy(other)
            elif not lacks_tidy:
                break
        return min(walks, key=seams.cost)
