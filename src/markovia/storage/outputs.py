"""Check that writing an output will destroy nothing. Every file that we write is checked here."""

from __future__ import annotations

import glob
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from markovia.common import atomic
from markovia.common.errors import ModelFileError
from markovia.storage.kinds import FileKind, marked_table

_MARKOV_FILES = (FileKind.MODEL, FileKind.COUNTS, FileKind.CLASSIFIER)
# What a kind of output may replace, besides a file of its own kind.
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
    if target.exists() and any(_reads(os.fspath(given), target) for given in inputs):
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


def _is_glob(given: str) -> bool:
    return bool(re.search(r"[*?[]", given)) and not os.path.lexists(given)


def _matches(given: str) -> list[Path]:
    """The files and folders that a name or a glob stands for."""
    names = glob.glob(given, recursive=True) if _is_glob(given) else [given]  # noqa: PTH207
    return list(map(Path, names))


def _reads(given: str, target: Path) -> bool:
    """Whether the input `given` (a file, folder, glob or "-") includes the existing file `target`.

    A link to the file, or another name for it, counts too.
    """
    from markovia.readers import archives, registry

    if given == "-":
        with suppress(OSError, ValueError):  # Standard input may be closed, or not be a file.
            return os.path.samestat(os.fstat(sys.stdin.fileno()), target.stat())
        return False
    read = []
    for match in _matches(given):
        if match.is_dir():
            names = archives.folder(str(match)).names
            read += [match / name for name in names if registry.has_known_suffix(name)]
        elif match.exists():
            read.append(match)
    return any(map(target.samefile, read))


def _would_be_read(target: Path, given: str) -> bool:
    """Whether a new file at `target` would later be read as part of the folder or glob `given`."""
    from markovia.readers import registry

    place = target.parent.resolve() / target.name
    if _is_glob(given) and _fits_glob(place, given):
        return True
    if given == "-" or not registry.has_known_suffix(place.name):
        return False
    return any(_is_visible_in(match.resolve(), place) for match in _matches(given))


def _fits_glob(place: Path, pattern: str) -> bool:
    """Whether a glob would match a file that may not exist yet."""
    folders, name = os.path.split(pattern)
    is_hidden = place.name.startswith(".") and not name.startswith(".")
    if is_hidden or not fnmatch(place.name, name):
        return False
    return any(folder.resolve() == place.parent for folder in _matches(folders))


def _is_visible_in(folder: Path, place: Path) -> bool:
    """Whether the path `place` is inside `folder`, and is not hidden or in a hidden subfolder."""
    if folder not in place.parents:
        return False
    return not any(part.startswith(".") for part in place.relative_to(folder).parts)
