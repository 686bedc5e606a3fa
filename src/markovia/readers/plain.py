"""A text file is one document."""

import sys
from pathlib import Path

from markovia.errors import InputError
from markovia.text import gutenberg
from markovia.text.document import Document


def read_text(path: str, encoding: str | None) -> Document:
    name = "standard input" if path == "-" else path
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    text = decode(data, encoding, name)
    author, url = gutenberg.author_and_link(text)
    return Document(text, source=name, url=url, author=author)


def decode(data: bytes, encoding: str | None, name: str) -> str:
    if encoding is None:
        import chardet

        encoding = chardet.detect(
            data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) or 1
        )["encoding"]
        if encoding is None:
            raise InputError(f"{name} is not a text file. Save or export it as plain text.")
    try:
        return data.decode(encoding)
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}. Try utf-8.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: not valid {encoding}. Name the right one with --encoding."
        ) from None
