"""A model's distinct tokens and their ids.

After the reserved ids, tokens are numbered in the order of their bytes. So ids depend only on what
was learned, and never on the order of learning.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from markovia.common.lazy import derived
from markovia.kernels.detokenizing import Lexicon
from markovia.kernels.token_ids import Interner
from markovia.kernels.types import FIRST_WORD, UNKNOWN
from markovia.options import Phrase
from markovia.text import values
from markovia.text.encoder import Encoder
from markovia.text.markers import Marker, Token
from markovia.text.tokenizer_base import Tokenizer, lexicon_of
from markovia.text.tokenizers import Values


class Vocabulary:
    """Token `t` is stored as UTF-8 in `blob[offsets[t] : offsets[t + 1]]`, and has `traits[t]`."""

    def __init__(
        self, tokenizer: Tokenizer, blob: memoryview, offsets: memoryview, traits: memoryview
    ) -> None:
        self.tokenizer = tokenizer
        self.blob = blob
        self.offsets = offsets
        self.traits = traits
        self.is_text = not isinstance(tokenizer, Values)  # False if trained on lists of tokens
        self._ids_by_repr: dict[str, int] = {}  # by repr, since 1 == 1.0 == True

    def __len__(self) -> int:
        """The number of ids, the reserved ones included."""
        return len(self.traits)

    def token(self, number: int) -> Token:
        """The token or marker that has this id."""
        if number < FIRST_WORD:
            return Marker(number)
        stored = self.stored(number)
        return stored if self.is_text else values.decode(stored)

    def stored(self, number: int) -> str:
        """Return the string stored for an id. In a model trained on lists, that is JSON."""
        return str(self.blob[self.offsets[number] : self.offsets[number + 1]], "utf-8")

    @property
    def _prints_as_stored(self) -> bool:
        return self.is_text and type(self.tokenizer).spelling is Tokenizer.spelling

    @derived
    def spellings(self) -> list[str]:
        """The printed form of each token, indexed by id. END, START and UNKNOWN have ""."""
        if self._prints_as_stored:
            blob = bytes(self.blob)
            return [blob[start:end].decode() for start, end in pairwise(self.offsets)]
        tokens = map(self.token, range(FIRST_WORD, len(self)))
        return [""] * FIRST_WORD + [self.tokenizer.spelling(str(token)) for token in tokens]

    @derived
    def lexicon(self) -> Lexicon:
        """The table from which compiled code prints tokens."""
        if self._prints_as_stored:
            return Lexicon(self.blob, self.offsets, self.traits)
        return lexicon_of(self.spellings, self.traits)

    @derived
    def encoder(self) -> Encoder:
        interner = Interner()
        ids = memoryview(bytearray(4 * len(self))).cast("I")
        interner.ids_of_table(bytes(self.blob), self.offsets, ids, True)
        return Encoder(self.tokenizer, interner)

    @derived
    def _ids_by_spelling(self) -> dict[str, int]:
        return {spelling: number for number, spelling in enumerate(self.spellings)}

    def tokens_of(self, phrase: Phrase) -> list[Token]:
        """The tokens of a text or of a list, whether or not they were learned."""
        if not isinstance(phrase, str):
            return list(phrase) if isinstance(phrase, Iterable) else [phrase]
        if self.is_text:
            return self.tokenizer.tokens(phrase)
        # The command line has only strings, so "60 62" may name the tokens 60 and 62.
        ids = self._ids_by_spelling
        words = [phrase] if phrase and phrase in ids else phrase.split()
        return [self.token(ids[word]) if word in ids else word for word in words]

    def ids(self, phrase: Phrase) -> list[int]:
        """The ids of a text or of a list of tokens. A token that was never learned is UNKNOWN."""
        if isinstance(phrase, str) and self.is_text:
            return self.encoder.ids(phrase)
        return [self._id(token) for token in self.tokens_of(phrase)]

    def holds(self, token: Token) -> bool:
        """Whether exactly this token was learned."""
        return self._id(token) >= FIRST_WORD

    def _id(self, token: Token) -> int:
        if isinstance(token, Marker):
            return token.value
        if self.is_text:
            return self.encoder.id_of_token(token) if isinstance(token, str) else UNKNOWN
        if (number := self._ids_by_repr.get(name := repr(token))) is None:
            number = self.encoder.id_of_token(values.encode(token))
            if number != UNKNOWN:  # or the cache could grow without limit
                self._ids_by_repr[name] = number
        return number

    def render(self, ids: Iterable[int]) -> str:
        """Convert ids to text, leaving out START, END and UNKNOWN."""
        return self.lexicon.render([number for number in ids if number >= FIRST_WORD])

    def offsets_in(self, text: str, ids: Iterable[int]) -> list[tuple[int, int]]:
        """The start and end of each token in a text that was rendered from these ids."""
        offsets = []
        end = 0
        for number in ids:
            spelling = self.render([number])
            start = text.index(spelling, end)
            end = start + len(spelling)
            offsets.append((start, end))
        return offsets
