"""Cut a sentence into tokens, and say how they go back together.

The named tokenizers cut each run of non-whitespace (a chunk) on its own, so learning finds the
chunks in compiled code and calls `tokens` once for each distinct one.
"""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate
from typing import Any

from markovia.common.errors import OptionError
from markovia.common.words import UNSPACED, has_unspaced
from markovia.kernels.detokenizing import Lexicon
from markovia.kernels.types import (
    GLUE_LEFT,
    GLUE_RIGHT,
    HALF_WORD,
    LETTER,
    NO_WORD,
    PUNCTUATION,
)
from markovia.text import scripts

NAMES = ("word", "whitespace", "lexical", "char")

_UNSPACED_RUN = r"[^\t-\r\x1c- ]+"
_WORD_PIECES = rf"(?=[{UNSPACED}])\X|[^{UNSPACED}]+"
_LETTERS = rf"[\w--[{UNSPACED}]]+"
# A straight apostrophe stays with its word, because nothing tells it from a quote.
_LEXICAL_PIECES = rf"""(?V1x)
    https?://[!-~]*[A-Za-z0-9/]
    | ^[:;=][-'^]?[()\[\]DPp]+$
    | (?:^’|(?<!\w)['@\#])? (?=[\p{{L}}\p{{N}}_]) {_LETTERS}
      (?: (?:['’.@&-]|(?<=\d)[,:](?=\d)) {_LETTERS} )* '?
    | \.{{2,}} | -{{2,}} | \X"""

_TERMS = rf"(?V1)[[\w'’]--[{UNSPACED}]]+|\X"


@cache
def _finder(pattern: str) -> Callable[[str], list[str]]:
    import regex

    return regex.compile(pattern).findall


class Tokenizer:
    """Splits at whitespace only. The others refine it."""

    name = "whitespace"
    keeps_ascii_chunks = True  # an ASCII chunk is one token, with no traits
    cuts_at_marks = False  # ASCII is cut at whitespace and around each mark, and no further
    separator = ""  # the token between chunks, if there is one

    def __init__(self, lowercase: bool) -> None:
        self.lowercase = lowercase

    def description(self) -> dict[str, Any]:
        """What `restore` needs. Equal descriptions mean equal tokens."""
        return {"name": self.name, "lowercase": self.lowercase}

    def __str__(self) -> str:
        return self.name + (", lowercased" if self.lowercase else "")

    def pieces(self, chunk: str) -> list[str]:
        """Parts of the chunk that join to give it back."""
        return [chunk]

    def traits(self, token: str) -> int:
        return 0

    def normal(self, text: str) -> str:
        return unicodedata.normalize("NFC", text.lower() if self.lowercase else text)

    def tokens(self, text: str) -> list[str]:
        if text.isascii() and self.keeps_ascii_chunks:
            return (text.lower() if self.lowercase else text).split()
        tokens: list[str] = []
        for chunk in text.split():
            if self.separator and tokens:
                tokens.append(self.separator)
            pieces = self.pieces(chunk)  # those of a normal chunk are normal
            tokens += pieces if self.normal(chunk) == chunk else map(self.normal, pieces)
        return tokens

    def join(self, tokens: Iterable[str]) -> str:
        """The text of any tokens, learned or not."""
        encoded = [token.encode(errors="replace") for token in tokens]
        lexicon = Lexicon(
            memoryview(b"".join(encoded)),
            memoryview(array("I", accumulate(map(len, encoded), initial=0))),
            memoryview(bytes(self.traits(token.decode()) for token in encoded)),
        )
        return lexicon.render(list(range(len(encoded))))

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Where each of `tokens(text)` is written."""
        if self.keeps_ascii_chunks and not has_unspaced(text):
            return list(map(re.Match.span, re.finditer(r"\S+", text)))
        found: list[tuple[int, int]] = []
        for chunk in re.finditer(r"\S+", text):
            at = chunk.start()
            if self.separator and found:
                found.append((found[-1][1], at))
            for piece in self.pieces(chunk[0]):
                found.append((at, at + len(piece)))
                at += len(piece)
        return found


class Verbatim(Tokenizer):
    """As other tools' ARPA files expect: only ASCII spaces split, and nothing is normalised."""

    name = "verbatim"

    def normal(self, text: str) -> str:
        return text

    def tokens(self, text: str) -> list[str]:
        return re.findall(_UNSPACED_RUN, text)

    def offsets(self, text: str) -> list[tuple[int, int]]:
        return [run.span() for run in re.finditer(_UNSPACED_RUN, text)]


class Words(Tokenizer):
    name = "word"

    def pieces(self, chunk: str) -> list[str]:
        return _finder(_WORD_PIECES)(chunk) if has_unspaced(chunk) else [chunk]

    def traits(self, token: str) -> int:
        if not has_unspaced(token):
            return 0
        return scripts.UNSPACED_TRAITS | PUNCTUATION * scripts.is_punctuation(token)


