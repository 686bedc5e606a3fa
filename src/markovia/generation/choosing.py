"""Choose each output from several candidates, for `best_of`, `rank` and `accept`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator

from markovia.common.errors import GenerationError, OptionError
from markovia.generation.plan import Plan
from markovia.generation.sample import Sample
from markovia.kernels.random_walks import derive_seed

_MOST_REFUSED = 2000  # candidates for one output

Rank = Callable[[list[Sample]], Iterable[float]]
Accept = Callable[[Sample], object]


class Chooser:
    """Stands in for a plan. Each output is the best of `best_of` that the plan makes."""

    def __init__(
        self, plan: Plan | Chooser, best_of: int, rank: Rank | None, accept: Accept | None
    ) -> None:
        self._plan = plan
        self._best_of = best_of
        self._rank = rank
        self._accept = accept

    def batch(self, seed: int, first: int, count: int) -> list[Sample]:
        return [self._choose(derive_seed(seed, number)) for number in range(first, first + count)]

    def batches(self, seed: int, lo: int, hi: int, threads: int | None) -> Iterator[list[Sample]]:
        """Yield the outputs one by one. Users' functions are called in their own thread only."""
        return (self.batch(seed, number, 1) for number in range(lo, hi))

    def enumerate(self, budget: int) -> None:
        """Chosen outputs cannot be listed."""

    def plain(self) -> Chooser:
        """The same choice among plain walks, or this one if it is among those."""
        plain = self._plan.plain()
        return (
            self if plain is self._plan else Chooser(plain, self._best_of, self._rank, self._accept)
        )

    def _choose(self, seed: int) -> Sample:
        candidates = self._candidates(seed)
        if self._rank is None:
            return candidates[0]
        ranks = _as_numbers(self._rank(list(candidates)), len(candidates))
        return candidates[ranks.index(max(ranks))]

    def _candidates(self, seed: int) -> list[Sample]:
        """Draw until `best_of` are accepted. If too many are refused, fewer will do."""
        accepted: list[Sample] = []
        drawn = 0
        while len(accepted) < self._best_of and drawn - len(accepted) < _MOST_REFUSED:
            batch = self._plan.batch(seed, drawn, self._best_of - len(accepted))
            drawn += len(batch)
            accepted += batch if self._accept is None else filter(self._accept, batch)
        if not accepted and (plain := self.plain()) is not self:
            return plain._candidates(seed)
        if not accepted:
            raise GenerationError(
                f"No output was found: accept refused all {drawn:,} that were tried.\n"
                "Try a looser accept, or ask for what it wants with an option such as contains."
            )
        return accepted


def _as_numbers(ranks: Iterable[float], count: int) -> list[float]:
    if isinstance(ranks, Iterable):  # If it is a generator, the user's own errors come from here.
        ranks = list(ranks)
    try:
        numbers = [float(rank) for rank in ranks]
    except TypeError, ValueError:
        numbers = []
    if len(numbers) != count or any(map(math.isnan, numbers)):
        raise OptionError(
            f"rank must take a list of samples and give a number for each. For {count}, it gave "
            f"{ranks!r:.60}."
        )
    return numbers
