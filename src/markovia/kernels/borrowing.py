"""Two constraints: do not copy too much of the corpus, and use every part of a mix."""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.constraints import Constraint, Draft
    from markovia.kernels.suffix_search import CopyGuard, Index
    from markovia.kernels.types import COPY, NOT_BLENDED, i64


class NotACopy(Constraint):
    """The sentence must pass the copy guard."""

    def __init__(self, guard: CopyGuard) -> None:
        Constraint.__init__(self, COPY, False)
        self.guard = guard

    def is_met(self, state: i64, draft: Draft) -> int:
        return not self.guard.is_copy(draft.tokens, draft.count)


class Blended(Constraint):
    """For each part of a mix, the sentence must have a transition that only that part holds."""

    def __init__(self, index: Index, parts: i64, order: i64) -> None:
        Constraint.__init__(self, NOT_BLENDED, False)
        self.index = index
        self.all_parts = (cython.cast(cython.Py_ssize_t, 1) << parts) - 1  # a bit for each
        self.order = order

    def is_met(self, state: i64, draft: Draft) -> int:
        sole_sources: i64 = 0
        at: i64
        for at in range(1, draft.count + 1 - self.order):
            parts: i64 = self.index.parts_holding(draft.tokens, at, at + self.order + 1)
            if parts & (parts - 1) == 0:  # at most one bit is set
                sole_sources |= parts
        return sole_sources == self.all_parts
