"""A text file is one document, unless it joins a Project Gutenberg book to other text.

Then each book is a document with its own author and link, and so is the text between two books.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

from markovia.common.memory import drained
from markovia.readers import streams
from markovia.text import gutenberg
from markovia.text.document import Document
from markovia.text.gutenberg import Kind
from markovia.text.layout import count_line_breaks
from markovia.text.stretches import Flow


def of_text(text: str, name: str, private: bool) -> list[Document]:
    """The documents of a file's whole text."""
    file = Document("", source=name, private=private)
    if not gutenberg.has_sign(text):
        return [file._replace(text=text)]
    return [details._replace(text="".join(texts)) for details, texts in _divided([text], file)]


def of_blocks(blocks: Iterable[str], name: str, private: bool) -> Iterator[Document]:
    """The documents of a file that is too long to hold. Each long one is a `Flow`."""
    for details, texts in _divided(blocks, Document("", source=name, private=private)):
        held: deque[str] = deque()
        size = 0
        while size < streams.HEAD and (text := next(texts, "")):
            held.append(text)
            size += len(text)
        if size < streams.HEAD:
            yield details._replace(text="".join(held))
        else:
            flow = Flow(*details)
            flow.blocks = chain(drained(held), texts)
            yield flow


def _divided(blocks: Iterable[str], file: Document) -> Iterator[tuple[Document, Iterator[str]]]:
    """Each document without its text, and its text in pieces."""
    for details, group in groupby(_with_details(blocks, file), itemgetter(0)):
        yield details, map(itemgetter(1), group)


def _with_details(blocks: Iterable[str], file: Document) -> Iterator[tuple[Document, str]]:
    details = file
    breaks, after_footer = 0, False
    uncounted: list[str] = []  # most files hold one book, whose lines need never be counted
    for kind, text in gutenberg.passages(blocks):
        is_new = kind is Kind.HEADER or (kind is Kind.TEXT and after_footer)
        if is_new or len(uncounted) > 2:
            breaks += sum(map(count_line_breaks, uncounted))
            uncounted.clear()
        if is_new:
            details = file._replace(line=breaks + 1 if breaks else None)
        if kind is Kind.HEADER:
            author, url = gutenberg.author_and_link(text)
            details = details._replace(url=url, author=author)
        yield details, text
        uncounted.append(text)
        after_footer = kind is Kind.FOOTER
