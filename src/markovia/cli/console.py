"""Print results on standard output, and notes and progress on standard error.

Rich is imported only when it is used, since that takes longer than a short command does.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from markovia.common import progress
from markovia.views.wording import harmless

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress

    from markovia import Trace

_QUIET_SECONDS = 0.3  # shorter work shows no bar


class _Bar:
    """A progress bar that shows whichever stage of the work reported last."""

    def __init__(self) -> None:
        self._since = time.monotonic()
        self._progress: Progress | None = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if self._progress is None:
            if time.monotonic() - self._since < _QUIET_SECONDS:
                return
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn

            self._progress = Progress(
                "{task.description}",
                BarColumn(),
                TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._progress.add_task(stage)
            self._progress.start()
        [task] = self._progress.tasks
        task.description, task.completed, task.total = stage, done, total

    def clear(self) -> None:
        if self._progress is not None:
            self._progress.stop()
        self._since, self._progress = time.monotonic(), None


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show the library's progress as a bar, if standard error is a terminal."""
    token = progress.listener.set(_Bar() if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        _clear_bar()
        progress.listener.reset(token)


def _clear_bar() -> None:
    if isinstance(bar := progress.listener.get(), _Bar):
        bar.clear()


def print_note(message: str) -> None:
    """Print a remark or an error message on standard error."""
    _clear_bar()
    print("\n".join(map(harmless, message.split("\n"))), file=sys.stderr)


def print_lines(lines: Iterable[str]) -> None:
    """Print lines on standard output. If it is a terminal, replace any control characters."""
    if sys.stdout.isatty():
        _clear_bar()
        lines = map(harmless, lines)
    sys.stdout.write("\n".join([*lines, ""]))
    sys.stdout.flush()


def print_json(records: Iterable[object]) -> None:
    """Print each record as one line of JSON."""
    from markovia.views.records import as_json

    print_lines(map(as_json, records))


def is_only_shown(wants_json: bool) -> bool:
    """Return whether the output is plain text on a terminal, where private text is safe to show."""
    return sys.stdout.isatty() and not wants_json


def print_rich(lines: Iterable[RenderableType], soft_wrap: bool = False) -> None:
    """Print results with colour, where the terminal has it. `soft_wrap` keeps lines whole."""
    from rich.console import Console

    _clear_bar()
    console = Console(highlight=False)
    for line in lines:
        console.print(line, soft_wrap=soft_wrap)


def print_trace(trace: Trace, sources: int) -> None:
    """Print a text with the phrases found in the corpus marked, and up to `sources` for each."""
    from rich.console import Console

    print_rich(trace.to_lines(Console().width, sources=sources), soft_wrap=True)
