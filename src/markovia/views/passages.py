"""`Passage`: a training sentence, with the position of a traced phrase in it."""

from typing import NamedTuple

from markovia.text.document import Document


class Passage(NamedTuple):
    sentence: str
    offsets: list[tuple[int, int]]  # where each of the phrase's tokens is in the sentence
    corpus: str | None  # in a mixed model, the name of the corpus that it is from
    details: Document  # its document, without the text

    def split(self, context: int) -> tuple[str, str, str]:
        """Return (before, phrase, after), with up to `context` characters on each side."""
        start, end = self.offsets[0][0], self.offsets[-1][1]
        text = self.sentence
        return text[max(0, start - context) : start], text[start:end], text[end : end + context]
