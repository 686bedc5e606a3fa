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

    A reader is tried only on input that matches one of its clues in `registry.FORMATS`, such as a
    file suffix.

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
        """Whether the file is in this format, judging by `file.head` or `file.opening`."""
        return True

    def read(self, file: InputFile, job: Job) -> Batches:
        """Yield the file's documents or sequences, a list at a time."""
        raise InputError(f"{job.name} is not as {self.title} exports it. Leave out --format.")

    def recognises_records(self, records: list[Record]) -> bool:
        """Whether a JSON file's first records are in this format. A lone object is one record."""
        return True

    def read_records(self, records: list[Record], job: Job) -> Iterable[Any]:
        """Convert records to documents or sequences. This is called once per block of records."""
        raise NotImplementedError

    def claims(self, archive: Archive) -> set[str]:
        """Return the names of the archive's files in this format. Other readers skip them."""
        return set(archive.names)

    def read_archive(self, archive: Archive, job: Job) -> Batches:
        """Yield batches of documents or sequences. `archive` has only the files from `claims`."""
        raise NotImplementedError


def counted_and_marked(reader: Reader, batches: Iterable[list[Any]], job: Job) -> Batches:
    """Pass a reader's batches through, counting their items in `job.tally`.

    If everything in the reader's format is private, each item is also marked as private.
    """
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
    """Convert each block of records with `reader.read_records`, and yield it as a batch."""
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
