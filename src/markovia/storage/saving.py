"""Save a `.markov` file: check the path, write the file, and delete stale temporary files."""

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
    """Return the hidden folder where on-disk training keeps its files while building `target`."""
    return target.with_name(f".{target.name}.work")


def save(
    path: str | os.PathLike[str], packed: container.Packed, private: bool
) -> container.Origin | None:
    """Write a packed model or classifier. Only its owner can read a `private` one."""
    description, arrays = packed
    check_output(path, kind_described(description))
    container.write(path, description, arrays, private=private)
    clear_leftovers(Path(path).resolve())
    return container.origin(path)


def clear_leftovers(target: Path) -> None:
    """Delete the temporary files that killed processes left while they were writing `target`.

    They may contain text that the user has since removed from the model with `forget`.
    """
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
