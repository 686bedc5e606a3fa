"""The texts that a command goes through one by one: lines, JSON Lines records or arguments."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from markovia import InputError
from markovia.readers import streams
from markovia.readers.records import parse

_LIKE_A_PATH = re.compile(r"\S*([/\\]\S*|\w\.[A-Za-z]\w{0,4})")
_JSON_LINES = re.compile(r"(?i)\.(jsonl|ndjson)(\.(gz|bz2|xz))?$")

inputs_argument = click.argument("inputs", metavar="[FILE|TEXT]...", nargs=-1)
text_option = click.option("--text", multiple=True, help="This text, even if it names a file.")
field_option = click.option(
    "--field", help="Read JSON Lines, and take this field. [default: text, in .jsonl files]"
)


class Batch(NamedTuple):
    lines: list[str]  # as they came
    texts: list[str]  # the same list, unless the lines are records


def whole(given: str) -> str:
    """An argument, or all of standard input for `-`."""
    if given != "-":
        return given
    with streams.opened(given) as stream:
        return streams.decode(stream.read(), None, streams.name_of(given))


def batches(
    inputs: Sequence[str], literal: Sequence[str], field: str | None, encoding: str | None
) -> Iterator[Batch]:
    if literal:
        yield Batch(texts := list(literal), texts)
    for given in inputs or ["-"] * (not literal):
        if given == "-" and sys.stdin.isatty():
            yield from (Batch(texts := [line.rstrip("\n")], texts) for line in sys.stdin)
        elif given == "-" or _LIKE_A_PATH.fullmatch(given) or _exists(given):
            yield from _of_file(
                given, field or ("text" if _JSON_LINES.search(given) else ""), encoding
            )
        else:
            yield Batch(texts := [given], texts)


def _exists(given: str) -> bool:
    return 0 < len(given.encode(errors="replace")) < 255 and Path(given).exists()


def _of_file(path: str, field: str, encoding: str | None) -> Iterator[Batch]:
    name, done = streams.name_of(path), 0
    with streams.opened(path) as stream:
        for lines in streams.line_batches(stream, encoding, name):
            if field:
                numbered = [pair for pair in enumerate(lines, done + 1) if pair[1].strip()]
                texts = [_field(line, field, name, number) for number, line in numbered]
                yield Batch([line for _, line in numbered], texts)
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
    return text
