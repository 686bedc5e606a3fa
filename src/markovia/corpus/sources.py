"""The places where a phrase was learned. Nothing is looked up until it is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, overload

from markovia.corpus.shard import Shard
from markovia.text.document import Document
from markovia.text.layout import count_line_breaks


class Source:
    """One place in the training text where a phrase occurs.

    `document.text[start:end]` is the phrase as it was written.

    Attributes:
        corpus: The name of the part of a mix that holds it, or None if the model is no mix.
    """

    corpus: str | None

    def __init__(self, shard: Shard, corpus: str | None, position: int, size: int) -> None:
        self.corpus = corpus
        self._shard = shard
        self._sentence = shard.sentence_at(position)
        self._document = shard.document_of(self._sentence)
        first = position - shard.tokens.sentence_starts[self._sentence] - 1
        self._tokens = slice(max(first, 0), first + size)  # START and END are not written

    @cached_property
    def document(self) -> Document:
        """The document that holds the phrase, with its whole text."""
        return self._shard.document(self._document)

    @property
    def details(self) -> Document:
        """The document with an empty text. For a large document, this is much quicker to get."""
        return self._shard.without_text(self._document)

    @cached_property
    def _written(self) -> tuple[str, list[tuple[int, int]]]:
        text, offsets = self._shard.sentence_text(self._sentence)
        return text, offsets[self._tokens]

    @property
    def sentence(self) -> str:
        """The sentence around the phrase, as it was written."""
        return self._written[0]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Where each of the phrase's tokens is in `sentence`."""
        return self._written[1]

    @cached_property
    def _before(self) -> tuple[int, int]:
        """The numbers of characters and of line breaks in the document before the sentence."""
        texts = self._shard.texts
        return self._shard.characters_and_breaks(
            texts.document_starts[self._document], texts.sentence_spans[2 * self._sentence]
        )

    @property
    def start(self) -> int:
        """Where the phrase begins in the document's text."""
        return self._before[0] + self.offsets[0][0]

    @property
    def end(self) -> int:
        """Where the phrase ends in the document's text."""
        return self._before[0] + self.offsets[-1][1]

    @property
    def text(self) -> str:
        """The phrase as it was written."""
        return self.sentence[self.offsets[0][0] : self.offsets[-1][1]]

    @property
    def line(self) -> int:
        """The line on which the phrase begins, from 1 at the top of the file or other text."""
        lead = self.sentence[: self.offsets[0][0]]
        earlier = self._before[1] + (self._shard.lines_before if self._document == 0 else 0)
        return (self.details.line or 1) + earlier + count_line_breaks(lead)

    @property
    def link(self) -> str | None:
        """The URL of the document, if it has one."""
        return self.details.url

    def to_dict(self) -> dict[str, Any]:
        """Give the phrase, its place and its document's details as plain data."""
        details = self.details
        own = {name: getattr(self, name) for name in ("text", "corpus", "line", "start", "end")}
        return own | {n: getattr(details, n) for n in ("id", "source", "url", "author", "date")}

    def __repr__(self) -> str:
        return f"<Source {self.text!r} in {self.details.source or 'text'}, line {self.line}>"


class Hits(NamedTuple):
    """The stream positions, in any order, at which a phrase begins in one shard."""

    shard: Shard
    corpus: str | None
    positions: memoryview


class Sources(Sequence[Source]):
    """Every place where a phrase occurs, in the order of learning. It acts as a list."""

    def __init__(self, hits: Sequence[Hits], size: int) -> None:
        self._hits = [found for found in hits if found.positions]
        self._ends = list(accumulate(len(found.positions) for found in self._hits))
        self._size = size
        self._sorted: dict[int, Sequence[int]] = {}

    def __len__(self) -> int:
        return self._ends[-1] if self._ends else 0

    @property
    def corpora(self) -> list[str]:
        """The names of the parts of a mix that hold the phrase."""
        return list(dict.fromkeys(found.corpus for found in self._hits if found.corpus))

    @overload
    def __getitem__(self, index: int) -> Source: ...
    @overload
    def __getitem__(self, index: slice) -> list[Source]: ...
    def __getitem__(self, index: int | slice) -> Source | list[Source]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        number = range(len(self))[index]
        which = next(which for which, end in enumerate(self._ends) if number < end)
        shard, corpus, positions = self._hits[which]
        if which not in self._sorted:
            self._sorted[which] = _in_order(positions)
        return Source(shard, corpus, self._sorted[which][number - self._ends[which]], self._size)

    def public(self, most: int) -> list[Source]:
        """Give the first `most` sources that are not in a private document."""
        found: list[Source] = []
        for shard, corpus, positions in self._hits:
            if shard.has_private:
                import numpy as np

                every = np.asarray(positions)
                positions = every[~shard.private_positions[every]].data
            first = _in_order(positions)[: most - len(found)]
            found += (Source(shard, corpus, position, self._size) for position in first)
        return found

    def __repr__(self) -> str:
        return f"<{len(self):,} sources>"


def _in_order(positions: memoryview) -> Sequence[int]:
    if len(positions) < 2000:  # not worth importing NumPy for
        return sorted(positions)
    import numpy as np

    return np.sort(positions).data
