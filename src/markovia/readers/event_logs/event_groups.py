"""Find the column, such as a session id, that says which sequence each logged event belongs to."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple, NoReturn

from markovia.common.errors import InputError, MarkoviaWarning
from markovia.readers.event_logs import event_names
from markovia.readers.event_logs.event_names import EPISODES, SUBJECTS, thing_named, words_of
from markovia.readers.tables import dates


class Column(NamedTuple):
    """One column of an event log."""

    name: str
    cells: list[Any]  # with None for an empty one
    is_first: bool = False  # whether it is the table's first column, where ids most often stand


def by_name(columns: list[Column], states: list[Any], source: str) -> Column | None:
    """Pick the column to group events by, going by names such as `session`, `user` or `ticket_id`.

    Returns None if there is none, and raises `InputError` if the choice is unclear. `states` has
    each row's state, and `source` is the file's name.
    """
    ids = [one for one in columns if _may_be_id(one, states)]
    ids = [one for one in ids if not _counts_events(one, ids, source)]
    repeating = [one for one in ids if _repeats(one)]
    followed = [one for one in ids if thing_named(one.name) in EPISODES | SUBJECTS]
    likely = [one for one in followed if one in repeating] or followed
    if not likely:
        likely = [one for one in repeating if words_of(one.name) == ["id"]]
    if not likely and len(repeating) == 1 and is_in_blocks(repeating[0].cells):
        likely = repeating
    if not likely:
        if repeating:
            ask_for_group(repeating, source)
        return None
    # Take the finest grouping. A session lies within one user's events, so its moves are real
    # whichever of the two columns was meant.
    for column in likely:
        if all(other is column or _determines(column.cells, other.cells) for other in likely):
            return column
    ask_for_group(likely, source)


def _may_be_id(column: Column, states: list[Any]) -> bool:
    if not event_names.is_id(column.name) or len(set(column.cells)) < 2:
        return False
    thing = thing_named(column.name)
    if thing in EPISODES | SUBJECTS:
        return True
    return thing not in event_names.ROWS and not _describes_state(column, states)


def _counts_events(column: Column, ids: list[Column], source: str) -> bool:
    """Whether a column like `order` or `visit` holds each event's position, and not a group's id.

    `ids` are all the columns that may hold ids. Raises `InputError` if it could be either.
    """
    words = words_of(column.name)
    if "id" in words or thing_named(column.name) not in event_names.POSITIONS:
        return False
    if not dates.are_numbers(column.cells):
        return False
    others = [one for one in ids if one is not column and _repeats(one)]
    if not _repeats(column) or any(_is_key(column.cells, other.cells) for other in others):
        return True
    if not others and not is_in_blocks(column.cells):
        ask_for_group([column], source)
    return False


def check_one_series(
    columns: list[Column], states: list[Any], times: list[Any] | None, is_regular: bool, source: str
) -> None:
    """Raise `InputError` if a log that is being read as one sequence may really hold several.

    It may if the values in any of `columns` look like sequence ids, whatever the column's name.
    `is_regular` says that the rows are periodic, such as one a day. Sequences cannot then be
    interleaved, so only the first column and those with long runs of one value are suspect.
    """
    suspects = [one for one in columns if _may_tell_apart(one, states, times)]
    if is_regular:
        suspects = [one for one in suspects if one.is_first or _has_long_blocks(one.cells)]
    if suspects:
        ask_for_group(suspects, source)


def _may_tell_apart(column: Column, states: list[Any], times: list[Any] | None) -> bool:
    """Whether a column's values look like the ids of sequences."""
    if not event_names.SEASONS.isdisjoint(words_of(column.name)):
        return False
    if dates.look_like_moments(column.cells):
        return False
    is_label = not dates.are_numbers(column.cells)
    if not (is_label or dates.are_whole_numbers(column.cells)):
        return False  # a measurement
    if not _repeats(column):
        return False
    if is_label and 10 * column.cells.count(None) > len(column.cells):
        return False  # every event has its id, but few have a remark
    if times is not None and len(set(times)) < len(times) and _is_key(column.cells, times):
        return True
    if _describes_state(column, states):
        return False
    if is_label:
        return True
    return column.is_first or _has_long_blocks(column.cells) or _look_like_ids(set(column.cells))


def ask_for_group(columns: list[Column], source: str) -> NoReturn:
    """Raise an `InputError` that asks the user which of these columns to group events by."""
    names = " or ".join(repr(column.name) for column in columns[:6])
    raise InputError(
        f"{source}: the column {names} may tell several sequences apart. Name the one that does "
        "with --group-column. Repeat that option if it takes several columns, as when each user's "
        "sessions are numbered from 1. Or pass --group-column '' if all rows are one series."
    )


def warn_of_shared_sessions(group: Column, others: list[Column], source: str) -> None:
    """Warn if one session has several users. It is no error, since people may share a session."""
    if thing_named(group.name) not in ("session", "visit"):
        return
    for other in others:
        if thing_named(other.name) not in SUBJECTS:
            continue
        pairs = {pair for pair in zip(group.cells, other.cells, strict=True) if None not in pair}
        if len(pairs) > len({session for session, _ in pairs}):
            warnings.warn(
                f"{source}: events with the same {group.name!r} differ in {other.name!r}. If those "
                f"are different sequences, add --group-column {other.name!r}.",
                MarkoviaWarning,
                stacklevel=1,
            )


def is_in_blocks(cells: list[Any]) -> bool:
    """Whether equal values are always adjacent, as in `a a b b` but not `a b a`."""
    return sum(1 for _ in groupby(cells)) == len(set(cells))


def _has_long_blocks(cells: list[Any]) -> bool:
    """Whether equal values are always adjacent, in runs that average at least 1.5 rows."""
    return 3 * len(set(cells)) <= 2 * len(cells) and is_in_blocks(cells)


def _look_like_ids(numbers: set[Any]) -> bool:
    """Whether these integers look like ids: all have the same number of digits, five or more."""
    lengths = {len(str(number)) for number in numbers}
    return len(lengths) == 1 and min(lengths) > 4


def _repeats(column: Column) -> bool:
    """Whether the column has two or more distinct values, and at least one is repeated."""
    filled = [cell for cell in column.cells if cell is not None]
    return 1 < len(set(filled)) < len(filled)


def _describes_state(column: Column, states: list[Any]) -> bool:
    """Whether the column is just an attribute of the state, as a page's section is of the page."""
    if 3 * len(set(states)) > 2 * len(states):
        return False  # where states seldom repeat, any column would seem to
    return _determines(states, column.cells) and not is_in_blocks(column.cells)


def _determines(cells: list[Any], others: list[Any]) -> bool:
    """Whether rows with the same value in `cells` always have the same value in `others`."""
    return len(set(zip(cells, others, strict=True))) == len(set(cells))


def _is_key(cells: list[Any], times: Sequence[Any]) -> bool:
    """Whether no two rows have both the same cell and the same time."""
    return len(set(zip(cells, times, strict=True))) == len(cells)
