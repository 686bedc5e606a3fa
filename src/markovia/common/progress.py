"""Tell whoever listens how far long work has got."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass

# Called with a stage's name, the work done, and the total if it is known.
listener: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar(
    "progress", default=None
)


def report(stage: str, done: int, total: int | None = None) -> None:
    if tell := listener.get():
        tell(stage, done, total)
