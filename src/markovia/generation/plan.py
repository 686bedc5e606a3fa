"""One request, ready to give outputs for any seed."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from xxhash import xxh3_64_intdigest

from markovia.common.errors import MarkoviaWarning, OptionError
from markovia.common.memory import need_memory
from markovia.common.progress import report
from markovia.common.threads import in_parallel
from markovia.generation.chain_sampler import LISTING_STEPS, ChainSampler
from markovia.generation.failures import explain
from markovia.generation.passage import PassageSampler
from markovia.generation.phrases import Exclusion, required
from markovia.generation.request import Request
from markovia.generation.sample import Sample
from markovia.generation.sampler import NoSentence, SentenceSampler
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.random_walks import chance_of, derive_seed

_PLAIN_BATCH = 1024
_BATCH = 64  # where an output may take long: small, so that Ctrl-C is noticed
_MOST_REPEATS = 2000  # in a row, before distinct outputs count as used up
_UNCHECKED = 1 << 20  # distinct outputs, before memory is first looked at
_PER_HASH = 130  # bytes, at the peak when a set grows


class _Seen:
    """The outputs given so far, up to the number wanted. Only a hash of each is kept."""

    def __init__(self, wanted: int) -> None:
        self._wanted = wanted
        self._hashes: set[int] = set()
        self._next_check = _UNCHECKED
        self.repeats = 0  # in a row

    def __len__(self) -> int:
        return len(self._hashes)

    def new_among(self, samples: list[Sample]) -> list[Sample]:
        hashes, new = self._hashes, []
        if len(hashes) >= self._next_check:
            more = min(len(hashes), self._wanted - len(hashes))
            need_memory(_PER_HASH * more, "Telling more outputs apart", "Leave distinct out.")
            self._next_check *= 2
        for sample in samples:
            key = xxh3_64_intdigest(sample.text.encode())
            if key in hashes:
                self.repeats += 1
            elif len(hashes) < self._wanted:
                self.repeats = 0
                hashes.add(key)
                new.append(sample)
        return new


def _warn_of_too_few(found: int, wanted: int, is_all: bool) -> None:
    outputs, exist = ("output", "exists") if found == 1 else ("outputs", "exist")
    warnings.warn(
        f"Only {found:,} distinct {outputs} {exist if is_all else 'could be found'}, not "
        f"{wanted:,}. For more, add text, lower the order or loosen the request.",
        MarkoviaWarning,
        stacklevel=5,
    )


class Plan:
    def __init__(self, walk_index: WalkIndex, request: Request, exclusion: Exclusion) -> None:
        if request.rules.blend and len(walk_index.corpus.parts) == 1:
            raise OptionError("blend needs a mix of models. Make one with mix, or leave blend out.")
        self._walk_index = walk_index
        self._request = request
        self._passages = None
        kind: Callable[..., SentenceSampler] = ChainSampler
        if request.rules.smoothed:
            from markovia.generation.smoothed_sampler import SmoothedSampler as kind
        if request.sentences == 1 and request.length is None:
            self._sentences = kind(walk_index, request.rules, exclusion)
            self._limits, self._budget = self._sentences.bounded(request.limits)
        else:
            sampler_for = lru_cache(64)(partial(kind, walk_index, exclusion=exclusion))
            self._passages = PassageSampler(walk_index, request, sampler_for)

    def batch(self, seed: int, first: int, count: int) -> list[Sample]:
        """Outputs `first` onward of a seed."""
        try:
            if self._passages is None:
                return self._sentences.make(seed, first, count, self._limits, self._budget)
            numbers = range(first, first + count)
            return [self._passages.make(derive_seed(seed, number)) for number in numbers]
        except NoSentence as stuck:
            raise explain(stuck, self._walk_index, self._request) from None

    def batches(self, seed: int, lo: int, hi: int, threads: int | None) -> Iterator[list[Sample]]:
        if lo == hi:
            return
        yield self.batch(seed, lo, 1)  # alone, so that an impossible request fails once
        # Only plain walks release the GIL.
        rules = self._request.rules
        plain = self._passages is None and not (required(rules) or rules.smoothed)
        size = _PLAIN_BATCH if plain else _BATCH
        yield from in_parallel(
            "Generating",
            lambda first: self.batch(seed, first, min(size, hi - first)),
            range(lo + 1, hi, size),
            threads if plain else 1,
        )

    def distinct(self, seed: int, wanted: int, threads: int | None) -> Iterator[list[Sample]]:
        """The first outputs of a seed that differ; then, if they keep repeating, listed ones."""
        seen = _Seen(wanted)
        drawn = 0
        listed = whole = False
        rest: list[Sample] = []
        while len(seen) < wanted and seen.repeats < _MOST_REPEATS and not whole:
            report("Generating", len(seen), wanted)
            size = max(wanted - len(seen), min(drawn, 256))
            for batch in self.batches(seed, drawn, drawn + min(size, 65_536), threads):
                drawn += len(batch)
                if new := seen.new_among(batch):
                    yield new
            if drawn >= 2 * len(seen) + 16 and not listed and self._passages is None:
                listed = True
                rest, whole = self._listed(seed, wanted)
        if new := seen.new_among(rest):
            yield new
        if len(seen) < wanted:
            _warn_of_too_few(len(seen), wanted, whole)

    def _listed(self, seed: int, wanted: int) -> tuple[list[Sample], bool]:
        """The listed outputs as drawn without replacement, the balanced ones first."""
        listing = self._sentences.listing(self._limits, LISTING_STEPS + 100 * min(wanted, 200_000))

        def turn(number: int) -> tuple[bool, float]:
            wait = -math.log1p(-chance_of(derive_seed(~seed % 2**64, number)))
            return not listing.balanced[number], wait / listing.weights[number]

        order = sorted(range(len(listing.samples)), key=turn)
        return [listing.samples[number] for number in order], listing.whole
