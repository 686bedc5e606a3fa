"""A text file is one document."""

from markovia.text import gutenberg
from markovia.text.document import Document


def as_document(text: str, name: str) -> Document:
    author, url = gutenberg.author_and_link(text)
    return Document(text, source=name, url=url, author=author)
