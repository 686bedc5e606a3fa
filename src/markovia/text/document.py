from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import datetime


class Document(NamedTuple):
    """One post, row, message or book.

    `split` says how to cut this document when `train` is given no `split` of its own.
    `line` is the line of `source` on which the text begins, where that is not the first.
    """

    text: str
    id: str | int | None = None
    source: str | None = None
    url: str | None = None
    author: str | None = None
    date: datetime.date | str | None = None
    label: str | float | None = None
    private: bool = False
    split: str | None = None
    line: int | None = None

    def __repr__(self) -> str:
        text = self.text if len(self.text) <= 60 else self.text[:59] + "…"
        details = "".join(
            f", {name}={value!r}"
            for name, value in zip(self._fields[1:], self[1:], strict=True)
            if value is not None and value is not False
        )
        return f"Document({text!r}{details})"
