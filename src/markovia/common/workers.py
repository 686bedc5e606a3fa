"""Run jobs on a team of workers: either threads of this process, or a Dask cluster."""

from __future__ import annotations

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from markovia.common.errors import MarkoviaError, OptionError, needing_extra
from markovia.common.pickling import by_reference
from markovia.common.threads import in_pool, on_one_thread, reported, thread_count, thread_pool

_TIMEOUT = 20  # seconds to wait for a scheduler, and then for its first worker


class Workers(NamedTuple):
    executor: Executor
    size: int  # the number of tasks that run at once
    memory: int | None = None  # the bytes that each task may use, if the workers have a limit

    def map(self, stage: str, job: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Yield `job(item)` for each item in order. A stream of items is read only as needed."""
        total = len(items) if isinstance(items, Sized) else None
        results = in_pool(self.executor, partial(on_one_thread, job), items, total or self.size + 1)
        return reported(stage, results, total)


@contextmanager
def threads(count: int) -> Iterator[Workers]:
    with thread_pool(count) as pool:
        yield Workers(pool, count)


@contextmanager
def dask(cluster: Any) -> Iterator[Workers]:
    """Connect to a Dask cluster, and yield its `Workers`.

    `cluster` is a Dask `Client` or `Cluster`, a scheduler's address, or "local" to start new
    workers on this machine.
    """
    with needing_extra("cluster"):
        distributed: Any = import_module("distributed")
    if not isinstance(cluster, str | distributed.Client | distributed.deploy.Cluster):
        raise OptionError(f"cluster must be 'local', an address or a Dask Client, not {cluster!r}.")

    with ExitStack() as stack:
        client: Any = cluster
        if cluster == "local":
            options = {"threads_per_worker": 1, "dashboard_address": None, "memory_limit": 0}
            options["silence_logs"] = logging.CRITICAL  # a task's error is raised here anyway
            local = distributed.LocalCluster(n_workers=thread_count(), host="127.0.0.1", **options)
            cluster = stack.enter_context(local)
        try:
            if not isinstance(cluster, distributed.Client):
                client = distributed.Client(cluster, timeout=_TIMEOUT, set_as_default=False)
                stack.enter_context(client)
            client.wait_for_workers(1, _TIMEOUT)
        except (OSError, ValueError) as error:
            message = f"No Dask scheduler with a worker answers at {cluster}: {error}"
            raise OptionError(message) from None
        known = client.scheduler_info(-1)["workers"].values()
        size = sum(one["nthreads"] for one in known)
        limits = [one["memory_limit"] // one["nthreads"] for one in known if one["memory_limit"]]
        try:
            yield Workers(_DaskExecutor(client), size, min(limits, default=None))
        except distributed.KilledWorker as error:
            raise MarkoviaError("Workers keep dying at one task. Try a lower --memory.") from error


def map_on_cluster(
    stage: str, job: Callable[[Any], Any], items: Iterable[Any], cluster: Any
) -> Iterator[Any]:
    """Run a short job for each item on Dask's workers, and yield the results in order."""
    with dask(cluster) as workers:
        # Several tasks wait for each worker, so that none is idle while results travel.
        yield from workers._replace(size=4 * workers.size).map(stage, job, items)


class _DaskExecutor(Executor):
    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, job: Callable[..., Any], /, *items: Any, **_: Any) -> Any:
        # The items travel inside the task. Scattered data would be lost if its worker died, and
        # Dask would search a list that is passed as an argument for the keys of other tasks.
        return self._client.submit(_Task(job, items), key=f"markovia-{os.urandom(12).hex()}")


class _Task:
    """A call of `job(*items)` for Dask to run. A saved model in `job` is sent as a file path."""

    def __init__(self, job: Callable[..., Any], items: tuple[Any, ...]) -> None:
        context = copy_context()
        context.run(by_reference.set, True)
        self._pickled_job = context.run(pickle.dumps, job)
        self._items = items

    def __call__(self) -> Any:
        return pickle.loads(self._pickled_job)(*self._items)
