"""The container of a `.markov` file: named flat arrays and a JSON description, with checksums.

The layout is that of safetensors, and `docs/format.md` specifies it:

    the header's length | the header, as JSON | the arrays | the seal, a checksum of the header
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BufferedReader
from struct import calcsize
from typing import Any, NamedTuple

from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from markovia.common.errors import ModelFileError
from markovia.common.pickling import by_reference
from markovia.common.progress import report
from markovia.storage import snapshots

FORMAT = 1

_DTYPES = {"d": "F64", "Q": "U64", "f": "F32", "I": "U32", "B": "U8"}
_CODES: dict[str, Any] = {dtype: code for code, dtype in _DTYPES.items()}
SEAL = "seal"  # the name of the last array
_OPENING = b'{"__metadata__":{"markovia":"'
_LONGEST_HEADER = 100_000_000  # bytes
_CHUNK = 1 << 24  # bytes written between chances to report progress and to notice Ctrl-C

# What Python raises when JSON from a file does not have the structure that the code expects.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)

FilePath = str | os.PathLike[str]
Arrays = Mapping[str, "memoryview[Any]"]
Shapes = Mapping[str, tuple[str, int]]  # each array's type code and length
Packed = tuple[dict[str, Any], dict[str, "memoryview[Any]"]]  # a description and its arrays


def _layout(shapes: Shapes) -> dict[str, Any]:
    """Return each array's header entry: its type, length and byte offsets.

    Arrays with the widest element type go first, so that all are aligned without padding.
    """
    shapes = {**shapes, SEAL: ("B", 8)}
    entries, end = {}, 0
    for name in sorted(shapes, key=lambda name: -calcsize(shapes[name][0])):
        code, length = shapes[name]
        start, end = end, end + length * calcsize(code)
        entries[name] = {"dtype": _DTYPES[code], "shape": [length], "data_offsets": [start, end]}
    return entries


def header(
    description: dict[str, Any], shapes: Shapes, checksums: Mapping[str, str]
) -> tuple[bytes, bytes]:
    """Return the header, which goes before the arrays, and its checksum, which goes after them."""
    metadata = {
        "markovia": str(FORMAT),
        "description": json.dumps(description),
        "checksums": json.dumps(checksums),
    }
    text = json.dumps({"__metadata__": metadata} | _layout(shapes), separators=(",", ":")).encode()
    text += b" " * (-(len(text) + 8) % 64)
    return len(text).to_bytes(8, "little") + text, xxh3_64_digest(text)


def places(description: dict[str, Any], shapes: Shapes) -> dict[str, int]:
    """The offset in the file at which each array will begin."""
    opening, _ = header(description, shapes, dict.fromkeys(shapes, xxh3_64_hexdigest(b"")))
    return {name: len(opening) + one["data_offsets"][0] for name, one in _layout(shapes).items()}


def write(path: FilePath, description: dict[str, Any], arrays: Arrays, **options: bool) -> None:
    """Write a file whole or not at all. The `options` are those of `atomic.replacing`."""
    from markovia.common.atomic import replacing

    shapes = {name: (_type_code(view), len(view)) for name, view in arrays.items()}
    checksums = {name: xxh3_64_hexdigest(arrays[name]) for name in _layout(shapes) if name != SEAL}
    opening, seal = header(description, shapes, checksums)
    total = sum(view.nbytes for view in arrays.values())
    with replacing(path, **options) as file:
        file.write(opening)
        for name in checksums:
            for start in range(0, arrays[name].nbytes, _CHUNK):
                report("Saving", file.tell(), total)
                file.write(arrays[name].cast("B")[start : start + _CHUNK])
        file.write(seal)


def _type_code(view: memoryview) -> str:
    """Return a view's `struct` type code, replacing NumPy's platform-dependent L by I or Q."""
    return view.format.replace("L", "Q" if view.itemsize == 8 else "I")


def is_markov_file(path: FilePath) -> bool:
    """Whether a regular file begins as a `.markov` file does. A pipe is left unread."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113
        return False
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read(8 + len(_OPENING))[8:] == _OPENING


def read_description(path: FilePath) -> dict[str, Any]:
    """The description of a `.markov` file. Its arrays are neither read nor checked."""
    with _opened(path) as file, reporting_damage(path, "its header makes no sense"):
        size = int.from_bytes(file.read(8), "little")
        entries = json.loads(file.read(min(size, _LONGEST_HEADER)))
        return dict(json.loads(entries["__metadata__"]["description"]))


