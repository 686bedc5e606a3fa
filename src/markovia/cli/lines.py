"""The texts that a command goes through one by one: lines, JSON Lines records or arguments."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from markovia import InputError
from markovia.readers import files, streams
from markovia.readers.options import Job, Tally
from markovia.readers.records import parse
from markovia.readers.tables import mended
from markovia.storage.formats import is_model
from markovia.work import in_parallel

READING = ("encoding", "format", "header", "text_column")

_LIKE_A_PATH = re.compile(r"\S*([/\\]\S*|\w\.[A-Za-z]\w{0,4})")

inputs_argument = click.argument("inputs", metavar="[FILE|TEXT]...", nargs=-1)
text_option = click.option("--text", multiple=True, help="This text, even if it names a file.")
field_option = click.option("--field", help="The text's field in JSON Lines, or column in a table.")


class Batch(NamedTuple):
    lines: list[str]  # as they came
    texts: list[str]
    are_records: bool = False


def whole(given: str) -> str:
    """An argument, or all of standard input for `-`."""
    if given != "-":
        return given
    with streams.opened(given) as stream:
        return streams.decode(stream.read(), None, streams.name_of(given))


def reading_options(model: str, learning: dict[str, Any]) -> dict[str, Any]:
    """Those that say how to read the inputs. A saved model has no use for them, and loses them."""
    names = learning.keys() & READING
    return {name: learning.pop(name) for name in names} if is_model(model) else {}


def each(
    stage: str,
    job: Callable[[Batch], Any],
    found: Iterator[Batch],
    cluster: str | None,
    is_typed: bool,
) -> Iterator[Any]:
    """Each batch's result in order: from threads or a cluster, or at once for a typed line."""
    if cluster is None:
        yield from in_parallel(stage, job, found, 1 if is_typed and sys.stdin.isatty() else None)
        return
    from markovia.cluster import workers

    with workers.dask(cluster) as team:
        yield from team._replace(size=4 * team.size).map(stage, job, found)


def batches(
    inputs: Sequence[str], literal: Sequence[str], field: str | None, options: Any
) -> Iterator[Batch]:
    if literal:
        yield Batch(texts := list(literal), texts)
    for given in inputs or ["-"] * (not literal):
        if given == "-" and sys.stdin.isatty():
            yield from (Batch(texts := [line.rstrip("\n")], texts) for line in sys.stdin)
        elif given == "-" or _LIKE_A_PATH.fullmatch(given) or _exists(given):
            yield from _of_file(given, field, options)
        else:
            yield Batch(texts := [given], texts)


def _exists(given: str) -> bool:
    return 0 < len(given.encode(errors="replace")) < 255 and Path(given).exists()


def _of_file(path: str, field: str | None, options: Any) -> Iterator[Batch]:
    job, done = Job(streams.name_of(path), options, Tally()), 0
    with streams.opened(path) as stream:
        encoding = options.get("encoding") or streams.detect(stream.peek(), job.name)
        field = field or options.get("text_column")
        opening = streams.opening(stream, encoding, job.name)
        kind = options.get("format") or files.format_of(opening, job)
        if kind == "json" and field and "\n" not in opening.strip() and "{" in opening[:9]:
            kind = "jsonl"  # of one record
        if kind not in ("text", "jsonl"):
            for found in files.of_file(
                stream, job._replace(options=options | {"text_column": field}), None
            ):
                texts = [document.text for document in found]
                yield Batch([" ".join(text.split()) for text in texts], texts)
            return
        for lines in streams.line_batches(stream, encoding, job.name):
            if field or kind == "jsonl":
                numbered = [pair for pair in enumerate(lines, done + 1) if pair[1].strip()]
                texts = [_field(line, field or "text", job.name, at) for at, line in numbered]
                yield Batch([line for _, line in numbered], texts, are_records=True)
            else:
                yield Batch(lines, lines)
            done += len(lines)


def _field(line: str, field: str, name: str, number: int) -> str:
    record = parse(line, name, number - 1)
    if not isinstance(record, dict) or not isinstance(text := record.get(field), str):
        fields = ", ".join(map(str, record)) if isinstance(record, dict) else "none"
        raise InputError(
            f"{name}, line {number}: no text in the field {field!r}. "
            f"Choose one with --field; this record has: {fields:.300}."
        )
    return mended(text)
