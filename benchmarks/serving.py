"""A playground in a process of its own, on loopback."""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.measure import MARKOVIA


@contextmanager
def served(model: Path) -> Iterator[int]:
    """Gives the port."""
    command = [MARKOVIA, "serve", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.search(r":(\d+)/", server.stderr.readline())[1])
        finally:
            server.terminate()


def median_request(port: int, path: str, rounds: int = 31) -> float:
    times = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for _ in range(rounds):
            start = time.perf_counter()
            connection.request("GET", path)
            response = connection.getresponse()
            body = response.read()
            times.append(time.perf_counter() - start)
            assert response.status == 200, body
    return statistics.median(times)
