"""Files as `Document`s, with one module for each format."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Unpack

from markovia.common.errors import OptionError
from markovia.readers.job import DATE_ORDERS, FORMATS, Job, ReadOptions, Tally

Location = str | os.PathLike[str]


def read(
    path: Location | Iterable[Location],
    *,
    tally: Tally | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[Any]:
    """Yield the `Document`s of a file, archive, folder or glob, or of several; `-` is stdin.

    With `state_column`, the file is an event log, and lists of states are yielded instead.
    """
    from markovia.readers import files
    from markovia.readers.frames import refuse_frame
    from markovia.readers.marking import check_private

    refuse_frame(path)
    check_private(options.get("private"))
    for name in sorted(options.keys() - ReadOptions.__optional_keys__):
        known = ", ".join(ReadOptions.__annotations__)
        raise OptionError(f"read has no option {name!r}. Try: {known}.")
    for name, choices in (("format", FORMATS), ("date_order", DATE_ORDERS)):
        if options.get(name) not in (None, *choices):
            raise OptionError(f"{name} must be one of {', '.join(choices)}.")
    paths = [path] if isinstance(path, str | os.PathLike) else path
    job = Job("", options, tally or Tally())
    return chain.from_iterable(files.batches((os.fspath(one) for one in paths), job))
