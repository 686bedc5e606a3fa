"""Find where a table begins, and whether its first row names the columns."""

from __future__ import annotations

import re

from markovia.errors import InputError
from markovia.readers import columns
from markovia.readers.options import ROLES, Job

Row = list[str]

_MOST_TITLE_ROWS = 20
_ENOUGH_PHRASES = 8  # below a single word, for that to be a heading rather than a short text
_FIGURE = re.compile(r"[-+]?\d[\d.,/:TZ +-]*([AP]M.*)?|https?://.*")
_MISSING = re.compile(r"(?i)n/?a|nan|null|none|unknown|[-?]+")


def filled(row: Row) -> int:
    """The cells that hold something. A code fence, copied with a table, holds nothing."""
    is_fence = len(row) == 1 and row[0].startswith("```")
    return 0 if is_fence else sum(map(bool, map(str.strip, row)))


def place(rows: list[Row], job: Job) -> tuple[int, bool]:
    """The number of the table's first row, and whether that row is a header.

    Rows are taken for titles only above a row that is surely the header.
    """
    early = [at for at, row in enumerate(rows) if filled(row)][:_MOST_TITLE_ROWS]
    first, told = early[0], job.options.get("header")
    if told is False:
        return first, False
    headings = columns.headings(job)
    known = {at: sum(columns.plain(cell) in headings for cell in rows[at]) for at in early}
    sure = []
    for at in early:
        is_widest = all(filled(rows[at]) > filled(above) for above in rows[:at])
        if known[at] == filled(rows[at]) > 1 or (
            is_widest and _is_header(rows, at, known[at], job)
        ):
            sure.append(at)
    if sure:
        return max(sure, key=known.__getitem__), True
    if told or (told := _judge(_columns_from(rows, first), known[first], headings)) is not None:
        return first, told
    raise InputError(
        f"{job.name}: the first row, {', '.join(rows[first])!r:.200}, may be a header or data. "
        "Pass --header or --no-header (header=True or False in Python)."
    )


def _columns_from(rows: list[Row], at: int) -> list[tuple[str, list[str]]]:
    """Each filled cell of a row, with the filled cells below it."""
    pairs = []
    for column, cell in enumerate(rows[at]):
        below = (row[column].strip() for row in rows[at + 1 :] if len(row) > column)
        if cell.strip():
            pairs.append((cell.strip(), list(filter(None, below))))
    return pairs


def _are_figures(cells: list[str]) -> bool:
    return 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) > len(cells)


def _is_value(cell: str, below: list[str]) -> bool:
    """A heading is never one of its column's values, nor a figure above figures."""
    return cell in below or bool(_FIGURE.fullmatch(cell) and _are_figures(below))


def _is_header(rows: list[Row], at: int, known: int, job: Job) -> bool:
    """Whether a row has a name that was asked for, mostly usual names, or a word above figures."""
    pairs = _columns_from(rows, at)
    asked = {columns.plain(name) for role in ROLES if (name := job.column(role))}
    words = [(cell, below) for cell, below in pairs if not _FIGURE.fullmatch(cell)]
    if known == len(pairs) or any(columns.plain(cell) in asked for cell, _ in words):
        return True
    if any(_is_value(cell, below) for cell, below in pairs):
        return False
    return 2 * known > len(pairs) or any(
        _are_figures(below) and not _MISSING.fullmatch(cell) and not _is_sentence(cell)
        for cell, below in words
    )


def _is_sentence(cell: str) -> bool:
    """A question does not count, since a survey's headings are questions."""
    words = len(cell.split())
    if "?" in cell:
        return False
    return words > 3 or cell.endswith(("!", "。")) or (words > 1 and cell.endswith("."))


def _judge(pairs: list[tuple[str, list[str]]], known: int, headings: set[str]) -> bool | None:
    """Whether a first row that is not surely a header is one. None if nothing decides."""
    if any(_is_value(cell, below) for cell, below in pairs):
        is_mixed = any(_are_figures(below) and cell.isalpha() for cell, below in pairs)
        return None if is_mixed else False
    # The cells that stand above phrases, as either the text's heading or the first text does.
    above_text = [
        (cell, below) for cell, below in pairs if 2 * sum(" " in one for one in below) > len(below)
    ]
    if known:
        is_named = all(" " not in c or columns.plain(c) in headings for c, _ in above_text)
        return True if is_named else None
    if any(_is_sentence(cell) for cell, _ in pairs):
        return False
    if all(" " not in cell for cell, _ in pairs) and above_text:
        cell, below = above_text[0]
        is_only_lowercase = cell.islower() and sum(one[0].isupper() for one in below) == len(below)
        return True if len(below) >= (3 if is_only_lowercase else _ENOUGH_PHRASES) else None
    return False if len(pairs) == 1 else None  # of a single column, nothing is then lost
