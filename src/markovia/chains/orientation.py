"""Detect a transposed transition matrix, which has each state's moves in a column, not a row."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from markovia.common.arrays import Array
from markovia.common.errors import InputError

# These tolerances are shares of a column's total.
_NOISE = 1e-6  # the error of single precision
_SLACK = 0.02  # always allowed, for rounding or a small mistake
_MOST_SLACK = 0.15


def check_rows_hold_moves(matrix: Any) -> None:
    """Raise `InputError` if a sparse matrix looks transposed.

    It does if its columns all have about the same sum and its rows do not. Normalizing its rows
    would give a valid chain, but not the one that the user meant.
    """
    columns, rows = (_positive(matrix.sum(axis=axis)) for axis in (0, 1))
    if not len(rows) or not np.isfinite(columns.sum()) or np.ptp(rows) <= _NOISE * rows.max():
        return
    total = _round_total_near(columns)
    is_round = total is not None
    if total is None:
        # If some columns are all zero, the few that remain may have equal totals by chance.
        if len(columns) < matrix.shape[1]:
            return
        total = float(columns.mean())
    column_error, row_error = (float(abs(sums - total).max()) for sums in (columns, rows))
    if column_error > _MOST_SLACK * total:
        return
    unit = _last_digit(matrix.data)
    if unit == 1 and total < 10:
        return  # small counts, and a graph's ones and zeros, often have equal totals by chance
    rounding = unit * (len(columns) - 1)
    if is_round and (unit < 1 or total >= 100):
        columns_fit = column_error <= max(rounding, _SLACK * total) + _NOISE * total
        rows_fit = row_error <= max(2 * column_error, _SLACK * total / 2) + _NOISE * total
    else:
        allowed = min(rounding, _SLACK * total) if unit < 1 or len(columns) > 2 else 0
        columns_fit = column_error <= allowed + _NOISE * total
        rows_fit = row_error <= 2 * max(rounding, column_error) + _NOISE * total
    if columns_fit and not rows_fit:
        raise InputError(
            f"This matrix's columns each sum to {total:.4g} and its rows do not. Transpose it: "
            "each row must hold the moves from one state. If they do, scale each row to sum to one."
        )


def _positive(sums: Array) -> Array:
    """Leave out the totals of zero, which belong to states without moves."""
    return sums[sums > 0]


def _round_total_near(sums: Array) -> float | None:
    """The power of ten that the sums are near, if any: 1 for probabilities, 100 for percentages."""
    total = 10.0 ** min(max(0, round(math.log10(sums.mean()))), 18)
    return total if abs(sums.mean() - total) <= _MOST_SLACK * total else None


def _last_digit(weights: Array) -> float:
    """The unit that the weights seem rounded to, such as 0.01, or 0 if they seem unrounded."""

    def are_rounded(some: Array, decimals: int) -> bool:
        scaled = some * 10**decimals
        return np.allclose(scaled, np.round(scaled), rtol=2e-7, atol=0)

    for decimals in range(5):
        if are_rounded(weights[:100], decimals) and are_rounded(weights, decimals):
            return 10.0**-decimals
    return 0
