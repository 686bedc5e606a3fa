"""Know forgotten documents when they are read again, without keeping their words or authors.

Rows move, files are renamed and texts are edited, so a document is known by checksums of its
content. One checksum is of all its words, and finds it or a copy. Others are of pairs of
neighbouring words that no other document had, and find it after an edit.
"""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from markovia import Document
from markovia.bot.log import Log
from markovia.common.lazy import derived
from markovia.common.words import author_key

_MOST_PAIRS = 32  # kept of one document
_FEWEST_PAIRS = 2  # that an edit by the same author must share
_FEWEST_PAIRS_OF_OTHERS = 4
_MOST_GROWTH = 3  # An edit may make a text this many times as long.
_STRIPPABLE = re.compile(r"(?:https?://|www\.|[@#])\S+")  # the reading options may change


def checksum(*values: object) -> str:
    return xxh3_64_hexdigest(json.dumps(values, default=str).encode())


def author_mark(author: object) -> str:
    return checksum("author", author_key(author))


def file_mark(source: object) -> str:
    """Paths are relative to the bot's folder, which must be the working one."""
    return checksum("file", os.path.relpath(os.path.realpath(str(source))))


def text_mark(document: Document) -> str:
    """A checksum of the exact text, which is quick enough to take of all that is learned."""
    return xxh3_64_hexdigest(document.text.encode(errors="replace"))


def _words(document: Document) -> list[str]:
    text = unicodedata.normalize("NFC", document.text).casefold()
    return re.findall(r"\w+", _STRIPPABLE.sub("", text)) or text.split()


def _content_mark(document: Document) -> str:
    return checksum("content", author_key(document.author), " ".join(_words(document)))


def _pairs(words: list[str]) -> set[int]:
    return {xxh32_intdigest(f"{one} {other}".encode()) for one, other in pairwise(["", *words, ""])}


class Fingerprint(NamedTuple):
    """Enough of a forgotten document to know it after an edit."""

    author: str
    words: int
    pairs: list[int]


class Tombstones:
    def __init__(self, log: Log) -> None:
        saved = log.note("forgotten", {"marks": [], "sketches": []})
        self.marks: set[str] = set(saved["marks"])
        self._sketches = list(map(Fingerprint._make, saved["sketches"]))

    def save(self, log: Log) -> None:
        saved = {"marks": sorted(self.marks), "sketches": self._sketches}
        log.set_note("forgotten", saved)
        log.set_note("forgotten stamp", checksum(saved))

    def add(self, gone: Sequence[Document], every: Sequence[Document]) -> None:
        """Forget some of the documents, and their copies by the same author."""
        by_mark = {_content_mark(document): document for document in gone}
        fresh = [document for mark, document in by_mark.items() if mark not in self.marks]
        self.marks.update(by_mark)
        own_pairs = {pair for document in fresh for pair in _pairs(_words(document))}
        own_links = {document.url for document in fresh if document.url}
        for document in every:
            if not self.holds(document):
                own_pairs -= _pairs(_words(document))
                own_links.discard(document.url or "")
        self.marks.update(checksum("link", link) for link in own_links)
        for document in fresh:
            words = _words(document)
            pairs = sorted(_pairs(words) & own_pairs)[:_MOST_PAIRS]
            if len(pairs) >= _FEWEST_PAIRS:
                self._sketches.append(Fingerprint(author_mark(document.author), len(words), pairs))
        vars(self).pop("_sketches_by_pair", None)

    def holds(self, document: Document) -> bool:
        """Whether a document is surely a forgotten one."""
        author, source = author_mark(document.author), document.source
        return not self.marks.isdisjoint(
            (
                author,
                _content_mark(document),
                checksum("link", document.url),
                checksum("exact", author, text_mark(document)),
                checksum(source, document.text),  # as a log of format 1 noted it
            )
        )

    def remaining(self, documents: Sequence[Document]) -> tuple[list[bool], int]:
        """Whether each document may be learned, and how many were left out only for a likeness."""
        if not self.marks:
            return [True] * len(documents), 0
        sure = list(map(self.holds, documents))
        files = {source: file_mark(source) for source in {one.source for one in documents}}
        # A forgotten file that has grown is still that file. Another at its path is not.
        with_forgotten = {document.source for document in compress(documents, sure)}
        whole_files = {source for source in with_forgotten if files[source] in self.marks}
        flags, alike = [], 0
        for document, is_sure in zip(documents, sure, strict=True):
            in_file = checksum("author in", author_mark(document.author), files[document.source])
            is_gone = is_sure or document.source in whole_files or in_file in self.marks
            if not is_gone and self._is_edited(document):
                is_gone, alike = True, alike + 1
            flags.append(not is_gone)
        return flags, alike

    @derived
    def _sketches_by_pair(self) -> dict[int, list[int]]:
        numbers = defaultdict(list)
        for number, sketch in enumerate(self._sketches):
            for pair in sketch.pairs:
                numbers[pair].append(number)
        return numbers

    def _is_edited(self, document: Document) -> bool:
        """Whether a document has most of the pairs that set a forgotten one apart."""
        words, by_pair = _words(document), self._sketches_by_pair
        shared = Counter(number for pair in _pairs(words) for number in by_pair.get(pair, ()))
        for number, count in shared.items():
            sketch = self._sketches[number]
            is_same_author = sketch.author == author_mark(document.author)
            fewest = _FEWEST_PAIRS if is_same_author else _FEWEST_PAIRS_OF_OTHERS
            is_alike = count >= fewest and 2 * count > len(sketch.pairs)
            if is_alike and len(words) <= _MOST_GROWTH * sketch.words:
                return True
        return False
