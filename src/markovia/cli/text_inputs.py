"""The texts that a command goes through one by one: lines, JSON Lines records or arguments."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from markovia.cli.console import print_note
from markovia.cli.file_or_text import files_among
from markovia.common.threads import in_parallel
from markovia.readers import lines, streams
from markovia.readers.job import Tally
from markovia.readers.lines import TextBatch
from markovia.storage.formats import is_model
from markovia.text.vocabulary import Vocabulary

READING = ("encoding", "format", "header", "separator", "text_column")

inputs_argument = click.argument("inputs", metavar="[FILE|TEXT]...", nargs=-1)
text_option = click.option(
    "--text", multiple=True, help="A text, even if it is or looks like a file's name."
)
field_option = click.option("--field", help="The text's field in JSON Lines, or column in a table.")


def whole(given: str) -> str:
    """An argument, or all of standard input for `-`."""
    if given != "-":
        return given
    with streams.opened(given) as stream:
        return streams.decode(stream.read(), None, streams.name_of(given))


def reading_options(model: str, learning: dict[str, Any]) -> dict[str, Any]:
    """Those that say how to read the inputs. Text to learn shares only its encoding with them."""
    names = learning.keys() & READING
    if is_model(model):
        return {name: learning.pop(name) for name in names}
    return {name: learning[name] for name in names & {"encoding"}}


def each(
    stage: str,
    job: Callable[[TextBatch], Any],
    found: Iterator[TextBatch],
    cluster: str | None,
    is_typed: bool,
) -> Iterator[Any]:
    """Each batch's result in order: from threads or a cluster, or at once for a typed line."""
    if cluster is None:
        yield from in_parallel(stage, job, found, 1 if is_typed and sys.stdin.isatty() else None)
        return
    from markovia.training import workers

    with workers.dask(cluster) as team:
        yield from team._replace(size=4 * team.size).map(stage, job, found)


def batches(
    inputs: Sequence[str],
    literal: Sequence[str],
    field: str | None,
    options: Any,
    vocabulary: Vocabulary,
) -> Iterator[TextBatch]:
    """Every argument is checked before the first batch. The reader's tally is noted at the end."""
    if not inputs and not literal:
        inputs = ["-"]
    files, tally = files_among(inputs, vocabulary), Tally()
    if literal:
        yield TextBatch(texts := list(literal), texts)
    for given in inputs:
        if given == "-" and sys.stdin.isatty():
            yield from (TextBatch(texts := [line.rstrip("\n")], texts) for line in sys.stdin)
        elif given in files:
            yield from lines.read_lines(given, field=field, tally=tally, **options)
        else:
            yield TextBatch(texts := [given], texts)
    if any(tally.read.values()) or any(tally.skipped.values()):
        print_note(str(tally))
