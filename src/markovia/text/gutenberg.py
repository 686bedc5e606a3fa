"""Find Project Gutenberg's header and licence in a text, so that they can be left out.

A download looks like this, and a file may hold several, with other text around them:

    HEADER   The Project Gutenberg EBook of Tides, by Ann Lee
             This eBook is for the use of anyone anywhere ...     (the notice)
             Author: Ann Lee
             *** START OF THIS PROJECT GUTENBERG EBOOK TIDES ***  (a marker)
             Produced by Anonymous Volunteers                     (the credits)
    TEXT     The tide came in.
    FOOTER   End of the Project Gutenberg EBook of Tides
             *** END OF THIS PROJECT GUTENBERG EBOOK TIDES ***    (a marker)
             ... to hear about new eBooks.                        (the licence)

Each header and footer is found by its marker line. It then extends only over text that is
recognized as Gutenberg's own wording.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import chain, pairwise
from typing import Any, AnyStr, NamedTuple

from markovia.kernels.sentence_breaks import is_divisible
from markovia.text.layout import plain_breaks

# Every text that has a header or a footer holds one of these, shortly after a star.
_SIGNS = ("PROJECT GUTENBERG", "THE SMALL PRINT")
_STAR_AND_SIGNS: tuple[Any, Any] = ("*", *_SIGNS), (b"*", *map(str.encode, _SIGNS))
_SIGN_REACH = 80  # characters from a marker's first star to the end of its sign

_REACH = 32_000  # characters: the most that a header or a footer extends from its marker
_NEAR = 2_500  # characters between two parts of one header or footer

# The patterns are compiled on first use. A marker may wrap onto a second line.
_BOOK = r"OF[ ]TH(?:E|IS)[ ](?:COPYRIGHTED[ ])?PROJECT[ ]GUTENBERG(?:.*?(?:\n.*?)??\*{3}|.*)"
_OF_A_BOOK = r"(?:['’]s[ ](?![a-z])|(?i:(?:['’]s)?[ ]E-?(?:book|text)\b))"
_END = rf"\*{{3}}[ ]?END[ ]{_BOOK}"
_MARKER = rf"""(?x) (?<![^\n\ufeff*]) [ ]* (?:
      (?P<start> \*{{3}}[ ]?START[ ]{_BOOK} )
    | (?P<small_print> \*+END[* ]THE[ ]SMALL[ ]PRINT.* )
    | (?P<end> {_END} )
    | (?P<last_line> (?i:End[ ]of[ ](?:th(?:e|is)[ ])?) Project[ ]Gutenberg {_OF_A_BOOK} .*
                     (?: (?:\n.*\S.*){{0,2}}? \s* (?P<then_end> {_END} ) )? )
    )"""
_NOTICES = ("This e[Bb]ook is for the use of anyone", "Copyright laws are changing all over")
_TITLE = rf"\*{{0,80}}(?i:(?:This is )?The )?Project Gutenberg{_OF_A_BOOK}"
_FIELDS = r"(?m)^\ufeff?(?:Title|Author): .*\n(?:\s*(?:[A-Z][\w ]{2,30}: |  |\[).*\n)*\s*\Z"
_CREDIT = r"""(?ix) \s*
    (?: (?:This[ ])?e-?(?:text|book)[ ](?:was[ ])?(?:prepared|produced)[ ]by
      | Produced[ ]by | Transcribed[ ](?:from|by) | Note:(?=[ ]Project[ ]Gutenberg) )
    (?P<who> .*\n (?:.*\S.*\n){0,11} )"""
_PRODUCTION_WORDS = (
    r"(?i)Gutenberg|proofread|volunteer|\be-?(?:text|book)|Internet Archive|\bHTML\b|https?:|\w@\w"
    r"|\bscan(?:s|ned)\b|page images|\d{4}\b[^.]*\bedition\b"
)
_WITHIN_NAMES = {"and", "with", "the", "at", "of", "de", "del", "der", "den", "la", "van", "von"}
_LICENCE_OPENING = r"Updated editions will replace|This file should be named"
_LICENCE_WORDS = (
    rf"{_LICENCE_OPENING}|(?i:Gutenberg(?:-tm|™|\s+Licen[cs]e|\s+Literary)|www\.gutenberg\.)"
)
_LICENCE_CLOSING = r"newsletter\s+to\s+hear\s+about\s+new\s+eBooks\."
_FULL_LICENCE_CLOSING = r"\*{3} END: FULL LICENSE \*{3}"
_PARAGRAPH = r"\s*\S.*(?:\n.*\S.*)*"


class Kind(Enum):
    TEXT = auto()
    HEADER = auto()
    FOOTER = auto()


class Passage(NamedTuple):
    kind: Kind
    text: str


def has_sign[AnyStr: (bytes, str)](text: AnyStr) -> bool:
    """Test quickly whether a text might have a header or a footer."""
    star, first, second = _STAR_AND_SIGNS[isinstance(text, bytes)]
    # The star is sought first, since one character is found many times faster than a phrase.
    return star in text and (first in text or second in text)


def bodies(data: bytes) -> list[tuple[int, int]]:
    """The byte ranges of some UTF-8 that are left when the headers and footers are taken out."""
    # A single line is no download, whatever it quotes.
    if not has_sign(data) or not is_divisible(data, 1):
        return [(0, len(data))]
    found, start = [], 0
    for kind, text in passages([data.decode()]):
        end = start + len(text.encode())
        if kind is Kind.TEXT:
            found.append((start, end))
        start = end
    return found


def passages(blocks: Iterable[str]) -> Iterator[Passage]:
    """Split a text into passages, each labelled as a header, a footer or ordinary text.

    The text arrives in `blocks` of whole lines, and joining the passages gives it back. A header or
    a footer is always one passage, even if it spans blocks. Ordinary text may come as several.

    A header or a footer is one passage, wherever the blocks end. Other text may come as several.
    """
    text, in_book = "", False
    for block, following in pairwise(chain(blocks, [None])):
        text += block or ""
        # What lies near the end may yet prove to be part of a header or a footer.
        settled = len(text) if following is None else len(text) - 2 * _REACH
        plain = plain_breaks(text) if in_book or has_sign(text) else ""
        at = 0
        while (marker := _next_marker(plain, at, in_book)) and marker.start() < settled:
            in_book = bool(marker["start"] or marker["small_print"])
            if in_book:
                kind, start = Kind.HEADER, _header_start(plain, at, marker)
                end = _header_end(plain, marker)
            else:
                kind, start, end = Kind.FOOTER, marker.start(), _footer_end(plain, marker)
            if text[end - 1 : end + 1] == "\r\n":
                end += 1
            if start > at:
                yield Passage(Kind.TEXT, text[at:start])
            yield Passage(kind, text[start:end])
            at = end
        if following is not None:
            settled = _line_start(text, settled - _REACH - 1)
        if settled > at:
            yield Passage(Kind.TEXT, text[at:settled])
        text = text[max(at, settled) :]


def author_and_link(header: str) -> tuple[str | None, str | None]:
    """Read a book's author, and its address at gutenberg.org, from its header."""
    header = plain_breaks(header)
    author = re.search(r"(?m)^Author: *(\S.*?)\s*$", header)
    author = author or re.match(r"\s*.*Project Gutenberg.*?,? by (\w.*?)[\s*]*\n", header)
    number = re.search(r"(?i)\[e-?(?:book|text) #(\d+)\]", header)
    return (
        author[1] if author else None,
        f"https://www.gutenberg.org/ebooks/{number[1]}" if number else None,
    )