class Lexical(Words):
    name = "lexical"
    keeps_ascii_chunks = False

    def pieces(self, chunk: str) -> list[str]:
        if chunk.isascii() and chunk.isalnum():
            return [chunk]
        return _finder(_LEXICAL_PIECES)(chunk)

    def traits(self, token: str) -> int:
        if has_unspaced(token):
            return super().traits(token)
        if any(map(str.isalnum, token)):
            return 0
        return scripts.punctuation_traits(token) | NO_WORD


class Terms(Lexical):
    """Runs of letters, digits and apostrophes, and each other mark alone. For classifiers."""

    name = "terms"
    cuts_at_marks = True

    def pieces(self, chunk: str) -> list[str]:
        runs = re.findall(r"[0-9A-Za-z'\x80-\U0010ffff]+|.", chunk)
        return [
            piece for run in runs for piece in ([run] if run.isascii() else _finder(_TERMS)(run))
        ]


class Characters(Tokenizer):
    """Characters as people see them (graphemes). A run of whitespace is one space."""

    name = "char"
    keeps_ascii_chunks = False
    separator = " "

    def pieces(self, chunk: str) -> list[str]:
        return list(chunk) if chunk.isascii() else _finder(r"\X")(chunk)

    def traits(self, token: str) -> int:
        return _joined_traits(token)


def _joined_traits(token: str) -> int:
    """For tokens that are parts of words, with whitespace as a token too."""
    traits = GLUE_LEFT | GLUE_RIGHT | PUNCTUATION * scripts.is_punctuation(token)
    if token.isspace():
        return traits | NO_WORD
    return traits | (HALF_WORD if has_unspaced(token) else LETTER)


class Matches(Tokenizer):
    """The matches of a regular expression. With `unwrap`, a line break reads as a space."""

    name = "regex"
    keeps_ascii_chunks = False

    def __init__(self, lowercase: bool, pattern: re.Pattern[str], unwrap: bool) -> None:
        super().__init__(lowercase)
        self.pattern = pattern
        self.unwrap = unwrap
        self._joined = any(map(pattern.fullmatch, " \n\t"))

    def description(self) -> dict[str, Any]:
        return super().description() | {
            "pattern": self.pattern.pattern,
            "flags": int(self.pattern.flags),
            "engine": "re" if isinstance(self.pattern, re.Pattern) else "regex",
            "unwrap": self.unwrap,
        }

    def __str__(self) -> str:
        return f"{super().__str__()} {self.pattern.pattern}"

    def traits(self, token: str) -> int:
        return _joined_traits(token) if self._joined else 0

    def _prepared(self, text: str) -> str:
        text = self.normal(text.strip()).replace("\r\n", "\n")
        if self.unwrap and "\n" in text:
            return " ".join(filter(None, map(str.strip, text.split("\n"))))
        return text

    def tokens(self, text: str) -> list[str]:
        if self.pattern.groups:
            return [match[0] for match in self.pattern.finditer(self._prepared(text)) if match[0]]
        return list(filter(None, self.pattern.findall(self._prepared(text))))

    def offsets(self, text: str) -> list[tuple[int, int]]:
        at = len(text) - len(text.lstrip())
        starts: list[int] = []  # for each prepared character, where its original begins and ends
        ends: list[int] = []
        for unit in _finder(r"[\s\x1c-\x1f]+|\X")(text.strip()):
            size = len(self._prepared(f"|{unit}|")) - 2
            exact = size == len(unit)
            starts += range(at, at + size) if exact else [at] * size
            ends += range(at + 1, at + size + 1) if exact else [at + len(unit)] * size
            at += len(unit)
        matches = self.pattern.finditer(self._prepared(text))
        return [(starts[match.start()], ends[match.end() - 1]) for match in matches if match[0]]


class Values(Tokenizer):
    """Stands in for a tokenizer where the data came as lists of tokens."""

    name = "sequence"


_BY_NAME = {
    kind.name: kind for kind in (Words, Tokenizer, Verbatim, Lexical, Terms, Characters, Values)
}


def choose(tokens: object, lowercase: bool, split: str | None) -> Tokenizer:
    if tokens in (*NAMES, Terms.name):
        return _BY_NAME[str(tokens)](bool(lowercase))
    pattern: Any = tokens
    if hasattr(pattern, "finditer") and isinstance(pattern.pattern, str):
        return Matches(bool(lowercase), pattern, unwrap=split != "document")
    raise OptionError(
        f"tokens must be one of {', '.join(NAMES)}, or a compiled regular expression "
        f"such as re.compile('[a-z ]'), not {tokens!r}."
    )


def restore(description: dict[str, Any]) -> Tokenizer:
    if description["name"] != Matches.name:
        return _BY_NAME[description["name"]](description["lowercase"])
    engine: Any = re
    if description["engine"] == "regex":
        import regex as engine
    pattern = engine.compile(description["pattern"], description["flags"])
    return Matches(description["lowercase"], pattern, description["unwrap"])
