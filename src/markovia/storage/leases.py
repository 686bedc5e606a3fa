"""Keep a mapped file's old bytes when another program rewrites the file. Linux only.

While we hold a read lease (see `man 2 fcntl`), the kernel makes anyone who opens the file for
writing wait, by default for up to 45 seconds. A thread notices that, copies the file to one without
a name, maps the copy at the very same address, and gives the lease up. The arrays that point into
the mapping never notice, even in the middle of a kernel.
"""

from __future__ import annotations

import fcntl
import io
import mmap
import os
import signal
import threading
import time
import warnings
import weakref
from contextlib import suppress
from pathlib import Path

from markovia.common.errors import MarkoviaWarning

_POLL_SECONDS = 0.1
_MAP_FIXED = 0x10  # the mmap module does not name it
_BLOCK = 1 << 24  # bytes copied at a time

_watches: set[_Watch] = set()


def mapped_under_lease(file: io.BufferedReader) -> memoryview:
    """Map a file, or raise `OSError` if no lease on it can be had."""
    lease = _take_lease(file.fileno())
    try:
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except BaseException:
        os.close(lease)
        raise
    _Watch(mapping, lease, Path(file.name).resolve()).start()
    return memoryview(mapping)


def _take_lease(descriptor: int) -> int:
    """Open the same file anew, under a lease that lasts until the new descriptor is closed."""
    lease = os.open(f"/proc/self/fd/{descriptor}", os.O_RDONLY)
    try:
        # The kernel announces a writer by a signal. SIGIO would end the process; SIGURG is ignored.
        fcntl.fcntl(lease, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError:
        os.close(lease)
        raise
    return lease


class _Watch:
    """Holds one mapping's lease until a writer comes or the mapping is no longer used."""

    def __init__(self, mapping: mmap.mmap, lease: int, path: Path) -> None:
        self._mapping = weakref.ref(mapping)
        self._lease = lease
        self._path = path

    def start(self) -> None:
        _watches.add(self)
        threading.Thread(target=self._wait, name="markovia-lease", daemon=True).start()

    def restart_after_fork(self) -> None:
        """A child inherits the mapping but not the thread, so it needs a lease of its own."""
        inherited = self._lease
        try:
            self._lease = _take_lease(inherited)
        except OSError:  # a writer is waiting already
            self._finish()
        else:
            os.close(inherited)
            self.start()

    def _wait(self) -> None:
        while self._mapping() is not None and not self._is_writer_waiting():
            time.sleep(_POLL_SECONDS)
        self._finish()

    def _is_writer_waiting(self) -> bool:
        return fcntl.fcntl(self._lease, fcntl.F_GETLEASE) != fcntl.F_RDLCK

    def _finish(self) -> None:
        try:
            mapping = self._mapping()
            if mapping is not None:
                self._move_to_copy(mapping)
        finally:
            _watches.discard(self)
            os.close(self._lease)

    def _move_to_copy(self, mapping: mmap.mmap) -> None:
        for folder in (self._path.parent, None):  # None is the system's temporary folder
            with suppress(OSError):
                _map_copy_over(mapping, self._lease, folder)
                return
        warnings.warn(
            f"{self._path} is being overwritten while it is open, and its old content could not "
            "be kept. Load it again before you use it.",
            MarkoviaWarning,
            stacklevel=1,
        )


def _map_copy_over(mapping: mmap.mmap, source: int, folder: Path | None) -> None:
    import ctypes
    import tempfile

    import numpy as np

    with tempfile.TemporaryFile(dir=folder) as copy:
        copied = 0
        while copied < len(mapping):
            sent = os.sendfile(copy.fileno(), source, copied, _BLOCK)
            if sent == 0:
                raise OSError("The writer's wait ran out, and the file has been cut short.")
            copied += sent
        address = np.frombuffer(mapping, np.uint8).ctypes.data
        map_file = ctypes.CDLL(None).mmap  # Python's own mmap cannot be given an address
        map_file.restype = ctypes.c_void_p
        placed = map_file(
            ctypes.c_void_p(address),
            ctypes.c_size_t(len(mapping)),
            mmap.PROT_READ,
            mmap.MAP_SHARED | _MAP_FIXED,
            copy.fileno(),
            ctypes.c_long(0),
        )
        if placed != address:
            raise OSError("The copy could not be mapped.")


def _restart_watches() -> None:
    for watch in list(_watches):
        watch.restart_after_fork()


os.register_at_fork(after_in_child=_restart_watches)
