"""JSON and JSON Lines: a service's export, known by its keys, or else a table of records."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import chain, islice
from typing import Any

from markovia.common.errors import InputError
from markovia.readers import chats
from markovia.readers.job import ROLES, Job
from markovia.readers.tables import columns, json_nesting, json_shapes, table_rows

_ROWS_AT_ONCE = 1024


def parse(text: str, name: str, lines_before: int = 0) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        problem = "the JSON is cut off" if error.pos >= len(text.rstrip()) else "not valid JSON"
        raise InputError(
            f"{name}, line {lines_before + error.lineno:,}: {problem} "
            f"({error.msg.removesuffix(' at')}, column {error.colno:,}). Mend or export it again."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{name}, from line {lines_before + 1:,}: the JSON is nested about 1,000 deep or "
            "more, or has a number of thousands of digits, which real data never does."
        ) from None


def of_json(text: str, job: Job) -> Iterator[list[Any]]:
    value = parse(text, job.name)
    if isinstance(value, str) and value.startswith(("{", "[")):  # JSON that was dumped twice
        with suppress(InputError):
            value = parse(value, job.name)
    whole = value if isinstance(value, dict) else {}
    if "state_size" in whole and "chain" in whole:
        raise InputError(f"{job.name} is a markovify model, not text. Open it with load.")
    if service := service_of(whole):
        yield _of_service(service, whole, job)
    elif "activitystreams" in str(whole.get("@context")):
        job.tally.skipped["other files of a post archive"] += 1
    else:
        yield from _of_rows(json_shapes.rows_of(value, job), job)


def _of_service(service: str, export: dict[str, Any], job: Job) -> list[Any]:
    module = "mastodon_archive" if service == "mastodon" else f"{service}_export"
    reader = import_module(f"markovia.readers.formats.{module}")
    try:
        documents = list(reader.documents(export, job))
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, OSError) as error:
        raise unexpected(job, service.title(), error) from error
    if service != "mastodon":
        job.note_private(f"it is a {service.title()} export")
    return table_rows.counted(documents, reader.KIND, job)


def unexpected(job: Job, service: str, error: Exception) -> InputError:
    problem = f"an entry has no {error}" if isinstance(error, KeyError) else str(error)
    return InputError(f"{job.name} is not as {service} exports it: {problem}. Export it again.")


def service_of(value: dict[str, Any]) -> str | None:
    if "orderedItems" in value:
        return "mastodon"
    if {"guild", "channel", "messages"} <= value.keys():
        return "discord"
    if any(
        isinstance(value.get(key), dict) for key in ("chats", "left_chats", "personal_information")
    ):
        return "telegram"
    messages = value.get("messages")
    return "telegram" if isinstance(messages, list) and any(map(_is_telegram, messages)) else None


def _is_telegram(entry: object) -> bool:
    if not isinstance(entry, dict) or entry.get("type") not in ("message", "service"):
        return False
    has_sender = isinstance(entry.get("from", entry.get("actor")), str) or "from_id" in entry
    return "date_unixtime" in entry or (has_sender and ("text" in entry or "rich_message" in entry))


def of_lines(batches: Iterable[list[str]], job: Job) -> Iterator[list[Any]]:
    def blocks() -> Iterator[list[Any]]:
        done = 0
        for lines in batches:
            rows, filled = [], list(filter(str.strip, lines))
            with suppress(ValueError, RecursionError):
                rows = json.loads(f"[{','.join(filled)}]")  # twice as fast as line by line
            if len(rows) != len(filled):
                numbered = enumerate(lines, done)
                rows = [parse(line, job.name, at) for at, line in numbered if line.strip()]
            done += len(lines)
            yield rows

    return _of_rows(chain.from_iterable(blocks()), job)


def _blocks(rows: Iterator[Any], job: Job) -> Iterator[list[dict[str, Any]]]:
    """Some records at a time. A bare text becomes a record too."""
    done = 0
    while block := list(islice(rows, _ROWS_AT_ONCE)):
        if set(map(type, block)) != {dict}:
            for number, row in enumerate(block, done + 1):
                if not isinstance(row, dict | str | None):
                    raise InputError(f"{job.name}, record {number:,}: neither text nor an object.")
            block = [row if isinstance(row, dict) else {"text": row} for row in block]
        done += len(block)
        yield block


def _of_rows(rows: Iterable[Any], job: Job, depth: int = 0) -> Iterator[list[Any]]:
    """The rows are a service's entries without their wrapper, or hold lists, or are a table."""
    blocks = _blocks(iter(rows), job)
    if not (sample := next(blocks, [])):
        return
    blocks = chain([sample], blocks)
    if any(row.get("type") in ("Create", "Announce") and "object" in row for row in sample):
        yield from (_of_service("mastodon", {"orderedItems": block}, job) for block in blocks)
    elif any(map(_is_telegram, sample)):
        yield from (_of_service("telegram", {"messages": block}, job) for block in blocks)
    elif any(service_of(row) == "telegram" for row in sample if "messages" in row):
        yield from (_of_service("telegram", {"chats": {"list": block}}, job) for block in blocks)
    else:
        fields = json_shapes.fields(sample)
        inner = (
            json_shapes.list_of_texts(sample, fields, job)
            if depth < json_shapes.DEEPEST_FIELD
            else None
        )
        if inner is None:
            yield from _table(blocks, sample, fields, job)
            return
        job = job.private_because(chats.evidence_in_names(tuple(map(".".join, fields))))
        entries, job = json_nesting.rows_within(blocks, sample, inner, job)
        yield from _of_rows(entries, job, depth + 1)


