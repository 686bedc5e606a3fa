"""Mark a document or a sequence as private or as public."""

from __future__ import annotations

from typing import Any

from markovia.text.document import Document
from markovia.text.series import PrivateSequence, Series
from markovia.text.stretches import StreamedDocument


def marked(item: Any, private: bool) -> Any:
    """Return a copy of a document or a token sequence, marked as private or as public."""
    if not isinstance(item, Document):
        return PrivateSequence.copy_of(item) if private else Series.copy_of(item)
    copy = item._replace(private=private)
    if isinstance(item, StreamedDocument):
        copy.blocks = item.blocks  # type: ignore[attr-defined]
    return copy
