"""Results go to stdout; notes and progress go to stderr. Rich is imported only when it is used."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from markovia.common import progress
from markovia.storage.kinds import Kind
from markovia.views.wording import harmless

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress

    from markovia import Trace

_QUIET_SECONDS = 0.3  # shorter work shows no bar


class _Bar:
    """One bar, for whichever stage reported last."""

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
    token = progress.listener.set(_Bar() if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        _clear_bar()
        progress.listener.reset(token)


def _clear_bar() -> None:
    if isinstance(bar := progress.listener.get(), _Bar):
        bar.clear()


@contextmanager
def stderr_silenced() -> Iterator[None]:
    """Drop what compiled libraries print to stderr."""
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)


def print_note(message: str) -> None:
    _clear_bar()
    print("\n".join(map(harmless, message.split("\n"))), file=sys.stderr)


def print_lines(lines: Iterable[str]) -> None:
    """Print results: exactly as they are for a program, and made harmless for a terminal."""
    if sys.stdout.isatty():
        _clear_bar()
        lines = map(harmless, lines)
    sys.stdout.write("\n".join([*lines, ""]))
    sys.stdout.flush()


def write_result(text: str, path: str | None, kind: Kind = Kind.OTHER) -> None:
    """Write a page or picture to a file, or else print it. `Kind.OTHER` replaces no file."""
    if path is None or path == "-":
        print_lines(text.rstrip("\n").split("\n"))
        return
    from markovia.storage.outputs import write_text

    write_text(path, kind, text)
    print_note(f"Wrote {path}.")


def print_rich(lines: Iterable[RenderableType]) -> None:
    """Print results with colour, where the terminal has it."""
    from rich.console import Console

    _clear_bar()
    console = Console(highlight=False)
    for line in lines:
        console.print(line)


def print_trace(trace: Trace, most_sources: int, steps: bool) -> None:
    from rich.console import Console

    from markovia.views.trace_text import steps_table

    _clear_bar()
    console = Console(highlight=False)
    for line in trace.to_lines(console.width, sources=most_sources):
        console.print(line, soft_wrap=True)
    if steps:
        console.print()
        console.print(steps_table(trace.to_dict(sources=1)))


def write_page(traces: list[Trace], path: str, allow_private: bool, sources: int | None) -> None:
    from markovia.views import page

    stories = [one.to_story(allow_private=allow_private, sources=sources or 3) for one in traces]
    write_result(page.page(stories), path, Kind.PAGE)
