"""Named flat arrays and a JSON description in one file, laid out as safetensors and checksummed."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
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
_SEAL_SHAPE = "B", 8
SEAL = "seal"  # the last array: the checksum of the header
_OPENING = b'{"__metadata__":{"markovia":"'
_LONGEST_HEADER = 100_000_000  # bytes
_PIECE = 1 << 24  # bytes written between chances to report progress and to notice Ctrl-C

Arrays = Mapping[str, "memoryview[Any]"]
Shapes = Mapping[str, tuple[str, int]]  # each array's type code and length
Packed = tuple[dict[str, Any], dict[str, "memoryview[Any]"]]  # a description and its arrays


def _spans(shapes: Shapes) -> dict[str, list[int]]:
    """The layout allows no gaps, so wide items go first to keep every array aligned."""
    spans, size = {}, 0
    for name in [*sorted(shapes, key=lambda name: -calcsize(shapes[name][0])), SEAL]:
        code, length = shapes.get(name, _SEAL_SHAPE)
        spans[name] = [size, size := size + length * calcsize(code)]
    return spans


def header(
    description: dict[str, Any], shapes: Shapes, checksums: Mapping[str, str]
) -> tuple[bytes, bytes]:
    """What goes before the arrays, and what goes after."""
    entries: dict[str, Any] = {
        "__metadata__": {
            "markovia": str(FORMAT),
            "description": json.dumps(description),
            "checksums": json.dumps(checksums),
        }
    }
    for name, span in _spans(shapes).items():
        code, length = shapes.get(name, _SEAL_SHAPE)
        entries[name] = {"dtype": _DTYPES[code], "shape": [length], "data_offsets": span}
    text = json.dumps(entries, separators=(",", ":")).encode()
    text += b" " * (-(len(text) + 8) % 64)
    return len(text).to_bytes(8, "little") + text, xxh3_64_digest(text)


def places(description: dict[str, Any], shapes: Shapes) -> dict[str, int]:
    """Where in the file each array begins, in their order."""
    base = len(header(description, shapes, dict.fromkeys(shapes, xxh3_64_hexdigest(b"")))[0])
    return {name: base + span[0] for name, span in _spans(shapes).items()}


def write(
    path: str | os.PathLike[str], description: dict[str, Any], arrays: Arrays, **manner: bool
) -> None:
    """`manner` is that of `replacing`."""
    from markovia.common.atomic import replacing

    # NumPy calls a 64-bit number L where that is as wide.
    shapes = {
        name: (view.format.replace("L", "IQ"[view.itemsize > 4]), len(view))
        for name, view in arrays.items()
    }
    spans = _spans(shapes)
    checksums = {name: xxh3_64_hexdigest(arrays[name]) for name in spans if name != SEAL}
    opening, seal = header(description, shapes, checksums)
    with replacing(path, **manner) as file:
        file.write(opening)
        for view in map(arrays.__getitem__, checksums):
            for start in range(0, view.nbytes, _PIECE):
                report("Saving", file.tell(), spans[SEAL][0])
                file.write(view.cast("B")[start : start + _PIECE])
        file.write(seal)


class Origin(NamedTuple):
    """A file as it was when it was opened or saved."""

    path: str
    size: int
    seal: bytes  # the checksum of all its checksums


def origin(path: str | os.PathLike[str]) -> Origin | None:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            size = file.seek(-8, os.SEEK_END)
            return Origin(os.path.realpath(path), size, file.read())
    except OSError:
        return None


def is_markov_file(path: str | os.PathLike[str]) -> bool:
    """Whether a regular file begins as ours do. A pipe is left unread."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113
        return False
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read(8 + len(_OPENING))[8:] == _OPENING


def read_description(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The description of a file that begins as ours do. Its arrays are neither read nor checked."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            size = int.from_bytes(file.read(8), "little")
            entries = json.loads(file.read(min(size, _LONGEST_HEADER)))
        return dict(json.loads(entries["__metadata__"]["description"]))
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged(path, "its header makes no sense") from error


def read(
    path: str | os.PathLike[str], check: bool = True, room: int | None = None
) -> tuple[dict[str, Any], Arrays]:
    """A file's description and arrays, which stay as they are even if the file is overwritten.

    A file that has just been written needs no `check`, which reads all of it. `room` is that of
    `snapshots.snapshot`.
    """
    return _parsed(path, _bytes_of(path, partial(snapshots.snapshot, room=room)), check)


def read_scratch(
    path: str | os.PathLike[str], check: bool = False
) -> tuple[dict[str, Any], Arrays]:
    """Like `read`, for a file in our own work folder. It is mapped, and so takes no memory."""
    return _parsed(path, _bytes_of(path, snapshots.mapped), check)


def _parsed(
    path: str | os.PathLike[str], data: memoryview, check: bool
) -> tuple[dict[str, Any], Arrays]:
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
        raise damaged(path, "it is cut short, or its header has changed")
    try:
        entries = json.loads(header)
        metadata = entries["__metadata__"]
        arrays = {}
        for name, checksum in json.loads(metadata["checksums"]).items():
            start, end = entries[name]["data_offsets"]
            view = data[base + start : base + end]
            if check and xxh3_64_hexdigest(view) != checksum:
                raise damaged(path, f"the checksum of {name} is wrong")
            arrays[name] = view.cast(_CODES[entries[name]["dtype"]])
        return json.loads(metadata["description"]), arrays
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(path, "its header makes no sense") from error


@contextmanager
def fitting(path: str | os.PathLike[str]) -> Iterator[None]:
    """For putting a file's arrays together."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, re.error) as error:
        raise damaged(path, "its parts do not fit together") from error


def pickled(
    unpack: Callable[..., Any], saved: Origin | None, pack: Callable[[], Packed]
) -> tuple[Any, ...]:
    """What `__reduce__` gives. It holds all the arrays, except within `by_reference`."""
    if by_reference.get() and saved and origin(saved.path) == saved:
        return _reopened, (unpack, saved)
    description, views = pack()
    arrays = {name: (view.format, view.tobytes()) for name, view in views.items()}
    return _unpickled, (unpack, description, arrays)


@lru_cache(4)  # so that a worker opens a model once, however many tasks bring it
def _reopened(unpack: Callable[..., Any], saved: Origin) -> Any:
    if origin(saved.path) != saved:
        raise ModelFileError(
            f"{saved.path} has changed since the work began, or this worker cannot see it."
        )
    with fitting(saved.path):
        return unpack(*read(saved.path), saved)


# Users' pickles name this function, so it cannot be moved or renamed.
def _unpickled(unpack: Callable[..., Any], description: object, arrays: dict[str, Any]) -> Any:
    views = {name: memoryview(data).cast(code) for name, (code, data) in arrays.items()}
    return unpack(description, views)


def damaged(path: str | os.PathLike[str], reason: str) -> ModelFileError:
    return ModelFileError(f"{path} is damaged: {reason}. Copy it again, or train the model again.")


def _bytes_of(
    path: str | os.PathLike[str], take: Callable[[BufferedReader], memoryview]
) -> memoryview:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            if os.fstat(file.fileno()).st_size == 0:
                raise ModelFileError(f"{path} is empty or is a pipe, so it cannot be a model.")
            return take(file)
    except OSError as error:
        raise ModelFileError(f"Cannot open {path}: {error.strerror}.") from error


is_model_file = is_markov_file
