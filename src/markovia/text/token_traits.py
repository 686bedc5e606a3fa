"""Work out a token's traits: the flags that say how it is spaced, and whether it is a word.

`kernels/types.py` defines the flags. An unspaced script is one such as Chinese or Thai.
"""

import unicodedata

from markovia.common.words import has_unspaced
from markovia.kernels.types import (
    GLUE_LEFT,
    GLUE_RIGHT,
    HALF_WORD,
    LETTER,
    NO_WORD,
    PUNCTUATION,
    QUOTE,
)


def of_word(token: str) -> int:
    """Return the flags of a token from the "word" tokenizer: 0 unless its script has no spaces."""
    return of_word_part(token) if has_unspaced(token) else 0


def of_word_or_mark(token: str) -> int:
    """Return the flags of a token from a tokenizer that splits punctuation off from words."""
    if has_unspaced(token):
        return of_word_part(token)
    return 0 if any(map(str.isalnum, token)) else PUNCTUATION | NO_WORD | _spacing(token)


def of_word_part(token: str) -> int:
    """The traits of a token that is printed with no space around it, such as a letter."""
    traits = GLUE_LEFT | GLUE_RIGHT
    if all(unicodedata.category(character)[0] == "P" for character in token):
        traits |= PUNCTUATION
    if token.isspace():
        return traits | NO_WORD
    return traits | (HALF_WORD if has_unspaced(token) else LETTER)


def _spacing(mark: str) -> int:
    """Return flags for the sides of a punctuation mark that get no space: GLUE_RIGHT for `(`."""
    first = mark[0]
    category = unicodedata.category(first)
    if mark == '"':
        return QUOTE
    if mark.startswith("--") or first in "—/":
        return GLUE_LEFT | GLUE_RIGHT
    if category in ("Ps", "Pi", "Sc") or first in "¿¡":  # opening marks and currency signs
        return GLUE_RIGHT
    is_emoticon = len(mark) > 1 and first in ":;="
    if category in ("Pe", "Pf", "Po") and first not in "&*#@\\" and not is_emoticon:
        return GLUE_LEFT
    return 0
