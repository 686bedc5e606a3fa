"""The interface that the reader of each format implements.

To add a format, write a subclass of `Reader` in a new file under `formats/`:

    class DiaryReader(Reader):
        title, unit, is_private = "Diary", "entries", True

        def read(self, file, job):
            yield [Document(entry, source=job.name) for entry in file.text().split("---")]

Then list it in `registry.py`, with the clues by which its files are found:

    "diary": Format("diary.DiaryReader", suffixes=(".diary",)),
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from markovia.common.errors import InputError
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job
from markovia.readers.marking import marked
from markovia.text.document import Document

if TYPE_CHECKING:
    from markovia.readers.archives import Archive

# Readers yield lists, since passing each row on by itself would take longer than reading it.
Batches = Iterator[list[Any]]  # of `Document`s, or of sequences of states
Record = dict[str, Any]


class Reader:
    """Reads one format. A subclass overrides the methods for the input that it takes.

        input                         says whether it fits    reads it
        one file, text or binary      `recognises`            `read`
        JSON objects or CSV rows      `recognises_records`    `read_records`
        a folder, a zip or a tar      `claims`                `read_archive`

    A reader is asked only about input that fits one of its clues in the registry.

    Attributes:
        title: The format's name in messages, such as "Telegram".
        unit: What the tally counts, as in "Telegram messages". None if the reader does the
            counting itself.
        is_private: Whether everything in this format is private.
        is_table: Whether the format holds records, which another reader may recognise.
    """

    title: str
    unit: str | None = "documents"
    is_private = False
    is_table = False

    def recognises(self, file: InputFile) -> bool:
        """Whether the file is in this format, to judge by its `head` or its `opening`."""
        return True

    def read(self, file: InputFile, job: Job) -> Batches:
        """Yield the file's documents or sequences, a list at a time."""
        raise InputError(f"{job.name} is not as {self.title} exports it. Leave out --format.")

    def recognises_records(self, records: list[Record]) -> bool:
        """Whether a JSON file's first records are in this format. A lone object is one record."""
        return True

    def read_records(self, records: list[Record], job: Job) -> Iterable[Any]:
        """The documents or sequences in some records. A long file takes several calls."""
        raise NotImplementedError

    def claims(self, archive: Archive) -> set[str]:
        """The names of the files that belong to this format. No other reader opens those."""
        return set(archive.names)

    def read_archive(self, archive: Archive, job: Job) -> Batches:
        """Yield the documents or sequences in an archive of the files that were claimed."""
        raise NotImplementedError


def counted_and_marked(reader: Reader, batches: Iterable[list[Any]], job: Job) -> Batches:
    """Enter what a reader yields in the tally, and mark it if the format is private."""
    for batch in batches:
        if reader.is_private:
            job.note_private(f"it is a {reader.title} export")
            batch = [one if getattr(one, "private", False) else marked(one, True) for one in batch]
        if reader.unit and all(isinstance(one, Document) for one in batch[:1]):
            batch = job.counted(batch, f"{reader.title} {reader.unit}")
        elif reader.unit:
            job.tally.read[f"{reader.title} {reader.unit}"] += len(batch)
        yield batch


def read_record_blocks(reader: Reader, blocks: Iterable[list[Record]], job: Job) -> Batches:
    """Give a reader the records that it has recognised, a block at a time."""
    for records in blocks:
        with reporting_bad_entries(reader, job):
            batch = list(reader.read_records(records, job))
        yield from counted_and_marked(reader, [batch], job)


@contextmanager
def reporting_bad_entries(reader: Reader, job: Job) -> Iterator[None]:
    """Turn the error from a missing or odd field into an `InputError` that names the file."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, OSError) as error:
        problem = f"an entry has no {error}" if isinstance(error, KeyError) else error
        remedy = "Leave out --format, or export" if job.options.format else "Export"
        raise InputError(
            f"{job.name} is not as {reader.title} exports it: {problem}. {remedy} it again."
        ) from error
