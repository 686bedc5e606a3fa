"""A text file is one document."""

from markovia.readers import streams
from markovia.text import gutenberg
from markovia.text.document import Document


def read_text(path: str, encoding: str | None) -> Document:
    name = streams.name_of(path)
    with streams.opened(path) as stream:
        text = streams.decode(stream.read(), encoding, name)
    author, url = gutenberg.author_and_link(text)
    return Document(text, source=name, url=url, author=author)
