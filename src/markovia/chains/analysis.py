"""The mathematics of a transition matrix. States are numbers here, and matrices are sparse."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from markovia.chains.linear_systems import solve
from markovia.common.arrays import Array
from markovia.common.errors import AnalysisError
from markovia.common.lazy import derived

_MOST_WORK = 5e9  # multiplications, for the distribution after some steps


class Analysis:
    """Computes and keeps the properties of one chain. A state without moves is made absorbing."""

    def __init__(self, probabilities: Any, weights: Any) -> None:
        self._flows = weights.sum(axis=1), weights.sum(axis=0)
        is_terminal = np.diff(probabilities.indptr) == 0
        self.moves = sparse.csr_array(probabilities + sparse.diags_array(is_terminal.astype(float)))
        self.moves.eliminate_zeros()
        self.size = len(is_terminal)

    @derived
    def class_of(self) -> Array:
        """For each state, the index of its communicating class, in order of first appearance."""
        labels = csgraph.connected_components(self.moves, connection="strong")[1]
        ranks: Array = np.unique(labels, return_index=True)[1].argsort().argsort()
        return ranks[labels]

    @derived
    def classes(self) -> list[Array]:
        """The states of each communicating class."""
        members = self.class_of.argsort(kind="stable")
        return np.split(members, np.bincount(self.class_of).cumsum()[:-1])

    @derived
    def is_closed(self) -> Array:
        """For each class, whether no move leaves it."""
        sources, targets = (self.class_of[ends] for ends in self.moves.nonzero())
        closed = np.ones(self.class_of.max() + 1, bool)
        closed[sources[sources != targets]] = False
        return closed

    @derived
    def is_recurrent(self) -> Array:
        """For each state, whether its class is closed."""
        return self.is_closed[self.class_of]

    @derived
    def periods(self) -> Array:
        """For each class, the greatest common divisor of its cycles' lengths; 0 if it has none."""
        sources, targets = self.moves.nonzero()
        inner = self.class_of[sources] == self.class_of[targets]
        sources, targets = sources[inner], targets[inner]
        graph = sparse.csr_array((np.ones(len(sources)), (sources, targets)), self.moves.shape)
        roots = np.unique(self.class_of, return_index=True)[1]
        depths = _distances(graph, roots).astype(int)
        periods = np.zeros(len(roots), int)
        np.gcd.at(periods, self.class_of[sources], depths[sources] + 1 - depths[targets])
        return periods

    @derived
    def stationary(self) -> Array:
        """Each state's stationary probability within its closed class, or 0 if it is transient.

        It is proportional to the state's expected number of visits between two returns to a
        reference state in the class. An often visited state is chosen as the reference, to keep the
        linear system well conditioned.
        """
        leaving, entering = self._flows
        if self.is_closed.all() and leaving.all() and np.allclose(leaving, entering, 1e-12, 0):
            # Each state is entered as often as it is left, as in any model, so counts suffice.
            return leaving / np.bincount(self.class_of, leaving)[self.class_of]
        busy = self.is_recurrent.astype(float)
        for _ in range(20):
            busy = (busy + busy @ self.moves) / 2
        ranked = np.lexsort((-busy, self.class_of))
        visits = np.zeros(self.size)
        visits[ranked[np.unique(self.class_of[ranked], return_index=True)[1]][self.is_closed]] = 1
        others = self.is_recurrent & (visits == 0)
        visits[others] = solve(self.moves, others, (visits @ self.moves)[others], transposed=True)
        totals = np.bincount(self.class_of, visits)[self.class_of]
        return np.divide(visits, totals, out=visits, where=self.is_recurrent)

    def entropies(self) -> Array:
        """The entropy of the next step from each state, in bits."""
        terms = self.moves.copy()
        terms.data *= -np.log2(terms.data)
        return np.asarray(terms.sum(axis=1))

    def _never_and_surely(self, is_target: Array) -> tuple[Array, Array]:
        """Return two boolean masks: states that never reach a target, and states that always do."""
        backward = (sparse.diags_array((~is_target).astype(float)) @ self.moves).T.tocsr()
        backward.eliminate_zeros()
        never = np.isinf(_distances(backward, np.flatnonzero(is_target)))
        return never, np.isinf(_distances(backward, np.flatnonzero(never)))

    def hitting_times(self, is_target: Array) -> Array:
        """For each state, the mean number of steps to a target, or inf if it may never arrive."""
        certain = self._never_and_surely(is_target)[1] & ~is_target
        times = np.where(is_target, 0, np.inf)
        times[certain] = solve(self.moves, certain, np.ones(certain.sum()))
        return times

    def hitting_probabilities(self, is_target: Array) -> Array:
        never, surely = self._never_and_surely(is_target)
        perhaps = ~never & ~surely
        chances = surely.astype(float)
        chances[perhaps] = solve(self.moves, perhaps, (self.moves @ chances)[perhaps])
        return chances

    @derived
    def has_traps(self) -> bool:
        """Whether the chain has an absorbing state, or more than one closed class."""
        return bool(self.is_closed.sum() > 1 or self.is_recurrent.sum() == 1)

    def visits(self, start: Array) -> Array:
        """Return the expected number of visits to each transient state, and 0 for the others.

        `start` is the initial distribution.
        """
        # States out of reach are left out, or the solver's rounding would give them some visits.
        is_reached = np.isfinite(_distances(self.moves, np.flatnonzero(start)))
        passing = is_reached & ~self.is_recurrent
        visits = np.zeros(self.size)
        if start[passing].any():
            visits[passing] = solve(self.moves, passing, start[passing], transposed=True)
        return visits

    def absorption(self, start: Array) -> Array:
        """For each recurrent state, the probability that it is the first one that a walk reaches.

        `start` is the initial distribution. Transient states get 0.
        """
        entering = start + self.visits(start) @ self.moves
        return np.where(self.is_recurrent, entering, 0)

    def after(self, start: Array, steps: int) -> Array:
        """The distribution after some steps. A small matrix is raised to that power by squaring."""
        if steps > self.size and self.size <= 500:
            power = self.moves.toarray()
            while steps:
                start = start @ power if steps & 1 else start
                power, steps = power @ power, steps >> 1
                power /= power.sum(axis=1, keepdims=True)  # or rounding would compound
            return start
        for done in range(steps):
            before, start = start, start @ self.moves
            if abs(start - before).sum() < 1e-15:
                break
            if done * (self.moves.nnz + 20_000) > _MOST_WORK:
                raise AnalysisError(f"The chain has not settled in {done:,} steps. Ask for fewer.")
        return start


def _distances(graph: Any, starts: Array) -> Array:
    """The fewest steps to each state from any of `starts`, or inf if there is no path."""
    if not len(starts):
        return np.full(graph.shape[0], np.inf)
    distances: Array = csgraph.dijkstra(graph, indices=starts, unweighted=True, min_only=True)
    return distances