def _table(
    blocks: Iterator[list[Any]], sample: list[Any], fields: list[json_shapes.Keys], job: Job
) -> Iterator[list[Any]]:
    """Any field may first appear after the sample, so the columns can grow as the rows go by."""
    if job.column("state"):  # an event log is held whole in any case
        sample = list(chain.from_iterable(blocks))
        blocks, fields = iter([sample]), json_shapes.fields(sample)
    names = list(map(".".join, fields))
    awaited = {}  # the numbers of columns that are asked for but not seen yet, by name
    if len(sample) == _ROWS_AT_ONCE and not job.column("state"):
        for asked in filter(None, map(job.column, ROLES)):
            if columns.plain(asked) not in map(columns.plain, names) and not asked.isdecimal():
                awaited[columns.plain(asked)] = len(names)
                names.append(asked)
                fields.append(("", asked))  # a way that leads nowhere
    chosen = columns.choose(names, lambda column: json_shapes.column(sample, fields[column]), job)
    chosen |= chats.marking_columns(names)

    def add_late_fields(rows: list[Any]) -> None:
        known, late = set(fields), {}
        for keys in json_shapes.fields(rows):
            name = ".".join(keys)
            if columns.plain(name) in awaited:
                fields[awaited.pop(columns.plain(name))] = keys
            elif keys not in known:
                late[len(names)] = json_shapes.column(rows, keys)
                names.append(name)
                fields.append(keys)
        columns.check_late(
            names, chosen["text"], json_shapes.column(rows, fields[chosen["text"]]), late, job
        )
        columns.add_usual(chosen, names, job)
        chosen.update(chats.marking_columns(names))

    def picked() -> Iterator[table_rows.Columns]:
        done, seen = 0, set().union(*sample)
        for rows in blocks:
            if awaited or not all(map(seen.issuperset, rows)):
                seen.update(*rows)
                add_late_fields(rows)
            block = {
                role: json_shapes.column(rows, fields[column]) for role, column in chosen.items()
            }
            if "text" in block:
                block["text"] = _texts(block["text"], done, job)
            done += len(rows)
            yield block
        if awaited:
            found = [name for at, name in enumerate(names) if at not in awaited.values()]
            columns.named(names[min(awaited.values())], found, job)  # it raises the error

    yield from table_rows.read(names, chosen, picked(), job)


def _texts(values: list[Any], done: int, job: Job) -> list[str]:
    if set(map(type, values)) != {str}:
        for number, value in enumerate(values, done + 1):
            if isinstance(value, list | dict):
                raise InputError(f"{job.name}, record {number:,}: the text is a list or an object.")
        values = ["" if value is None or value != value else str(value) for value in values]
    return values if all(map(str.isascii, values)) else list(map(table_rows.mended, values))
