"""Parse JSON, and read its records as a service's export or as a table."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from markovia.common.errors import InputError
from markovia.readers import chats, registry
from markovia.readers.job import ROLES, Job
from markovia.readers.posts import mended
from markovia.readers.reader import (
    Batches,
    read_record_blocks,
)
from markovia.readers.tables import columns, json_nesting, json_shapes, table_rows
from markovia.readers.tables.column_names import plain

_ROWS_AT_ONCE = 1024


def parse(text: str, name: str, lines_before: int = 0) -> Any:
    """Parse JSON, or raise an `InputError` that gives the file's `name` and the line number.

    `lines_before` is the number of lines in the file that come before `text`.
    """
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        problem = "the JSON is cut off" if error.pos >= len(text.rstrip()) else "not valid JSON"
        raise InputError(
            f"{name}, line {lines_before + error.lineno:,}: {problem} "
            f"({error.msg.removesuffix(' at')}, column {error.colno:,}). Mend or export it again."
        ) from None
    except RecursionError, ValueError:
        raise InputError(
            f"{name}, from line {lines_before + 1:,}: the JSON is nested about 1,000 deep or "
            "more, or has a number of thousands of digits, which real data never does."
        ) from None


def _blocks(rows: Iterator[Any], job: Job) -> Iterator[list[dict[str, Any]]]:
    """Yield the rows in blocks. A row that is a bare string becomes `{"text": ...}`."""
    done = 0
    while block := list(islice(rows, _ROWS_AT_ONCE)):
        if set(map(type, block)) != {dict}:
            for number, row in enumerate(block, done + 1):
                if not isinstance(row, dict | str | None):
                    raise InputError(f"{job.name}, record {number:,}: neither text nor an object.")
            block = [row if isinstance(row, dict) else {"text": row} for row in block]
        done += len(block)
        yield block


def read_rows(rows: Iterable[Any], job: Job, depth: int = 0) -> Batches:
    """Turn JSON records into batches of documents or sequences.

    A known export, such as Telegram's, goes to its own reader. If the texts or events are in a list
    inside each record, this recurses into those lists, and `depth` counts the levels. Otherwise the
    records are read as the rows of a table.
    """
    blocks = _blocks(iter(rows), job)
    if not (sample := next(blocks, [])):
        return iter(())
    blocks = chain([sample], blocks)
    if reader := registry.reader_of_records(sample, job.options.format):
        return read_record_blocks(reader, blocks, job)
    fields = json_shapes.fields(sample)
    if depth < json_shapes.DEEPEST_FIELD and (
        inner := json_shapes.list_of_texts(sample, fields, job)
    ):
        job = job.private_because(chats.evidence_in_names(tuple(map(".".join, fields))))
        entries, job = json_nesting.rows_within(blocks, sample, inner, job)
        return read_rows(entries, job, depth + 1)
    if job.column("state"):
        events = list(chain.from_iterable(blocks))
        fields = json_shapes.fields(events)
        table = (json_shapes.column(events, keys) for keys in fields)
        return table_rows.read_events(list(map(".".join, fields)), [table], job)
    return _table(blocks, sample, fields, job)


def _table(
    blocks: Iterator[list[Any]], sample: list[Any], fields: list[json_shapes.Keys], job: Job
) -> Batches:
    """Read a table of texts. A field may first appear in any block, so the columns can grow."""
    names = list(map(".".join, fields))
    awaited = {}  # the numbers of columns that are asked for but not seen yet, by name
    if len(sample) == _ROWS_AT_ONCE:
        for asked in filter(None, map(job.column, ROLES)):
            if plain(asked) not in map(plain, names) and not asked.isdecimal():
                awaited[plain(asked)] = len(names)
                names.append(asked)
                fields.append(("", asked))  # a placeholder, which matches no field
    chosen = columns.choose(names, lambda column: json_shapes.column(sample, fields[column]), job)

    def add_late_fields(rows: list[Any]) -> None:
        """Add a column for each field first seen in these rows, and use it if its name is known."""
        known, late = set(fields), {}
        for keys in json_shapes.fields(rows):
            name = ".".join(keys)
            if plain(name) in awaited:
                fields[awaited.pop(plain(name))] = keys
            elif keys not in known:
                late[len(names)] = json_shapes.column(rows, keys)
                names.append(name)
                fields.append(keys)
        columns.check_late(
            names, chosen["text"], json_shapes.column(rows, fields[chosen["text"]]), late, job
        )
        columns.add_usual(chosen, names, job)

    def picked() -> Iterator[table_rows.Columns]:
        """Yield, for each block of records, a dict from each role to its column's values."""
        done, seen = 0, set().union(*sample)
        for rows in blocks:
            if awaited or not all(map(seen.issuperset, rows)):
                seen.update(*rows)
                add_late_fields(rows)
            block = {
                role: json_shapes.column(rows, fields[column]) for role, column in chosen.items()
            }
            block["text"] = _texts(block["text"], done, job)
            done += len(rows)
            yield block
        if awaited:
            found = [name for at, name in enumerate(names) if at not in awaited.values()]
            columns.named(names[min(awaited.values())], found, job)  # it raises the error

    yield from table_rows.read_texts(names, chosen, picked(), job)


def _texts(values: list[Any], done: int, job: Job) -> list[str]:
    """The values of the text column as strings. `done` is the number of records before them."""
    if set(map(type, values)) != {str}:
        for number, value in enumerate(values, done + 1):
            if isinstance(value, list | dict):
                raise InputError(f"{job.name}, record {number:,}: the text is a list or an object.")
        values = ["" if value is None or value != value else str(value) for value in values]
    return values if all(map(str.isascii, values)) else list(map(mended, values))
