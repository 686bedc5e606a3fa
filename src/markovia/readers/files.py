"""Find the files behind a path, and give each to the reader of its format.

Readers yield lists of documents, and are imported only when a file needs them.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from markovia.common.errors import InputError
from markovia.readers import chats, streams
from markovia.readers.formats import text_file
from markovia.readers.job import ROLES, Job
from markovia.readers.marking import marked
from markovia.text import stretches

if TYPE_CHECKING:
    from markovia.readers.archives import Archive

Batches = Iterator[list[Any]]

_BY_SUFFIX = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst")
_COMPRESSED = re.compile(r"(?i)\.(gz|bz2|xz)$")
_X_POSTS = re.compile(r"tweets?(-part\d+)?\.js")
_TABLE_OPTIONS = ("separator", *(f"{role}_column" for role in ROLES))
_FILTERS = ("author", "since", "until", "strip_links", "strip_mentions", "strip_hashtags")


def suffix_of(name: str) -> str:
    return os.path.splitext(_COMPRESSED.sub("", name))[1].lower()  # noqa: PTH122


def is_wanted(name: str) -> bool:
    """Whether a file that is merely found in a folder or archive is read."""
    return suffix_of(name) in (*_BY_SUFFIX, *_TEXT_SUFFIXES)


def batches(paths: Iterable[str], job: Job) -> Batches:
    found = (batch for path in paths for batch in _of_path(path, job))
    if (private := job.options.get("private")) is not None:
        found = ([marked(item, private) for item in batch] for batch in found)
    if not any(job.options.get(name) for name in _FILTERS):
        return found
    from markovia.readers.filters import filtered

    return filtered(found, job)


def _of_path(path: str, job: Job) -> Batches:
    if os.path.isdir(path):  # noqa: PTH112
        from markovia.readers.archives import folder

        yield from _of_bundle(folder(path), job)
    elif re.search(r"[*?[]", path) and not os.path.lexists(path):
        import glob

        if not (matches := sorted(glob.glob(path, recursive=True))):  # noqa: PTH207
            raise InputError(f"No file matches {path}.")
        found = set(map(Path, matches))
        for match in matches:
            if found.isdisjoint(Path(match).parents):  # or it is read with its folder
                yield from _of_path(match, job)
    else:
        job = job._replace(name=streams.name_of(path))
        with streams.opened(path) as stream:
            head = stream.peek()
            if head.startswith((b"PK\3\4", b"PK\5\6")) or (
                head[257:262] == b"ustar" and b"\0" in head[:100]
            ):
                from markovia.readers.archives import archive

                with archive(path, stream, is_wanted) as bundle:
                    yield from _of_bundle(bundle, job)
            else:
                yield from of_file(stream, job, None if path == "-" else Path(path).parent)


def _of_bundle(bundle: Archive, job: Job) -> Batches:
    """Of an X archive, only the posts are opened: private files lie beside them."""
    names = list(map(PurePosixPath, bundle.names))
    x_folders = sorted({name.parent for name in names if _X_POSTS.fullmatch(name.name)})
    whole = {name.parent for name in names if name.name in ("manifest.js", "account.js")}
    closed = {one.parent if one.name == "data" else one for one in whole.intersection(x_folders)}
    for x_folder in x_folders:
        from markovia.readers.formats import x_archive

        yield from x_archive.of_folder(bundle, x_folder, job)
    for name, member in zip(names, bundle.names, strict=True):
        if name.suffix == ".js" and name.parent in x_folders:
            continue
        if not closed or closed.isdisjoint(name.parents):
            if not is_wanted(member) or (bundle.is_packed and _COMPRESSED.search(member)):
                job.tally.skipped[f"{name.suffix.lower()} files"] += 1
                continue
            with bundle.open(member) as stream:
                yield from of_file(stream, job._replace(name=bundle.label(member)), None)
        else:
            job.tally.skipped["other files of a post archive"] += 1


class Sniffed(NamedTuple):
    """What the head of a file tells."""

    encoding: str
    opening: str
    kind: str


def sniff(stream: io.BufferedReader, job: Job) -> Sniffed | None:
    """None for an empty file. That, and an encoding that is a guess, go into the tally."""
    head = stream.peek()
    if not head:
        job.tally.skipped["empty files"] += 1
        return None
    if head.startswith(b"%PDF-"):
        raise InputError(f"{job.name} is a PDF. Save or export it as plain text.")
    given = job.options.get("encoding")
    encoding, opening = streams.sniff(stream, given, job.name)
    if not given and not encoding.lower().startswith("utf"):
        job.tally.read[f"files taken to be in {encoding}"] += 1
    return Sniffed(encoding, opening, job.options.get("format") or format_of(opening, job))


def of_file(stream: io.BufferedReader, job: Job, beside: Path | None) -> Batches:
    if sniffed := sniff(stream, job):
        yield from of_sniffed(stream, sniffed, job, beside)


def of_sniffed(
    stream: io.BufferedReader, sniffed: Sniffed, job: Job, beside: Path | None
) -> Batches:
    encoding, opening, kind = sniffed
    given, head = job.options.get("encoding"), stream.peek()
    if kind == "csv":
        from markovia.readers.tables import delimited

        yield from delimited.read(stream, encoding, opening, job)
    elif kind == "jsonl":
        from markovia.readers.tables import json_records

        yield from json_records.of_lines(streams.line_batches(stream, encoding, job.name), job)
    else:
        if kind == "text" and not job.options.get("format") and _may_be_table(opening):
            from markovia.readers.tables.separators import refuse_table

            refuse_table(opening, job)
        limit = stretches.most_bytes.get() if kind == "text" and len(head) >= streams.HEAD else None
        data = stream.read(limit(opening) if limit else -1)
        if stream.peek():  # too long to hold
            is_private = _is_private_text(opening, job)
            blocks = streams.text_blocks(stream, encoding, job.name, data)
            del data
            yield from ([one] for one in text_file.of_blocks(blocks, job.name, is_private))
            return
        is_unjudged = kind == "text" and len(data) > len(head)
        text = streams.decode(data, given if is_unjudged else encoding, job.name)
        del data, head
        if kind == "json":
            from markovia.readers.tables import json_records

            yield from json_records.of_json(text, job)
        elif kind == "x":
            from markovia.readers.formats import x_archive

            yield from x_archive.of_file(text, beside, job)
        else:
            yield text_file.of_text(text, job.name, _is_private_text(text, job))


def _may_be_table(opening: str) -> bool:
    """In prose a space follows a comma, and a table that is drawn in Markdown opens with a bar."""
    first_line = opening[:1000].lstrip().partition("\n")[0]
    return not first_line.startswith("|") and bool(re.search(r'[,;|]"?\w|\t', first_line))


def _is_private_text(text: str, job: Job) -> bool:
    """Also counts the file as read."""
    job.tally.read["text files"] += 1
    return job.private_because(chats.evidence_in_text(text)).is_private


def format_of(opening: str, job: Job) -> str:
    if re.match(r"\s*window\.(YTD\.|__THAR_CONFIG)", opening):
        return "x"
    named = _BY_SUFFIX.get(suffix_of(job.name))
    if named in (None, "json") and re.match(r"\s*\{.*\}[ \r]*\n\s*\{\s*\"", opening):
        return "jsonl"
    if named == "jsonl" and re.match(r"\s*\[", opening):
        return "json"
    if named:
        return named
    if re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|"\[?\{\\"', opening):
        return "json"
    is_chat = re.match(r'"?AuthorID"?[,;]"?Author\b', opening)
    is_asked = any(map(job.options.get, _TABLE_OPTIONS))
    return "csv" if is_chat or is_asked else "text"
