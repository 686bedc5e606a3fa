"""A chain as flat arrays. `kernels/random_walks.py` shows their layout.

NumPy is imported only where it is used, since generating from a saved model does without it.
"""

from __future__ import annotations

from bisect import bisect_left
from functools import partial
from typing import TYPE_CHECKING, Any

from markovia.common.lazy import derived
from markovia.kernels import random_walks
from markovia.kernels.types import START

if TYPE_CHECKING:
    from markovia.common.arrays import Array


class TransitionTable:
    """A Markov chain's states and weighted edges, stored in flat arrays.

    The states are END, START and then the others, sorted by their contexts.

    A state's label is the last token of its context.
    """

    def __init__(
        self, states: memoryview, targets: memoryview, totals: memoryview[float], guide: memoryview
    ) -> None:
        self.states = states
        self.targets = targets
        self.totals = totals
        self.guide = guide
        self.graph = random_walks.Graph(states, targets, totals, guide)

    @classmethod
    def from_totals(cls, states: Array, targets: Array, totals: Array) -> TransitionTable:
        """Make a table, given the running totals of the weights within each state."""
        import numpy as np

        guide = np.zeros(len(targets) // 4 + 1, np.uint32)
        table = cls(states.data, targets.data, totals.data, guide.data)  # type: ignore[arg-type]
        random_walks.fill_guide(table.states, table.totals, table.guide)
        return table

    @classmethod
    def from_weights(cls, states: Array, targets: Array, weights: Array) -> TransitionTable:
        totals = weights.astype(float)
        random_walks.accumulate(states.data, totals.data)
        return cls.from_totals(states, targets, totals)

    @classmethod
    def from_edges(
        cls, labels: Array, sources: Array, targets: Array, weights: Array
    ) -> TransitionTable:
        """Make a table from each state's label, and from edges that are sorted by source."""
        import numpy as np

        states = np.zeros(2 * len(labels) + 2, np.uint32)
        states[2::2] = np.bincount(sources, minlength=len(labels)).cumsum()
        states[1:-2:2] = labels
        return cls.from_weights(states, targets.astype(np.uint32), weights)

    def __len__(self) -> int:
        """The number of states."""
        return len(self.states) // 2 - 1

    def label(self, state: int) -> int:
        return self.states[2 * state + 1]

    def edges(self, state: int) -> range:
        return range(self.states[2 * state], self.states[2 * state + 2])

    def firsts(self) -> Array:
        """The index of each state's first edge, with the total number of edges as a last entry."""
        return _array(self.states)[::2].astype(int)

    def labels(self) -> Array:
        return _array(self.states)[1:-2:2]

    def sources(self) -> Array:
        """The state that each edge leaves."""
        import numpy as np

        return np.arange(len(self), dtype=np.uint32).repeat(np.diff(self.firsts()))

    def weights(self) -> Array:
        """The weight of each edge, which is a whole count except in a mix."""
        import numpy as np

        totals = _array(self.totals)
        weights = np.diff(totals, prepend=0.0)
        firsts = self.firsts()
        firsts = firsts[firsts < len(totals)]
        weights[firsts] = totals[firsts]
        return weights

    def visits(self) -> Array:
        """The total weight of each state's edges."""
        firsts = self.firsts()
        visits: Array = _array(self.totals)[firsts[1:] - 1] * (firsts[1:] > firsts[:-1])
        return visits

    def reweighted(self, weights: Array) -> TransitionTable:
        return TransitionTable.from_weights(_array(self.states), _array(self.targets), weights)

    def reversed(self) -> TransitionTable:
        """The same states, with every edge turned around."""
        targets, edges = sort_with_places(_array(self.targets))
        return TransitionTable.from_edges(
            self.labels(), targets, self.sources()[edges], self.weights()[edges]
        )

    def tempered(self, temperature: float) -> TransitionTable:
        """Copy the chain, with each weight raised to the power 1 / temperature.

        At temperature 0, only the heaviest edges of each state keep any weight.
        """
        import numpy as np

        weights = self.weights()
        firsts = self.firsts()
        degrees = np.diff(firsts)
        heaviest = np.maximum.reduceat(weights, firsts[:-1][degrees > 0])
        shares = weights / heaviest.repeat(degrees[degrees > 0])
        # In a mix, equal weights differ a little, since they are read back from running totals.
        return self.reweighted(
            shares > 1 - 1e-9 if temperature == 0 else shares ** (1 / temperature)
        )

    @derived
    def parents(self) -> memoryview:
        """One predecessor of each state, from which its context can be read back."""
        import numpy as np

        parents = np.full(len(self), START, np.uint32)
        parents[_array(self.targets)] = self.sources()
        return parents.data

    def context(self, state: int, order: int) -> list[int]:
        """Return a state's context: the `order` token ids that lead to it, padded with START."""
        tokens = []
        for _ in range(order):
            tokens.append(self.label(state))
            state = self.parents[state]
        return tokens[::-1]

    def state_after(self, context: list[int]) -> int | None:
        """The state of a context of exactly `order` tokens, if it was learned."""
        context_of = partial(self.context, order=len(context))
        state = bisect_left(range(len(self)), context, START, key=context_of)
        return state if state < len(self) and context_of(state) == context else None


def sort_with_places(numbers: Array) -> tuple[Array, Array]:
    """Sort 32-bit numbers, and give each one's old index. NumPy's stable argsort is slower."""
    import numpy as np

    keys = numbers.astype(np.uint64) << 32
    keys |= np.arange(len(numbers), dtype=np.uint32)
    keys.sort()
    return (keys >> 32).astype(np.uint32), keys.astype(np.uint32)


def _array(view: memoryview[Any]) -> Array:
    import numpy as np

    return np.asarray(view)
