"""Run jobs on several threads, and give their results in order."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from markovia.common.errors import whole_number
from markovia.common.progress import report

if TYPE_CHECKING:
    from concurrent.futures import Executor


_is_worker = ContextVar("is_worker", default=False)

_MOST_THREADS = 8  # More do not help, because memory and the GIL limit the speed.


def on_one_thread[Result](job: Callable[..., Result], *items: Any) -> Result:
    """Call `job(*items)` with `thread_count()` fixed at 1, as other jobs already use the cores."""
    context = copy_context()
    context.run(_is_worker.set, True)
    return context.run(job, *items)


def thread_count() -> int:
    """The number of threads to use: `MARKOVIA_THREADS` if it is set, or else one per core."""
    if _is_worker.get():
        return 1
    if setting := os.environ.get("MARKOVIA_THREADS"):
        count = int(setting) if setting.isdigit() else setting
        return whole_number("MARKOVIA_THREADS", count, 1, 1024)
    return min(os.cpu_count() or 1, _MOST_THREADS)


@contextmanager
def thread_pool(threads: int) -> Iterator[Executor]:
    """Yield a thread pool that cancels its waiting jobs when the block ends, as on Ctrl-C."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def in_parallel[Item, Result](
    stage: str,
    job: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int | None = None,
    *,
    few: bool = False,
) -> Iterator[Result]:
    """Yield `job(item)` for each item in order, and report the progress under the name `stage`.

    At most one thread is started for every two items. Pass `few=True` if the items are few and
    large, to allow a thread for each.
    """
    total = len(items) if isinstance(items, Sized) else None
    threads = threads or thread_count()
    waiting = iter(items)
    first = list(islice(waiting, 2 * threads)) if threads > 1 else []
    threads = min(threads, len(first) if few else len(first) // 2)
    if threads <= 1:
        yield from reported(stage, map(job, chain(first, waiting)), total)
        return
    with thread_pool(threads) as pool:
        yield from reported(stage, in_pool(pool, job, chain(first, waiting), 2 * threads), total)


def in_pool[Item, Result](
    pool: Executor, job: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Like `pool.map`, but at most `ahead` jobs are submitted before their results are taken."""
    waiting = iter(items)
    running = deque(pool.submit(job, item) for item in islice(waiting, ahead))
    while running:
        result = running.popleft().result()
        running.extend(pool.submit(job, item) for item in islice(waiting, 1))
        yield result


def reported[Result](
    stage: str, results: Iterator[Result], total: int | None = None
) -> Iterator[Result]:
    """Yield each of `results` unchanged, and report it as one step of progress in `stage`."""
    for done, result in enumerate(results, 1):
        report(stage, done, total)
        yield result
