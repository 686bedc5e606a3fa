"""Files as `Document`s."""

import os
from collections.abc import Iterator

from markovia.readers.plain import read_text
from markovia.text.document import Document


def read(path: str | os.PathLike[str], *, encoding: str | None = None) -> Iterator[Document]:
    """Yield the documents of a file; `-` is standard input. The encoding is detected."""
    yield read_text(os.fspath(path), encoding)
