"""Find the files behind a path, and give each to the reader of its format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from markovia.common.errors import InputError
from markovia.readers import registry, streams
from markovia.readers.input_file import COMPRESSED, InputFile
from markovia.readers.job import Job
from markovia.readers.marking import marked
from markovia.readers.reader import Batches, counted_and_marked

if TYPE_CHECKING:
    from markovia.readers.archives import Archive


def read_paths(paths: Iterable[str], job: Job) -> Batches:
    """Read files, folders or globs in batches, applying the privacy and filter options."""
    batches = (batch for path in paths for batch in _read_path(path, job))
    if (private := job.privacy.private) is not None:
        batches = ([marked(item, private) for item in batch] for batch in batches)
    if not job.asks_for_filters():
        return batches
    from markovia.readers.filters import filtered

    return filtered(batches, job)


def _read_path(path: str, job: Job) -> Batches:
    job = job._replace(name=streams.name_of(path))
    if os.path.isdir(path):  # noqa: PTH112
        from markovia.readers.archives import folder

        yield from _read_archive(folder(path), job)
    elif re.search(r"[*?[]", path) and not os.path.lexists(path):
        import glob

        if not (matches := sorted(glob.glob(path, recursive=True))):  # noqa: PTH207
            raise InputError(f"No file matches {path}.")
        found = set(map(Path, matches))
        for match in matches:
            if found.isdisjoint(Path(match).parents):  # otherwise it is read with its folder
                yield from _read_path(match, job)
    else:
        with streams.opened(path) as stream:
            parent = None if path == "-" else Path(path).parent
            yield from _read_file(InputFile(stream, job, parent), job)


def _read_file(file: InputFile, job: Job, is_member: bool = False) -> Batches:
    if not file.head:
        job.tally.skipped["empty files"] += 1
    elif file.is_archive():
        from markovia.readers.archives import opened

        with opened(file) as archive:
            yield from _read_archive(archive, job, is_member)
    else:
        reader = registry.reader_of(registry.format_of(file, job))
        yield from counted_and_marked(reader, reader.read(file, job), job)


def _read_archive(archive: Archive, job: Job, is_member: bool = False) -> Batches:
    """Read the files in a folder, a zip or a tar, and yield their contents in batches.

    A reader of multi-file exports, such as X's, first takes the files that belong to its format.
    The rest are read one by one. `is_member` means that this archive is inside another archive or a
    folder; it is then an error if any of its files are left over.
    """
    for reader in registry.readers_of_members(archive.names):
        if claimed := reader.claims(archive):
            batches = reader.read_archive(archive._replace(names=sorted(claimed)), job)
            yield from counted_and_marked(reader, batches, job)
            archive = archive._replace(names=sorted(set(archive.names) - claimed))
    if archive.is_packed and {"[Content_Types].xml", "mimetype"}.intersection(archive.names):
        raise InputError(f"{job.name} is an office file or an ebook. Save it as plain text or CSV.")
    if is_member and archive.names:
        raise InputError(f"{job.name} is not a text file, but an archive. Name it on its own.")
    for name in archive.names:
        is_packed_twice = archive.is_packed and name.lower().endswith(COMPRESSED)
        if is_packed_twice or not registry.has_known_suffix(name):
            job.tally.skipped[f"{PurePosixPath(name).suffix.lower()} files"] += 1
            continue
        member_job = job._replace(name=archive.label(name))
        with archive.open(name) as stream:
            yield from _read_file(InputFile(stream, member_job), member_job, is_member=True)
