"""Training beyond memory: 200M tokens within 2 GiB, and one Dask worker against two."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster

import markovia
from benchmarks import corpora
from benchmarks.measure import heading, peak_bytes, row, seconds

_COPIES = 35  # of the large corpus
_BUDGET = 2 << 30


def _varied(copies: int) -> Path:
    """In each copy, a word in five is another at random, and one in 500 is new."""
    path = corpora.CACHE / f"varied-{copies}.txt"
    if path.exists():
        return path
    words = np.array(corpora.large().read_text("utf-8").replace("\n", " \n ").split(" "), object)
    places, generator = np.flatnonzero(words != "\n"), np.random.default_rng(0)
    with path.with_suffix(".part").open("w", encoding="utf-8") as file:
        for copy in range(copies):
            own = words.copy()
            swapped, coined = (generator.choice(places, len(places) // n) for n in (5, 500))
            own[swapped] = words[generator.choice(places, len(swapped))]
            own[coined] += f"_{copy}"
            file.write(" ".join(own).replace(" \n ", "\n"))
    return path.with_suffix(".part").rename(path)


def _on_workers(count: int, text: Path, output: Path) -> float:
    options = {
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
        "memory_limit": 0,
    }
    os.sync()
    with LocalCluster(n_workers=count, **options) as cluster, Client(cluster) as client:
        elapsed = seconds(lambda: markovia.train(text, cluster=client, output=output))
    output.unlink()
    return elapsed


def run() -> None:
    text, part = _varied(_COPIES), _varied(_COPIES // 5)
    with tempfile.TemporaryDirectory(dir=corpora.CACHE) as folder:
        output = Path(folder, "m.markov")
        code = (
            "import markovia, pathlib; markovia.train(pathlib.Path({!r}), memory={}, output={!r})"
        )

        def train(path: Path, memory: int) -> tuple[float, int, markovia.Stats, int]:
            os.sync()
            start = time.perf_counter()
            peak = peak_bytes(code.format(str(path), memory, str(output)))
            elapsed, stats, size = (
                time.perf_counter() - start,
                markovia.load(output).stats(),
                output.stat().st_size,
            )
            output.unlink()
            return elapsed / stats.tokens, peak, stats, size

        each, peak, stats, size = train(text, _BUDGET)
        print(f"\n{stats.tokens:,} tokens, {stats.transitions:,} transitions, {size / 1e9:.1f} GB.")
        heading("Beyond memory", "baseline")
        row("peak memory, against the budget", peak, _BUDGET, 0.8, "B")
        row(
            "a token, against a fifth of the text in memory", each, train(part, 8 * _BUDGET)[0], 0.5
        )
        row(
            "a token, against the large corpus in memory",
            each,
            train(corpora.large(), _BUDGET)[0],
            0.5,
        )
        row(
            "two workers, against one", *(_on_workers(count, text, output) for count in (2, 1)), 1.6
        )
