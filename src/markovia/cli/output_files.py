"""Write a command's output files. Their paths are checked before any long work begins."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager

import markovia
from markovia import FileKind
from markovia.cli.console import print_lines, print_note


def check_result(path: str | None, kind: FileKind, inputs: Sequence[str]) -> None:
    """Raise an error if `path` is not writable, is in `inputs`, or is another kind of file.

    A `path` of None or `-` means that no file is written, so nothing is checked.
    """
    if path and path != "-":
        markovia.check_output(path, kind, inputs)


def write_result(path: str | None, kind: FileKind, text: str) -> None:
    """Write a page, picture or table to a file. Print it instead if `path` is None or `-`."""
    if path is None or path == "-":
        print_lines(text.rstrip("\n").split("\n"))
    else:
        markovia.write_output(path, kind, text)
        print_note(f"Wrote {path}.")


def write_page(
    path: str, traces: Iterable[markovia.Trace], allow_private: bool, sources: int | None
) -> None:
    from markovia.views.templating import page

    stories = [one.to_story(allow_private=allow_private, sources=sources or 3) for one in traces]
    write_result(path, FileKind.PAGE, page(stories))


def locked_output(path: str, kind: FileKind, inputs: Sequence[str]) -> AbstractContextManager[None]:
    """Check that a model may be saved at `path`, and return a context manager that locks it."""
    from markovia.common import atomic

    markovia.check_output(path, kind, inputs)
    return atomic.updating(path)
