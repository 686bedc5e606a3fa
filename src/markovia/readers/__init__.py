"""Read files as `Document`s, or as sequences of states.

files.py       finds the files behind a path
registry.py    lists the formats, and finds the reader of each file
reader.py      is the interface of a reader, and shows how to add a format
formats/       has a reader for each format
tables/        finds the header and the columns of a CSV or JSON table
event_logs/    turns a table of events into sequences

`task_inputs.py` reads files to score, to classify and to fit a chain.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from markovia.documenting import takes
from markovia.options import EventLogOptions, PrivacyOptions, ReadOptions
from markovia.readers.job import Job, Tally
from markovia.text.document import Document

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@takes(ReadOptions, EventLogOptions, PrivacyOptions)
def read(path: Paths, *, tally: Tally | None = None, **options: Any) -> Iterator[Document | Any]:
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
    job = Job.from_options("", options, tally)
    paths = [path] if isinstance(path, str | os.PathLike) else path
    return chain.from_iterable(files.read_paths((os.fspath(one) for one in paths), job))
