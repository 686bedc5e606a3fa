"""A plan is one request with its samplers ready, so that it can give outputs for any seed.

A seed stands for an endless, numbered series of outputs, each with a random stream of its own.
That is why batches and threads do not change the results.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from markovia.common.errors import OptionError
from markovia.common.threads import in_parallel
from markovia.generation.chain_sampler import ChainSampler
from markovia.generation.phrases import Exclusion
from markovia.generation.request import Request
from markovia.generation.sample import Sample
from markovia.generation.sampler import Enumeration, NoSentence, SentenceSampler
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.random_walks import derive_seed

_PLAIN_BATCH = 1024
_SLOW_BATCH = 64  # where an output may take long: small, so that Ctrl-C is noticed


class Plan:
    """`keyword` is the word of a prompt that the outputs reply to, if they are replies."""

    def __init__(
        self, walk_index: WalkIndex, request: Request, exclusion: Exclusion, keyword: object = None
    ) -> None:
        if request.rules.blend and len(walk_index.corpus.parts) == 1:
            raise OptionError(
                "blend needs a mix of models, with text left in at least two of them. Make one "
                "with mix, or give each of a bot's sources a weight, or leave blend out."
            )
        self._walk_index = walk_index
        self._request = request
        self._exclusion = exclusion
        self._keyword = keyword
        sampler_class: Callable[..., SentenceSampler]
        if request.rules.smoothed:
            from markovia.generation.smoothed_sampler import SmoothedSampler

            sampler_class = SmoothedSampler
        elif request.rules.fluent:
            from markovia.generation.fluent_sampler import FluentSampler

            sampler_class = FluentSampler
        else:
            sampler_class = ChainSampler
        self._passages = None
        self._sentences: SentenceSampler
        if request.sentences == 1 and request.length is None:
            self._sentences = sampler_class(walk_index, request.rules, exclusion)
            self._limits, self._budget = self._sentences.with_budget(request.limits)
        else:
            from markovia.generation.passage import PassageSampler

            sampler_for = lru_cache(64)(partial(sampler_class, walk_index, exclusion=exclusion))
            self._sentences = sampler_for(request.rules)  # fails now if a phrase is impossible
            self._passages = PassageSampler(walk_index.vocabulary, request, sampler_for)

    def batch(self, seed: int, first: int, count: int) -> list[Sample]:
        """Generate the outputs numbered `first` to `first + count - 1` for this seed."""
        try:
            if self._passages is None:
                samples = self._sentences.sample(seed, first, count, self._limits, self._budget)
            else:
                numbers = range(first, first + count)
                samples = [self._passage(derive_seed(seed, number)) for number in numbers]
        except NoSentence as failure:
            from markovia.generation.failures import explain

            raise explain(failure, self._request, self._sentences.setting) from None
        if self._keyword is not None:
            for sample in samples:
                sample._keyword = self._keyword
        return samples

    def _passage(self, seed: int) -> Sample:
        assert self._passages is not None
        try:
            return self._passages.sample(seed)
        except NoSentence:
            if not self._request.rules.fluent:
                raise
        # Plain sentences have other lengths, and may fit together where fluent ones do not.
        return self.plain()._passage(seed)

    def plain(self) -> Plan:
        """The same plan with plain walks in place of fluent ones, or this plan if it has those."""
        if not self._request.rules.fluent:
            return self
        request = self._request._replace(rules=self._request.rules._replace(fluent=False))
        return Plan(self._walk_index, request, self._exclusion, self._keyword)

    def batches(self, seed: int, lo: int, hi: int, threads: int | None) -> Iterator[list[Sample]]:
        """Generate the outputs numbered `lo` to `hi - 1` for this seed, and yield them in lists."""
        if lo == hi:
            return
        yield self.batch(seed, lo, 1)  # alone, so that an impossible request fails only once
        has_phrases = bool(self._sentences.setting.phrases.required)
        rules = self._request.rules
        is_plain = not (self._passages or has_phrases or rules.smoothed or rules.fluent)
        size = _PLAIN_BATCH if is_plain else _SLOW_BATCH
        yield from in_parallel(
            "Generating",
            lambda first: self.batch(seed, first, min(size, hi - first)),
            range(lo + 1, hi, size),
            threads if is_plain else 1,  # only plain walks release the GIL
        )

    def enumerate(self, budget: int) -> Enumeration | None:
        """List the possible sentences, stopping after `budget` steps of search.

        Return None for passages and for smoothed models, which have too many outputs to list.
        """
        return None if self._passages else self._sentences.enumerate(self._limits, budget)
