"""Put a model in its place: never over another kind of file, and with no old text beside it."""

from __future__ import annotations

import glob
import os
import shutil
from contextlib import suppress
from pathlib import Path

from markovia.errors import ModelFileError
from markovia.storage import container


def work_folder(target: Path) -> Path:
    return target.with_name(f".{target.name}.work")


def check_place(path: str | os.PathLike[str]) -> None:
    """Refuse, before any long work, to write where it would fail or destroy something else."""
    target = Path(path)
    if target.name.lower().removesuffix(".gz").endswith((".json", ".arpa")):
        raise ModelFileError(
            f"Cannot save Markovia's format as {path}. Name an output that ends in .markov; "
            "export writes the other formats."
        )
    check_folder(path)
    is_ours = target.suffix == ".markov" or container.is_model_file(path)
    if target.is_file() and target.stat().st_size and not is_ours:
        raise occupied(path)


def check_folder(path: str | os.PathLike[str]) -> None:
    if path == "-":
        raise ModelFileError("A model cannot go to standard output. Name a file.")
    if not Path(path).parent.is_dir():
        raise ModelFileError(f"Cannot write {path}: there is no folder {Path(path).parent}.")


def occupied(path: str | os.PathLike[str]) -> ModelFileError:
    return ModelFileError(f"{path} exists and is not a model. Name another file, or delete it.")


def save(
    path: str | os.PathLike[str], packed: container.Packed, private: bool
) -> container.Origin | None:
    check_place(path)
    container.write(path, *packed, private=private)
    clear_leftovers(Path(path).resolve())
    return container.origin(path)


def clear_leftovers(target: Path) -> None:
    """What killed runs left may hold text that has since been forgotten."""
    for draft in target.parent.glob(f".{glob.escape(target.name[:100])}.*-????????.tmp"):
        from psutil import pid_exists

        process = draft.name.rsplit(".", 2)[1].partition("-")[0]
        with suppress(OSError, ValueError, OverflowError):
            if not pid_exists(int(process)):
                draft.unlink()
    if (folder := work_folder(target)).is_dir():
        from filelock import FileLock

        with suppress(OSError), FileLock(folder / "lock", timeout=0):  # a timeout is an OSError
            shutil.rmtree(folder)
