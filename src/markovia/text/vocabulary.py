"""The distinct tokens, numbered in the order of their bytes after the reserved ids.

That order makes ids depend on what was learned alone, never on the order of learning.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from markovia.common.lazy import derived
from markovia.kernels.detokenizing import Lexicon
from markovia.kernels.token_ids import Interner, Scanner
from markovia.kernels.types import FIRST_WORD, UNKNOWN
from markovia.text import values
from markovia.text.markers import Marker, Token
from markovia.text.tokenizers import Tokenizer, Values

Phrase = str | Sequence[Token]  # text to tokenize, or the tokens themselves


class Vocabulary:
    def __init__(
        self, tokenizer: Tokenizer, blob: memoryview, offsets: memoryview, traits: memoryview
    ) -> None:
        self.tokenizer = tokenizer
        self.blob = blob
        self.offsets = offsets
        self.traits = traits
        self._by_repr: dict[str, int] = {}  # since 1 == 1.0 == True
        self.is_text = not isinstance(tokenizer, Values)

    def __len__(self) -> int:
        """The number of ids, the reserved ones included."""
        return len(self.traits)

    def token(self, number: int) -> Token:
        if number < FIRST_WORD:
            return Marker(number)
        stored = self.stored(number)
        return stored if self.is_text else values.decode(stored)

    def stored(self, number: int) -> str:
        return str(self.blob[self.offsets[number] : self.offsets[number + 1]], "utf-8")

    @derived
    def spellings(self) -> list[str]:
        """Each token as it is printed; the reserved ids are empty."""
        if not self.is_text:
            return [""] * FIRST_WORD + [str(self.token(n)) for n in range(FIRST_WORD, len(self))]
        blob = bytes(self.blob)
        return [blob[start:end].decode() for start, end in pairwise(self.offsets)]

    @derived
    def lexicon(self) -> Lexicon:
        if self.is_text:
            return Lexicon(self.blob, self.offsets, self.traits)
        from array import array

        encoded = [spelling.encode(errors="replace") for spelling in self.spellings]
        offsets = array("I", accumulate(map(len, encoded), initial=0))
        return Lexicon(memoryview(b"".join(encoded)), memoryview(offsets), self.traits)

    @derived
    def interner(self) -> Interner:
        interner = Interner()
        ids = memoryview(bytearray(4 * len(self))).cast("I")
        interner.ids_of_table(bytes(self.blob), self.offsets, ids, True)
        return interner

    def scanner(self) -> Scanner:
        return Scanner(self.interner, False, self.tokenizer.cuts_at_marks)

    @derived
    def _by_spelling(self) -> dict[str, int]:
        return {spelling: number for number, spelling in enumerate(self.spellings)}

    def tokens_of(self, phrase: Phrase) -> list[Token]:
        if not isinstance(phrase, str):
            return list(phrase) if isinstance(phrase, Iterable) else [phrase]
        if self.is_text:
            return self.tokenizer.tokens(phrase)
        # A sequence's tokens can be named as they are printed, as the command line must.
        words = [phrase] if phrase and phrase in self._by_spelling else phrase.split()
        numbers = [self._by_spelling.get(word) for word in words]
        return [self.token(n) if n else word for word, n in zip(words, numbers, strict=True)]

    def ids(self, phrase: Phrase) -> list[int]:
        """A token that was never learned is UNKNOWN."""
        if isinstance(phrase, str) and self.is_text:
            return self.interner.look_up(self.tokenizer.tokens(phrase))
        return [self._id(token) for token in self.tokens_of(phrase)]

    def holds(self, token: Token) -> bool:
        return self._id(token) >= FIRST_WORD

    def _id(self, token: Token) -> int:
        if isinstance(token, Marker):
            return token.value
        if not self.is_text:
            if (number := self._by_repr.get(name := repr(token))) is None:
                number = self.interner.look_up([values.encode(token)])[0]
                self._by_repr |= {name: number} if number != UNKNOWN else {}
            return number
        if isinstance(token, str):
            return self.interner.look_up([self.tokenizer.normal(token)])[0]
        return UNKNOWN

    def render(self, ids: Iterable[int]) -> str:
        """The text of some ids, without the markers."""
        return self.lexicon.render([number for number in ids if number >= FIRST_WORD])

    def offsets_in(self, text: str, ids: Iterable[int]) -> list[tuple[int, int]]:
        """Where each token is in a text that was rendered from them."""
        offsets = []
        end = 0
        for number in ids:
            spelling = self.render([number])
            start = text.index(spelling, end)
            end = start + len(spelling)
            offsets.append((start, end))
        return offsets
