"""The page and the API on the large corpus, beside their budgets."""

import asyncio
import re
import statistics
import tempfile
import time
from pathlib import Path

import markovia
from benchmarks import corpora
from benchmarks.measure import heading, row, seconds
from benchmarks.serving import served

_CLIENTS = 8
_SECONDS = 5


async def _load(port: int) -> float:
    """Requests a second. Each has a fresh seed, and any failure stops the benchmark."""

    async def client() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        done = 0
        while time.perf_counter() < end:
            writer.write(b"GET /api/generate?trace=1 HTTP/1.1\r\nHost: localhost\r\n\r\n")
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            assert head.startswith(b"HTTP/1.1 200") and b'"spans"' in body
            done += 1
        writer.close()
        return done

    end = time.perf_counter() + _SECONDS
    return sum(await asyncio.gather(*(client() for _ in range(_CLIENTS)))) / _SECONDS


def run() -> None:
    model = markovia.train(corpora.large())
    model.trace("warm up").to_html()
    heading("Pages, large corpus", "budget")
    samples = model.generate_many(200, seed=1)
    times = [seconds(lambda: one.trace().to_html()) for one in samples]  # noqa: B023
    row("an output's page, median", statistics.median(times), 0.05, 1)
    row("the slowest of 200", max(times), 0.05, 1)
    row(
        "the largest of 200",
        max(len(one.trace().to_html().encode()) for one in samples),
        2e5,
        1,
        "B",
    )
    row("the page of “of the”", seconds(lambda: model.trace("of the").to_html()), 0.05, 1)
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "m.markov"))
        with served(Path(folder, "m.markov")) as port:
            rate = asyncio.run(_load(port))
    row(f"a generate-and-trace request ({rate:,.0f} a second)", 1 / rate, 1 / 500, 1)
