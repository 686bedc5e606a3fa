"""Find, compare and list words in plain text, where no tokenizer is at hand."""

import re
import unicodedata
from collections.abc import Sequence

# The scripts that put no spaces between words: Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and
# their punctuation. Korean has spaces.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3001-\u312f\u31a0-\u31ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff01-\uff9f\U00020000-\U000323af"
)
_SPACED_TEXT = f"[^{UNSPACED}]*"


def has_unspaced(text: str) -> bool:
    """Whether a text has any character of a script that puts no spaces between words."""
    return not text.isascii() and max(text) >= "\u0e00" and not re.fullmatch(_SPACED_TEXT, text)


def as_whole_words(pattern: str) -> str:
    """Make a pattern match only whole words: `cat` is then found in `_cat_`, but not in `cats`.

    In a script without spaces nothing shows where a word ends, so the pattern stays as it is.
    """
    return pattern if has_unspaced(pattern) else rf"(?<![^\W_]){pattern}(?![^\W_])"


def author_key(author: object) -> str:
    """The form in which authors' names are compared: `@Ann` and `ann` are one author."""
    return unicodedata.normalize("NFC", str(author or "")).strip().removeprefix("@").casefold()


def listed(values: Sequence[object], most: int) -> str:
    """Join the first `most` values for a message, as in "1, 2, 3 and 7 more"."""
    shown = ", ".join(map(str, values[:most]))
    return f"{shown} and {len(values) - most:,} more" if len(values) > most else shown
