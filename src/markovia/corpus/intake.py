"""Sort out the many things that `train` and `add` accept."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain
from typing import Any, TypeAlias

from markovia.errors import InputError
from markovia.readers import read
from markovia.readers.frames import refuse_frame
from markovia.readers.marking import check_private, marked
from markovia.text.document import Document
from markovia.text.markers import Token

Item: TypeAlias = "str | os.PathLike[str] | Document"
Data: TypeAlias = "Item | Iterable[Item] | Iterable[Iterable[Token]]"

_TEXT_KINDS = (str, os.PathLike, Document)
_LONGEST_PATH = 4096
_ACCEPTED = "Pass text, a Path, a Document, a list of those, or a list of token lists."


def with_privacy(data: Data, private: bool | None) -> Data:
    """The data, all marked as private or all as public. `None` leaves each mark as it is."""
    check_private(private)
    if private is None:
        return data

    def items() -> Iterator[Any]:
        for item in sort_out(data)[1]:
            yield marked(item, private)

    return items()  # lazily, since training first sets how much of a file may be read at once


def sort_out(data: Data) -> tuple[bool, Iterator[Any]]:
    """Whether the data is text, and its documents or else its token lists."""
    refuse_frame(data)
    if isinstance(data, _TEXT_KINDS):
        data = [data]
    if isinstance(data, bytes | bytearray | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"Cannot learn from {type(data).__name__}. {_ACCEPTED}")
    items: Iterator[Any] = iter(data)
    first = next(items, "")
    if isinstance(first, str) and len(first) < _LONGEST_PATH and os.path.isfile(first):  # noqa: PTH113
        raise InputError(
            f"{first!r} names a file, but a str is learned as text. Pass Path({first!r}) to learn "
            f"the file, or Document({first!r}) to learn those very words."
        )
    is_text = isinstance(first, _TEXT_KINDS)
    return is_text, (_documents if is_text else _sequences)(chain([first], items))


def _documents(items: Iterable[object]) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Document):
            yield item
        elif isinstance(item, str):
            yield Document(item)
        elif isinstance(item, os.PathLike):
            yield from read(item)
        else:
            raise InputError(f"Found {item!r:.60} among texts. {_ACCEPTED}")


def _sequences(items: Iterable[object]) -> Iterator[Iterable[Token]]:
    for item in items:
        if isinstance(item, (*_TEXT_KINDS, bytes, Mapping, Set)) or not isinstance(item, Iterable):
            raise InputError(
                f"Found {item!r:.60} where a list of tokens should be. {_ACCEPTED} "
                "One sequence needs two pairs of brackets: [[60, 62, 64]]."
            )
        yield item
