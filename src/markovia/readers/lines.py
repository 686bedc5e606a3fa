"""Read a file as separate texts, to score or classify: its lines, its records or its rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from markovia.common.errors import InputError
from markovia.readers import registry, streams
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job, Tally
from markovia.readers.posts import mended
from markovia.readers.reader import counted_and_marked


class Batch(NamedTuple):
    """Some texts of a file.

    Attributes:
        lines: The line on which each text came, to print beside its result.
        texts: The texts themselves.
        are_records: Whether the lines are JSON objects.
    """

    lines: list[str]  # as they came
    texts: list[str]
    are_records: bool = False


def read(path: str, field: str | None, options: Any, tally: Tally | None = None) -> Iterator[Batch]:
    """Yield a file's texts in batches. `field` names the column or the JSON field that has them."""
    # Nothing is learned here, so it does not matter whether the texts are private.
    job = Job.from_options(streams.name_of(path), options | {"private": False}, tally)
    field = field or job.column("text")
    with streams.opened(path) as stream:
        file = InputFile(stream, job)
        if not file.head:
            job.tally.skipped["empty files"] += 1
            return
        kind = registry.format_of(file, job)
        if (
            kind == "json"
            and field
            and "\n" not in file.opening.strip()
            and "{" in file.opening[:9]
        ):
            kind = "jsonl"  # it has only one record
        if kind not in ("text", "jsonl"):
            reader, job = registry.reader_of(kind), job.with_column("text", field)
            for documents in counted_and_marked(reader, reader.read(file, job), job):
                texts = [document.text for document in documents]
                yield Batch([" ".join(text.split()) for text in texts], texts)
            return
        done = 0
        for lines in streams.line_batches(stream, file.encoding, job.name):
            if field or kind == "jsonl":
                yield _records(lines, done, field or "text", job.name)
            else:
                yield Batch(lines, lines)
            done += len(lines)


def _records(lines: list[str], done: int, field: str, name: str) -> Batch:
    from markovia.readers.tables.json_records import parse

    batch = Batch([], [], are_records=True)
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
