"""Kinds of `Document` for a text that is too large for memory, and so is handled in parts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextvars import ContextVar

from markovia.text.document import Document
from markovia.text.layout import Body

# Training sets this to a function that takes the beginning of a file's text, and gives the size in
# bytes above which the file must be streamed.
most_bytes: ContextVar[Callable[[str], int] | None] = ContextVar("most_bytes", default=None)


class StreamedDocument(Document):
    """A document whose text is still to be read from `blocks`. Read it before the next document."""

    blocks: Iterator[str]


class Stretch(Document):
    """A part of a long document, which ends between sentences and is indexed on its own."""

    blocks: list[bytes]  # the text, as UTF-8
    goes_on: bool  # whether an earlier stretch has the document's beginning
    lines_before: int  # the number of lines in the earlier stretches
    bodies: list[Body]  # Each has the layout that was judged from the document's beginning.
