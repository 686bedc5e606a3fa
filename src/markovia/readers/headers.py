"""Find where a table begins, and whether its first row names the columns."""

from __future__ import annotations

import re
from collections import Counter

from markovia.readers import columns
from markovia.readers.options import Job

Row = list[str]

_MOST_TITLE_ROWS = 20
_FIGURE = re.compile(r"[-+]?\d[\d.,/:TZ +-]*([AP]M.*)?|https?://.*")


def filled(row: Row) -> int:
    """The cells that hold something. A code fence, copied with a table, holds nothing."""
    is_fence = len(row) == 1 and row[0].startswith("```")
    return 0 if is_fence else sum(map(bool, map(str.strip, row)))


def place(rows: list[Row], job: Job) -> tuple[int, bool]:
    sizes = list(map(filled, rows))
    usual = Counter(filter(None, reversed(sizes))).most_common(1)[0][0]
    headings = columns.headings(job)
    early = [at for at, size in enumerate(sizes) if size][:_MOST_TITLE_ROWS]
    known = {at: sum(columns.plain(cell) in headings for cell in rows[at]) for at in early}
    wide = [at for at in early if sizes[at] + (not rows[at][0].strip()) >= usual]
    first = (wide or early)[0]
    if (told := job.options.get("header")) is False:
        return first, False
    if known[early[0]] == sizes[early[0]] and not any(known[at] for at in early[1:2]):
        return early[0], True
    for at in early:  # above it may stand a title, or details such as "Author, Ann"
        stands_out = sizes[at] > max(sizes[:at], default=0) or known[at] == sizes[at] > known[first]
        if at > first and stands_out and known[at] and usual > 1 and _is_header(rows, at, True):
            return at, True
    return first, told or _is_header(rows, first, bool(known[first]))


def _is_header(rows: list[Row], at: int, has_known_name: bool) -> bool:
    """Each column votes: a name is unlike the cells below it, and is never one of them."""
    votes = 3 * has_known_name
    for column, cell in enumerate(map(str.strip, rows[at])):
        below = [row[column].strip() for row in rows[at + 1 :] if len(row) > column]
        if not cell or not (below := list(filter(None, below))):
            continue
        if cell in below:
            votes -= 2
        elif 2 * sum(bool(_FIGURE.fullmatch(one)) for one in below) > len(below):
            votes += -2 if _FIGURE.fullmatch(cell) else 4
        elif len(cell.split()) > 3 or cell.endswith((".", "!", "。")):
            votes -= 1
    return votes > 0 if filled(rows[at]) == 1 else votes >= 0
