"""Some documents, their tokens, and a suffix array of those. `docs/format.md` has each array."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from markovia.common.errors import InputError
from markovia.common.lazy import derived
from markovia.text.document import Document
from markovia.text.splitting import SPLITS
from markovia.text.vocabulary import Vocabulary

DETAILS_BLOCK = 256  # documents whose details share one JSON array
_STRIDE = 16_384  # bytes between checkpoints
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

Details = Sequence[Any] | None  # a document's fields after `text`; None if it has none


class Texts(NamedTuple):
    """The documents as they were given, and where their sentences are."""

    text: memoryview
    document_starts: memoryview
    document_sentences: memoryview
    document_splits: memoryview
    details: memoryview
    details_starts: memoryview
    sentence_spans: memoryview


class Tokens(NamedTuple):
    stream: memoryview
    sentence_starts: memoryview
    suffixes: memoryview
    buckets: memoryview


def pack_details(block: Sequence[Details]) -> bytes:
    return json.dumps(block, separators=(",", ":"), default=_as_json).encode()


def _as_json(value: object) -> object:
    import datetime
    import os

    if isinstance(value, datetime.date):
        return {"datetime" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "item"):  # a NumPy scalar
        return value.item()
    raise InputError(f"A Document's fields must be strings, numbers or dates, not {value!r}.")


def _from_json(value: dict[str, Any]) -> object:
    import datetime

    if value.keys() == {"datetime"}:
        return datetime.datetime.fromisoformat(value["datetime"])
    return datetime.date.fromisoformat(value["date"]) if value.keys() == {"date"} else value


class Shard:
    def __init__(
        self,
        vocabulary: Vocabulary,
        texts: Texts,
        tokens: Tokens,
        longest: int,
        lines_before: int = 0,
        goes_on: bool = False,
    ) -> None:
        self.vocabulary = vocabulary
        self.texts = texts
        self.tokens = tokens
        self.longest = longest  # sentence, in tokens
        self.lines_before = lines_before
        self.goes_on = goes_on or lines_before > 0  # its first document, from the shard before
        self.documents = len(texts.document_splits)
        self.sentences = len(tokens.sentence_starts) - 1
        self.size = len(tokens.stream)
        self._details_block = lru_cache(16)(_details_reader(texts))
        self._written: tuple[int, str, list[tuple[int, int]]] = -1, "", []
        self._documents: dict[int, Document] = {}

    def details(self, document: int) -> Details:
        return self._details_block(document // DETAILS_BLOCK)[document % DETAILS_BLOCK]

    @derived
    def _private_documents(self) -> bytes:
        private = Document._fields.index("private") - 1
        blocks = pairwise(self.texts.details_starts)
        every = (json.loads(bytes(self.texts.details[start:end])) for start, end in blocks)
        return bytes([bool(details and details[private]) for block in every for details in block])

    @derived
    def has_private(self) -> bool:
        return any(self._private_documents)

    @derived
    def private_positions(self) -> Any:
        """A flag for each position of the stream."""
        import numpy as np

        edges = np.asarray(self.tokens.sentence_starts)[np.asarray(self.texts.document_sentences)]
        return np.frombuffer(self._private_documents, bool).repeat(np.diff(edges))

    def document(self, number: int) -> Document:
        if (document := self._documents.get(number)) is None:
            if self.vocabulary.is_text:
                text = self.text(*self.texts.document_starts[number : number + 2])
            else:
                text = self.vocabulary.render(self.sentence_ids(number))
            document = Document(text, *(self.details(number) or ()))
            if len(text) > _STRIDE:  # a book is decoded once, not for each of its sources
                self._documents[number] = document
        return document

    def without_texts(self) -> Iterator[Document]:
        """The documents without their text."""
        return (Document("", *(self.details(number) or ())) for number in range(self.documents))

    def text(self, start: int, end: int) -> str:
        return str(self.texts.text[start:end], "utf-8")

    def sentence_at(self, position: int) -> int:
        """The sentence of a stream position; an END belongs to the sentence after it."""
        return bisect_right(self.tokens.sentence_starts, position) - 1

    def document_of(self, sentence: int) -> int:
        return bisect_right(self.texts.document_sentences, sentence) - 1

    def sentence_ids(self, sentence: int) -> list[int]:
        start, end = self.tokens.sentence_starts[sentence : sentence + 2]
        return self.tokens.stream[start + 1 : end].tolist()

    def sentence_text(self, sentence: int) -> tuple[str, list[tuple[int, int]]]:
        """A sentence's text, and where each token is in it."""
        cached = self._written
        if cached[0] != sentence:
            if self.vocabulary.is_text:
                text = self.text(*self.texts.sentence_spans[2 * sentence : 2 * sentence + 2])
                offsets = self.vocabulary.tokenizer.offsets(text)
            else:
                text = self.document(self.document_of(sentence)).text
                offsets = self.vocabulary.offsets_in(text, self.sentence_ids(sentence))
            cached = self._written = sentence, text, offsets  # a whole book may be one sentence
        return cached[1:]

    def split_counts(self) -> dict[str, int]:
        """How many sentences each kind of split made."""
        splits = set(self.texts.document_splits)
        if len(splits) == 1:
            return {SPLITS[splits.pop()]: self.sentences}
        import numpy as np

        sentences = np.diff(self.texts.document_sentences)
        counts = np.bincount(self.texts.document_splits, sentences, len(SPLITS))
        return dict(zip(SPLITS, map(int, counts), strict=True))

    def characters_and_breaks(self, start: int, end: int) -> tuple[int, int]:
        """The characters and line breaks between two bytes of the text."""
        if end - start <= 2 * _STRIDE:
            return self._measure(start, end)
        first, last = start // _STRIDE + 1, end // _STRIDE
        characters, breaks = self._checkpoints
        head, tail = self._measure(start, first * _STRIDE), self._measure(last * _STRIDE, end)
        return (
            head[0] + characters[last] - characters[first] + tail[0],
            head[1] + breaks[last] - breaks[first] + tail[1],
        )

    def _measure(self, start: int, end: int) -> tuple[int, int]:
        data = bytes(self.texts.text[start:end])
        characters = len(data if data.isascii() else data.translate(None, _CONTINUATION_BYTES))
        breaks = data.count(b"\n")
        if b"\r" in data:  # alone, it is a break too
            breaks += data.count(b"\r") - bytes(self.texts.text[start : end + 1]).count(b"\r\n")
        return characters, breaks

    @derived
    def _checkpoints(self) -> list[list[int]]:
        starts = range(0, len(self.texts.text), _STRIDE)
        measures = [self._measure(start, start + _STRIDE) for start in starts]
        return [list(accumulate(column, initial=0)) for column in zip(*measures, strict=True)]


def _details_reader(texts: Texts) -> Callable[[int], list[Details]]:
    def read(block: int) -> list[Details]:
        start, end = texts.details_starts[block : block + 2]
        details: list[Details] = json.loads(bytes(texts.details[start:end]), object_hook=_from_json)
        return details

    return read
