"""JSON and JSON Lines: a service's export, known by its keys, or else a table of records."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import chain, repeat
from typing import Any

from markovia.errors import InputError
from markovia.readers import columns, tables
from markovia.readers.options import Job

Keys = tuple[str, ...]  # the way to a nested field

_ROWS_AT_ONCE = 1024
_DEEPEST_FIELD = 4
_SERVICES = {"mastodon": "Mastodon", "telegram": "Telegram", "discord": "Discord"}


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
    if isinstance(value, list) and _are_activities(value):
        value = {"orderedItems": value}
    if isinstance(value, dict) and (service := service_of(value)):
        reader = import_module(f"markovia.readers.{service}")
        try:
            documents = list(reader.documents(value, job))
        except (
            LookupError,
            TypeError,
            AttributeError,
            ValueError,
            OverflowError,
            OSError,
        ) as error:
            raise unexpected(job, _SERVICES[service], error) from error
        yield tables.counted(documents, reader.KIND, job)
    elif (
        isinstance(value, dict)
        and "@context" in value
        and "activitystreams" in str(value["@context"])
    ):
        job.tally.skipped["other files of a post archive"] += 1
    else:
        rows = _rows(value, job)
        yield from _table(
            (rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE)), job
        )


def _are_activities(rows: list[Any]) -> bool:
    first = rows[0] if rows and isinstance(rows[0], dict) else {}
    return first.get("type") in ("Create", "Announce") and "object" in first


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
    first = messages[0] if isinstance(messages, list) and messages else None
    is_chat = isinstance(first, dict) and first.get("type") in ("message", "service")
    return "telegram" if is_chat and first.keys() & {"from", "actor", "from_id"} else None  # type: ignore[union-attr]


def _rows(value: Any, job: Job) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if "state_size" in value and "chain" in value:
        raise InputError(f"{job.name} is a markovify model, not text. Open it with load.")
    inner = list(value.values())
    if inner and all(isinstance(one, dict) for one in inner):
        if all(map(str.isdecimal, inner[0])):  # by column, as pandas writes
            return [{name: one.get(row) for name, one in value.items()} for row in inner[0]]
        if len(inner) > 1 and len({frozenset(one) for one in inner}) <= len(inner) // 2:
            return inner  # records by their ids
    if value.keys() - {"index"} == {"columns", "data"}:  # as pandas also writes
        with suppress(TypeError):
            return [
                dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]
            ]
    if inner and all(isinstance(one, list) for one in inner) and len(set(map(len, inner))) == 1:
        is_flat = not any(isinstance(cell, dict) for one in inner for cell in one[:1])
        if is_flat:  # a list for each column
            return [dict(zip(value, row, strict=True)) for row in zip(*inner, strict=True)]
    return _wordiest(value, job)


def _wordiest(value: dict[str, Any], job: Job) -> list[Any]:
    """The list within an object that holds most of its text, or else the object as one record."""
    found = {".".join(keys): _column([value], keys)[0] for keys in _fields(value)}
    lists = {name: one for name, one in found.items() if isinstance(one, list) and one}
    sizes = {name: _size(one[:100]) * len(one) / len(one[:100]) for name, one in lists.items()}
    own = sum(len(one) for one in found.values() if isinstance(one, str))
    most = max(sizes.values(), default=0)
    if most <= own:
        return [value]
    close = [
        name for name in sizes if (10 if _is_prose(lists[name][0]) else 2) * sizes[name] >= most
    ]
    if len(close) > 1:
        raise InputError(
            f"{job.name} has several lists of texts: {', '.join(close):.300}. Save one."
        )
    job.tally.skipped["shorter lists beside it"] += len(lists) - 1
    return lists[close[0]]


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and value.count(" ") >= 2


def _size(value: Any, depth: int = 0) -> int:
    if isinstance(value, list | dict) and depth <= _DEEPEST_FIELD:
        return sum(
            _size(one, depth + 1) for one in (value.values() if isinstance(value, dict) else value)
        )
    return len(value) if isinstance(value, str) else 1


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

    return _table(filter(None, blocks()), job)


def _fields(record: dict[str, Any], above: Keys = ()) -> Iterator[Keys]:
    for name, value in record.items():
        if not isinstance(value, dict):
            yield (*above, name)
        elif len(above) < _DEEPEST_FIELD:
            yield from _fields(value, (*above, name))


def _column(rows: list[Any], keys: Keys) -> list[Any]:
    values = list(map(dict.get, rows, repeat(keys[0])))
    for key in keys[1:]:
        values = [value.get(key) if isinstance(value, dict) else None for value in values]
    return values


def _table(blocks: Iterator[list[Any]], job: Job) -> Iterator[list[Any]]:
    def as_records() -> Iterator[list[Any]]:
        done = 0
        for rows in blocks:
            if set(map(type, rows)) != {dict}:
                for number, row in enumerate(rows, done + 1):
                    if not isinstance(row, dict | str | None):
                        raise InputError(
                            f"{job.name}, record {number:,}: neither text nor an object."
                        )
                rows = [row if isinstance(row, dict) else {"text": row} for row in rows]
            done += len(rows)
            yield rows

    records = as_records()
    if not (sample := next(records, [])):
        return
    if _are_activities(sample):
        raise InputError(f"{job.name} has Mastodon posts, maybe private ones. Read outbox.json.")
    fields = list(dict.fromkeys(chain.from_iterable(map(_fields, sample[:_ROWS_AT_ONCE]))))
    names = list(map(".".join, fields))
    chosen = columns.choose(names, lambda column: _column(sample[:256], fields[column]), job)

    def picked() -> Iterator[tables.Columns]:
        done = 0
        seen, usual = {keys[0] for keys in fields}, columns.headings(job)
        for rows in chain([sample], records):
            # An optional field may come late.
            if "text" in chosen and not all(map(seen.issuperset, rows)):
                late = dict.fromkeys(key for row in rows for key in row if key not in seen)
                seen.update(late)
                fields.extend((key,) for key in late if columns.plain(key) in usual)
                columns.add_usual(chosen, list(map(".".join, fields)), job)
            block = {role: _column(rows, fields[column]) for role, column in chosen.items()}
            if "text" in block:
                block["text"] = _texts(block["text"], done, job)
            done += len(rows)
            yield block

    yield from tables.read(names, chosen, picked(), job)


def _texts(values: list[Any], done: int, job: Job) -> list[str]:
    if set(map(type, values)) != {str}:
        for number, value in enumerate(values, done + 1):
            if isinstance(value, list | dict):
                raise InputError(f"{job.name}, record {number:,}: the text is a list or an object.")
        values = ["" if value is None or value != value else str(value) for value in values]
    return values if all(map(str.isascii, values)) else list(map(tables.mended, values))
