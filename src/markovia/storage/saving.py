"""Put a model in its place: never over another kind of file, and with no old text beside it."""

from __future__ import annotations

import glob
import os
import shutil
from contextlib import suppress
from pathlib import Path

from markovia.storage import container
from markovia.storage.kinds import kind_described
from markovia.storage.outputs import check_output


def work_folder(target: Path) -> Path:
    return target.with_name(f".{target.name}.work")


def save(
    path: str | os.PathLike[str], packed: container.Packed, private: bool
) -> container.Origin | None:
    description, arrays = packed
    check_output(path, kind_described(description))
    container.write(path, description, arrays, private=private)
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
