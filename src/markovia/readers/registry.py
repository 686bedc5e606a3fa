"""List the supported file formats, and pick the right reader for a file.

Each format is listed with clues that are cheap to test. Its reader is imported only when a clue
fits, so reading plain text imports no other reader.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from markovia.readers.input_file import InputFile, suffix_of
from markovia.readers.job import Job
from markovia.readers.reader import Reader, Record


class Format(NamedTuple):
    """Where a format's reader is, and the clues that suggest the format. One clue is enough.

    Attributes:
        reader: The module under `formats/` and the class in it, as "module.Class".
        suffixes: Its file extensions. In a folder or an archive, unlisted extensions are skipped.
        magic: A pattern for a file's first bytes. A binary format needs one, unless it is a zip.
        opening: A pattern for the beginning of a file's text.
        keys: JSON keys. A record that has any one of them suggests this format.
        columns: CSV column names, normalized by `column_names.plain`. A file must have them all.
        member: A pattern for the end of a file's name within a folder, a zip or a tar.
    """

    reader: str
    suffixes: tuple[str, ...] = ()
    magic: bytes = b""
    opening: str = ""
    keys: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    member: str = ""


# The names are the values of the option `format`. Where several formats fit, the first is taken.
FORMATS = {
    "x": Format(
        "x_archive.XReader",
        opening=r"\s*window\.(YTD\.|__THAR_CONFIG)",
        columns=("tweetid", "retweetedstatusid"),
        member=r"\.js",
    ),
    "mastodon": Format(
        "mastodon_archive.MastodonReader", keys=("orderedItems", "object", "@context")
    ),
    "discord": Format("discord_export.DiscordReader", keys=("guild",)),
    "telegram": Format(
        "telegram_export.TelegramReader",
        keys=("type", "messages", "chats", "left_chats", "personal_information"),
    ),
    "csv": Format("csv_file.CsvReader", (".csv", ".tsv"), opening=r'"?AuthorID"?[,;]"?Author\b'),
    "jsonl": Format(
        "json_lines.JsonLinesReader", (".jsonl", ".ndjson"), opening=r'\s*\{.*\}[ \r]*\n\s*\{\s*"'
    ),
    "json": Format(
        "json_file.JsonReader",
        (".json", ".jsonl", ".ndjson"),  # a list is often saved under the name of JSON Lines
        opening=r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|"\[?\{\\"',
    ),
    "text": Format("text_file.TextReader", ("", ".txt", ".text", ".md", ".rst")),
}


@cache
def reader_of(name: str) -> Reader:
    """The reader of the format with this name."""
    module, _, class_name = FORMATS[name].reader.rpartition(".")
    return getattr(import_module(f"markovia.readers.formats.{module}"), class_name)()


def has_known_suffix(name: str) -> bool:
    """Whether a file with this name is read when it is found in a folder or an archive."""
    suffix = suffix_of(name)
    return any(suffix in format.suffixes for format in FORMATS.values())


def format_of(file: InputFile, job: Job) -> str:
    """The name of the format in which to read a file."""
    named = job.options.format
    if named and not (FORMATS[named].keys or FORMATS[named].columns):
        return named
    found = next((name for name in _suggested(file) if reader_of(name).recognises(file)), None)
    if named:  # A table's reader will hand its records to the reader that was named.
        return found if found and reader_of(found).is_table else named
    return found or ("csv" if job.asks_for_table() else "text")


def _suggested(file: InputFile) -> Iterator[str]:
    """Yield the names of the formats that a file may be in, judging by its suffix and beginning.

    Binary formats come first, because testing for the others decodes the file as text.
    """
    for name, format in FORMATS.items():
        if format.magic and re.match(format.magic, file.head):
            yield name
    suffix = suffix_of(file.name)
    for name, format in FORMATS.items():
        has_opening = format.opening and re.match(format.opening, file.opening)
        if name != "text" and (has_opening or suffix in format.suffixes):
            yield name


def reader_of_records(records: list[Record], named: str | None = None) -> Reader | None:
    """Return the reader that recognises these JSON records, or None for an ordinary table.

    `records` are the file's first records. `named` is the `format` option, which overrides
    detection unless it is a generic table format such as "json".
    """
    if named and not reader_of(named).is_table:
        return reader_of(named)
    for name, format in FORMATS.items():
        has_key = any(key in record for key in format.keys for record in records)
        if has_key and reader_of(name).recognises_records(records):
            return reader_of(name)
    return None


def reader_of_columns(columns: set[str], named: str | None) -> Reader | None:
    """Return the reader for a CSV export with these column names, or None for an ordinary table.

    `named` is the `format` option, which overrides detection unless it is a generic table format
    such as "csv".
    """
    if named and not reader_of(named).is_table:
        return reader_of(named)
    for name, format in FORMATS.items():
        if format.columns and columns.issuperset(format.columns):
            return reader_of(name)
    return None


def readers_of_members(names: Iterable[str]) -> Iterator[Reader]:
    """Yield the readers whose `member` pattern matches any of these file names from an archive."""
    for name, format in FORMATS.items():
        if format.member and any(map(re.compile(f"(?:{format.member})$").search, names)):
            yield reader_of(name)
