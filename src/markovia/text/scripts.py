"""What a character says about how its token joins others and counts as a word."""

import unicodedata

from markovia.kernels.types import GLUE_LEFT, GLUE_RIGHT, HALF_WORD, PUNCTUATION, QUOTE

UNSPACED_TRAITS = GLUE_LEFT | GLUE_RIGHT | HALF_WORD


def is_punctuation(token: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in token)


def punctuation_traits(token: str) -> int:
    """How a mark that is a token of its own is spaced."""
    first = token[0]
    kind = unicodedata.category(first)
    if token == '"':
        return PUNCTUATION | QUOTE
    if token.startswith("--") or first in "—/":
        return PUNCTUATION | GLUE_LEFT | GLUE_RIGHT
    if kind in ("Ps", "Pi", "Sc") or first in "¿¡":
        return PUNCTUATION | GLUE_RIGHT
    is_emoticon = len(token) > 1 and first in ":;="
    if kind in ("Pe", "Pf", "Po") and first not in "&*#@\\" and not is_emoticon:
        return PUNCTUATION | GLUE_LEFT
    return PUNCTUATION
