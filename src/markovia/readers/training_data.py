"""Turn whatever `train` and `add` accept into documents or into lists of tokens."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain, islice
from typing import Any

from markovia.common.errors import InputError
from markovia.options import PrivacyOptions
from markovia.readers import chats, read
from markovia.readers.frames import refuse_frame
from markovia.readers.marking import marked
from markovia.text.document import Document
from markovia.text.markers import Token
from markovia.text.stretches import StreamedDocument
from markovia.validation import parse

type Item = str | os.PathLike[str] | Document
type Data = Item | Iterable[Item] | Iterable[Iterable[Token]]

_TEXT_KINDS = (str, os.PathLike, Document)
_LONGEST_PATH = 4096
_DATA_FILE = re.compile(r"(?i)\S+\.(txt|md|[ct]sv|jsonl?|js|zip|gz)")
_ACCEPTED = "Pass text, a Path, a Document, a list of those, or a list of token lists."


def with_privacy(data: Data, private: bool | None) -> Data:
    """Mark all the data as private or as public. `None` leaves each item's mark as it is."""
    private = parse(PrivacyOptions, {"private": private}).private
    if private is None:
        return data

    def items() -> Iterator[Any]:
        _, found = texts_or_sequences(data)
        for item in found:
            yield marked(item, private)

    return items()  # lazily, since training first sets how much of a file may be read at once


def texts_or_sequences(data: Data) -> tuple[bool, Iterator[Any]]:
    """Return `(True, documents)` if the training data is text, or else `(False, token_lists)`."""
    refuse_frame(data)
    _refuse_open_file(data)
    is_private = isinstance(data, str) and chats.evidence_in_text(data) is not None
    if isinstance(data, str) and _is_surely_path(data):
        raise _path_error(data)
    if isinstance(data, _TEXT_KINDS):
        data = [data]
    if isinstance(data, bytes | bytearray | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"Cannot learn from {type(data).__name__}. {_ACCEPTED}")
    items: Iterator[Any] = iter(data)
    first = next(items, "")
    if isinstance(first, str) and _is_file(first):
        raise _path_error(first)
    if not isinstance(first, _TEXT_KINDS):
        return False, _sequences(chain([first], items))
    opening = [first]
    # Look ahead for signs of a chat, but not among a reader's documents, which may be huge.
    if not (isinstance(first, Document) and isinstance(data, Iterator)):
        for item in islice(items, chats.TEXTS_EXAMINED - 1):
            opening.append(item)
            if isinstance(item, StreamedDocument):
                break
    return True, _documents(chain(opening, items), is_private or is_chat(opening))


def is_chat(items: list[Any]) -> bool:
    """Whether the first strings among the items look like the lines of a chat."""
    strings = [one for one in items[: chats.TEXTS_EXAMINED] if isinstance(one, str)]
    return chats.evidence_in_cells(strings) is not None


def _refuse_open_file(data: object) -> None:
    if isinstance(data, io.IOBase):
        raise InputError(
            "An open file would be learned line by line, whatever it holds. Pass its Path to read "
            "it as a book, table or chat, or list(file) to learn each line as a text of its own."
        )


def _is_file(text: str) -> bool:
    return len(text) < _LONGEST_PATH and os.path.isfile(text)  # noqa: PTH113


def _is_surely_path(text: str) -> bool:
    """Whether a string passed as the training data is clearly a path, and not text to learn.

    It is if it names an existing folder, or looks like `posts.csv` or `*.txt`.
    """
    if len(text) >= _LONGEST_PATH or not text.strip("./"):
        return False
    return os.path.isdir(text) or bool(_DATA_FILE.fullmatch(text))  # noqa: PTH112


def _path_error(text: str) -> InputError:
    return InputError(
        f"{text!r} names a file, but a str is learned as text. Pass Path({text!r}) to learn "
        f"the file, or Document({text!r}) to learn those very words."
    )


def _documents(items: Iterable[object], are_strings_private: bool) -> Iterator[Document]:
    details = Document("", private=are_strings_private)[1:]
    for item in items:
        if isinstance(item, Document):
            yield item
        elif isinstance(item, str):
            # Checking the disk is slow, so do it only if the string ends in a file extension.
            if "." in item[-6:-1] and item[-1].isalnum() and _is_file(item):
                raise _path_error(item)
            yield tuple.__new__(Document, (item, *details))  # twice as fast as Document(...)
        elif isinstance(item, os.PathLike):
            yield from read(item)
        else:
            raise InputError(f"Found {item!r:.60} among texts. {_ACCEPTED}")


def _sequences(items: Iterable[object]) -> Iterator[Iterable[Token]]:
    for item in items:
        if not isinstance(item, list):
            refuse_frame(item)
            _refuse_open_file(item)
        if isinstance(item, (*_TEXT_KINDS, bytes, Mapping, Set)) or not isinstance(item, Iterable):
            raise InputError(
                f"Found {item!r:.60} where a list of tokens should be. {_ACCEPTED} "
                "One sequence needs two pairs of brackets: [[60, 62, 64]]."
            )
        yield item
