"""Read a file as separate texts, to score or classify: its lines, its records or its rows."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from markovia.common.errors import InputError
from markovia.documenting import takes
from markovia.options import ReadOptions
from markovia.readers import registry, streams
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job, Tally
from markovia.readers.posts import mended
from markovia.readers.reader import counted_and_marked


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
