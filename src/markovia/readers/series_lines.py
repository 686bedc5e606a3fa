"""Read a text file in which each line is a series of states, such as `home cart paid`."""

from collections.abc import Iterator
from typing import Any

from markovia.documenting import takes
from markovia.options import EventLogOptions, PrivacyOptions, ReadOptions
from markovia.readers import Paths, read
from markovia.readers.job import Tally
from markovia.readers.marking import marked
from markovia.readers.tables.missing import missing_among, split_at_gaps


@takes(ReadOptions, EventLogOptions, PrivacyOptions)
def read_series(path: Paths, *, tally: Tally | None = None, **options: Any) -> Iterator[list[str]]:
    """Yield the words of each line as a series of states, to pass to `Chain.fit`.

    A missing value such as `NA` breaks a series in two. With `state_column`, this is `read`.

    Args:
        path: A file, archive, folder or glob, or several. `-` is standard input.
        tally: A `Tally`, in which to count what is read and what is skipped.
        {options}
    """
    tally = tally or Tally()
    found: Iterator[Any] = read(path, tally=tally, **options)
    if options.get("state_column") is not None:
        yield from found
        return
    lines = [(line.split(), one.private) for one in found for line in one.text.splitlines()]
    states = sorted({word for words, _ in lines for word in words})
    missing = missing_among(states, options.get("missing"), "--series")
    for words, is_private in lines:
        if missing:
            tally.skipped["missing states"] += sum(word in missing for word in words)
        for run in split_at_gaps(words, missing):
            yield marked(run, True) if is_private else run
