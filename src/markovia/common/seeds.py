"""Turn a user's seed, or the lack of one, into 64 random bits."""

from __future__ import annotations

import os

from markovia.common.errors import OptionError

_fresh_seeds: list[int] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_fresh_seeds.clear)


def seed_bits(seed: int | None) -> int:
    if seed is None:
        try:
            return _fresh_seeds.pop()
        except IndexError:  # Fetch many, as a system call is as slow as generating a sentence.
            _fresh_seeds.extend(memoryview(os.urandom(2048)).cast("Q"))
            return seed_bits(None)
    try:
        return seed.__index__() & 0xFFFF_FFFF_FFFF_FFFF
    except AttributeError:
        raise OptionError(f"seed must be a whole number, not {seed!r}.") from None
