"""Read JSON Lines, which has a record on each line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from markovia.readers.input_file import InputFile
from markovia.readers.job import Job
from markovia.readers.reader import Batches, Reader
from markovia.readers.tables.json_records import parse, read_rows


class JsonLinesReader(Reader):
    title, unit, is_table = "JSON Lines", None, True

    def recognises(self, file: InputFile) -> bool:
        return not file.opening.lstrip().startswith("[")

    def read(self, file: InputFile, job: Job) -> Batches:
        return read_rows(chain.from_iterable(_parsed_blocks(file)), job)


def _parsed_blocks(file: InputFile) -> Iterator[list[Any]]:
    for done, lines in file.line_batches():
        rows, filled = [], list(filter(str.strip, lines))
        with suppress(ValueError, RecursionError):
            rows = json.loads(f"[{','.join(filled)}]")  # twice as fast as line by line
        if len(rows) != len(filled):  # parse line by line, so that an error can name its line
            numbered = enumerate(lines, done)
            rows = [parse(line, file.name, at) for at, line in numbered if line.strip()]
        yield rows
