"""CSV and TSV, with whatever title rows a spreadsheet gave them."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from markovia.common.errors import InputError, MarkoviaWarning
from markovia.readers import chats, streams
from markovia.readers.job import Job
from markovia.readers.tables import columns, headers, separators, table_rows
from markovia.readers.tables.headers import Row, filled

_ROWS_AT_ONCE = 256


def read(stream: io.BufferedReader, encoding: str, opening: str, job: Job) -> Iterator[list[Any]]:
    told = job.options.get("separator")
    separator = separators.choose(opening, told, job.name)
    blocks = row_blocks(stream, encoding, opening, job.name, separator)
    line, sample = next(blocks, (1, []))
    if not any(map(filled, sample)):
        return
    at, has_header = headers.place(sample, job)
    names = sample[at] if has_header else [str(n + 1) for n in range(len(sample[at]))]
    if not has_header and not told and len(names) > 1:
        separators.refuse_punctuation(separator, opening, job.name)
    if not has_header and not job.column("state"):
        job = job.private_because(
            chats.evidence_in_lines(opening) or chats.evidence_in_rows(sample)
        )
    while len(names) > 1 and not names[-1].strip():
        names = names[:-1]
    job.tally.skipped["rows above the header"] += sum(map(bool, map(filled, sample[:at])))
    above = sample[: at + has_header]
    blocks = chain([(line + _lines(above), sample[len(above) :])], blocks)
    rows = (_whole(line, block, len(names), job) for line, block in blocks)
    if has_header and len(names) > 1:
        rows = (_without_header(block, above[-1], job) for block in rows)
    plains = list(map(columns.plain, names))
    if {"tweetid", "retweetedstatusid"} <= set(plains):
        from markovia.readers.formats import x_archive

        records = (dict(zip(plains, row, strict=False)) for row in chain(*rows))
        yield x_archive.of_table(records, job)
        return
    sample = next(rows)
    chosen = columns.choose(names, lambda column: [row[column] for row in sample], job)
    chosen |= chats.marking_columns(names)
    picked = (
        {role: list(map(itemgetter(column), block)) for role, column in chosen.items()}
        for block in chain([sample], rows)
    )
    yield from table_rows.read(names, chosen, picked, job)


def row_blocks(
    stream: io.BufferedReader, encoding: str, opening: str, name: str, separator: str | None = None
) -> Iterator[tuple[int, list[Row]]]:
    """Some rows at a time, each list with the number of its first line."""
    separator = separator or separators.choose(opening, None, name)
    text = io.TextIOWrapper(stream, encoding)
    reader: Any = None
    line, has_warned = 1, False
    rows: list[Row] = []
    try:
        first = text.readline().lstrip("\ufeff")
        if separators.DECLARATION.match(first):
            first = "\n"
        reader = separators.reader(chain([first], text), separator)
        while True:
            rows.extend(islice(reader, _ROWS_AT_ONCE))
            if not rows:
                return
            if not has_warned and reader.line_num >= line + len(rows):  # a cell spans lines
                has_warned = _warn_of_joined_rows(line, rows, separator, name)
            yield line, rows
            line, rows = reader.line_num + 1, []
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line + _lines(rows):,}: a quote is out of place or never closed "
            f"({error}). Mend the row, or read plain lines with --format text."
        ) from None
    except UnicodeError:
        with streams.decoding(encoding, name, reader.line_num if reader else 0):
            raise
    finally:
        with suppress(ValueError):
            text.detach()


def _warn_of_joined_rows(line: int, rows: list[Row], separator: str, name: str) -> bool:
    """Two stray quotes make one cell of the rows between them. That is legal CSV, so it is read."""
    # In prose a space follows a comma, or the line ends there: "Dear Ann,".
    ending = "(?! )" if max(map(len, rows)) > 2 else "[^ ]"
    mark, one_line = re.compile(re.escape(separator) + ending), re.compile(".+")
    for at, row in enumerate(rows):
        joined = separator.join(row)
        counts = (len(mark.findall(found[0])) for found in one_line.finditer(joined))
        are_rows = len(row) > 1 and "\n" in joined and all(n == len(row) - 1 for n in counts)
        if are_rows and len(one_line.findall(joined)) > 1:
            start = line + _lines(rows[:at])
            warnings.warn(
                f"{name}, lines {start:,} to {start + _lines([row]) - 1:,}: each looks like a "
                "row, but quotes join them into one, and so they are read. If the quotes "
                'belong to the text, write each as "" inside a quoted cell.',
                MarkoviaWarning,
                stacklevel=1,
            )
            return True
    return False


def _without_header(rows: list[Row], header: Row, job: Job) -> list[Row]:
    """Files that were joined have the header again."""
    if header not in rows:
        return rows
    job.tally.skipped["repeated headers"] += rows.count(header)
    return [row for row in rows if row != header]


def _lines(rows: list[Row]) -> int:
    return sum(1 + "".join(row).count("\n") for row in rows)


def _whole(line: int, rows: list[Row], width: int, job: Job) -> list[Row]:
    """The rows that are not blank, if each has a cell for each column."""
    if set(map(len, rows)) == {width} and all(map(any, rows)):
        return rows
    for at, row in enumerate(rows):
        if filled(row) and (len(row) < width or filled(row[width:])):
            raise InputError(
                f"{job.name}, line {line + _lines(rows[:at]):,}: the table's first row has "
                f"{width} {'cell' if width == 1 else 'cells'}, but this row has {len(row)}. Mend "
                "the row, delete any title above the table, or name the --separator. With "
                "--separator none, each line is one cell."
            )
    if width == 1 and job.column("state"):  # a spreadsheet writes a missing state as a blank line
        return [row if filled(row) else [""] for row in rows]
    return list(filter(filled, rows))
