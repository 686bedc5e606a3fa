"""A phrase in the sentence that it was learned from, as every view receives it."""

from typing import NamedTuple

from markovia.text.document import Document


class Passage(NamedTuple):
    sentence: str
    offsets: list[tuple[int, int]]  # where each of the phrase's tokens is in the sentence
    corpus: str | None  # the name of its part, in a mix
    details: Document  # its document, without the text

    def split(self, context: int) -> tuple[str, str, str]:
        """Up to `context` characters before the phrase, the phrase, and as many after it."""
        start, end = self.offsets[0][0], self.offsets[-1][1]
        text = self.sentence
        return text[max(0, start - context) : start], text[start:end], text[end : end + context]
