"""`Series`, a run of observed states with no missing value in it.

A missing value breaks a sequence, so `sun, NA, snow` gives two series:

    [sun]   ends_at_gap
    [snow]  starts_at_gap
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self


class Series(list[Any]):
    """A list of states that records whether a missing value came just before or just after it."""

    starts_at_gap = False
    ends_at_gap = False

    @classmethod
    def copy_of(cls, states: Iterable[Any]) -> Self:
        """Copy `states`. If it is a `Series`, copy its `starts_at_gap` and `ends_at_gap` too."""
        copy = cls(states)
        if isinstance(states, Series):
            copy.starts_at_gap = states.starts_at_gap
            copy.ends_at_gap = states.ends_at_gap
        return copy


class PrivateSequence(Series):
    """A list of tokens or states whose type marks it as coming from private data."""
