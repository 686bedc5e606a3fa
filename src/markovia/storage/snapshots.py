"""Keep a file's bytes as they were when it was opened, whatever is done to it afterwards.

Markovia replaces a file by renaming a new one over it, which disturbs no reader. But `cp` rewrites
a file in place, and a process that has it mapped then reads the new bytes, or is killed by SIGBUS.
Windows forbids that, and also forbids renaming over a mapped file. So:

    the file is          its bytes are
    small                copied into memory
    large, on Linux      mapped under a lease, and copied only if a writer comes (`leases.py`)
    large, with no lease copied into memory if there is room, and otherwise simply mapped
"""

from __future__ import annotations

import io
import mmap
import os
import sys
from contextlib import suppress

from markovia.common.memory import free_memory

SMALL = 16 << 20  # bytes; copying this much takes about 2 ms


def mapped(file: io.BufferedReader) -> memoryview:
    """Memory-map a file read-only. This is safe only if nothing else will write to the file."""
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def snapshot(file: io.BufferedReader, room: int | None = None) -> memoryview:
    """Return a non-empty file's bytes, if possible in a form that later writes cannot change.

    `room` is the most memory that the copy of a large file may take: by default, half of what is
    free.
    """
    size = os.fstat(file.fileno()).st_size
    if size <= SMALL:
        return _copied(file, size)
    if sys.platform == "linux":
        from markovia.storage import leases

        with suppress(OSError):  # the file is another user's, or its file system has no leases
            return leases.mapped_under_lease(file)
    if size <= (free_memory() // 2 if room is None else room):
        return _copied(file, size)
    return mapped(file)


def _copied(file: io.BufferedReader, size: int) -> memoryview:
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    if sys.platform == "linux":
        with suppress(OSError):  # large pages fill three times as fast, where there are any
            memory.madvise(mmap.MADV_HUGEPAGE)
    file.readinto(memory)
    return memoryview(memory).toreadonly()
