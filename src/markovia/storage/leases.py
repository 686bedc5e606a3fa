"""Keep a mapped file's old bytes when another program rewrites the file. Linux only.

While we hold a read lease (see `man 2 fcntl`), the kernel makes anyone who opens the file for
writing wait, by default for up to 45 seconds. A thread notices that, copies the file to one without
a name, maps the copy at the very same address, and gives the lease up. Arrays that point into the
mapping stay valid, even while compiled code is reading them.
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

# For the descriptor of each lease that we hold: the mapping that it protects, and the file's path.
_leases: dict[int, tuple[weakref.ref[mmap.mmap], Path]] = {}


def mapped_under_lease(file: io.BufferedReader) -> memoryview:
    """Map a file, or raise `OSError` if the system gives no lease on it."""
    lease = _take_lease(file.fileno())
    try:
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except BaseException:
        os.close(lease)
        raise
    _start_watching(lease, weakref.ref(mapping), Path(file.name).resolve())
    return memoryview(mapping)


def _take_lease(descriptor: int) -> int:
    """Open the same file again, under a lease that lasts until the new descriptor is closed."""
    lease = os.open(f"/proc/self/fd/{descriptor}", os.O_RDONLY)
    try:
        # The kernel announces a writer by a signal. SIGIO would end the process; SIGURG is ignored.
        fcntl.fcntl(lease, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError:
        os.close(lease)
        raise
    return lease


def _start_watching(lease: int, mapping: weakref.ref[mmap.mmap], path: Path) -> None:
    """Start a thread that releases the lease when a writer appears or the mapping is freed."""

    def watch() -> None:
        while mapping() is not None and fcntl.fcntl(lease, fcntl.F_GETLEASE) == fcntl.F_RDLCK:
            time.sleep(_POLL_SECONDS)
        _release(lease)

    _leases[lease] = mapping, path
    threading.Thread(target=watch, name="markovia-lease", daemon=True).start()


def _release(lease: int) -> None:
    """Give a lease up. If its mapping is still in use, move that to a copy of the file first."""
    reference, path = _leases[lease]
    try:
        if (mapping := reference()) is None:
            return
        for folder in (path.parent, None):  # None is the system's temporary folder
            with suppress(OSError):
                return _map_copy_over(mapping, lease, folder)
        warnings.warn(
            f"{path} is being overwritten while it is open, and its old content could not "
            "be kept. Load it again before you use it.",
            MarkoviaWarning,
            stacklevel=1,
        )
    finally:
        del _leases[lease]
        os.close(lease)


def _map_copy_over(mapping: mmap.mmap, source: int, folder: Path | None) -> None:
    """Copy the file `source` into `folder`, and map the copy at the address of `mapping`."""
    import tempfile
    from ctypes import CDLL, c_int, c_long, c_size_t, c_void_p

    import numpy as np

    with tempfile.TemporaryFile(dir=folder) as copy:
        copied = 0
        while copied < len(mapping):
            sent = os.sendfile(copy.fileno(), source, copied, _BLOCK)
            if sent == 0:
                raise OSError("The writer's wait ran out, and the file has been cut short.")
            copied += sent
        address = np.frombuffer(mapping, np.uint8).ctypes.data
        map_file = CDLL(None).mmap  # Python's own mmap cannot be given an address
        map_file.restype = c_void_p
        map_file.argtypes = [c_void_p, c_size_t, c_int, c_int, c_int, c_long]
        flags = mmap.MAP_SHARED | _MAP_FIXED
        if map_file(address, len(mapping), mmap.PROT_READ, flags, copy.fileno(), 0) != address:
            raise OSError("The copy could not be mapped.")


def _renew_leases() -> None:
    """Take new leases in a forked child, which inherits the mappings but not their threads."""
    for inherited in list(_leases):
        try:
            lease = _take_lease(inherited)
        except OSError:  # a writer is waiting already
            _release(inherited)
        else:
            _start_watching(lease, *_leases.pop(inherited))
            os.close(inherited)


os.register_at_fork(after_in_child=_renew_leases)
