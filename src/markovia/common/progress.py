"""Report the progress of long work to a listener, such as the command line's bar."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

# Called with a stage's name, the work done, and the total if it is known.
listener: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar(
    "progress", default=None
)


def report(stage: str, done: int, total: int | None = None) -> None:
    if notify := listener.get():
        notify(stage, done, total)
