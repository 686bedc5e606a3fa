"""Markovia's own tokenizers, and the table from which a saved model's tokenizer is restored."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any, Literal, Self, get_args

from markovia.common.errors import OptionError
from markovia.common.words import UNSPACED, has_unspaced
from markovia.options import TokenizerName
from markovia.text import token_traits
from markovia.text.tokenizer_base import Tokenizer

NAMES = get_args(TokenizerName)

_BETWEEN_ASCII_SPACES = r"[^\t-\r\x1c- ]+"
_WORD_PIECES = rf"(?=[{UNSPACED}])\X|[^{UNSPACED}]+"
_LETTERS = rf"[\w--[{UNSPACED}]]+"
# The choices are a link, an emoticon, a word or number, a run of dots or dashes, and one character.
# A straight apostrophe stays with its word, because nothing tells it from a quote.
_LEXICAL_PIECES = rf"""(?V1x)
    https?://[!-~]*[A-Za-z0-9/]
    | ^[:;=][-'^]?[()\[\]DPp]+$
    | (?:^’|(?<!\w)['@\#])? (?=[\p{{L}}\p{{N}}_]) {_LETTERS}
      (?: (?:['’.@&-]|(?<=\d)[,:](?=\d)) {_LETTERS} )* '?
    | \.{{2,}} | -{{2,}} | \X"""
_TERMS = rf"(?V1)[[\w'’]--[{UNSPACED}]]+|\X"


@cache
def _find_all(pattern: str) -> Callable[[str], list[str]]:
    import regex

    return regex.compile(pattern).findall


class Normalizing(Tokenizer):
    """The base of our tokenizers, whose tokens are in Unicode's NFC form and may be lowercased."""

    def __init__(self, lowercase: bool = False) -> None:
        self.lowercase = lowercase

    def normalize(self, token: str) -> str:
        return unicodedata.normalize("NFC", token.lower() if self.lowercase else token)

    def description(self) -> dict[str, Any]:
        return {"name": self.name, "lowercase": self.lowercase}

    def __str__(self) -> str:
        return f"{self.name}, lowercased" if self.lowercase else self.name


class ChunkTokenizer(Normalizing):
    """Splits text at whitespace into chunks, and then splits each chunk on its own into `pieces`.

    Since chunks are independent, the encoder can find them in compiled code, and call `tokens` only
    once for each distinct chunk. Only the encoder reads these two attributes:

    Attributes:
        ascii_rule: How ASCII is split, if compiled code can do that alone. It is "spaces" if each
            chunk is one token without traits, and "marks" if each mark but ' is split off too.
        separator: The token that stands between two chunks, if there is one.
    """

    ascii_rule: Literal["spaces", "marks"] | None = None
    separator = ""

    def pieces(self, chunk: str) -> list[str]:
        """Split a chunk into one or more pieces, which join to give it back."""
        return [chunk]

    def tokens(self, text: str) -> list[str]:
        if self.ascii_rule == "spaces" and text.isascii():
            return (text.lower() if self.lowercase else text).split()
        tokens: list[str] = []
        for chunk in text.split():
            if self.separator and tokens:
                tokens.append(self.separator)
            pieces = self.pieces(chunk)  # If the chunk is in normal form, so are its pieces.
            tokens += pieces if self.normalize(chunk) == chunk else map(self.normalize, pieces)
        return tokens

    def offsets(self, text: str) -> list[tuple[int, int]]:
        if self.ascii_rule == "spaces" and not has_unspaced(text):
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

    def estimate_tokens(self, words: int, characters: int) -> int:
        if self.separator:
            return words + characters
        return words if self.ascii_rule == "spaces" else 2 * words


class Whitespace(ChunkTokenizer):
    """Splits at whitespace only."""

    name = "whitespace"
    ascii_rule = "spaces"


class Verbatim(Whitespace):
    """Splits at ASCII whitespace only and changes nothing, as other tools' ARPA files expect."""

    name = "verbatim"

    def normalize(self, token: str) -> str:
        return token

    def tokens(self, text: str) -> list[str]:
        return re.findall(_BETWEEN_ASCII_SPACES, text)

    def offsets(self, text: str) -> list[tuple[int, int]]:
        return [run.span() for run in re.finditer(_BETWEEN_ASCII_SPACES, text)]


class Words(Whitespace):
    """Splits at whitespace, and splits scripts without spaces, such as Chinese, into characters."""

    name = "word"
    traits = staticmethod(token_traits.of_word)

    def pieces(self, chunk: str) -> list[str]:
        return _find_all(_WORD_PIECES)(chunk) if has_unspaced(chunk) else [chunk]


class Lexical(ChunkTokenizer):
    """Sets punctuation apart from words: `(don't!)` gives `(`, `don't`, `!` and `)`."""

    name = "lexical"
    traits = staticmethod(token_traits.of_word_or_mark)

    def pieces(self, chunk: str) -> list[str]:
        if chunk.isascii() and chunk.isalnum():
            return [chunk]
        return _find_all(_LEXICAL_PIECES)(chunk)


class Terms(Lexical):
    """The classifiers' tokenizer. A run of letters, digits and apostrophes is one token.

    Every other character but whitespace is a token by itself.
    """

    name = "terms"
    ascii_rule = "marks"

    def pieces(self, chunk: str) -> list[str]:
        pieces: list[str] = []
        for run in re.findall(r"[0-9A-Za-z'\x80-\U0010ffff]+|.", chunk):
            pieces += [run] if run.isascii() else _find_all(_TERMS)(run)
        return pieces


class Characters(ChunkTokenizer):
    """Splits into characters as people see them (graphemes). A run of whitespace is one space."""

    name = "char"
    separator = " "
    traits = staticmethod(token_traits.of_word_part)

    def pieces(self, chunk: str) -> list[str]:
        return list(chunk) if chunk.isascii() else _find_all(r"\X")(chunk)


class Matches(Normalizing):
    """Uses a regex's matches as tokens. With `unwrap`, line breaks first become spaces."""

    name = "regex"

    def __init__(self, lowercase: bool, pattern: re.Pattern[str], unwrap: bool) -> None:
        super().__init__(lowercase)
        self.pattern = pattern
        self.unwrap = unwrap
        self._matches_spaces = any(map(pattern.fullmatch, " \n\t"))

    def description(self) -> dict[str, Any]:
        return super().description() | {
            "pattern": self.pattern.pattern,
            "flags": int(self.pattern.flags),
            "engine": "re" if isinstance(self.pattern, re.Pattern) else "regex",
            "unwrap": self.unwrap,
        }

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> Self:
        engine: Any = re
        if description["engine"] == "regex":
            import regex as engine
        pattern = engine.compile(description["pattern"], description["flags"])
        return cls(description["lowercase"], pattern, description["unwrap"])

    def __str__(self) -> str:
        return f"{super().__str__()} {self.pattern.pattern}"

    def traits(self, token: str) -> int:
        return token_traits.of_word_part(token) if self._matches_spaces else 0

    def _prepared(self, text: str) -> str:
        """Strip and normalize a text before it is matched. With `unwrap`, also join its lines."""
        text = self.normalize(text.strip()).replace("\r\n", "\n")
        if self.unwrap and "\n" in text:
            return " ".join(filter(None, map(str.strip, text.split("\n"))))
        return text

    def tokens(self, text: str) -> list[str]:
        if self.pattern.groups:  # findall is quicker, but would give only the groups
            return [match[0] for match in self.pattern.finditer(self._prepared(text)) if match[0]]
        return list(filter(None, self.pattern.findall(self._prepared(text))))

    def offsets(self, text: str) -> list[tuple[int, int]]:
        # Preparing may change a text's length, so note where each prepared character came from.
        origins: list[tuple[int, int]] = []
        at = len(text) - len(text.lstrip())
        for unit in _find_all(r"[\s\x1c-\x1f]+|\X")(text.strip()):
            size, end = len(self._prepared(f"|{unit}|")) - 2, at + len(unit)
            origins += pairwise(range(at, end + 1)) if size == len(unit) else [(at, end)] * size
            at = end
        spans = (match.span() for match in self.pattern.finditer(self._prepared(text)) if match[0])
        return [(origins[start][0], origins[end - 1][1]) for start, end in spans]


class Values(ChunkTokenizer):
    """Stands in for a tokenizer in a model that learned lists of tokens. See `values.py`."""

    name = "sequence"


# Each kind of tokenizer that a model file may name.
KINDS: dict[str, type[Tokenizer]] = {
    kind.name: kind
    for kind in (Whitespace, Verbatim, Words, Lexical, Terms, Characters, Matches, Values)
}


def choose(tokens: Any, lowercase: bool, split: str | None) -> Tokenizer:
    """Make the tokenizer that these options of `train` ask for."""
    if tokens in (*NAMES, Terms.name):
        return restore({"name": tokens, "lowercase": lowercase})
    if hasattr(tokens, "finditer") and isinstance(tokens.pattern, str):
        return Matches(lowercase, tokens, unwrap=split != "document")
    raise OptionError(
        f"tokens must be one of {', '.join(NAMES)}, or a compiled regular expression "
        f"such as re.compile('[a-z ]'), not {tokens!r}."
    )


def restore(description: dict[str, Any]) -> Tokenizer:
    """Make a tokenizer from the description that a model saved."""
    return KINDS[description["name"]].from_description(description)
