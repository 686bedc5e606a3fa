"""Find the column of a table that has each role: the text, the id, the author and so on."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from markovia.common.errors import InputError
from markovia.readers import chats
from markovia.readers.event_logs import event_names
from markovia.readers.job import ROLES, Job
from markovia.readers.tables.column_names import plain

# The column names that are usual for each role, with the most reliable first.
_NAMES = {
    "text": "text fulltext content contents body message tweet post comment review sentence "
    "quote description plot summary utterance msg",
    "id": "id idstr tweetid postid messageid",
    "link": "url link permalink",
    "author": "author username screenname user speaker sender from authorname userscreenname",
    "date": "date datetime timestamp createdat created published time",
    "label": "label class category sentiment target",
}
_USUAL = {role: names.split() for role, names in _NAMES.items()}
_DETAILS = ("id", "link", "author", "date", "label")
_OTHER_HEADINGS = (
    "name title word line item state event question answer prompt response reply headline caption "
    "lyrics phrase subject topic intent role character language recipient receiver to visibility "
    "person remark note notes dialogue source destination "
    "texte texto testo tekst inhalt nachricht mensaje autor auteur текст автор 本文 文本 内容"
)
_NOT_PROSE = re.compile(r"[\W\d_TZ]*|https?://\S+|(?i:true|false|nan?|null|n/a)|[\da-fA-F-]{16,}")


def headings(job: Job) -> set[str]:
    """Return the column names that suggest a header row: common ones, and those the user gave."""
    asked = [plain(name) for role in ROLES if (name := job.column(role)) and not name.isdecimal()]
    usual = (name for names in _USUAL.values() for name in names)
    return {*asked, *usual, *_OTHER_HEADINGS.split(), *event_names.HEADINGS}


def is_text_name(name: str) -> bool:
    return plain(name) in _USUAL["text"]


def asked_for(names: Sequence[str], job: Job) -> dict[str, int]:
    """Map each role for which the user named a column to the number of that column."""
    return {role: named(asked, names, job) for role in ROLES if (asked := job.column(role))}


def choose(names: Sequence[str], sample: Callable[[int], list[Any]], job: Job) -> dict[str, int]:
    """Decide which column holds the text, the id and so on, as in `{"text": 2, "id": 0}`.

    `names` are the column names. `sample` takes a column's index and returns its first values.
    """
    chosen = asked_for(names, job)
    if "text" not in chosen:
        free = [number for number in range(len(names)) if number not in chosen.values()]
        chosen["text"] = _text_column(names, {number: sample(number) for number in free}, job)
    add_usual(chosen, names, job)
    return chosen


def add_usual(chosen: dict[str, int], names: Sequence[str], job: Job) -> None:
    """Add to `chosen` the columns that can be recognised by name, such as `url` for "link".

    `chosen` maps roles to indices in `names`. Columns that the user chose are kept.
    """
    plains = list(map(plain, names))
    for role in _DETAILS:
        usual = [plains.index(name) for name in _USUAL[role] if name in plains]
        usual = [number for number in usual if number not in chosen.values()]
        if usual and job.column(role) is None:  # an empty name asks for none
            chosen.setdefault(role, usual[0])
    chosen.update(chats.marking_columns(names))


def check_late(
    names: Sequence[str], text: int, texts: list[Any], late: dict[int, list[Any]], job: Job
) -> None:
    """Raise `InputError` if a JSON field first seen late in the file may be the real text column.

    `text` is the index of the column already chosen, and `texts` holds its values. `late` maps each
    new column's index to its values.
    """
    rivals = {number: values for number, values in late.items() if _prose_size(values)}
    if rivals and not job.column("text"):
        best = _text_column(names, {text: texts} | rivals, job)
        if best != text:
            raise _unclear_text(names, [text, best], job)


def named(asked: str, names: Sequence[str], job: Job) -> int:
    """Return the index of the column `asked`, which is a name or a position counted from 1.

    If no single column matches, raises an `InputError` that lists the columns.
    """
    found = [at for at, name in enumerate(names) if name.strip() == asked]
    found = found or [at for at, name in enumerate(names) if plain(name) == plain(asked)]
    if len(found) == 1:
        return found[0]
    if not found and asked.isdecimal() and 1 <= int(asked) <= len(names):
        return int(asked) - 1
    problem = (
        f"several columns called {asked!r}; give its number" if found else f"no column {asked!r}"
    )
    raise InputError(f"{job.name} has {problem}. {_listed(names)}")


def _listed(names: Sequence[str]) -> str:
    return f"Its columns are: {', '.join(name.strip() or '(no name)' for name in names):.1000}."


def _prose_size(values: list[Any]) -> float:
    """The average bytes of prose in a cell. Numbers, dates, links and ids do not count."""
    prose = [v for v in values if isinstance(v, str) and not _NOT_PROSE.fullmatch(v.strip()[:300])]
    return sum(len(value.encode(errors="replace")) for value in prose) / max(1, len(values))


def _text_column(names: Sequence[str], samples: dict[int, list[Any]], job: Job) -> int:
    """Return the index of the text column. `samples` maps each candidate's index to its values.

    A column called `text` wins. Otherwise the winner must have at least twice as much prose as any
    other, or `InputError` is raised. If some columns have a name like `body`, only those compete.
    """
    sizes = {number: _prose_size(values) for number, values in samples.items()}
    usual = [number for number in sizes if is_text_name(names[number])]
    if len(exact := [n for n in usual if plain(names[n]) == "text"]) == 1:
        return exact[0]
    others = {name for role, known in _USUAL.items() if role != "text" for name in known}
    others |= event_names.HEADINGS
    rivals = [n for n in usual if sizes[n]] or [n for n in sizes if plain(names[n]) not in others]
    rivals = sorted(filter(sizes.get, rivals), key=sizes.__getitem__, reverse=True)
    close = [number for number in rivals if 2 * sizes[number] > sizes[rivals[0]]] or usual
    if len(close) == 1:
        return close[0]
    raise _unclear_text(names, close, job)


def _unclear_text(names: Sequence[str], close: list[int], job: Job) -> InputError:
    doubt = " or ".join(repr(names[number].strip()) for number in close[:6])
    problem = f"the text may be in {doubt}" if close else "no column seems to hold text"
    remedy = "Choose with --text-column, or --state-column for an event log."
    return InputError(f"{job.name}: {problem}. {remedy} {_listed(names)}")
