"""Find the records in JSON of any shape.

{"count": 1, "data": [{"text": "Tea"}]}    the list `data`
{"text": {"0": "Tea"}}                     a table by columns, as pandas writes it
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

from markovia.errors import InputError
from markovia.readers import chats, columns
from markovia.readers.options import Job

Keys = tuple[str, ...]  # the way to a nested field

DEEPEST_FIELD = 4


def rows_of(value: Any) -> list[Any]:
    """The rows of a table that is written by columns or by ids, or else the value as one row."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    inner = list(value.values())
    if inner and all(isinstance(one, dict) for one in inner):
        if all(map(str.isdecimal, inner[0])):  # by column, as pandas writes
            numbers = dict.fromkeys(chain.from_iterable(inner))
            return [{name: one.get(row) for name, one in value.items()} for row in numbers]
        are_alike = len({frozenset(one) for one in inner}) <= len(inner) // 2
        if len(inner) > 1 and (are_alike or all("text" in one for one in inner)):
            return inner  # records by their ids
    if all(map(str.isdecimal, value)) and all(isinstance(one, str) for one in inner):
        return inner  # texts by their numbers
    if value.keys() - {"index"} == {"columns", "data"}:  # as pandas also writes
        with suppress(TypeError):
            names = list(map(str, value["columns"]))
            return [dict(zip(names, row, strict=False)) for row in value["data"]]
    if inner and all(isinstance(one, list) for one in inner) and len(set(map(len, inner))) == 1:
        is_flat = not any(isinstance(cell, dict) for one in inner for cell in one[:1])
        if is_flat:  # a list for each column
            return [dict(zip(value, row, strict=True)) for row in zip(*inner, strict=True)]
    return [value]


def fields(rows: Iterable[dict[str, Any]]) -> list[Keys]:
    def within(record: dict[str, Any], above: Keys) -> Iterator[Keys]:
        for name, value in record.items():
            if not isinstance(value, dict):
                yield (*above, name)
            elif len(above) < DEEPEST_FIELD:
                yield from within(value, (*above, name))

    return list(dict.fromkeys(keys for row in rows for keys in within(row, ())))


def column(rows: list[Any], keys: Keys) -> list[Any]:
    values = list(map(dict.get, rows, repeat(keys[0])))
    for key in keys[1:]:
        values = [value.get(key) if isinstance(value, dict) else None for value in values]
    return values


def entries(rows: list[Any], keys: Keys) -> Iterator[Any]:
    """What a list within each row holds. An entry is as private as the row around it."""
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    marking = [names[at] for at in chats.marking_columns(names).values()]
    for row, found in zip(rows, column(rows, keys), strict=True):
        found = found if isinstance(found, list) else [found]
        marks = {name: row[name] for name in marking if name in row}
        if marks:
            found = [marks | (one if isinstance(one, dict) else {"text": one}) for one in found]
        yield from found


def list_of_texts(rows: list[Any], own_fields: list[Keys], job: Job) -> Keys | None:
    """The list within these records that holds their text, unless a field of their own does."""
    values = {keys: column(rows, keys) for keys in own_fields}
    lists = {}
    for keys, found in values.items():
        if inside := list(chain.from_iterable(one for one in found if isinstance(one, list))):
            lists[keys] = inside
    own = {columns.plain(".".join(keys)) for keys in values.keys() - lists.keys()}
    if asked := job.column("text") or job.column("state"):
        for keys in lists:
            if f"{asked}.".startswith(".".join(keys) + "."):
                return keys
        if columns.plain(asked) in own:
            return None
    texts = [keys for keys, inside in lists.items() if any(map(_holds_text, inside[:100]))]
    messages = [keys for keys in texts if chats.sign_in_names(keys[-1:])]
    if len(messages) == 1 and "text" not in own:  # whatever stands beside it describes the chat
        return messages[0]
    sizes = {
        keys: _size(inside[:100]) * len(inside) / len(inside[:100])
        for keys, inside in lists.items()
        if keys in texts or len(rows) == 1  # a lone object is often only a wrapper
    }
    most = max(sizes.values(), default=0)
    own_size = sum(len(one) for found in values.values() for one in found if isinstance(one, str))
    has_text = any(map(columns.is_text_name, own))
    is_minor = most <= own_size and (has_text or not texts or 10 * most < own_size)
    if is_minor or ("text" in own and len(rows) > 1):
        job.tally.skipped["lists inside records (see --text-column)"] += len(texts)
        return None
    close = [keys for keys in sizes if (10 if keys in texts else 2) * sizes[keys] >= most]
    listed = ", ".join(map(".".join, close))
    if len(close) > 1:
        raise InputError(
            f"{job.name} has several lists of texts: {listed:.300}. Choose with --text-column."
        )
    if most <= own_size or (has_text and len(rows) > 1):
        raise InputError(
            f"{job.name}: the text may be in the list {listed!r}, or in a field beside it. Choose "
            f"with --text-column. The fields are: {', '.join(map('.'.join, values)):.1000}."
        )
    job.tally.skipped["shorter lists beside it"] += len(lists) - 1
    return close[0]


def _holds_text(entry: object, depth: int = 0) -> bool:
    """Whether a list's entry is prose, or a record with a text's name or with such a list."""
    if not isinstance(entry, dict):
        return isinstance(entry, str) and entry.count(" ") >= 2
    return any(
        (isinstance(value, str) and columns.is_text_name(name))
        or (isinstance(value, list) and value and depth < 2 and _holds_text(value[0], depth + 1))
        for name, value in entry.items()
    )


def _size(value: Any, depth: int = 0) -> int:
    if isinstance(value, list | dict) and depth <= DEEPEST_FIELD:
        inner = value.values() if isinstance(value, dict) else value
        return sum(_size(one, depth + 1) for one in inner)
    return len(value) if isinstance(value, str) else 1
