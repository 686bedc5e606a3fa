"""`Document`, a text together with what is known about where it came from."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import datetime

    from markovia.options import Split


class Document(NamedTuple):
    """One post, row, message or book.

    Attributes:
        text: The text, which is the only field that is required.
        id: An identifier, such as a post's, by which `forget` can find the document.
        source: The file, or other place, that the document came from.
        url: A link to the original, which traces show.
        author: Who wrote the document.
        date: When it was written.
        label: Its class, from which a classifier learns.
        private: Whether it is private. Showing or exporting it then needs `allow_private`.
        split: How to split this document into sentences, if `train` is given no `split`.
        line: The line of `source` on which the text begins, if that is not the first.
    """

    text: str
    id: str | int | None = None
    source: str | None = None
    url: str | None = None
    author: str | None = None
    date: datetime.date | str | None = None
    label: str | float | None = None
    private: bool = False
    split: Split | None = None
    line: int | None = None

    def __repr__(self) -> str:
        text = self.text if len(self.text) <= 60 else self.text[:59] + "…"
        details = "".join(
            f", {name}={value!r}"
            for name, value in zip(self._fields[1:], self[1:], strict=True)
            if value is not None and value is not False
        )
        return f"Document({text!r}{details})"
