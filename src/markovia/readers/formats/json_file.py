"""Read a JSON file: a service's export if a reader recognises it, or else a table of records."""

from contextlib import suppress

from markovia.common.errors import InputError
from markovia.readers import registry
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job
from markovia.readers.reader import Batches, Reader, read_record_blocks
from markovia.readers.tables import json_records, json_shapes


class JsonReader(Reader):
    title, unit, is_table = "JSON", None, True

    def read(self, file: InputFile, job: Job) -> Batches:
        value = json_records.parse(file.text(), job.name)
        if isinstance(value, str) and value.startswith(("{", "[")):  # JSON that was dumped twice
            with suppress(InputError):
                value = json_records.parse(value, job.name)
        if isinstance(value, dict):
            if "state_size" in value and "chain" in value:
                raise InputError(f"{job.name} is a markovify model, not text. Open it with load.")
            if reader := registry.reader_of_records([value], job.options.format):
                return read_record_blocks(reader, [[value]], job)
        return json_records.read_rows(json_shapes.rows_of(value, job), job)
