"""Cut a CSV or TSV file into rows of cells."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from markovia.common.errors import InputError, MarkoviaWarning
from markovia.readers import streams
from markovia.readers.input_file import InputFile
from markovia.readers.tables import separators
from markovia.readers.tables.headers import Row

_ROWS_AT_ONCE = 256


def row_blocks(file: InputFile, separator: str) -> Iterator[tuple[int, list[Row]]]:
    """Parse a CSV file in blocks, and yield `(line number of the first row, rows)` for each."""
    text = io.TextIOWrapper(file.stream, file.encoding)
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
                has_warned = _warn_of_joined_rows(line, rows, separator, file.name)
            yield line, rows
            line, rows = reader.line_num + 1, []
    except csv.Error as error:
        raise InputError(
            f"{file.name}, line {line + count_lines(rows):,}: a quote is out of place or never "
            f"closed ({error}). Mend the row, or read plain lines with --format text."
        ) from None
    except UnicodeError:
        with streams.decoding(file.encoding, file.name, reader.line_num if reader else 0):
            raise
    finally:
        with suppress(ValueError):
            text.detach()


def _warn_of_joined_rows(line: int, rows: list[Row], separator: str, name: str) -> bool:
    """Warn if two stray quotes seem to have merged several rows, and return whether it warned.

    That is legal CSV, so the rows are still read as they are written. `line` is the line number of
    the first row, and `name` is the file's name.
    """
    # In prose a space follows a comma, or the line ends there: "Dear Ann,".
    ending = "(?! )" if max(map(len, rows)) > 2 else "[^ ]"
    mark, one_line = re.compile(re.escape(separator) + ending), re.compile(".+")
    for at, row in enumerate(rows):
        joined = separator.join(row)
        counts = (len(mark.findall(found[0])) for found in one_line.finditer(joined))
        are_rows = len(row) > 1 and "\n" in joined and all(n == len(row) - 1 for n in counts)
        if are_rows and len(one_line.findall(joined)) > 1:
            start = line + count_lines(rows[:at])
            warnings.warn(
                f"{name}, lines {start:,} to {start + count_lines([row]) - 1:,}: each looks like a "
                "row, but quotes join them into one, and so they are read. If the quotes "
                'belong to the text, write each as "" inside a quoted cell.',
                MarkoviaWarning,
                stacklevel=1,
            )
            return True
    return False


def count_lines(rows: list[Row]) -> int:
    """How many lines of the file these rows took up."""
    return sum(1 + "".join(row).count("\n") for row in rows)
