"""Solve (I - Q) x = b, where Q holds the moves among states that every walk eventually leaves.

Hitting times, absorption and stationary distributions all come down to this system.
"""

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


def solve(moves: Any, inside: Array, b: Array, transposed: bool = False) -> Array:
    """Solve (I - Q) x = b and return x. With `transposed`, use the transpose of I - Q.

    Q is the transition matrix `moves`, restricted to the states in the boolean mask `inside`.
    """
    rows = moves[inside]
    within = sparse.csr_array(rows[:, inside])
    within = within - sparse.diags_array(within.diagonal())
    exits = rows @ (~inside).astype(float)
    if len(exits) > _SMALL:
        # The diagonal is the sum of the other moves, since 1 - Q[i, i] would round small ones away.
        system = sparse.csr_array(sparse.diags_array(exits + within.sum(axis=1)) - within)
        for method in (_iterative, _factored):
            try:
                solver = method(system)
                stays = solver(np.ones(len(exits)), False)
                if stays.min() > 0.99 and stays.max() < _LONGEST_STAY:
                    return np.maximum(solver(b, transposed), 0)
            except RuntimeError:
                continue
    if len(exits) > _MOST_DENSE:
        raise AnalysisError(
            f"Walks among these {len(exits):,} states last over {_LONGEST_STAY:,.0f} steps, "
            "which is too many to work out accurately. Merge some states."
        )
    return _eliminated(within.toarray(), exits, b, transposed) if len(exits) else exits


def _iterative(system: Any) -> Solver:
    """Return a solver for the matrix `system` that uses the iterative method BiCGSTAB.

    It is fast if the chain mixes quickly, as in text, where LU factors would fill memory.
    """
    scaling = sparse.diags_array(1 / system.diagonal())

    def solver(b: Array, transposed: bool) -> Array:
        matrix = system.T if transposed else system
        start = np.random.default_rng(0).random(len(b)) * b.mean()  # zeros can break down
        with np.errstate(all="ignore"):
            found: Array = bicgstab(matrix, b, start, rtol=1e-13, maxiter=400, M=scaling)[0]
            if not abs(matrix @ found - b).max() <= 1e-12 * abs(found).max() < np.inf:
                raise RuntimeError("no convergence")
        return found

    return solver


def _factored(system: Any) -> Solver:
    """Return a solver that uses sparse LU factorization.

    It is fast if the chain mixes slowly, as on paths and grids.
    """
    factors = splu(sparse.csc_array(system), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
    return lambda b, transposed: factors.solve(b, "T" if transposed else "N")


def _eliminated(within: Array, exits: Array, b: Array, transposed: bool) -> Array:
    """Solve the system by GTH elimination (Grassmann, Taksar and Heyman), overwriting the inputs.

    GTH never subtracts, so it loses no precision to cancellation. `within` is Q as a dense array
    with a zero diagonal, and `exits` has each state's probability of moving to a state outside Q.
    """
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
    found: Array = linalg.lu_solve(lu, b, int(transposed), check_finite=False)
    return found
