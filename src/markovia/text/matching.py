"""Find a word's tokens, ignoring case and punctuation: `rabbit` finds `Rabbit,` and `“rabbit!”`."""

from __future__ import annotations

import re
import unicodedata

from markovia.common.lazy import derived
from markovia.kernels.types import FIRST_WORD, PUNCTUATION
from markovia.text.markers import Token
from markovia.text.tokenizers import Words
from markovia.text.vocabulary import Vocabulary


def folded(word: str) -> str:
    return word.casefold().replace("’", "'")


def _marks(text: str) -> str:
    """The punctuation and symbols that occur in a text."""
    return "".join(mark for mark in set(text) if unicodedata.category(mark)[0] in "PS")


class Matcher:
    """Finds the tokens that a typed word stands for, ignoring case and the marks around it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    @derived
    def _spellings(self) -> list[str]:
        return list(map(folded, self._vocabulary.spellings))

    @derived
    def _by_word(self) -> dict[str, list[int]]:
        """Map each bare word to its tokens' ids: `rabbit` to those of `Rabbit,` and `rabbit!`."""
        marks = _marks("".join(self._spellings))
        table: dict[str, list[int]] = {}
        for number, spelling in enumerate(self._spellings[FIRST_WORD:], FIRST_WORD):
            word = spelling if spelling.isalnum() else spelling.strip(marks) or spelling
            table.setdefault(word, []).append(number)
        return table

    @derived
    def _by_inner_word(self) -> dict[str, list[int]]:
        """Map each word to the ids of the compounds that contain it: `rabbit` to `rabbit-hole`."""
        marks = _marks("".join(self._spellings)).replace("'", "")
        between = re.compile(rf"[\s{re.escape(marks)}]+|'s\b")
        table: dict[str, list[int]] = {}
        for word, numbers in self._by_word.items():
            if not word.isalnum():
                for inner in {piece.strip("'") for piece in between.split(word)} - {word, ""}:
                    table.setdefault(inner, []).extend(numbers)
        return table

    @derived
    def punctuation(self) -> list[int]:
        """The ids of the tokens that are punctuation."""
        return [n for n, traits in enumerate(self._vocabulary.traits) if traits & PUNCTUATION]

    def wanted(self, token: Token) -> list[int]:
        """Return the sorted ids of the tokens that match a word that the user asks for.

        `rabbit` matches `Rabbit,`. It matches `rabbit-hole` only if the word never occurs alone.
        `rabbit!` matches only tokens with the `!`, or acts as `rabbit` if there are none.
        """
        if not self._vocabulary.is_text:
            return self._exactly(token)
        typed, word = self._typed_and_word(token)
        if not word:
            return self._showing(typed, range(FIRST_WORD, len(self._spellings)))
        numbers = self._by_word.get(word) or sorted(self._by_inner_word.get(word, []))
        return numbers if typed == word else self._showing(typed, numbers) or numbers

    def banned(self, token: Token) -> list[int]:
        """Return the sorted ids of all the tokens that contain a word that the user excludes.

        Excluding `rabbit` bans `Rabbit,` and `rabbit-hole`, but not `rabbits`.
        """
        if not self._vocabulary.is_text:
            return self._exactly(token)
        typed, word = self._typed_and_word(token)
        if not word:
            return self._showing(typed, range(FIRST_WORD, len(self._spellings)))
        numbers = self._by_word.get(word, []) + self._by_inner_word.get(word, [])
        if not word.isalnum():  # Find `rabbit-hole` in `rabbit-hole's` too.
            inner = self._by_inner_word.get(re.split(r"\W+", word)[0], [])
            bounded = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
            numbers += [number for number in inner if bounded.search(self._spellings[number])]
        return self._showing(typed, sorted(set(numbers)))

    def near(self, token: Token) -> list[str]:
        """Up to three known words that look like an unknown one, to suggest in an error."""
        import difflib

        word = self._typed_and_word(str(token))[1]
        letters = set(word)
        alike = [
            known
            for known in self._by_word
            if abs(len(known) - len(word)) <= 2 and len(letters.symmetric_difference(known)) <= 3
        ]
        return difflib.get_close_matches(word, alike, 3, 0.7)

    def words_of(self, prompt: str) -> list[str]:
        """A prompt's words as they were typed, but without their punctuation."""
        words = (token.strip(_marks(token)) for token in Words(False).tokens(prompt))
        return list(filter(None, words))

    def _exactly(self, token: Token) -> list[int]:
        return self._vocabulary.ids([token]) if self._vocabulary.holds(token) else []

    def _typed_and_word(self, token: str) -> tuple[str, str]:
        """Case-fold a token, and return it with and without outer punctuation: `hi!` and `hi`."""
        typed = folded(unicodedata.normalize("NFC", token))
        return typed, typed if typed.isalnum() else typed.strip(_marks(typed))

    def _showing(self, typed: str, numbers: list[int] | range) -> list[int]:
        """Keep the ids whose tokens contain what was typed, with its punctuation."""
        return [number for number in numbers if typed in self._spellings[number]]
