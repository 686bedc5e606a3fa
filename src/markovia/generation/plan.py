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
    def __init__(self, walk_index: WalkIndex, request: Request, exclusion: Exclusion) -> None:
        if request.rules.blend and len(walk_index.corpus.parts) == 1:
            raise OptionError(
                "blend needs a mix of models. Make one with mix, or give each of a bot's sources "
                "a weight, or leave blend out."
            )
        self._request = request
        sampler_class: Callable[..., SentenceSampler] = ChainSampler
        if request.rules.smoothed:
            from markovia.generation.smoothed_sampler import SmoothedSampler

            sampler_class = SmoothedSampler
        self._passages = None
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
                return self._sentences.sample(seed, first, count, self._limits, self._budget)
            numbers = range(first, first + count)
            return [self._passages.sample(derive_seed(seed, number)) for number in numbers]
        except NoSentence as failure:
            from markovia.generation.failures import explain

            raise explain(failure, self._request, self._sentences.setting) from None

    def batches(self, seed: int, lo: int, hi: int, threads: int | None) -> Iterator[list[Sample]]:
        """Generate the outputs numbered `lo` to `hi - 1` for this seed, and yield them in lists."""
        if lo == hi:
            return
        yield self.batch(seed, lo, 1)  # alone, so that an impossible request fails only once
        has_phrases = bool(self._sentences.setting.phrases.required)
        is_plain = self._passages is None and not has_phrases and not self._request.rules.smoothed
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
