"""Flatten a list inside each JSON record into rows, which can inherit the record's fields.

    {"user": "ann", "events": [{"page": "home"}, {"page": "cart"}]}

gives a row for each page, and the two pages form one sequence. The user may also choose an outer
field, such as `user`, as a column.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from markovia.common.errors import InputError
from markovia.readers import chats
from markovia.readers.event_logs import event_names
from markovia.readers.job import ROLES, Job
from markovia.readers.tables import json_shapes
from markovia.readers.tables.column_names import plain
from markovia.readers.tables.json_shapes import Keys

_LIST_NUMBER = "(list)"  # the column that tells one record's list from the next


def rows_within(
    blocks: Iterable[list[Any]], sample: list[Any], keys: Keys, job: Job
) -> tuple[Iterator[Any], Job]:
    """Flatten the list at the path `keys` in each record, and return `(its entries, a new job)`.

    `blocks` holds all the records, and `sample` the first ones. In the new job, the user's column
    names are rewritten to refer to the entries: `events.page` becomes `page`.
    """
    path = ".".join(keys)
    outer = {plain(".".join(field)): field for field in json_shapes.fields(sample) if field != keys}
    inherited: dict[str, Keys] = {}

    def inner_name(asked: str, role: str) -> str | None:
        """Translate the user's column name `asked` to that field's name in a flattened entry."""
        if asked == path:  # its entries are the texts or the states, or hold the texts
            return "text" if role == "state" else None
        if asked.startswith(f"{path}.") or plain(asked) not in outer:
            return asked.removeprefix(f"{path}.")
        # An event's own `id` must not hide the `id` of the record that groups it.
        name = f"{asked} (outer)" if role == "group" and len(sample) > 1 else asked
        inherited[name] = outer[plain(asked)]
        return name

    inner_job = job
    for role in filter(job.column, ROLES):
        names = tuple(inner_name(asked, role) for asked in job.columns[role])
        inner_job = inner_job.with_column(role, names if len(names) > 1 else names[0])
    is_numbered = bool(job.column("state")) and job.column("group") in (None, _LIST_NUMBER)
    if is_numbered:
        is_numbered = len(sample) > 1  # a lone record is only a wrapper around the log
        inner_job = inner_job.with_column("group", _LIST_NUMBER if is_numbered else None)
    lists: Iterable[list[Any]]
    lists = chain.from_iterable(_lists(block, keys, inherited) for block in blocks)
    if is_numbered:
        lists = _numbered(lists, any(event_names.is_id(field[-1]) for field in outer.values()), job)
    return chain.from_iterable(lists), inner_job


def _lists(records: list[Any], keys: Keys, inherited: dict[str, Keys]) -> Iterator[list[Any]]:
    """Yield each record's list at the path `keys`, with outer fields copied into every entry.

    The copied fields are the record's privacy markers and those in `inherited`, which maps a name
    in the entry to a path in the record.
    """
    names = list(dict.fromkeys(chain.from_iterable(records)))
    marks = {names[at]: (names[at],) for at in chats.marking_columns(names).values()}
    columns = {
        name: json_shapes.column(records, field) for name, field in (marks | inherited).items()
    }
    for at, found in enumerate(json_shapes.column(records, keys)):
        shared = {name: values[at] for name, values in columns.items() if values[at] is not None}
        entries = found if isinstance(found, list) else [found]
        yield [shared | (one if isinstance(one, dict) else {"text": one}) for one in entries]


def _numbered(lists: Iterable[list[Any]], have_ids: bool, job: Job) -> Iterator[list[Any]]:
    """Add to each entry the index of its list, so that each list is grouped as one sequence.

    Raises `InputError` if a list mixes several sessions or users, since the lists may then be pages
    of one log. If the outer records have ids (`have_ids`), mixed users are allowed.
    """
    followed = event_names.EPISODES if have_ids else event_names.EPISODES | event_names.SUBJECTS
    is_group: dict[str, bool] = {}
    for number, entries in enumerate(lists):
        for name in entries[0] if entries else ():
            if name not in is_group:
                is_group[name] = (
                    event_names.is_id(name) and event_names.thing_named(name) in followed
                )
            if is_group[name] and 1 < len({str(one.get(name)) for one in entries}) < len(entries):
                raise InputError(
                    f"{job.name}: each list may be one sequence, or {name!r} may tell several "
                    "apart. Name that field, or one beside the list, with --group-column."
                )
        yield [entry | {_LIST_NUMBER: number} for entry in entries]
