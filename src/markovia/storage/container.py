"""Named flat arrays and a JSON description in one file, laid out as safetensors and checksummed."""

from __future__ import annotations

import json
import mmap
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from markovia.errors import ModelFileError
from markovia.work import report

FORMAT = 1

_DTYPES = {"d": "F64", "Q": "U64", "f": "F32", "I": "U32", "B": "U8"}
_CODES: dict[str, Any] = {dtype: code for code, dtype in _DTYPES.items()}
_SEAL = "seal"  # the last array: the checksum of the header
_OPENING = b'{"__metadata__":{"markovia":"'
_PIECE = 1 << 24  # bytes written between chances to report progress and to notice Ctrl-C

Arrays = Mapping[str, "memoryview[Any]"]
Packed = tuple[dict[str, Any], dict[str, "memoryview[Any]"]]  # a description and its arrays


def write(path: str | os.PathLike[str], description: dict[str, Any], arrays: Arrays) -> None:
    from markovia.storage.atomic import replacing

    # The layout allows no gaps, so wide items go first to keep every array aligned.
    views = dict(sorted(arrays.items(), key=lambda item: -item[1].itemsize))
    checksums = {name: xxh3_64_hexdigest(view) for name, view in views.items()}
    entries: dict[str, Any] = {
        "__metadata__": {
            "markovia": str(FORMAT),
            "description": json.dumps(description),
            "checksums": json.dumps(checksums),
        }
    }
    size = 0
    for name, view in [*views.items(), (_SEAL, memoryview(bytes(8)))]:
        span = [size, size + view.nbytes]
        entries[name] = {"dtype": _DTYPES[view.format], "shape": [len(view)], "data_offsets": span}
        size += view.nbytes
    header = json.dumps(entries, separators=(",", ":")).encode()
    header += b" " * (-(len(header) + 8) % 64)

    with replacing(path) as file:
        file.write(len(header).to_bytes(8, "little") + header)
        for view in views.values():
            for start in range(0, view.nbytes, _PIECE):
                report("Saving", file.tell(), size)
                file.write(view.cast("B")[start : start + _PIECE])
        file.write(xxh3_64_digest(header))


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether a regular file begins as ours do. A pipe is left unread."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113
        return False
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read(8 + len(_OPENING))[8:] == _OPENING


def read(path: str | os.PathLike[str]) -> tuple[dict[str, Any], Arrays]:
    data = _mapped(path)
    if data[8 : 8 + len(_OPENING)] != _OPENING:
        raise ModelFileError(
            f"{path} is not a Markovia model, or its beginning is damaged. "
            "To make a model from text, use train."
        )
    base = 8 + int.from_bytes(data[:8], "little")
    header = bytes(data[8 : min(base, 100_000_000)])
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
            if xxh3_64_hexdigest(view) != checksum:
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


def pickled(unpack: Callable[..., Any], packed: Packed) -> tuple[Any, ...]:
    """What `__reduce__` gives for an object that `unpack` makes of its arrays."""
    arrays = {name: (view.format, view.tobytes()) for name, view in packed[1].items()}
    return _unpickled, (unpack, packed[0], arrays)


def _unpickled(unpack: Callable[..., Any], description: object, arrays: dict[str, Any]) -> Any:
    views = {name: memoryview(data).cast(code) for name, (code, data) in arrays.items()}
    return unpack(description, views)


def damaged(path: str | os.PathLike[str], reason: str) -> ModelFileError:
    return ModelFileError(f"{path} is damaged: {reason}. Copy it again, or train the model again.")


def _mapped(path: str | os.PathLike[str]) -> memoryview:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            if os.fstat(file.fileno()).st_size == 0:
                raise ModelFileError(f"{path} is empty or is a pipe, so it cannot be a model.")
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except OSError as error:
        raise ModelFileError(f"Cannot open {path}: {error.strerror}.") from error
