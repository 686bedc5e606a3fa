"""Find the records in JSON of any shape.

{"count": 1, "data": [{"text": "Tea"}]}    the list `data`
{"text": {"0": "Tea"}}                     a table by columns, as pandas writes it
{"daily": {"day": [1], "sky": ["sun"]}}    a table by columns, under a key
{"values": [["id", "text"], [1, "Tea"]]}   a spreadsheet's rows
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, repeat, zip_longest
from typing import Any

from markovia.common.errors import InputError
from markovia.readers import chats
from markovia.readers.job import Job
from markovia.readers.tables import columns, headers
from markovia.readers.tables.column_names import plain

Keys = tuple[str, ...]  # the path to a nested field: ("user", "name")

DEEPEST_FIELD = 4


def rows_of(value: Any, job: Job) -> list[Any]:
    """Convert parsed JSON to a list of rows. The module's docstring shows the usual shapes.

    An object of any other shape becomes a single row.
    """
    if isinstance(value, list) and job.column("state"):
        return [_with_records(row, job) if isinstance(row, dict) else row for row in value]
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
    asked = job.column("state")
    if len(inner) > 1 and all(isinstance(one, list) and _has_field(one, asked) for one in inner):
        return [{"events": one} for one in inner]  # sequences by their ids
    return _of_columns(value) or [_with_records(value, job)]


def _with_records(wrapper: dict[str, Any], job: Job) -> dict[str, Any]:
    """Return a JSON object with each table directly inside it converted to a list of records.

    For example, `{"daily": {"a": [1], "b": [2]}}` gives `{"daily": [{"a": 1, "b": 2}]}`.
    """
    tables = {}
    for name, value in wrapper.items():
        if isinstance(value, dict) and len(value) > 1:
            tables[name] = _of_columns(value) or value
        elif name == "values" and isinstance(value, list) and set(map(type, value)) == {list}:
            by_column = wrapper.get("majorDimension") == "COLUMNS"  # as Google Sheets may write
            tables[name] = _of_cells(zip_longest(*value) if by_column else value, job)
    return wrapper | tables if tables else wrapper


def _of_columns(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Convert a dict of columns to records: `{"a": [1, 2]}` gives `[{"a": 1}, {"a": 2}]`.

    Returns an empty list if the dict does not have that shape.
    """
    lists = list(table.values())
    if not all(isinstance(one, list) and one and not isinstance(one[0], dict) for one in lists):
        return []
    if len(set(map(len, lists))) > 1:
        return []
    return [dict(zip(table, row, strict=True)) for row in zip(*lists, strict=True)]


def _of_cells(cells: Iterable[Iterable[Any]], job: Job) -> list[dict[str, Any]]:
    """Convert a spreadsheet's rows to dicts. A column with no unique name goes by its number."""
    rows = [["" if cell is None else str(cell) for cell in row] for row in cells]
    if not any(map(headers.filled, rows[:100])):
        return []
    at, has_header = headers.find_first_row(rows[:100], job)
    numbers = [str(number + 1) for number in range(max(map(len, rows)))]
    names = numbers
    if has_header:  # a column without a name of its own goes by its number
        named = zip_longest(rows[at], numbers)
        names = [name if name and rows[at].count(name) == 1 else number for name, number in named]
    return [dict(zip_longest(names, row)) for row in rows[at + has_header :]]


def _has_field(entries: list[Any], name: str | None) -> bool:
    return any(isinstance(entry, dict) and name in entry for entry in entries[:100])


def fields(rows: Iterable[dict[str, Any]]) -> list[Keys]:
    """The path to every field that any of the records has, nested ones included."""

    def within(record: dict[str, Any], above: Keys) -> Iterator[Keys]:
        for name, value in record.items():
            if not isinstance(value, dict):
                yield (*above, name)
            elif len(above) < DEEPEST_FIELD:
                yield from within(value, (*above, name))

    return list(dict.fromkeys(keys for row in rows for keys in within(row, ())))


def column(rows: list[Any], keys: Keys) -> list[Any]:
    """Return each record's value at the nested path `keys`, or None where it has none."""
    values = list(map(dict.get, rows, repeat(keys[0])))
    for key in keys[1:]:
        values = [value.get(key) if isinstance(value, dict) else None for value in values]
    return values


def list_of_texts(rows: list[Any], own_fields: list[Keys], job: Job) -> Keys | None:
    """Find which list inside the records holds the texts or events, and return its path of keys.

    For `{"data": [{"text": "Tea"}]}`, that is `("data",)`. Returns None if they are in an ordinary
    field instead, and raises `InputError` if it is unclear. `own_fields` is `fields(rows)`.
    """
    values = {keys: column(rows, keys) for keys in own_fields}
    lists = {}
    for keys, found in values.items():
        if inside := list(chain.from_iterable(one for one in found if isinstance(one, list))):
            lists[keys] = inside
    own = {plain(".".join(keys)) for keys in values.keys() - lists.keys()}
    if asked := job.column("text") or job.column("state"):
        for keys in lists:
            if f"{asked}.".startswith(".".join(keys) + "."):
                return keys
        if plain(asked) in own:
            return None
        holders = [keys for keys, inside in lists.items() if _has_field(inside, asked)]
        if len(holders) == 1:
            return holders[0]
        if holders:
            paths = " or ".join(".".join((*keys, asked)) for keys in holders)
            option = "--text-column" if job.column("text") else "--state-column"
            raise InputError(
                f"{job.name} has {asked!r} in several lists. Give {option} one of {paths:.300}."
            )
    texts = [keys for keys, inside in lists.items() if any(map(_holds_text, inside[:100]))]
    messages = [keys for keys in texts if chats.evidence_in_names(keys[-1:])]
    if len(messages) == 1 and "text" not in own:  # the other fields only describe the chat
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
    """Whether an entry of a JSON list seems to contain text to learn.

    It does if it is a string of three or more words, or an object with a field named like `text` or
    `body`. Lists inside the object are searched too, two levels deep.
    """
    if not isinstance(entry, dict):
        return isinstance(entry, str) and entry.count(" ") >= 2
    return any(
        (isinstance(value, str) and columns.is_text_name(name))
        or (isinstance(value, list) and value and depth < 2 and _holds_text(value[0], depth + 1))
        for name, value in entry.items()
    )


def _size(value: Any, depth: int = 0) -> int:
    """About how many characters a JSON value holds."""
    if isinstance(value, list | dict) and depth <= DEEPEST_FIELD:
        inner = value.values() if isinstance(value, dict) else value
        return sum(_size(one, depth + 1) for one in inner)
    return len(value) if isinstance(value, str) else 1
