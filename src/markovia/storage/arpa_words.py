"""How tokens are written as the words of an ARPA file, and read back.

A token is written as it stands, so that other tools find it, unless they would misread it:

    token      word
    "cat"      cat
    60         60                 in a model of token lists, as JSON
    " "        <U+0020>           a space would end the word
    "<s>"      <U+003C>s>         it is not the beginning of a sentence
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from markovia.common.errors import InputError
from markovia.text import values
from markovia.text.markers import Token

SPECIALS = ["</s>", "<s>", "<unk>"]  # by id

_UNWRITABLE = r"[\0\t-\r \ud800-\udfff]|^<(?=(?:/?s|unk|UNK)>\Z)|<(?=U\+[0-9A-F]*>)"
_EMPTY = "<U+>"

# Which of the words that look like numbers or tuples are strings: "all", or a list of them.
Strings = str | list[str]


def escaped(tokens: Sequence[str]) -> list[str]:
    replace = re.compile(_UNWRITABLE).sub
    return [replace(lambda match: _code_point(match[0]), token) or _EMPTY for token in tokens]


def unescaped(word: str) -> str:
    return re.sub(r"<U\+([0-9A-F]{4})?>", lambda m: chr(int(m[1], 16)) if m[1] else "", word)


def words_of_values(tokens: Sequence[Token]) -> tuple[list[str], Strings]:
    """Convert tokens that may be strings, numbers or tuples to ARPA words.

    Also return the words that look like numbers or tuples but must be read back as strings, or
    "all" if every token is a string.
    """
    words = escaped([one if isinstance(one, str) else values.encode(one) for one in tokens])
    taken = {word for word, token in zip(words, tokens, strict=True) if not isinstance(token, str)}
    if not taken:
        return words, "all"
    strings = []
    for at, (word, token) in enumerate(zip(words, tokens, strict=True)):
        if isinstance(token, str) and word in taken:  # "1" beside 1
            words[at] = _code_point(word[0]) + word[1:]
        elif isinstance(token, str) and not isinstance(_value_or_string(word), str):
            strings.append(word)
    return words, strings


def values_of_words(words: Sequence[str], strings: Strings | None) -> list[Token]:
    """Undo `words_of_values`. `strings` is None in older files, where all words are JSON."""
    if strings is None:
        return [values.decode(unescaped(word)) for word in words]
    listed = set(words if strings == "all" else strings)
    return [unescaped(word) if word in listed else _value_or_string(word) for word in words]


def _value_or_string(word: str) -> Token:
    """Parse a word as a number or tuple if it is exactly the JSON of one. Else return a string."""
    text = unescaped(word)
    if word.startswith(("<", '"')):
        return text
    try:
        value = values.decode(text)
        return value if values.encode(value) == text else text
    except ValueError, RecursionError, InputError:
        return text


def _code_point(character: str) -> str:
    return f"<U+{ord(character):04X}>"
