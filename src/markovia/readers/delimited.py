"""CSV and TSV, with whatever separator and title rows a spreadsheet gave them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NoReturn

from markovia.errors import InputError
from markovia.readers import columns, streams, tables
from markovia.readers.options import Job

Row = list[str]

_ROWS_AT_ONCE = 256
_MOST_TITLE_ROWS = 20
_LIKE_DATA = re.compile(r"[-+]?[\d.,/: -]*\d|https?://.*|.{45,}|(\S+\s+){5}.*|.*\s.*[.!?]", re.S)

csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


def read(stream: io.BufferedReader, encoding: str, opening: str, job: Job) -> Iterator[list[Any]]:
    blocks = row_blocks(stream, encoding, opening, job.name)
    first = next(blocks, (1, []))
    if not any(map(_filled, first[1])):
        return
    at, has_header = _header_place(first[1], job)
    names = first[1][at] if has_header else [str(n + 1) for n in range(len(first[1][at]))]
    while len(names) > 1 and not names[-1].strip():
        names = names[:-1]
    job.tally.skipped["rows above the header"] += sum(map(bool, map(_filled, first[1][:at])))
    skipped = first[1][: at + has_header]
    first = first[0] + _lines(skipped), first[1][len(skipped) :]
    rows = (_whole(*block, len(names), job.name) for block in chain([first], blocks))
    if {"tweetid", "retweetedstatusid"} <= set(map(columns.plain, names)):
        from markovia.readers import x_archive

        plains = list(map(columns.plain, names))
        yield x_archive.of_table(
            (dict(zip(plains, row, strict=False)) for row in chain(*rows)), job
        )
        return
    sample = next(rows)
    chosen = columns.choose(names, lambda column: [row[column] for row in sample], job)
    picked = (
        {role: list(map(itemgetter(column), block)) for role, column in chosen.items()}
        for block in chain([sample], rows)
    )
    yield from tables.read(names, chosen, picked, job)


def row_blocks(
    stream: io.BufferedReader, encoding: str, opening: str, name: str
) -> Iterator[tuple[int, list[Row]]]:
    """Some rows at a time, each list with the number of its first line."""
    text = io.TextIOWrapper(stream, encoding)
    reader: Any = None
    line = 1
    rows: list[Row] = []
    try:
        first = text.readline().lstrip("\ufeff")
        if told := re.fullmatch(r'"?sep=(.)"?\s*', first):
            first = "\n"
        reader = csv.reader(chain([first], text), **_dialect(opening, told[1] if told else ",;\t|"))
        while True:
            rows.extend(islice(reader, _ROWS_AT_ONCE))
            if not rows:
                return
            yield line, rows
            line, rows = reader.line_num + 1, []
    except csv.Error as error:
        _broken(name, line + _lines(rows), f"a quote is out of place or never closed ({error})")
    except UnicodeDecodeError:
        with streams.decoding(encoding, name, reader.line_num if reader else 0):
            raise
    finally:
        with suppress(ValueError):
            text.detach()


def _dialect(opening: str, separators: str) -> dict[str, Any]:
    """The way of reading that gives most rows the same width, and then the most columns."""
    lines = io.StringIO(opening, None).readlines()

    def merit(dialect: dict[str, Any]) -> tuple[float, int]:
        rows: list[Row] = []
        reader = csv.reader(lines, **dialect)
        try:
            rows.extend(islice(reader, 100))
        except csv.Error as error:
            if dialect["delimiter"] == "\t" and "expected after" in str(error):
                return -1, 0
        widths = Counter(len(row) for row in rows if _filled(row))
        width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
        if width == 1:
            return 0.4 * (len(widths) == 1), 1
        has_title = len(next(filter(_filled, rows))) != width
        return round(count / widths.total(), 1) - 0.05 * has_title, width

    plain = {"strict": True, "skipinitialspace": True}
    dialects: list[dict[str, Any]] = [plain | {"delimiter": one} for one in separators]
    if "\t" in separators and "\t" in opening:  # many TSV files quote nothing
        dialects.append({"delimiter": "\t", "quoting": csv.QUOTE_NONE})
    return max(dialects, key=merit)


def _filled(row: Row) -> int:
    return (
        0
        if row and row[0].startswith("```") and len(row) == 1
        else sum(map(bool, map(str.strip, row)))
    )


def _lines(rows: list[Row]) -> int:
    return sum(1 + "".join(row).count("\n") for row in rows)


def _header_place(rows: list[Row], job: Job) -> tuple[int, bool]:
    """The first row of the table itself, and whether it names the columns."""
    filled = list(map(_filled, rows))
    usual = Counter(filter(None, reversed(filled))).most_common(1)[0][0]
    known = columns.headings(job)
    candidates = [at for at, cells in enumerate(filled) if cells][:_MOST_TITLE_ROWS]

    def is_data(row: Row) -> bool:
        return any(_LIKE_DATA.fullmatch(cell.strip()) for cell in row)

    for at in candidates:
        hits = len(known.intersection(map(columns.plain, rows[at])))
        is_wide = filled[at] >= max([min(usual, 2), usual // 2 + 1, *filled[:at]])
        # "Date, 2027-01-04" above a table has a known name too.
        if hits and is_wide and (filled[at] >= max(usual, 3) or not is_data(rows[at])):
            return at, True
    unnamed_index = [at for at in candidates if filled[at] + (not rows[at][0].strip()) >= usual]
    at = unnamed_index[0] if unnamed_index else candidates[0]
    return at, usual > 1 and not is_data(rows[at])


def _whole(line: int, rows: list[Row], width: int, name: str) -> list[Row]:
    """The rows that are not blank, if each has a cell for each column."""
    if set(map(len, rows)) == {width} and all(map(any, rows)):
        return rows
    for at, row in enumerate(rows):
        if _filled(row) and (len(row) < width or _filled(row[width:])):
            problem = f"the table has {width} columns, but this row has {len(row)}"
            _broken(name, line + _lines(rows[:at]), problem)
    return list(filter(_filled, rows))


def _broken(name: str, line: int, problem: str) -> NoReturn:
    raise InputError(
        f"{name}, line {line:,}: {problem}. Mend the row, or read plain lines with --format text."
    )
