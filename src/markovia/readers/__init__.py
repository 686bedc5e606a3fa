"""Read files as `Document`s. Each format has a module of its own."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from markovia.common.errors import OptionError
from markovia.documenting import takes
from markovia.options import EventLogOptions, PrivacyOptions, ReadOptions, declarations
from markovia.readers.job import FORMATS, Job, Tally
from markovia.validation import checked

_READING = (ReadOptions, EventLogOptions, PrivacyOptions)


@takes(*_READING)
def read(
    path: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    tally: Tally | None = None,
    **options: Any,
) -> Iterator[Any]:
    """Yield the `Document`s in some files, to pass to `train` or to look at.

    With `state_column`, the files are event logs, and lists of states are yielded instead.

    Args:
        path: A file, archive, folder or glob, or several. `-` is standard input.
        tally: A `Tally`, in which to count what is read and what is skipped.
        {options}
    """
    from markovia.readers import files
    from markovia.readers.frames import refuse_frame

    refuse_frame(path)
    values: Any = checked(declarations(*_READING), options)
    if values.get("format") not in (None, *FORMATS):
        raise OptionError(f"format must be one of {', '.join(FORMATS)}.")
    paths = [path] if isinstance(path, str | os.PathLike) else path
    job = Job("", values, tally or Tally())
    return chain.from_iterable(files.batches((os.fspath(one) for one in paths), job))
