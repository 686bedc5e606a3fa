"""Read files for other tasks than training a model.

read_lines      gives separate texts, to score or classify
read_labelled   gives labelled texts, to fit a classifier
read_series     gives series of states, such as `home cart paid`, to fit a chain
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from markovia.common.errors import InputError
from markovia.documenting import takes
from markovia.options import EventLogOptions, PrivacyOptions, ReadOptions
from markovia.readers import Paths, read, registry, streams
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job, Tally
from markovia.readers.marking import marked
from markovia.readers.posts import mended
from markovia.readers.reader import counted_and_marked
from markovia.readers.tables.missing import missing_among, split_at_gaps
from markovia.text.document import Document


class TextBatch(NamedTuple):
    """Some texts of a file, as `read_lines` yields them.

    Attributes:
        lines: The line on which each text came, to print beside its result.
        texts: The texts themselves.
        are_records: Whether the lines are JSON objects.
    """

    lines: list[str]
    texts: list[str]
    are_records: bool = False


@takes(ReadOptions)
def read_lines(
    path: str | os.PathLike[str],
    *,
    field: str | None = None,
    tally: Tally | None = None,
    **options: Any,
) -> Iterator[TextBatch]:
    """Yield a file's lines, JSON Lines records or table rows in batches, to score or classify.

    Args:
        path: The file, which may be compressed. `-` is standard input.
        field: The field that holds the text in JSON Lines, or the column in a table.
        tally: A `Tally`, in which to count what is read and what is skipped.
        {options}
    """
    path = os.fspath(path)
    # Nothing is learned here, so it does not matter whether the texts are private.
    job = Job.from_options(streams.name_of(path), options | {"private": False}, tally)
    field = field or job.column("text")
    with streams.opened(path) as stream:
        file = InputFile(stream, job)
        if not file.head:
            job.tally.skipped["empty files"] += 1
            return
        kind = registry.format_of(file, job)
        if kind == "json" and field and re.fullmatch(r"\s*\{.*\s*", file.opening):
            kind = "jsonl"  # it has only one record
        if kind not in ("text", "jsonl"):
            reader, job = registry.reader_of(kind), job.with_column("text", field)
            for documents in counted_and_marked(reader, reader.read(file, job), job):
                texts = [document.text for document in documents]
                yield TextBatch([" ".join(text.split()) for text in texts], texts)
            return
        for done, lines in file.line_batches():
            if field or kind == "jsonl":
                yield _records(lines, done, field or "text", job.name)
            else:
                yield TextBatch(lines, lines)


def _records(lines: list[str], done: int, field: str, name: str) -> TextBatch:
    from markovia.readers.tables.json_records import parse

    batch = TextBatch([], [], are_records=True)
    for number, line in enumerate(lines, done):
        if line.strip():
            record = parse(line, name, number)
            if not isinstance(record, dict) or not isinstance(text := record.get(field), str):
                fields = ", ".join(map(str, record)) if isinstance(record, dict) else "none"
                raise InputError(
                    f"{name}, line {number + 1}: no text in the field {field!r}. "
                    f"Choose one with --field; this record has: {fields:.300}."
                )
            batch.lines.append(line)
            batch.texts.append(mended(text))
    return batch


@takes(ReadOptions, PrivacyOptions)
def read_labelled(path: Paths, *, tally: Tally | None = None, **options: Any) -> list[Document]:
    """Read the `Document`s that have a label, to pass to `Classifier.fit`.

    A label comes from a table's column, or else from a folder's name. `mail/spam/1.txt` is
    labelled `spam` if `path` is `"mail"`, or if it is `["mail/spam", "mail/ham"]`.

    Args:
        path: A file or a folder, or several.
        tally: A `Tally`, in which to count what is read and what is skipped.
        {options}
    """
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    tally = tally or Tally()
    found = []
    for given in paths:
        documents = list(read(given, tally=tally, **options))
        if Path(given).is_dir() and all(one.label is None for one in documents):
            own_name = Path(given).resolve().name if len(paths) > 1 else None
            documents = [
                one._replace(label=_subfolder(one, given) or own_name) for one in documents
            ]
        found += documents
    if not (labelled := [one for one in found if one.label is not None]):
        raise InputError("No text has a label. Name the --label-column, or give a folder for each.")
    tally.skipped["texts without a label"] += len(found) - len(labelled)
    return labelled


def _subfolder(document: Document, folder: str | os.PathLike[str]) -> str | None:
    """Return the name of the subfolder of `folder` that a document came from.

    For `mail/spam/old/1.txt` and the folder `mail`, that is "spam". For `mail/1.txt` it is None.
    """
    parts = Path(str(document.source)).relative_to(folder).parts
    return parts[0] if len(parts) > 1 else None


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
