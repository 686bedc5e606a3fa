"""Find where a table begins, and whether its first row names the columns."""

from __future__ import annotations

import re

from markovia.common.errors import InputError
from markovia.readers.job import ROLES, Job
from markovia.readers.tables import columns
from markovia.readers.tables.column_names import plain
from markovia.readers.tables.missing import may_be_missing

Row = list[str]

_MOST_TITLE_ROWS = 20
_FIGURE = re.compile(r"[-+]?\d[\d.,/:TZ +-]*([AP]M.*)?|https?://.*")


def filled(row: Row) -> int:
    """Count a row's non-blank cells. The ``` lines around a table pasted from Markdown have 0."""
    is_fence = len(row) == 1 and row[0].startswith("```")
    return 0 if is_fence else sum(map(bool, map(str.strip, row)))


def find_first_row(rows: list[Row], job: Job) -> tuple[int, bool]:
    """Return the index of the row where the table begins, and whether that row is a header.

    Title rows are skipped, and counted in the tally, only if a clear header follows them. Raises
    `InputError` if the row could be either a header or data and the user has not said which.
    """
    early = [at for at, row in enumerate(rows) if filled(row)][:_MOST_TITLE_ROWS]
    first, told = early[0], job.options.header
    if told is False:
        return first, False
    headings = columns.headings(job)
    known = {at: sum(_is_usual(cell, headings) for cell in rows[at]) for at in early}
    verdicts = {
        at: _is_header(rows[at], rows[at + 1 :], headings, job)
        for at in early
        if known[at] == filled(rows[at]) > 1
        or all(filled(rows[at]) > filled(above) for above in rows[:at])
    }
    at, verdict = first, verdicts[first]
    if sure := [at for at in verdicts if verdicts[at]]:
        # A title may look like a header too, but has fewer familiar names, or else fewer cells.
        at = max(sure, key=known.__getitem__) if any(map(known.get, sure)) else sure[-1]
        is_plain = 2 * known[at] > filled(rows[at]) or _has_asked_name(rows[at], job)
        verdict = True if is_plain or at == first or _is_title(rows[at - 1], rows[at]) else None
    if not told and verdict is None:
        raise InputError(
            f"{job.name}: the row {','.join(rows[at])!r:.200} may be a header or data. "
            "Pass --header or --no-header (header=True or False in Python)."
        )
    job.tally.skipped["rows above the header"] += early.index(at)
    return at, bool(told or verdict)


def is_surely_header(rows: list[Row], job: Job) -> bool:
    """Whether the first row is clearly a header: familiar column names above rows of its width."""
    names, headings = rows[0], columns.headings(job)
    if filled(names) < 2 or set(map(len, rows[1:])) != {len(names)}:
        return False
    usual = [name for name in names if _is_usual(name, headings)]
    is_named = 2 * len(usual) > filled(names) or any(map(columns.is_text_name, usual))
    return is_named and _is_header(names, rows[1:], headings, job) is True


def _is_title(above: Row, header: Row) -> bool:
    """Whether `above`, the row before the supposed header, is a title and not a row of data.

    A row of the same width with just one more empty cell than the header could be data.
    """
    return len(above) != len(header) or filled(above) < max(1, filled(header) - 1)


def _is_usual(cell: str, headings: set[str]) -> bool:
    """Whether a cell is one of the familiar column names in `headings`, or is built from them.

    For example, `Post text` and `review_id` both count.
    """
    name = plain(cell)
    if name in headings or name.removesuffix("s") in headings:
        return True
    words = cell.split()
    return bool(words) and all(plain(one.split("_")[-1]) in headings for one in words)


def _has_asked_name(row: Row, job: Job) -> bool:
    asked = {plain(name) for role in ROLES if (name := job.column(role))}
    return any(plain(cell) in asked and not cell.strip().isdecimal() for cell in row)


def _is_header(row: Row, rest: list[Row], headings: set[str], job: Job) -> bool | None:
    """Whether `row` is a header for the rows in `rest`, or None if it is impossible to tell.

    `headings` is the set of familiar column names.
    """
    pairs = [
        (cell.strip(), [one[at].strip() for one in rest if len(one) > at and one[at].strip()])
        for at, cell in enumerate(row)
        if cell.strip()
    ]
    unknown = [(cell, below) for cell, below in pairs if not _is_usual(cell, headings)]
    if not unknown or _has_asked_name(row, job):
        return True
    names_figures = any(_names_figures(cell, below) for cell, below in pairs)
    if any(_is_value(cell, below) for cell, below in pairs):
        has_name = any(_is_usual(c, headings) and c not in below for c, below in pairs)
        return None if names_figures or has_name else False
    if names_figures or 2 * len(unknown) < len(pairs):
        return True
    # A cell that stands above phrases is either their heading or the first of them.
    above_text = [(c, below) for c, below in unknown if _mostly([" " in one for one in below])]
    if len(unknown) < len(pairs):
        return None if any(" " in cell for cell, _ in above_text) else True
    if any(_is_sentence(cell) for cell, _ in pairs):
        return False
    if len(pairs) == 1 and (" " in pairs[0][0] or not above_text):
        return False  # with a single column, a header that is read as data does little harm
    return None


def _mostly(truths: list[bool]) -> bool:
    return 2 * sum(truths) > len(truths)


def _are_figures(cells: list[str]) -> bool:
    return _mostly([bool(_FIGURE.fullmatch(cell)) for cell in cells])


def _names_figures(cell: str, below: list[str]) -> bool:
    """Whether a cell is a word above a column of numbers, dates or links, as a heading is."""
    is_name = not (_FIGURE.fullmatch(cell) or may_be_missing(cell) or _is_sentence(cell))
    return is_name and cell not in below and _are_figures(below)


def _is_value(cell: str, below: list[str]) -> bool:
    """Whether a cell looks like data and not a heading, given the cells `below` it in its column.

    It does if it appears again below, or if it and most of them are numbers, dates or links.
    """
    return cell in below or (_are_figures([cell]) and _are_figures(below))


def _is_sentence(cell: str) -> bool:
    """Whether a cell is a sentence. A question is not, since a survey's headings are questions."""
    words = len(cell.split())
    if "?" in cell:
        return False
    return words > 3 or cell.endswith(("!", "。")) or (words > 1 and cell.endswith("."))
