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
from markovia.readers import columns, headers, streams, tables
from markovia.readers.headers import Row, filled
from markovia.readers.options import Job

_ROWS_AT_ONCE = 256

csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


def read(stream: io.BufferedReader, encoding: str, opening: str, job: Job) -> Iterator[list[Any]]:
    blocks = row_blocks(stream, encoding, opening, job.name)
    first = next(blocks, (1, []))
    if not any(map(filled, first[1])):
        return
    at, has_header = headers.place(first[1], job)
    names = first[1][at] if has_header else [str(n + 1) for n in range(len(first[1][at]))]
    while len(names) > 1 and not names[-1].strip():
        names = names[:-1]
    job.tally.skipped["rows above the header"] += sum(map(bool, map(filled, first[1][:at])))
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
    except UnicodeError:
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
        with suppress(csv.Error):  # it is reported, with its line, when the rows are read
            rows.extend(islice(reader, 100))
        widths = Counter(len(row) for row in rows if filled(row))
        width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
        if width == 1:
            return 0.4 * (len(widths) == 1), 1
        has_title = len(next(filter(filled, rows))) != width
        return round(count / widths.total(), 1) - 0.05 * has_title, width

    plain = {"strict": True, "skipinitialspace": True}
    dialects: list[dict[str, Any]] = [plain | {"delimiter": one} for one in separators]
    best = max(dialects, key=merit)
    if "\t" in separators and lines and _is_unquoted(lines[:-1] if len(lines) > 200 else lines):
        return max([{"delimiter": "\t", "quoting": csv.QUOTE_NONE}, best], key=merit)
    return best


def _is_unquoted(lines: list[str]) -> bool:
    """Many TSV files quote nothing: each line is a row, and a quote mark is only text."""
    rows = [line.rstrip("\n").split("\t") for line in lines if line.strip()]
    opened = [cell for row in rows for cell in row if cell.startswith('"')]
    is_quoting = bool(opened) and all(re.fullmatch(r'"([^"]|"")*"', cell) for cell in opened)
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 1 and not is_quoting


def _lines(rows: list[Row]) -> int:
    return sum(1 + "".join(row).count("\n") for row in rows)


def _whole(line: int, rows: list[Row], width: int, name: str) -> list[Row]:
    """The rows that are not blank, if each has a cell for each column."""
    if set(map(len, rows)) == {width} and all(map(any, rows)):
        return rows
    for at, row in enumerate(rows):
        if filled(row) and (len(row) < width or filled(row[width:])):
            problem = f"the table has {width} columns, but this row has {len(row)}"
            _broken(name, line + _lines(rows[:at]), problem)
    return list(filter(filled, rows))


def _broken(name: str, line: int, problem: str) -> NoReturn:
    raise InputError(
        f"{name}, line {line:,}: {problem}. Mend the row, or read plain lines with --format text."
    )