def _line_start(text: str, at: int) -> int:
    """The start of the line that holds `at`. It is never between a CR and its LF."""
    at = max(at, 0)
    return text.rfind("\n", 0, at + 1) + 1 or text.rfind("\r", 0, at) + 1


def _next_marker(text: str, at: int, in_book: bool) -> re.Match[str] | None:
    """Find the first line from offset `at` on that marks the start or end of a book, if any.

    A line such as "End of Project Gutenberg's ..." counts only if a book has begun (`in_book`), or
    if an "*** END OF" line follows it.
    """
    pattern = re.compile(_MARKER)
    for line_start, line_end in _lines_with_signs(text, at):
        if found := pattern.search(text, line_start, line_end):
            marker = pattern.match(text, found.start())  # which may go on below that line
            if marker and (in_book or marker["then_end"] or not marker["last_line"]):
                return marker
    return None


def _lines_with_signs(text: str, at: int) -> Iterator[tuple[int, int]]:
    """Yield a (start, end) range around each phrase, from `at` on, that may be part of a marker.

    Looking for phrases such as "PROJECT GUTENBERG" with `find` is much faster than a regex search.
    """
    for start in range(at, len(text), _REACH):
        places = []
        for sign in (*_SIGNS, "Project Gutenberg"):
            place = start - 1
            while (place := text.find(sign, place + 1, start + _REACH + len(sign) - 1)) >= 0:
                # The licence names Gutenberg in many lines, but none begins "End of".
                if sign in _SIGNS or "end of" in text[max(0, place - 12) : place].lower():
                    places.append(place)
        for place in sorted(places):
            yield max(at, place - _SIGN_REACH), place + 40


