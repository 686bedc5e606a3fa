"""Find how much memory is free, and refuse work that would not fit in it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from markovia.common.errors import MarkoviaError

_SURELY_FREE = 1 << 28  # bytes; for less, asking the system would take longer than the work


def free_memory() -> int:
    """The bytes that this process may still take, within a container's limit and `ulimit -v`."""
    from pathlib import Path

    import psutil

    process = psutil.Process()
    used = process.memory_info()
    free: int = psutil.virtual_memory().available
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):  # psutil is blind to containers
        with suppress(OSError, ValueError):
            free = min(free, int(Path("/sys/fs/cgroup", limit).read_text()))
    if hasattr(process, "rlimit"):
        most_addresses = process.rlimit(psutil.RLIMIT_AS)[0]
        if most_addresses != psutil.RLIM_INFINITY:
            free = min(free, max(0, most_addresses - used.vms))
    return free


def has_room(size: int, budget: int | None = None) -> bool:
    """Whether `size` bytes fit in the budget or, if there is none, in the free memory."""
    if budget:
        return size <= budget
    return size <= _SURELY_FREE or size <= free_memory()


def need_memory(size: int, work: str, remedy: str, budget: int | None = None) -> None:
    """Raise an error unless `size` bytes fit in `budget` or, without one, in the free memory.

    The message begins with `work`, such as "Writing markovify's JSON", and ends with `remedy`.
    """
    if not has_room(size, budget):
        raise MarkoviaError(
            f"{work} takes about {size >> 20:,} MiB of memory, "
            f"and there are {(budget or free_memory()) >> 20:,}. {remedy}"
        )


def drained[Item](held: deque[Item]) -> Iterator[Item]:
    """Remove and yield the items one by one, so that each one's memory can be freed early."""
    while held:
        yield held.popleft()
