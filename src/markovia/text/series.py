"""An unbroken run of observed states.

A missing value breaks a sequence, so `sun, NA, snow` gives two series:

    [sun]   ends_at_gap
    [snow]  starts_at_gap
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self


class Series(list[Any]):
    """A list of states that knows whether a missing value cut it off from others."""

    starts_at_gap = False
    ends_at_gap = False

    @classmethod
    def copy_of(cls, states: Iterable[Any]) -> Self:
        """The same states, and the same gaps if `states` is a series too."""
        copy = cls(states)
        if isinstance(states, Series):
            copy.starts_at_gap = states.starts_at_gap
            copy.ends_at_gap = states.ends_at_gap
        return copy


class PrivateSequence(Series):
    """A list of tokens or states that came from private data. A list has no field to say so."""
