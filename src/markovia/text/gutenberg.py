"""Find the book inside a Project Gutenberg download."""

import re

_EDGE = 65_536  # the header and the footer lie this near the ends

# A marker may wrap onto a second line.
_MARKER = rb"""(?imx)
    ^(?:\xef\xbb\xbf)?[ ]*(?:
        (?P<start>\*{3}[ ]?START[ ]OF[ ]TH(?:E|IS)[ ](?:COPYRIGHTED[ ])?PROJECT[ ]GUTENBERG
                  (?:[^*]{0,400}\*{3}|.*)
                  |\*END[* ]THE[ ]SMALL[ ]PRINT.*)
        |\*{3}[ ]?END[ ]OF[ ]TH(?:E|IS)[ ](?:COPYRIGHTED[ ])?PROJECT[ ]GUTENBERG
        |End[ ]of[ ](?:th(?:e|is)[ ])?Project[ ]Gutenberg
    )"""
_CREDITS = rb"""(?ix)
    (?:\s*(?:(?:This[ ])?e-?(?:text|book)[ ](?:was[ ])?(?:prepared|produced)[ ]by
            |Produced[ ]by|Transcribed[ ](?:from|by)|Note:[ ]Project[ ]Gutenberg)
       (?:.*\S.*\n){1,12})*"""


def is_download(data: bytes) -> bool:
    edges = data[:_EDGE] + data[max(_EDGE, len(data) - _EDGE) :]
    return b"GUTENBERG EB" in edges or b"THE SMALL PRINT" in edges


def bodies(data: bytes, in_book: bool | None = None) -> list[tuple[int, int]]:
    """The byte ranges to learn: one for each book, or the whole of any other text.

    For a later part of a download, `in_book` says whether it begins within a book.
    """
    if in_book is None and not is_download(data):
        return [(0, len(data))]
    found: list[tuple[int, int]] = []
    start: int | None = None if in_book is False else 0
    for marker in re.finditer(_MARKER, data):
        if marker["start"]:
            credits = re.compile(_CREDITS).match(data, marker.end())
            start = credits.end() if credits else marker.end()
        elif start is not None:
            found.append((start, marker.start()))
            start = None
    return found if start is None else [*found, (start, len(data))]


def author_and_link(text: str) -> tuple[str | None, str | None]:
    header, marker, _ = text[:_EDGE].partition("*** START OF")
    if not marker:
        header, marker, _ = header.partition("***START OF")
    if not marker:
        return None, None
    author = re.search(r"(?m)^Author: *(\S.*?)\s*$", header)
    number = re.search(r"(?i)\[e-?(?:book|text) #(\d+)\]", header)
    return (
        author[1] if author else None,
        f"https://www.gutenberg.org/ebooks/{number[1]}" if number else None,
    )
