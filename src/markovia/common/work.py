"""How work runs: on threads, with progress reports, from a seed, and once only."""

from __future__ import annotations

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import suppress
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

from markovia.common.errors import MarkoviaError, MarkoviaWarning, OptionError, whole_number
from markovia.kernels.buffers import COMPILED

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with a stage's name, the work done, and the total if it is known.
progress: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar(
    "progress", default=None
)

_is_worker = ContextVar("is_worker", default=False)

_MOST_THREADS = 8  # beyond this, memory and the GIL set the pace
_SURELY_FREE = 1 << 28  # bytes; asking the system would take longer than small work
_SLOW_UNCOMPILED = 200_000  # tokens

_fresh_seeds: list[int] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_fresh_seeds.clear)


def seed_bits(seed: int | None) -> int:
    if seed is None:
        try:
            return _fresh_seeds.pop()
        except IndexError:  # one system call costs as much as a sentence
            _fresh_seeds.extend(memoryview(os.urandom(2048)).cast("Q"))
            return seed_bits(None)
    try:
        return seed.__index__() & 0xFFFF_FFFF_FFFF_FFFF
    except AttributeError:
        raise OptionError(f"seed must be a whole number, not {seed!r}.") from None


def report(stage: str, done: int, total: int | None = None) -> None:
    if listener := progress.get():
        listener(stage, done, total)


def warn_if_uncompiled(tokens: int) -> None:
    if not COMPILED and tokens > _SLOW_UNCOMPILED:
        warnings.warn(
            "Markovia was installed without a C compiler, so long work is many times slower. "
            "Install a compiler, then install Markovia again.",
            MarkoviaWarning,
            stacklevel=1,  # one place, so that Python shows it once
        )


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
    """Whether so many bytes fit in the budget, or else in what is free."""
    if budget:
        return size <= budget
    return size <= _SURELY_FREE or size <= free_memory()


def need_memory(size: int, work: str, remedy: str, budget: int | None = None) -> None:
    """Refuse work that would end in being killed."""
    if not has_room(size, budget):
        raise MarkoviaError(
            f"{work} takes about {size >> 20:,} MiB of memory, "
            f"and there are {(budget or free_memory()) >> 20:,}. {remedy}"
        )


def drained(held: deque[Item]) -> Iterator[Item]:
    """Each item is let go as it is given, so that its memory can be used again."""
    while held:
        yield held.popleft()


def on_one_thread(job: Callable[..., Result], *items: Any) -> Result:
    """Run a job that is itself one of several at once."""
    context = copy_context()
    context.run(_is_worker.set, True)
    return context.run(job, *items)


def thread_count() -> int:
    if _is_worker.get():
        return 1
    if setting := os.environ.get("MARKOVIA_THREADS"):
        return whole_number(
            "MARKOVIA_THREADS", int(setting) if setting.isdigit() else setting, 1, 1024
        )
    return min(os.cpu_count() or 1, _MOST_THREADS)


def in_parallel(
    stage: str,
    job: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int | None = None,
    *,
    few: bool = False,
) -> Iterator[Result]:
    """Yield each item's result in order. An error or Ctrl-C drops the items not yet begun.

    A thread is only worth starting for two items, unless they are `few` and large.
    """
    total = len(items) if isinstance(items, Sized) else None
    threads = threads or thread_count()
    waiting = iter(items)  # only a few run ahead of a slow reader
    first = list(islice(waiting, 2 * threads * (threads > 1)))
    threads, waiting = min(threads, len(first) // (2 - few)), chain(first, waiting)
    if threads <= 1:
        yield from _reported(stage, map(job, waiting), total)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield from in_order(stage, pool, job, waiting, 2 * threads, total)
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(
    stage: str,
    pool: Executor,
    job: Callable[[Item], Result],
    items: Iterable[Item],
    ahead: int,
    total: int | None = None,
) -> Iterator[Result]:
    """Run jobs in a pool, no more than `ahead` of the reader of their results."""

    def results() -> Iterator[Result]:
        waiting = iter(items)
        running = deque(pool.submit(job, item) for item in islice(waiting, ahead))
        while running:
            result = running.popleft().result()
            running.extend(pool.submit(job, item) for item in islice(waiting, 1))
            yield result

    return _reported(stage, results(), len(items) if isinstance(items, Sized) else total)


def _reported(stage: str, results: Iterator[Result], total: int | None) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        report(stage, done, total)
        yield result


class derived(Generic[Result]):
    """A cached property that only one thread computes. Each object has a lock of its own."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Result: ...
    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        values = vars(instance)
        name = self._compute.__name__
        with values.setdefault("_deriving", threading.RLock()):
            if name not in values:
                values[name] = self._compute(instance)
        return values[name]
