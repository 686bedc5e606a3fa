"""The one guard for every file that a command or a method writes.

An output replaces only an earlier output of its own kind, and never an input. Call `check_output`
before any long work. The writers call it again, since the kind may only be known by then.
"""

from __future__ import annotations

import glob
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from markovia.common import atomic
from markovia.common.errors import ModelFileError
from markovia.storage.kinds import FileKind, marked_table

_MARKOV_FILES = (FileKind.MODEL, FileKind.COUNTS, FileKind.CLASSIFIER)
_ALSO_REPLACES = {
    FileKind.MODEL: (FileKind.COUNTS, FileKind.DAMAGED),
    FileKind.CLASSIFIER: (FileKind.DAMAGED,),
    FileKind.MARKOVIFY: (FileKind.MARKOVIFY_COUNTS,),
}
_LOSES_TEXT = ((FileKind.MODEL, FileKind.COUNTS), (FileKind.MARKOVIFY, FileKind.MARKOVIFY_COUNTS))


def check_output(
    path: str | os.PathLike[str], kind: FileKind, inputs: Sequence[str | os.PathLike[str]] = ()
) -> None:
    """Raise `ModelFileError` if writing a file would fail or would destroy something.

    An output may replace only an earlier output of its own kind, and never an input. `save` and
    `export` make this check themselves. Call it before long work, to find out early.

    Args:
        path: The file that is to be written.
        kind: What it will hold. `FileKind.OTHER` may replace only an empty file.
        inputs: The files, folders and globs that the work reads. `-` is standard input.
    """
    if os.fspath(path) == "-":
        raise ModelFileError("A model cannot go to standard output. Name a file.")
    if os.fspath(path).endswith(("/", os.sep)):
        raise ModelFileError(f"Cannot write {path}: that names a folder. Name a file.")
    atomic.check_writable(path)
    target = Path(path)
    conflict = _conflict(target, kind)
    if any(_is_read(target, os.fspath(given)) for given in inputs):
        reason = f"is read. It {conflict}" if conflict else "is read"
        raise ModelFileError(f"That would overwrite {path}, which {reason}. Name another file.")
    if conflict:
        raise ModelFileError(f"{path} {conflict}. Name another file, or delete it first.")
    for given in inputs:
        if _would_be_read(target, os.fspath(given)):
            raise ModelFileError(
                f"{path} would become part of the input {given}, and be read with it from now on. "
                "Name a file outside it."
            )
    name = target.name.lower().removesuffix(".gz")
    if kind in _MARKOV_FILES and name.endswith((".json", ".arpa")):
        raise ModelFileError(
            f"Cannot save Markovia's format as {path}. Name an output that ends in .markov; "
            "export writes the other formats."
        )


def write_output(path: str | os.PathLike[str], kind: FileKind, text: str) -> None:
    """Write a page, a picture or a table whole or not at all, if `check_output` allows it.

    Args:
        path: The file to write.
        kind: What the text is, such as `FileKind.PICTURE` for the result of `to_svg`.
        text: The content, which is written as UTF-8.
    """
    check_output(path, kind)
    if kind is FileKind.TABLE:
        text = marked_table(text)
    with atomic.replacing(path) as file:
        file.write(text.encode(errors="replace"))


def _conflict(target: Path, kind: FileKind) -> str | None:
    """Why a file of this kind may not replace what is at `target`, or None if it may."""
    if not target.exists() or target.stat().st_size == 0:
        return None
    found = FileKind.of(target)
    if found is FileKind.OTHER:
        if kind is FileKind.OTHER:
            return "exists already"
        return f"exists and is not {'a model' if kind in _MARKOV_FILES else kind.value}"
    if found is kind or found in _ALSO_REPLACES.get(kind, ()):
        return None
    if (found, kind) in _LOSES_TEXT:
        return f"is {found.value}, which bare counts would lose"
    return f"is {found.value}, not {kind.value}"


def _is_read(target: Path, given: str) -> bool:
    if not target.exists():
        return False
    identity = target.stat()
    return any(os.path.samestat(identity, one) for one in _read_for(given))


def _is_glob(given: str) -> bool:
    return bool(re.search(r"[*?[]", given)) and not os.path.lexists(given)


def _matches(given: str) -> list[Path]:
    """The files and folders that a name or a glob stands for."""
    names = glob.glob(given, recursive=True) if _is_glob(given) else [given]  # noqa: PTH207
    return list(map(Path, names))


def _read_for(given: str) -> Iterator[os.stat_result]:
    """The identity of each file that is read for an input, by whatever link it is reached."""
    from markovia.readers import archives, registry

    if given == "-":
        with suppress(OSError, ValueError):  # it is closed, or is no file
            yield os.fstat(sys.stdin.fileno())
        return
    for match in _matches(given):
        if match.is_dir():
            names = filter(registry.has_known_suffix, archives.folder(str(match)).names)
            yield from ((match / name).stat() for name in names)
        elif match.exists():
            yield match.stat()


def _would_be_read(target: Path, given: str) -> bool:
    """Whether a file written at `target` would be found in an input that is a folder or a glob."""
    from markovia.readers import registry

    if given == "-":
        return False
    place = target.parent.resolve() / target.name
    if _is_glob(given) and _fits_glob(place, given):
        return True
    if not registry.has_known_suffix(place.name):
        return False
    return any(_is_visible_in(match.resolve(), place) for match in _matches(given))


def _fits_glob(place: Path, pattern: str) -> bool:
    """Whether a glob would match a file that may not exist yet."""
    folders, name = os.path.split(pattern)
    if place.name.startswith(".") and not name.startswith("."):
        return False
    if not fnmatch(place.name, name):
        return False
    return any(folder.resolve() == place.parent for folder in _matches(folders))


def _is_visible_in(folder: Path, place: Path) -> bool:
    """Hidden files and folders are passed over when a folder is read."""
    if folder not in place.parents:
        return False
    return not any(part.startswith(".") for part in place.relative_to(folder).parts)


write_text = write_output
