"""Solve (I - Q) x = b, where Q holds the moves within a set that every walk leaves in the end."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import bicgstab, splu

from markovia.common.arrays import Array
from markovia.common.errors import AnalysisError

Solver = Callable[[Array, bool], Array]

_SMALL = 200  # states
_MOST_DENSE = 3000
_LONGEST_STAY = 1e10  # steps; beyond it, subtraction leaves fewer than six digits


def solve(moves: Any, inside: Array, wanted: Array, transposed: bool = False) -> Array:
    """`moves` is the whole transition matrix, and `inside` flags the set."""
    rows = moves[inside]
    within = sparse.csr_array(rows[:, inside])
    within = within - sparse.diags_array(within.diagonal())
    exits = rows @ (~inside).astype(float)
    if len(exits) > _SMALL:
        # The diagonal as a sum, not as one less the loop, which would round small moves away.
        system = sparse.csr_array(sparse.diags_array(exits + within.sum(axis=1)) - within)
        for method in (_iterative, _factored):
            try:
                solver = method(system)
                stays = solver(np.ones(len(exits)), False)
                if stays.min() > 0.99 and stays.max() < _LONGEST_STAY:
                    return np.maximum(solver(wanted, transposed), 0)
            except RuntimeError:
                continue
    if len(exits) > _MOST_DENSE:
        raise AnalysisError(
            f"Walks among these {len(exits):,} states last over {_LONGEST_STAY:,.0f} steps, "
            "which is too many to work out accurately. Merge some states."
        )
    return _eliminated(within.toarray(), exits, wanted, transposed) if len(exits) else exits


def _iterative(system: Any) -> Solver:
    """Quick where walks mix well, as in text, whose factors would fill memory."""
    scaling = sparse.diags_array(1 / system.diagonal())

    def solver(wanted: Array, transposed: bool) -> Array:
        matrix = system.T if transposed else system
        start = np.random.default_rng(0).random(len(wanted)) * wanted.mean()  # or it may break down
        with np.errstate(all="ignore"):
            found: Array = bicgstab(matrix, wanted, start, rtol=1e-13, maxiter=400, M=scaling)[0]
            if not abs(matrix @ found - wanted).max() <= 1e-12 * abs(found).max() < np.inf:
                raise RuntimeError("no convergence")
        return found

    return solver


def _factored(system: Any) -> Solver:
    """Quick where walks mix slowly, as on paths and grids."""
    factors = splu(sparse.csc_array(system), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
    return lambda wanted, transposed: factors.solve(wanted, "T" if transposed else "N")


def _eliminated(within: Array, exits: Array, wanted: Array, transposed: bool) -> Array:
    """Grassmann, Taksar and Heyman's elimination, which never subtracts and so loses no digits."""
    pivots = np.empty(len(exits))
    for at in range(len(exits)):
        later = slice(at + 1, None)
        pivots[at] = exits[at] + within[at, later].sum()
        within[later, at] /= pivots[at]
        entering = at + 1 + np.flatnonzero(within[later, at])
        within[entering, later] += np.outer(within[entering, at], within[at, later])
        exits[later] += within[later, at] * exits[at]
    factors = -within
    np.fill_diagonal(factors, pivots)
    lu = factors, np.arange(len(exits))
    found: Array = linalg.lu_solve(lu, wanted, int(transposed), check_finite=False)
    return found
