"""A file as texts to go through one by one: its lines, its JSON Lines records, or its rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from markovia.common.errors import InputError
from markovia.readers import files, streams
from markovia.readers.job import Job, Tally


class Batch(NamedTuple):
    lines: list[str]  # as they came
    texts: list[str]
    are_records: bool = False


def read(path: str, field: str | None, options: Any, tally: Tally | None = None) -> Iterator[Batch]:
    field = field or options.get("text_column")
    job, done = Job(streams.name_of(path), options, tally or Tally()), 0
    with streams.opened(path) as stream:
        if not (sniffed := files.sniff(stream, job)):
            return
        encoding, opening, kind = sniffed
        if kind == "json" and field and "\n" not in opening.strip() and "{" in opening[:9]:
            kind = "jsonl"  # of one record
        if kind not in ("text", "jsonl"):
            # Nothing is learned here, so it does not matter whether the texts are private.
            job = job._replace(options=options | {"text_column": field, "private": False})
            for found in files.of_sniffed(stream, sniffed, job, None):
                texts = [document.text for document in found]
                yield Batch([" ".join(text.split()) for text in texts], texts)
            return
        for lines in streams.line_batches(stream, encoding, job.name):
            if field or kind == "jsonl":
                yield _records(lines, done, field or "text", job.name)
            else:
                yield Batch(lines, lines)
            done += len(lines)


def _records(lines: list[str], done: int, field: str, name: str) -> Batch:
    from markovia.readers.tables.json_records import parse
    from markovia.readers.tables.table_rows import mended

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
