"""Who runs the stages: this process's threads, or Dask's workers. Both are `Executor`s."""

from __future__ import annotations

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from markovia.common.errors import MarkoviaError, OptionError, needing_extra
from markovia.common.pickling import by_reference
from markovia.common.threads import in_order, on_one_thread, thread_count

_PATIENCE = 20  # seconds, for a scheduler and its first worker


class Workers(NamedTuple):
    executor: Executor
    size: int  # tasks that run at once
    memory: int | None = None  # that each has, where the workers say

    def map(self, stage: str, job: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        return in_order(
            stage,
            self.executor,
            partial(on_one_thread, job),
            items,
            len(items) if isinstance(items, Sized) else self.size + 1,
        )


@contextmanager
def threads(count: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(pool, count)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def dask(cluster: Any) -> Iterator[Workers]:
    """From a `Client`, a scheduler's address, or "local"."""
    with needing_extra("cluster"):
        distributed: Any = import_module("distributed")

    with ExitStack() as stack:
        client = cluster
        if cluster == "local":
            count = thread_count()
            options = {"threads_per_worker": 1, "dashboard_address": None, "memory_limit": 0}
            options["silence_logs"] = logging.CRITICAL  # a task's error is raised here anyway
            cluster = stack.enter_context(
                distributed.LocalCluster(n_workers=count, host="127.0.0.1", **options)
            )
        elif not isinstance(cluster, str | distributed.Client | distributed.deploy.Cluster):
            raise OptionError(
                f"cluster must be 'local', an address or a Dask Client, not {cluster!r}."
            )
        try:
            if not isinstance(client, distributed.Client):
                client = stack.enter_context(
                    distributed.Client(cluster, timeout=_PATIENCE, set_as_default=False)
                )
            client.wait_for_workers(1, _PATIENCE)
        except (OSError, ValueError) as error:
            raise OptionError(
                f"No Dask scheduler with a worker answers at {cluster}: {error}"
            ) from None
        known = client.scheduler_info(-1)["workers"].values()
        limits = [one["memory_limit"] // one["nthreads"] for one in known if one["memory_limit"]]
        try:
            yield Workers(
                _Dask(client), sum(one["nthreads"] for one in known), min(limits, default=None)
            )
        except distributed.KilledWorker as error:
            raise MarkoviaError("Workers keep dying at one task. Try a lower --memory.") from error


def map_on_cluster(
    stage: str, job: Callable[[Any], Any], items: Iterable[Any], cluster: Any
) -> Iterator[Any]:
    """Run a short job for each item on Dask's workers, and yield the results in order."""
    with dask(cluster) as workers:
        # Several tasks wait for each worker, so that none is idle while results travel.
        yield from workers._replace(size=4 * workers.size).map(stage, job, items)


class _Dask(Executor):
    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, job: Callable[..., Any], /, *items: Any, **_: Any) -> Any:
        # Scattered data would be lost with its worker, and Dask would search a bare list for keys.
        return self._client.submit(_Task(job, items), key=f"markovia-{os.urandom(12).hex()}")


class _Task:
    """A job and its items. A saved model in the job travels as a reference to its file."""

    def __init__(self, job: Callable[..., Any], items: tuple[Any, ...]) -> None:
        context = copy_context()
        context.run(by_reference.set, True)
        self._pickled_job = context.run(pickle.dumps, job)
        self._items = items

    def __call__(self) -> Any:
        return pickle.loads(self._pickled_job)(*self._items)