def _notices(text: str, lo: int, hi: int) -> list[int]:
    """Find the offset of each legal notice ("This eBook is for the use of...") in `text[lo:hi]`.

    The licence quotes the same notice, and that quotation is left out.
    """
    # A pattern that begins with plain words is found many times faster than a choice of two.
    starts = [one.start() for words in _NOTICES for one in re.compile(words).finditer(text, lo, hi)]
    return sorted(
        start
        for start in starts
        if not text[max(lo, start - _SIGN_REACH) : start].rstrip().endswith("distributed:")
    )


def _header_start(text: str, at: int, marker: re.Match[str]) -> int:
    """Where the header that ends with a marker begins. It is no earlier than `at`."""
    earliest = max(at, marker.start() - _REACH)
    start = marker.start()
    if notices := _notices(text, earliest, start):
        start = notices[-1]
    elif fields := re.compile(_FIELDS).search(text, max(earliest, start - _NEAR), start):
        start = fields.start()
    reach = _REACH if marker["small_print"] and not notices else _NEAR
    if titles := list(re.compile(_TITLE).finditer(text, max(earliest, start - reach), start)):
        title = titles[-1]
        line_before = text[earliest : title.start()].rpartition("\n")[2]
        if notices or not line_before.strip("\ufeff "):
            start = title.start()
    before = text[earliest:start].rstrip()
    if before and not before.endswith("\ufeff"):
        return start
    return earliest + len(before.removesuffix("\ufeff"))  # with its byte order mark and blank lines


def _header_end(text: str, marker: re.Match[str]) -> int:
    """Where a header ends, which is after its marker and any credits."""
    end = marker.end()
    if marker["small_print"]:  # In the downloads of some years, a START marker follows it.
        rest = text[end : end + _NEAR]
        second = _next_marker(rest, 0, False)
        if second and second["start"] and _header_start(rest, 0, second) == 0:
            end += second.end()
    return _after_credits(text, end)


def _after_credits(text: str, at: int) -> int:
    """Return the offset after any credits, such as "Produced by Ann Lee", that begin at `at`.

    Credits must consist of names or mention e-book production, since a book's own text might begin
    "Produced by heat".
    """
    limit = at + _NEAR
    while credit := re.compile(_CREDIT).match(text, at, limit):
        if not re.search(_PRODUCTION_WORDS, credit["who"]) and not _is_names(credit["who"]):
            break
        at = credit.end()
    return at


def _is_names(text: str) -> bool:
    words = re.findall(r"\w[\w'’-]*", text)
    return all(not word.islower() or word in _WITHIN_NAMES for word in words)


def _footer_end(text: str, marker: re.Match[str]) -> int:
    """Where the footer that begins with a marker ends, with any blank lines after it."""
    rest = text[marker.end() : marker.start() + _REACH]
    if notices := _notices(rest, 0, len(rest)):  # The next book has begun.
        rest = rest[: notices[0]]
    following = _next_marker(rest, 0, False)
    if following and following["small_print"] and re.search(_LICENCE_OPENING, rest):
        size = following.end()
    else:
        size = _licence_size(rest[: following.start()] if following else rest)
    blank = re.compile(r"\s*\n|[ \t]*").match(rest, size)
    return marker.end() + (blank.end() if blank else size)


def _licence_size(text: str) -> int:
    """Return the length of the (perhaps truncated) licence at the start of `text`, or 0 if none."""
    if closing := re.search(_LICENCE_CLOSING, text):
        full = re.compile(_FULL_LICENCE_CLOSING).search(text, closing.end(), closing.end() + _NEAR)
        return (full or closing).end()
    # Some paragraphs of the licence do not name Gutenberg. Skip over such paragraphs only if the
    # text begins as the licence does.
    gap = _NEAR if re.search(_LICENCE_OPENING, text[:_NEAR]) else 0
    size = 0
    for paragraph in re.finditer(_PARAGRAPH, text.rstrip()):
        if paragraph.start() > size + gap:
            break
        if re.search(f"{_LICENCE_WORDS}|{_FULL_LICENCE_CLOSING}", paragraph[0]):
            size = paragraph.end()
    return size
