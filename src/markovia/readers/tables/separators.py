"""Find the character between a table's cells, and cut lines at it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from markovia.common.errors import InputError, OptionError
from markovia.readers.job import Job
from markovia.readers.tables.headers import filled, is_surely_header

DECLARATION = re.compile(r'"?sep=(.)"?[ \r]*\n')  # Excel's first line
_USUAL = "\t,;|"
_NONE = "\x1f"  # stands for no separator, since no text has it
_NAMED = {"tab": "\t", "\\t": "\t", "none": _NONE}
_QUOTED = r'"(?:[^"]|"")*"'
_LINES_AT_ONCE = 1024

csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


def choose(opening: str, told: str | None, name: str) -> str:
    """Return a CSV file's separator: the one the user gave (`told`), or else the best guess.

    The guess is the character that most consistently splits the lines of `opening`, the start of
    the file, into the same number of cells. `name` is the file's name, for error messages.
    """
    if told is not None:
        separator = _NAMED.get(told.lower(), told)
        if len(separator) != 1 or separator in '"\r\n':
            raise OptionError(f"separator must be one character, tab or none, not {told!r}.")
        return separator
    if declared := DECLARATION.match(opening):
        return declared[1]
    lines = io.StringIO(opening, None).readlines()
    fits = {separator: _fit(lines, separator) for separator in _USUAL}
    best = [separator for separator, fit in fits.items() if fit == max(fits.values())]
    if fits[best[0]] < 0.5 and "," in best:  # a single column
        return ","
    if len(best) > 1 and best[0] != "\t":  # a text seldom holds a tab, but often a comma
        without_decimals = re.sub(r"\d,\d", "", opening)
        best = [one for one in best if not _is_punctuation(one, without_decimals)] or best
        if len(best) > 1:
            raise InputError(
                f"{name}: the cells may be separated by {' or by '.join(map(repr, best))}. "
                "Choose with --separator."
            )
    return best[0]


def refuse_table(opening: str, job: Job) -> None:
    """Raise `InputError` if a file about to be read as plain text looks like a CSV table.

    Otherwise its header and ids would be learned as words. `opening` is the start of the file.
    """
    lines = io.StringIO(opening, None).readlines()
    for separator in _USUAL:
        rows = _first_rows(lines, separator)
        if len(rows) > 2:
            rows.pop()  # the opening may end within it
        if rows and is_surely_header(rows, job):
            raise InputError(
                f"{job.name} opens like a table, with the columns {', '.join(rows[0]):.200}. Pass "
                "--format csv to read its rows, or --format text to learn it as it stands. Among "
                "other files, give it a name that ends in .csv."
            )


def _first_rows(lines: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # it is reported, with its line, when the rows are read
        rows.extend(filter(filled, islice(reader(lines, separator), 100)))
    return rows


def _fit(lines: list[str], separator: str) -> float:
    """Score a separator, roughly as the fraction of rows that it splits into the usual width."""
    rows = _first_rows(lines, separator)
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    if width == 1:
        return 0.4 if len(widths) == 1 and separator == "," else 0
    share = round(widths[width] / len(rows), 1)
    return share if len(rows[0]) == width else share - 0.05


def _is_punctuation(separator: str, text: str) -> bool:
    """Whether a comma or a semicolon is always followed by a space, as in prose."""
    unquoted = re.sub(_QUOTED, '"', text)
    return separator in ",;" and not re.search(rf'{separator}(?! [^"]|\Z)', unquoted)


def refuse_punctuation(separator: str, opening: str, name: str) -> None:
    """Raise `InputError` if the separator may be mere punctuation, as in `Hello, world`.

    This is for tables without a header. `opening` is the start of the file called `name`.
    """
    if _is_punctuation(separator, opening):
        raise InputError(
            f"{name}: the {separator!r} in each line may separate cells or belong to the text. "
            f"Pass --separator '{separator}' or --separator none."
        )


def reader(lines: Iterable[str], separator: str) -> Any:
    """A `csv.reader` of the lines."""
    if separator in ("\t", _NONE):
        lines = chain.from_iterable(_with_quotes_escaped(iter(lines), separator))
    return csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)


def _with_quotes_escaped(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    """Yield the lines in blocks, escaping quote marks if the file does not use them to quote cells.

    Many TSV files never quote a cell, so a cell may begin with a quote mark that is never closed.
    """
    is_unquoted = False
    while some := list(islice(lines, _LINES_AT_ONCE)):
        if '"' in "".join(some):
            is_unquoted = is_unquoted or _is_unquoted(some, separator)
            if is_unquoted:
                some = [_escaped(line, separator) if '"' in line else line for line in some]
        yield some


def _is_unquoted(lines: list[str], separator: str) -> bool:
    """Whether the quote marks in these lines are ordinary text, and not CSV quoting.

    They are if every line has the same number of cells, yet some cell begins with a quote mark and
    is not a properly quoted string.
    """
    if len(lines) == _LINES_AT_ONCE:
        lines = lines[:-1]  # a quoted cell may go on from the last one
    rows = [line.rstrip("\n").split(separator) for line in lines if line.strip()]
    opened = [cell for row in rows for cell in row if cell.lstrip(" ").startswith('"')]
    is_table = len(set(map(len, rows))) == 1 and (len(rows[0]) > 1 or separator == _NONE)
    return is_table and not all(re.fullmatch(f" *{_QUOTED}", cell) for cell in opened)


def _escaped(line: str, separator: str) -> str:
    cells = line.rstrip("\n").replace('"', '""').split(separator)
    return separator.join(f'"{cell}"' for cell in cells) + "\n"
