"""Turn an event log, a table with one row for each event, into sequences of states."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

from markovia.errors import InputError
from markovia.readers import moments
from markovia.readers.options import Job

# Each role's usual names, the surest first.
_USUAL = {
    "group": ("group", "session", "sessionid", "userid", "user", "caseid", "case", "sequence"),
    "time": ("timestamp", "datetime", "time", "date", "step"),
}
HEADINGS = frozenset(_USUAL["group"] + _USUAL["time"])


class Log(NamedTuple):
    """A whole table of events."""

    names: Sequence[str]
    columns: list[list[Any]]  # every column's cells, with None for an empty one
    asked: dict[str, int]  # the columns that the options name, by role
    is_private: bool


def sequences(log: Log, job: Job) -> list[list[Any]]:
    """The states of each group of events, in the order of their times."""
    chosen = _choose(log, job)
    used = ", ".join(f"{role} {log.names[column].strip()!r}" for role, column in chosen.items())
    whole = {role: log.columns[column] for role, column in chosen.items()}
    present = [state is not None for state in whole["state"]]
    job.tally.read[f"events ({used})"] += sum(present)
    job.tally.skipped["without a state"] += len(present) - sum(present)
    for role in whole.keys() - {"state"}:
        for row in compress(range(len(present)), present):
            if whole[role][row] is None:
                raise InputError(f"{job.name}, row {row + 1}: this event has no {role}.")
    whole = {role: list(compress(values, present)) for role, values in whole.items()}
    states = [unicodedata.normalize("NFC", s) if type(s) is str else s for s in whole["state"]]
    rows: Iterable[int] = range(len(states))
    if "day" in whole:
        whole["time"] = list(map("{} {}".format, whole["day"], whole["time"]))
    if whole.get("time"):
        keys = moments.sort_keys(whole["time"], job.options.get("date_order"), job.name)
        rows = sorted(rows, key=keys.__getitem__)
    groups = whole.get("group") or [None] * len(states)
    found: dict[object, list[Any]] = {group: [] for group in groups}
    for row in rows:
        found[groups[row]].append(states[row])
    return list(found.values())


def _choose(log: Log, job: Job) -> dict[str, int]:
    chosen = dict(log.asked)
    plains = ["".join(filter(str.isalnum, name.casefold())) for name in log.names]
    for role, known in _USUAL.items():
        usual = [plains.index(name) for name in known if name in plains]
        usual = [number for number in usual if number not in chosen.values()]
        if usual and job.column(role) is None:  # an empty name asks for none
            chosen[role] = usual[0]
    if {"date", "time"} <= set(plains) and chosen.get("time") == plains.index("time"):
        chosen["day"] = plains.index("date")
    return chosen
