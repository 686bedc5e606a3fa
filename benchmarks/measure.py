"""Timing, and the tables that are printed."""

import gc
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

Job = Callable[[], object]

MARKOVIA = str(Path(sys.executable).with_name("markovia"))


def seconds(job: Job) -> float:
    gc.collect()
    start = time.perf_counter()
    result = job()
    elapsed = time.perf_counter() - start
    del result  # freeing it is not part of the job
    return elapsed


def in_turn(*jobs: Job, rounds: int) -> list[float]:
    """Each job's median time, with the jobs taking turns so that noise falls on all alike."""
    times = [[seconds(job) for job in jobs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def repeated(call: Job, times: int) -> Job:
    def job() -> None:
        for _ in range(times):
            call()

    return job


def process(*command: object, stdin: Path | None = None) -> Job:
    """A whole process, with cached bytecode as an installed package has."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def job() -> None:
        with Path(stdin or os.devnull).open("rb") as source:
            quiet = subprocess.DEVNULL
            arguments = list(map(str, command))
            subprocess.run(
                arguments, stdin=source, stdout=quiet, stderr=quiet, env=environment, check=True
            )

    return job


def python(code: str) -> Job:
    return process(sys.executable, "-c", code)


def peak_bytes(code: str) -> int:
    """The peak resident memory of a fresh process, on Linux."""
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return 1024 * int(subprocess.check_output([sys.executable, "-c", f"{code}\n{report}"]))


def heading(title: str, peer: str) -> None:
    print(f"\n| {title} | Markovia | {peer} | ratio | floor |\n|---|--:|--:|--:|--:|")


def row(work: str, ours: float, theirs: float, floor: float | None, unit: str = "s") -> None:
    """Smaller figures are better, so a ratio above one is in Markovia's favour."""
    ratio = theirs / ours
    verdict = "" if floor is None else f"{floor:,.4g}x" + " MISSED" * (ratio < floor)
    figures = f"{_figure(ours, unit)} | {_figure(theirs, unit)}"
    print(f"| {work} | {figures} | {_ratio(ratio)} | {verdict} |", flush=True)


def beside(ours: float, theirs: float) -> str:
    return f"{_figure(ours, 's')} ({_ratio(theirs / ours)})"


def _ratio(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 100 else 1 if ratio >= 2 else 2}f}x"


def _figure(value: float, unit: str) -> str:
    if unit == "B":
        return f"{value / 1e6:,.{0 if value > 1e7 else 1}f} MB"
    for scale, name in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")):
        if value >= 0.9995 * scale:
            return f"{value / scale:.3g} {name}"
    return f"{value / 1e-9:.3g} ns"
