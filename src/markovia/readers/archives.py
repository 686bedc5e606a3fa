"""Folders, zips and tars, each as a list of files. Nothing is unpacked to disk."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from markovia.common.errors import InputError
from markovia.readers import streams
from markovia.readers.input_file import InputFile
from markovia.readers.registry import has_known_suffix, readers_of_members


class Archive(NamedTuple):
    path: str
    names: list[str]  # sorted, with / between folders
    open: Callable[[str], AbstractContextManager[io.BufferedReader]]
    is_packed: bool

    def label(self, name: str) -> str:
        return f"{self.path}/{name}" if self.is_packed else str(Path(self.path, name))


def _is_hidden(part: str) -> bool:
    return part == "__MACOSX" or (part.startswith(".") and part not in (".", ".."))


def _visible(names: Iterable[str]) -> list[str]:
    return sorted({name for name in names if not any(map(_is_hidden, name.split("/")))})


def folder(path: str, deep: bool = True) -> Archive:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.")

    names: list[str] = []
    for parent, folders, files in os.walk(path, onerror=refuse):
        folders[:] = [name for name in folders if deep and not _is_hidden(name)]
        # Names are joined as strings, since making a Path costs as much as reading a small file.
        inner = "".join(f"{part}/" for part in Path(parent).relative_to(path).parts)
        names += (inner + name for name in files if os.path.isfile(f"{parent}/{name}"))  # noqa: PTH113
    return Archive(path, _visible(names), lambda name: streams.opened(f"{path}/{name}"), False)


@contextmanager
def opened(file: InputFile) -> Iterator[Archive]:
    """Open a zip or a tar."""
    import tarfile
    import zipfile

    name, stream = file.name, file.stream
    try:
        if file.head.startswith(b"PK"):
            seekable = stream if stream.seekable() else io.BytesIO(stream.read())
            with zipfile.ZipFile(seekable) as zipped:
                yield _zipped(name, zipped)
            return
        # A tar can only be read in order, so its text is held until its kind is known.
        held: dict[str, Any] = {}
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                if member.isreg() and not member.issparse():
                    wanted = has_known_suffix(member.name) or any(readers_of_members([member.name]))
                    held[member.name] = tar.extractfile(member).read() if wanted else b""  # type: ignore[union-attr]
            if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:  # no closing block
                raise tarfile.ReadError("unexpected end of data")
        stream.read()  # to the checksum of a compressed one
        yield Archive(
            name, _visible(held), lambda one: streams.buffered(io.BytesIO(held[one])), True
        )
    except (zipfile.BadZipFile, tarfile.TarError, NotImplementedError, UnicodeDecodeError) as error:
        raise streams.damaged(name, error) from error


def _zipped(name: str, zipped: Any) -> Archive:
    entries = {
        entry.filename: entry for entry in zipped.infolist() if not entry.filename.endswith("/")
    }
    packed = unpacked = 0

    def open_entry(member: str) -> io.BufferedReader:
        nonlocal packed, unpacked
        entry = entries[member]
        if entry.flag_bits & 1:
            raise InputError(f"{name} needs a password. Unpack it, and name the folder.")
        packed = min(packed + entry.compress_size, zipped.start_dir)
        unpacked += entry.file_size  # zipfile reads no more than this
        streams.check_expansion(name, packed, unpacked)
        return streams.buffered(zipped.open(entry))

    return Archive(name, _visible(entries), open_entry, True)
