"""The options that say how files are read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, get_args

import click

import markovia
from markovia import InputError, Tally
from markovia.cli.console import print_note
from markovia.options import DateOrder
from markovia.storage.formats import is_model

_COLUMNS = {
    "text": "the text",
    "id": "each row's id",
    "author": "the author",
    "date": "the date",
    "link": "a link to the original",
    "label": "the label",
    "state": "an event log's states",
    "time": "the order of events",
}
_FLAG = {"is_flag": True, "default": None}
_OPTIONS: dict[str, dict[str, Any]] = {
    "encoding": {"help": "The files' encoding. [default: detected]"},
    "format": {"help": "[default: by content and name]"},
    **{
        f"{role}_column": {"metavar": "NAME", "help": f"Holds {what}."}
        for role, what in _COLUMNS.items()
    },
    "group_column": {
        "multiple": True,
        "metavar": "NAME",
        "help": "Holds the sequence that an event belongs to. Repeat it if several do together.",
    },
    "header": {"default": None, "help": "Whether a CSV names its columns. [default: judged]"},
    "separator": {
        "metavar": "CHARACTER",
        "help": "Between a CSV's cells; also tab or none. [default: judged]",
    },
    "date_order": {
        "type": click.Choice(get_args(DateOrder)),
        "help": "For dates such as 01/02/2027.",
    },
    "missing": {
        "multiple": True,
        "metavar": "VALUE",
        "help": "This state is a missing value. Repeatable; '' says that no others are.",
    },
    "author": {"multiple": True, "help": "Read only this author. Repeatable."},
    "since": {"metavar": "DATE", "help": "Read only from this day on."},
    "until": {"metavar": "DATE", "help": "Read only up to and including this day."},
    **{
        f"strip_{what}": _FLAG | {"help": f"Drop {what}."}
        for what in ("links", "mentions", "hashtags")
    },
    "include_private": _FLAG | {"help": "Read an archive's direct and followers-only posts too."},
    "include_warned": _FLAG | {"help": "Read posts under a content warning too."},
    "private": {"default": None, "help": "Whether the text is private. [default: if like a chat]"},
}
NAMES = frozenset(_OPTIONS)


def _flag(name: str) -> str:
    if name in ("header", "private"):
        return f"--{name}/--no-{name}"
    return f"--{name.replace('_', '-')}"


def options(hidden: bool) -> dict[str, Callable[..., Any]]:
    return {
        name: click.option(_flag(name), hidden=hidden, **settings)
        for name, settings in _OPTIONS.items()
    }


def documents(paths: Sequence[str], given: dict[str, Any]) -> Iterator[Any]:
    """The files' documents. What was read is noted, unless it was simply text files."""
    for path in filter(is_model, paths):
        raise InputError(f"{path} is a model, not text. Use mix, add or derive with it.")
    tally = Tally()
    yield from markovia.read(
        paths, tally=tally, **{name: given[name] for name in given.keys() & NAMES}
    )
    if +tally.skipped or tally.private or tally.read != {"text files": len(paths)}:
        print_note(str(tally))
