"""Write a file whole or not at all, and let only one process at a time update it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from markovia.common.errors import ModelFileError


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn an `OSError`, such as a full disk, into a `ModelFileError` that names the path."""
    try:
        yield
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}. Nothing was changed."
        raise ModelFileError(message) from error


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise `ModelFileError` if no file could be written at this path."""
    target = Path(os.path.realpath(path))
    with writing(path):
        if not target.parent.is_dir():
            raise ModelFileError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
        if (Path(path).exists() or target.is_symlink()) and not target.is_file():
            raise ModelFileError(f"Cannot write {path}: it is not a regular file. Name a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise ModelFileError(f"Cannot write {path}: it is read-only. Nothing was changed.")
        if not os.access(target.parent, os.W_OK):
            raise ModelFileError(f"Cannot write {path}: its folder is read-only.")


@contextmanager
def replacing(
    path: str | os.PathLike[str], durable: bool = True, private: bool = False
) -> Iterator[BinaryIO]:
    """Yield a temporary file, which is renamed to `path` if the block ends without an error.

    A `durable` file is flushed to the disk first. Only its owner can read a `private` file.
    """
    check_writable(path)
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}-{os.urandom(4).hex()}.tmp")
    try:
        with writing(path):
            with draft.open("xb") as file:
                if private or target.exists():
                    draft.chmod(0o600 if private else target.stat().st_mode)
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def updating(path: str | os.PathLike[str]) -> Iterator[None]:
    """Hold a lock for `path`, so that only one process at a time reads, changes and rewrites it."""
    from filelock import FileLock

    target = Path(path).resolve()
    with writing(path):
        lock = FileLock(target.with_name(f".{target.name}.lock")).acquire()
    with lock:
        yield
