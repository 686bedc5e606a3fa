"""What a character says about how its token joins others and counts as a word."""

import re
import unicodedata
from functools import cache

from markovia.kernels.types import GLUE_LEFT, GLUE_RIGHT, HALF_WORD, PUNCTUATION, QUOTE

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and their punctuation. Korean has spaces.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3001-\u312f\u31a0-\u31ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff01-\uff9f\U00020000-\U000323af"
)
UNSPACED_TRAITS = GLUE_LEFT | GLUE_RIGHT | HALF_WORD


@cache
def _spaced_text() -> re.Pattern[str]:
    return re.compile(f"[^{UNSPACED}]*")


def has_unspaced(text: str) -> bool:
    return not text.isascii() and max(text) >= "\u0e00" and not _spaced_text().fullmatch(text)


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
