"""The interface that every tokenizer has. Ours are in `tokenizers.py`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable
from itertools import accumulate
from typing import Any, Self

from markovia.kernels.detokenizing import Lexicon


class Tokenizer(ABC):
    """Turns a sentence into tokens, and says how tokens are written as text again.

    A new kind needs a `name`, `tokens` and `offsets`, and a line in `tokenizers.KINDS` so that its
    models can be loaded. The other methods have defaults, which join tokens with spaces.
    """

    name: str

    @abstractmethod
    def tokens(self, text: str) -> list[str]:
        """Split one sentence into tokens, in the form in which they are learned."""

    @abstractmethod
    def offsets(self, text: str) -> list[tuple[int, int]]:
        """The start and end in `text`, in characters, of each of `tokens(text)`."""

    def normalize(self, token: str) -> str:
        """Convert a single token to the form in which the model stores it, such as lower case."""
        return token

    def spelling(self, token: str) -> str:
        """How a token is printed. A subword tokenizer would print `##ing` as `ing`."""
        return token

    def traits(self, token: str) -> int:
        """Return a token's bit flags, which `kernels/types.py` defines.

        GLUE_LEFT, for example, means that no space is printed before the token. The check for
        copied training text uses the flags too, to tell words from parts of words and from
        punctuation.
        """
        return 0

    def join(self, tokens: Iterable[str]) -> str:
        """Join tokens into text, spelled and spaced as they would be in generated output."""
        tokens = list(tokens)
        traits = memoryview(bytes(map(self.traits, tokens)))
        return lexicon_of(map(self.spelling, tokens), traits).render(list(range(len(tokens))))

    def description(self) -> dict[str, Any]:
        """Return the settings to save as JSON. Tokenizers with equal settings give equal tokens."""
        return {"name": self.name}

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> Self:
        """Make the tokenizer that gave this `description`."""
        return cls(**{key: value for key, value in description.items() if key != "name"})

    def estimate_tokens(self, words: int, characters: int) -> int:
        """Guess generously how many tokens a text of this size has, to plan for memory."""
        return words + characters

    def __str__(self) -> str:
        return self.name


def lexicon_of(spellings: Iterable[str], traits: memoryview) -> Lexicon:
    """The table from which compiled code prints tokens, given each one's spelling and traits."""
    encoded = [spelling.encode(errors="replace") for spelling in spellings]
    offsets = array("I", accumulate(map(len, encoded), initial=0))
    return Lexicon(memoryview(b"".join(encoded)), memoryview(offsets), traits)
