# /// script
# requires-python = "==3.11.*"
# dependencies = ["tokengrams==0.3.3"]
# ///
"""Run tokengrams in a process of its own, on the newest Python for which it has a Linux wheel."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def started(stream: list[int], vocabulary_size: int) -> Iterator[Callable[[Any], Any]]:
    """Index a stream of ids, and yield a function that sends a request to the index.

    A list of phrases is answered with their counts. None counts the same phrases again and is
    answered with None, so that timing it includes almost no time in the pipe.
    """
    command = [os.environ.get("UV", "uv"), "run", "--quiet", "--script", __file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:

        def ask(request: Any) -> Any:
            pickle.dump(request, peer.stdin)
            peer.stdin.flush()
            return pickle.load(peer.stdout)

        ask((stream, vocabulary_size))
        yield ask


def _serve() -> None:
    import tokengrams

    def answer(value: Any) -> None:
        pickle.dump(value, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    stream, vocabulary_size = pickle.load(sys.stdin.buffer)
    index, phrases = tokengrams.InMemoryIndex(stream, vocab=vocabulary_size), []
    answer(None)
    while sys.stdin.buffer.peek():
        if (request := pickle.load(sys.stdin.buffer)) is not None:
            phrases = request
        counts = list(map(index.count, phrases))
        answer(None if request is None else counts)


if __name__ == "__main__":
    _serve()
