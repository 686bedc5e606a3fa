"""Run jobs on several threads, and give their results in order."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from markovia.common.errors import whole_number

if TYPE_CHECKING:
    from concurrent.futures import Executor

from markovia.common.progress import report

Item = TypeVar("Item")
Result = TypeVar("Result")

_is_worker = ContextVar("is_worker", default=False)

_MOST_THREADS = 8  # beyond this, memory and the GIL set the pace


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
