"""Open a folder, a zip or a tar as a list of files. Nothing is unpacked to disk."""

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
    """The files in a folder, a zip or a tar, without the hidden ones.

    Attributes:
        path: The archive's path, as shown in messages.
        names: The files' names, sorted, with `/` between folders.
        open: Takes one of those names, and opens the file as bytes.
        is_packed: Whether it is a zip or a tar, and not a folder.
    """

    path: str
    names: list[str]
    open: Callable[[str], AbstractContextManager[io.BufferedReader]]
    is_packed: bool

    def label(self, name: str) -> str:
        """Return the full path of a file in the archive, for messages and `Document.source`."""
        return f"{self.path}/{name}" if self.is_packed else str(Path(self.path, name))


def _is_hidden(part: str) -> bool:
    return part == "__MACOSX" or (part.startswith(".") and part not in (".", ".."))


def _visible(names: Iterable[str]) -> list[str]:
    return sorted({name for name in names if not any(map(_is_hidden, name.split("/")))})


def folder(path: str, deep: bool = True) -> Archive:
    """Return a folder's files as an `Archive`. With `deep`, files in subfolders are included."""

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
        # A tar can only be read in order, so the files that may be needed are held in memory.
        held: dict[str, Any] = {}
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                if member.isreg() and not member.issparse():
                    wanted = has_known_suffix(member.name) or any(readers_of_members([member.name]))
                    held[member.name] = tar.extractfile(member).read() if wanted else b""  # type: ignore[union-attr]
            if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:  # no closing block
                raise tarfile.ReadError("unexpected end of data")
        stream.read()  # a compressed tar's checksum is tested only at its end
        yield Archive(
            name, _visible(held), lambda one: streams.buffered(io.BytesIO(held[one])), True
        )
    except (zipfile.BadZipFile, tarfile.TarError, NotImplementedError, UnicodeDecodeError) as error:
        raise streams.damaged(name, error) from error


def _zipped(name: str, zipped: Any) -> Archive:
    packed = unpacked = 0

    def open_entry(member: str) -> io.BufferedReader:
        nonlocal packed, unpacked
        entry = zipped.getinfo(member)
        if entry.flag_bits & 1:
            raise InputError(f"{name} needs a password. Unpack it, and name the folder.")
        packed = min(packed + entry.compress_size, zipped.start_dir)
        unpacked += entry.file_size  # zipfile reads no more than this
        streams.check_expansion(name, packed, unpacked)
        return streams.buffered(zipped.open(entry))

    names = (member for member in zipped.namelist() if not member.endswith("/"))
    return Archive(name, _visible(names), open_entry, True)
