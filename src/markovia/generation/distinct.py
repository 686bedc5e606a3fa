"""Give outputs that all differ, for `distinct=True`."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator

from xxhash import xxh3_64_intdigest

from markovia.common.errors import MarkoviaWarning
from markovia.common.memory import need_memory
from markovia.common.progress import report
from markovia.generation.chain_sampler import ENUMERATION_STEPS
from markovia.generation.choosing import Chooser
from markovia.generation.plan import Plan
from markovia.generation.sample import Sample
from markovia.generation.sampler import Enumeration
from markovia.kernels.random_walks import chance_of, derive_seed

_MOST_REPEATS = 2000  # in a row, before distinct outputs count as used up
_MOST_FLUENT_REPEATS = 50
_UNCHECKED = 1 << 20  # distinct outputs, before memory is first looked at
_PER_HASH = 130  # bytes, at the peak when a set grows


class _Seen:
    """Remembers a hash of each output so far, to filter out repeats. It takes at most `wanted`."""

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


def distinct_batches(
    plan: Plan | Chooser, seed: int, wanted: int, threads: int | None
) -> Iterator[list[Sample]]:
    """Yield lists of outputs that all differ, until there are `wanted` in total.

    Once about half of the draws are repeats, try listing every possible sentence instead. Warn if
    fewer than `wanted` are found.
    """
    seen = _Seen(wanted)
    if (plain := plan.plain()) is not plan:
        yield from _while_fresh(plan, seed, seen, wanted)
        plan, seen.repeats = plain, 0
    drawn = 0
    enumeration = None
    is_complete = False
    while len(seen) < wanted and seen.repeats < _MOST_REPEATS and not is_complete:
        report("Generating", len(seen), wanted)
        size = max(wanted - len(seen), min(drawn, 256))
        for batch in plan.batches(seed, drawn, drawn + min(size, 65_536), threads):
            drawn += len(batch)
            if new := seen.new_among(batch):
                yield new
        if drawn >= 2 * len(seen) + 16 and enumeration is None:
            enumeration = plan.enumerate(ENUMERATION_STEPS + 100 * min(wanted, 200_000))
            is_complete = enumeration is not None and enumeration.is_complete
    if enumeration and (new := seen.new_among(_shuffled(enumeration, seed))):
        yield new
    if len(seen) < wanted:
        _warn_of_too_few(len(seen), wanted, is_complete)


def _while_fresh(
    plan: Plan | Chooser, seed: int, seen: _Seen, wanted: int
) -> Iterator[list[Sample]]:
    """Yield new fluent outputs until hardly any are new. Plain walks are many more."""
    drawn = 0
    while len(seen) < wanted and seen.repeats < _MOST_FLUENT_REPEATS:
        report("Generating", len(seen), wanted)
        batch = plan.batch(seed, drawn, min(wanted - len(seen), 64))
        drawn += len(batch)
        if new := seen.new_among(batch):
            yield new


def _shuffled(enumeration: Enumeration, seed: int) -> list[Sample]:
    """Shuffle the samples, as if drawing them by weight without replacement.

    Those whose quotes and brackets are balanced come before all the others.
    """

    def rank(number: int) -> tuple[bool, float]:
        # Sorting exponential variates, each divided by its weight, gives such an order.
        exponential = -math.log1p(-chance_of(derive_seed(~seed % 2**64, number)))
        return not enumeration.balanced[number], exponential / enumeration.weights[number]

    numbers = sorted(range(len(enumeration.samples)), key=rank)
    return [enumeration.samples[number] for number in numbers]


def _warn_of_too_few(found: int, wanted: int, is_complete: bool) -> None:
    outputs, exist = ("output", "exists") if found == 1 else ("outputs", "exist")
    warnings.warn(
        f"Only {found:,} distinct {outputs} {exist if is_complete else 'could be found'}, not "
        f"{wanted:,}. For more, add text, lower the order or loosen the request.",
        MarkoviaWarning,
        stacklevel=5,
    )
