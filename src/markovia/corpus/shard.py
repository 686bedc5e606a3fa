"""A shard holds some documents, their tokens and a suffix array. `docs/format.md` has details."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from markovia.common.errors import InputError
from markovia.common.lazy import derived
from markovia.kernels.types import HALF_WORD
from markovia.text.document import Document
from markovia.text.splitting import SPLITS
from markovia.text.vocabulary import Vocabulary

DETAILS_BLOCK = 256  # documents whose details share one JSON array
_STRIDE = 16_384  # bytes of text between two running counts of characters and line breaks
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

Details = Sequence[Any] | None  # a document's fields after `text`, or None if none is set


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
    """The sentences as one stream of ids, and the suffix array of that stream."""

    stream: memoryview
    sentence_starts: memoryview
    suffixes: memoryview
    buckets: memoryview


def pack_details(block: Sequence[Details]) -> bytes:
    return json.dumps(block, separators=(",", ":"), default=_as_json).encode()


def _unpack_details(texts: Texts, block: int) -> Any:
    start, end = texts.details_starts[block : block + 2]
    return json.loads(bytes(texts.details[start:end]), object_hook=_from_json)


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
    """A batch of documents, with their text, their token ids and a suffix array.

    Its documents, sentences and token ids are numbered independently of other shards.

    Attributes:
        longest: The number of tokens in the longest sentence.
        goes_on: Whether the first document is the rest of the previous shard's last one.
        lines_before: How many lines of that document are in earlier shards.
    """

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
        self.longest = longest
        self.lines_before = lines_before
        self.goes_on = goes_on or lines_before > 0
        self.documents = len(texts.document_splits)
        self.sentences = len(tokens.sentence_starts) - 1
        self.size = len(tokens.stream)
        self._details_block = lru_cache(16)(partial(_unpack_details, texts))
        self._last_sentence: tuple[int, str, list[tuple[int, int]]] = -1, "", []
        self._documents: dict[int, Document] = {}

    def details(self, document: int) -> Details:
        block: list[Details] = self._details_block(document // DETAILS_BLOCK)
        return block[document % DETAILS_BLOCK]

    def without_text(self, document: int) -> Document:
        """Return a document's metadata, as a `Document` with empty text. This avoids decoding."""
        return Document("", *(self.details(document) or ()))

    @derived
    def _private_documents(self) -> bytes:
        """A flag for each document, which is set if it is private."""
        private = Document._fields.index("private") - 1
        blocks = pairwise(self.texts.details_starts)
        every = (json.loads(bytes(self.texts.details[start:end])) for start, end in blocks)
        return bytes([bool(details and details[private]) for block in every for details in block])

    @derived
    def unspaced_tokens(self) -> int:
        """How many of the tokens are characters of a script without spaces, such as Chinese."""
        import numpy as np

        is_unspaced = np.asarray(self.vocabulary.traits) & HALF_WORD > 0
        return int(np.diff(self.tokens.buckets)[is_unspaced].sum())

    @derived
    def has_private(self) -> bool:
        return any(self._private_documents)

    @derived
    def private_positions(self) -> Any:
        """A flag for each position of the stream, which is set within a private document."""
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
            if len(text) > _STRIDE:  # Keep a book, or each of its phrases would decode it again.
                self._documents[number] = document
        return document

    def text(self, start: int, end: int) -> str:
        return str(self.texts.text[start:end], "utf-8")

    def sentence_at(self, position: int) -> int:
        """The sentence at a position of the stream. An END belongs to the sentence after it."""
        return bisect_right(self.tokens.sentence_starts, position) - 1

    def document_of(self, sentence: int) -> int:
        return bisect_right(self.texts.document_sentences, sentence) - 1

    def sentence_ids(self, sentence: int) -> list[int]:
        start, end = self.tokens.sentence_starts[sentence : sentence + 2]
        return self.tokens.stream[start + 1 : end].tolist()

    def sentence_text(self, sentence: int) -> tuple[str, list[tuple[int, int]]]:
        """A sentence's text, and the start and end of each token in it."""
        cached = self._last_sentence  # It is kept because a whole book may be one sentence.
        if cached[0] != sentence:
            if self.vocabulary.is_text:
                text = self.text(*self.texts.sentence_spans[2 * sentence : 2 * sentence + 2])
                offsets = self.vocabulary.tokenizer.offsets(text)
            else:
                text = self.document(self.document_of(sentence)).text
                offsets = self.vocabulary.offsets_in(text, self.sentence_ids(sentence))
            cached = self._last_sentence = sentence, text, offsets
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
        """Count the characters and the line breaks between two byte offsets of the text."""
        if end - start <= 2 * _STRIDE:
            return self._measure(start, end)
        first, last = start // _STRIDE + 1, end // _STRIDE
        middle = [counts[last] - counts[first] for counts in self._running_counts]
        head, tail = self._measure(start, first * _STRIDE), self._measure(last * _STRIDE, end)
        characters, breaks = map(sum, zip(head, middle, tail, strict=True))
        return characters, breaks

    def _measure(self, start: int, end: int) -> tuple[int, int]:
        data = bytes(self.texts.text[start:end])
        characters = len(data if data.isascii() else data.translate(None, _CONTINUATION_BYTES))
        breaks = data.count(b"\n")
        if b"\r" in data:  # A CR is a break too, unless an LF follows it.
            breaks += data.count(b"\r") - bytes(self.texts.text[start : end + 1]).count(b"\r\n")
        return characters, breaks

    @derived
    def _running_counts(self) -> list[list[int]]:
        """Two lists of running counts, taken every `_STRIDE` bytes: characters and line breaks."""
        starts = range(0, len(self.texts.text), _STRIDE)
        measures = [self._measure(start, start + _STRIDE) for start in starts]
        return [list(accumulate(column, initial=0)) for column in zip(*measures, strict=True)]
