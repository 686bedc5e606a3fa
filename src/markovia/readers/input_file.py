"""`InputFile` wraps an open file, so that a reader can peek at it and read bytes or text."""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from markovia.common.errors import InputError
from markovia.readers import streams
from markovia.readers.job import Job

COMPRESSED = (".gz", ".bz2", ".xz")


def suffix_of(name: str) -> str:
    """The suffix that tells a file's format: `.csv` for both `a.CSV` and `a.csv.gz`."""
    stem, suffix = os.path.splitext(name.lower())  # noqa: PTH122
    return os.path.splitext(stem)[1] if suffix in COMPRESSED else suffix  # noqa: PTH122


class InputFile:
    """One file, from the disk, an archive or standard input.

    Attributes:
        name: The file's name, as used in messages and in `Document.source`.
        stream: Its bytes, decompressed. Looking at `head` or `opening` consumes none of them.
        head: Its first bytes, up to 4 MiB.
        folder: The folder that holds it, if the user named the file itself.
    """

    def __init__(self, stream: io.BufferedReader, job: Job, folder: Path | None = None) -> None:
        self.name, self.stream, self.folder, self._job = job.name, stream, folder, job
        self.head = stream.peek()

    @cached_property
    def encoding(self) -> str:
        """The encoding that the user named, or else the one detected in `head`."""
        if self.head.startswith(b"%PDF-"):
            raise InputError(f"{self.name} is a PDF. Save or export it as plain text.")
        if self._job.options.encoding:
            return self._job.options.encoding
        encoding = streams.detect(self.head, self.name)
        if not encoding.lower().startswith("utf"):
            self._job.tally.read[f"files taken to be in {encoding}"] += 1
        return encoding

    @cached_property
    def opening(self) -> str:
        """The beginning of the text, from up to 256 KiB of the file."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        with streams.decoding(self.encoding, self.name):
            return decoder.decode(self.head[: 1 << 18]).lstrip("\ufeff")

    def is_archive(self) -> bool:
        """Whether the file is a zip or a tar."""
        is_tar = self.head[257:262] == b"ustar" and b"\0" in self.head[:100]
        return is_tar or self.head.startswith((b"PK\3\4", b"PK\5\6"))

    def text(self) -> str:
        """Read the whole file as text."""
        return streams.decode(self.stream.read(), self.encoding, self.name)

    def line_batches(self) -> Iterator[tuple[int, list[str]]]:
        """Yield `(number of lines already yielded, next lines)`, about a megabyte at a time."""
        done = 0
        for block in streams.text_blocks(self.stream, self.encoding, self.name):
            if "\r" in block:
                block = block.replace("\r\n", "\n").replace("\r", "\n")
            lines = block.removesuffix("\n").split("\n")
            yield done, lines
            done += len(lines)