def read(path: FilePath, check: bool = True, room: int | None = None) -> Packed:
    """Return a file's description and arrays. Overwriting the file later does not change them.

    With `check`, the arrays' checksums are verified, which means reading the whole file. `room` is
    the most memory, in bytes, that a copy of a large file may take.
    """
    with _opened(path) as file:
        return _parse(path, snapshots.snapshot(file, room), check)


def read_scratch(path: FilePath, check: bool = False) -> Packed:
    """Like `read`, for our own temporary files, which are memory-mapped and never copied."""
    with _opened(path) as file:
        return _parse(path, snapshots.mapped(file), check)


@contextmanager
def _opened(path: FilePath) -> Iterator[BufferedReader]:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            if os.fstat(file.fileno()).st_size == 0:
                raise ModelFileError(f"{path} is empty or is a pipe, so it cannot be a model.")
            yield file
    except OSError as error:
        raise ModelFileError(f"Cannot open {path}: {error.strerror}.") from error


def _parse(path: FilePath, data: memoryview, check: bool) -> Packed:
    if data[8 : 8 + len(_OPENING)] != _OPENING:
        raise ModelFileError(
            f"{path} is not a Markovia model, or its beginning is damaged. "
            "To make a model from text, use train."
        )
    base = 8 + int.from_bytes(data[:8], "little")
    header = bytes(data[8 : min(base, _LONGEST_HEADER)])
    version = header[len(_OPENING) :].partition(b'"')[0]
    if base <= len(data) and version.isdigit() and int(version[:9]) > FORMAT:
        raise ModelFileError(
            f"{path} has format {version.decode()}, and this Markovia reads up to format {FORMAT}. "
            "Upgrade Markovia to open it."
        )
    if data[-8:] != xxh3_64_digest(header):
        raise _damaged(path, "it is cut short, or its header has changed")
    with reporting_damage(path, "its header makes no sense"):
        entries = json.loads(header)
        metadata = entries["__metadata__"]
        arrays = {}
        for name, checksum in json.loads(metadata["checksums"]).items():
            start, end = entries[name]["data_offsets"]
            view = data[base + start : base + end]
            if check and xxh3_64_hexdigest(view) != checksum:
                raise _damaged(path, f"the checksum of {name} is wrong")
            arrays[name] = view.cast(_CODES[entries[name]["dtype"]])
        return json.loads(metadata["description"]), arrays


@contextmanager
def reporting_damage(
    path: FilePath, reason: str = "its parts do not fit together"
) -> Iterator[None]:
    """Turn an error that a file's content causes in the block into a `ModelFileError`."""
    try:
        yield
    except (*MALFORMED, re.error) as error:
        raise _damaged(path, reason) from error


def _damaged(path: FilePath, reason: str) -> ModelFileError:
    return ModelFileError(f"{path} is damaged: {reason}. Copy it again, or train the model again.")


class Origin(NamedTuple):
    """Identifies the file that holds a model, and tells whether that file has changed since."""

    path: str
    size: int
    seal: bytes  # It changes whenever the content does.


def origin(path: FilePath) -> Origin | None:
    """The `Origin` of a file as it is now, or None if it cannot be read."""
    with suppress(OSError), open(path, "rb") as file:  # noqa: PTH123
        size = file.seek(-8, os.SEEK_END)
        return Origin(os.path.realpath(path), size, file.read())
    return None


def pickled(
    unpack: Callable[..., Any], saved: Origin | None, pack: Callable[[], Packed]
) -> tuple[Any, ...]:
    """Return what `__reduce__` should return to pickle a model or a classifier.

    Normally the pickle holds the arrays from `pack()`, and `unpack` rebuilds the object from them.
    If `by_reference` is set and the file `saved` is unchanged, it only refers to that file.
    """
    if by_reference.get() and saved and origin(saved.path) == saved:
        return _reopened, (unpack, saved)
    description, views = pack()
    arrays = {name: (view.format, view.tobytes()) for name, view in views.items()}
    return _unpickled, (unpack, description, arrays)


@lru_cache(4)  # so that a worker opens a model once, however many tasks refer to it
def _reopened(unpack: Callable[..., Any], saved: Origin) -> Any:
    if origin(saved.path) != saved:
        raise ModelFileError(
            f"{saved.path} has changed since the work began, or this worker cannot see it."
        )
    with reporting_damage(saved.path):
        return unpack(*read(saved.path), saved)


# Users' pickles name this function, so it cannot be moved or renamed.
def _unpickled(unpack: Callable[..., Any], description: object, arrays: dict[str, Any]) -> Any:
    views = {name: memoryview(data).cast(code) for name, (code, data) in arrays.items()}
    return unpack(description, views)
