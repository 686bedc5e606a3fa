"""Read a plain text file, which is one document unless it holds Project Gutenberg books.

Each such book is a document with its own author and link, and so is any text between two books.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

from markovia.common.memory import drained
from markovia.readers import chats, streams
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job
from markovia.readers.reader import (
    Batches,
    Reader,
)
from markovia.text import gutenberg, stretches
from markovia.text.document import Document
from markovia.text.gutenberg import Kind
from markovia.text.layout import count_line_breaks
from markovia.text.stretches import StreamedDocument


class TextReader(Reader):
    title, unit = "text", None

    def read(self, file: InputFile, job: Job) -> Batches:
        opening = file.opening
        if not job.options.format and _may_be_table(opening):
            from markovia.readers.tables.separators import refuse_table

            refuse_table(opening, job)
        limit = stretches.most_bytes.get() if len(file.head) >= streams.HEAD else None
        data = file.stream.read(limit(opening) if limit else -1)
        if file.stream.peek():  # the file is too long to hold
            blocks = streams.text_blocks(file.stream, file.encoding, job.name, data)
            del data
            yield from ([one] for one in _streamed(blocks, _blank_document(opening, job)))
            return
        # If the head was only a part of the text, the encoding is detected again from all of it.
        encoding = job.options.encoding if len(data) > len(file.head) else file.encoding
        text = streams.decode(data, encoding, job.name)
        del data
        blank = _blank_document(text, job)
        if gutenberg.has_sign(text):
            yield [book._replace(text="".join(texts)) for book, texts in _divided([text], blank)]
        else:
            yield [blank._replace(text=text)]


def _may_be_table(opening: str) -> bool:
    """Whether the first line has a tab, or a separator with no space after it, unlike prose."""
    first_line = opening[:1000].lstrip().partition("\n")[0]
    is_markdown_table = first_line.startswith("|")
    return not is_markdown_table and bool(re.search(r'[,;|]"?\w|\t', first_line))


def _blank_document(text: str, job: Job) -> Document:
    """Return a document with the file's name and privacy but no text, to use as a template.

    `text` is only checked for signs of a private chat. The file is also counted as read.
    """
    job.tally.read["text files"] += 1
    job = job.private_because(chats.evidence_in_text(text))
    return Document("", source=job.name, private=job.is_private)


def _streamed(blocks: Iterable[str], blank: Document) -> Iterator[Document]:
    """Yield the documents of a file that is too large for memory, given its text in `blocks`.

    A long document is yielded as a `StreamedDocument`. `blank` is a template with no text, from
    which each document is copied.
    """
    for details, texts in _divided(blocks, blank):
        held: deque[str] = deque()
        size = 0
        while size < streams.HEAD and (text := next(texts, "")):
            held.append(text)
            size += len(text)
        if size < streams.HEAD:
            yield details._replace(text="".join(held))
        else:
            streamed = StreamedDocument(*details)
            streamed.blocks = chain(drained(held), texts)
            yield streamed


def _divided(blocks: Iterable[str], blank: Document) -> Iterator[tuple[Document, Iterator[str]]]:
    """Split a file's text into documents, and yield `(document, pieces of its text)` for each.

    Each document is a copy of the template `blank`, and its own `text` is empty.
    """
    for details, group in groupby(_with_details(blocks, blank), itemgetter(0)):
        yield details, map(itemgetter(1), group)


def _with_details(blocks: Iterable[str], blank: Document) -> Iterator[tuple[Document, str]]:
    """Yield `(document, piece of text)` pairs, which say what document each piece belongs to.

    Each document is a copy of the template `blank`, with no text. A new one begins at the header of
    each Project Gutenberg book, which gives its author and link, and at any text after a footer.
    """
    details = blank
    breaks, after_footer = 0, False
    for kind, text in gutenberg.passages(blocks):
        if kind is Kind.HEADER or (kind is Kind.TEXT and after_footer):
            details = blank._replace(line=breaks + 1 if breaks else None)
        if kind is Kind.HEADER:
            author, url = gutenberg.author_and_link(text)
            details = details._replace(url=url, author=author)
        yield details, text
        breaks += count_line_breaks(text)
        after_footer = kind is Kind.FOOTER
