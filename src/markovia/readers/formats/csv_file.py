"""Read CSV and TSV, which may have title rows above the header, as spreadsheets do."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter

from markovia.common.errors import InputError
from markovia.readers import chats, registry
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job
from markovia.readers.reader import Batches, Reader, read_record_blocks
from markovia.readers.tables import columns, headers, separators, table_rows
from markovia.readers.tables.column_names import plain
from markovia.readers.tables.delimited import count_lines, row_blocks
from markovia.readers.tables.headers import Row, filled


class CsvReader(Reader):
    title, unit, is_table = "CSV", None, True

    def read(self, file: InputFile, job: Job) -> Batches:
        opening = file.opening
        separator = separators.choose(opening, job.options.separator, job.name)
        blocks = row_blocks(file, separator)
        line, sample = next(blocks, (1, []))
        if not any(map(filled, sample)):
            return
        at, has_header = headers.find_first_row(sample, job)
        names = sample[at] if has_header else [str(n + 1) for n in range(len(sample[at]))]
        if not has_header and not job.options.separator and len(names) > 1:
            separators.refuse_punctuation(separator, opening, job.name)
        if not has_header and not job.column("state"):
            evidence = chats.evidence_in_lines(opening) or chats.evidence_in_rows(sample)
            job = job.private_because(evidence)
        while len(names) > 1 and not names[-1].strip():
            names = names[:-1]
        above = sample[: at + has_header]
        blocks = chain([(line + count_lines(above), sample[len(above) :])], blocks)
        rows = (_checked_rows(line, block, len(names), job) for line, block in blocks)
        if has_header and len(names) > 1:
            rows = (_without_header(block, above[-1], job) for block in rows)
        yield from _read_rows(names, rows, job)


def _read_rows(names: list[str], blocks: Iterator[list[Row]], job: Job) -> Batches:
    """Read the rows below the header, as a service's export, an event log or a table of texts."""
    keys = list(map(plain, names))
    if reader := registry.reader_of_columns(set(keys), job.options.format):
        records = ([dict(zip(keys, row, strict=False)) for row in rows] for rows in blocks)
        return read_record_blocks(reader, records, job)
    if job.column("state"):
        return table_rows.read_events(names, (zip(*rows, strict=False) for rows in blocks), job)
    sample = next(blocks)
    chosen = columns.choose(names, lambda column: [row[column] for row in sample], job)
    picked = (
        {role: list(map(itemgetter(column), rows)) for role, column in chosen.items()}
        for rows in chain([sample], blocks)
    )
    return table_rows.read_texts(names, chosen, picked, job)


def _without_header(rows: list[Row], header: Row, job: Job) -> list[Row]:
    """Drop the rows that repeat the header, as they do where files have been joined."""
    if header not in rows:
        return rows
    job.tally.skipped["repeated headers"] += rows.count(header)
    return [row for row in rows if row != header]


def _checked_rows(line: int, rows: list[Row], width: int, job: Job) -> list[Row]:
    """Return the rows that are not blank, raising `InputError` if one does not have `width` cells.

    Extra cells are allowed if they are empty. `line` is the first row's line number, for the error.
    """
    if set(map(len, rows)) == {width} and all(map(any, rows)):
        return rows
    for at, row in enumerate(rows):
        if filled(row) and (len(row) < width or filled(row[width:])):
            raise InputError(
                f"{job.name}, line {line + count_lines(rows[:at]):,}: the table's first row has "
                f"{width} {'cell' if width == 1 else 'cells'}, but this row has {len(row)}. Mend "
                "the row, delete any title above the table, or name the --separator. With "
                "--separator none, each line is one cell."
            )
    if width == 1 and job.column("state"):  # a spreadsheet writes a missing state as a blank line
        return [row if filled(row) else [""] for row in rows]
    return list(filter(filled, rows))
