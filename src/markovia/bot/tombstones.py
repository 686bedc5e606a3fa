"""Recognise forgotten documents when they are read again, without keeping their words or authors.

Rows move, files are renamed and texts are edited, so a document is known by checksums of its
content. A "mark" is a checksum of all its words, or of its link, author or file, and identifies it
or a copy. A `Fingerprint` has checksums of pairs of adjacent words, and identifies an edited copy.

The checksums are stored in users' logs, so the way in which they are taken must never change.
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
from markovia.common.words import author_key

_MOST_PAIRS = 32  # word pairs in one fingerprint
_FEWEST_PAIRS = 2  # matching pairs needed to count as an edit, if the author is the same
_FEWEST_PAIRS_OF_OTHERS = 4  # and if the author differs
_MOST_GROWTH = 3  # An edit may make a text this many times as long.
_STRIPPABLE = re.compile(r"(?:https?://|www\.|[@#])\S+")  # ignored, as `strip_*` may remove them


def checksum(*values: object) -> str:
    return xxh3_64_hexdigest(json.dumps(values, default=str).encode())


def author_mark(author: object) -> str:
    return checksum("author", author_key(author))


def file_mark(source: object) -> str:
    """Return a checksum of a file's relative path. Call it from the folder of `bot.toml`."""
    return checksum("file", os.path.relpath(os.path.realpath(str(source))))


def text_mark(document: Document) -> str:
    """Return a checksum of the exact text. It is fast enough to run on every training document."""
    return xxh3_64_hexdigest(document.text.encode(errors="replace"))


def _words(document: Document) -> list[str]:
    text = unicodedata.normalize("NFC", document.text).casefold()
    return re.findall(r"\w+", _STRIPPABLE.sub("", text)) or text.split()


def _content_mark(document: Document) -> str:
    return checksum("content", author_key(document.author), " ".join(_words(document)))


def _pairs(words: list[str]) -> set[int]:
    """A checksum of each pair of neighbouring words."""
    return {xxh32_intdigest(f"{one} {other}".encode()) for one, other in pairwise(["", *words, ""])}


class Fingerprint(NamedTuple):
    """Enough of a forgotten document to recognise it after an edit."""

    author: str  # as a mark
    words: int  # how many it had
    pairs: list[int]  # some of the pairs of words that no other document had


class Remaining(NamedTuple):
    """Says which documents of a list have not been forgotten."""

    flags: list[bool]  # whether each may be learned
    edits: int  # how many were left out only because they look like edits of forgotten ones


class Tombstones:
    """The checksums, stored in the log, by which forgotten documents are recognised."""

    def __init__(self, log: Log) -> None:
        saved = log.note("forgotten", {"marks": [], "sketches": []})
        self.marks: set[str] = set(saved["marks"])
        self._fingerprints = list(map(Fingerprint._make, saved["sketches"]))

    def save(self, log: Log) -> None:
        saved = {"marks": sorted(self.marks), "sketches": self._fingerprints}
        log.set_note("forgotten", saved)
        log.set_note("forgotten stamp", checksum(saved))

    def add(self, gone: Sequence[Document], every: Sequence[Document]) -> None:
        """Record the documents in `gone` as forgotten, along with copies by the same author.

        `every` is all the documents in the sources. Links and word pairs that also occur in a
        remaining document are not recorded, since they would not identify a forgotten one.
        """
        by_mark = {_content_mark(document): document for document in gone}
        fresh = [document for mark, document in by_mark.items() if mark not in self.marks]
        self.marks.update(by_mark)
        own_pairs = {pair for document in fresh for pair in _pairs(_words(document))}
        own_links = {document.url for document in fresh if document.url}
        for document in every:
            if not self._is_forgotten(document):
                own_pairs -= _pairs(_words(document))
                own_links.discard(document.url or "")
        self.marks.update(checksum("link", link) for link in own_links)
        for document in fresh:
            words = _words(document)
            pairs = sorted(_pairs(words) & own_pairs)[:_MOST_PAIRS]
            if len(pairs) >= _FEWEST_PAIRS:
                author = author_mark(document.author)
                self._fingerprints.append(Fingerprint(author, len(words), pairs))

    def _is_forgotten(self, document: Document) -> bool:
        """Return whether a document's author, text or link matches a stored checksum exactly."""
        author, source = author_mark(document.author), document.source
        exact = checksum("exact", author, text_mark(document))
        link = checksum("link", document.url)
        of_format_1 = checksum(source, document.text)
        return not self.marks.isdisjoint(
            (author, _content_mark(document), link, exact, of_format_1)
        )

    def remaining(self, documents: Sequence[Document]) -> Remaining:
        """Work out which documents have not been forgotten."""
        if not self.marks:
            return Remaining([True] * len(documents), 0)
        sure = list(map(self._is_forgotten, documents))
        files = {source: file_mark(source) for source in {one.source for one in documents}}
        # Exclude a forgotten file entirely only while it still has a forgotten document.
        # Otherwise it is taken to be a different file at the same path.
        with_forgotten = {document.source for document in compress(documents, sure)}
        whole_files = {source for source in with_forgotten if files[source] in self.marks}
        by_pair = defaultdict(list)
        for number, fingerprint in enumerate(self._fingerprints):
            for pair in fingerprint.pairs:
                by_pair[pair].append(number)
        flags, edits = [], 0
        for document, is_sure in zip(documents, sure, strict=True):
            in_file = checksum("author in", author_mark(document.author), files[document.source])
            is_gone = is_sure or document.source in whole_files or in_file in self.marks
            if not is_gone and self._is_edit(document, by_pair):
                is_gone, edits = True, edits + 1
            flags.append(not is_gone)
        return Remaining(flags, edits)

    def _is_edit(self, document: Document, by_pair: dict[int, list[int]]) -> bool:
        """Return whether a document looks like an edited copy of a forgotten one.

        It must contain more than half of the word pairs in that one's fingerprint. `by_pair` maps a
        pair's checksum to the indexes of the fingerprints that contain it.
        """
        words = _words(document)
        shared = Counter(number for pair in _pairs(words) for number in by_pair.get(pair, ()))
        for number, count in shared.items():
            old = self._fingerprints[number]
            is_same_author = old.author == author_mark(document.author)
            fewest = _FEWEST_PAIRS if is_same_author else _FEWEST_PAIRS_OF_OTHERS
            is_alike = count >= fewest and 2 * count > len(old.pairs)
            if is_alike and len(words) <= _MOST_GROWTH * old.words:
                return True
        return False
