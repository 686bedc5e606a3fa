"""What can be asked of `generate`, checked once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypedDict

from markovia.common.errors import OptionError, whole_number
from markovia.kernels.constraints import NO_LIMIT
from markovia.ngram.contents import ModelContents
from markovia.text.markers import Token
from markovia.text.vocabulary import Phrase, Vocabulary

LONGEST_OUTPUT = 10_000_000  # tokens or characters that can be demanded
_MOST_SENTENCES = 100_000

Words = tuple[Token, ...]


class Options(TypedDict, total=False):
    """`docs/generating.md` explains each. None always means the default."""

    start: Phrase | None
    contains: Phrase | Iterable[Phrase] | None
    end: Phrase | None
    exclude: Phrase | Iterable[Phrase] | None
    min_tokens: int | None
    max_tokens: int | None
    min_chars: int | None
    max_chars: int | None
    sentences: int | Literal["fit"] | None
    length: int | None
    temperature: float | None
    allow_copies: bool | None
    balanced: bool | None
    blend: bool | None
    smoothing: str | None


class BatchOptions(Options, total=False):
    seed: int | None
    distinct: bool
    threads: int | None


class Limits(NamedTuple):
    min_tokens: int = 0
    max_tokens: int = NO_LIMIT
    min_chars: int = 0
    max_chars: int = NO_LIMIT
    cut: int = NO_LIMIT  # a walk stops here, even in mid-sentence

    def phrases(self) -> list[str]:
        return [
            f"{name}={value}"
            for name, value in zip(self._fields[:4], self, strict=False)
            if 0 < value < NO_LIMIT
        ]


class Rules(NamedTuple):
    """What one sentence must keep to, its length aside."""

    start: Words = ()
    contains: tuple[Words, ...] = ()
    end: Words = ()
    exclude: tuple[Words, ...] = ()
    temperature: float = 1.0
    guarded: bool = False
    balanced: bool = False
    blend: bool = False
    smoothed: bool = False
    from_anywhere: bool = False  # begin at a random state

    def unanchored(self) -> Rules:
        """The rules for a sentence that need say nothing in particular."""
        return self._replace(start=(), contains=(), end=(), blend=False, from_anywhere=False)


class Request(NamedTuple):
    rules: Rules
    limits: Limits
    sentences: int | Literal["fit"]
    length: int | None


def parse(options: Mapping[str, Any], contents: ModelContents) -> Request:
    vocabulary = contents.corpus.vocabulary
    for name in options.keys() - Options.__optional_keys__:
        import difflib

        close = difflib.get_close_matches(name, Options.__optional_keys__, 1)
        raise UnknownOption(
            f"There is no option {name!r}. "
            + (
                f"Did you mean {close[0]!r}?"
                if close
                else f"Try: {', '.join(Options.__annotations__)}."
            )
        )
    given = {name: value for name, value in options.items() if value is not None}
    limits = _limits(given)
    length = None
    if "length" in given:
        length = whole_number("length", given["length"], 1, LONGEST_OUTPUT)
        if not limits.min_tokens <= length <= limits.max_tokens:
            raise OptionError(f"length={length} breaks {' and '.join(limits.phrases())}.")
    rules = Rules(
        start=_words("start", given["start"], vocabulary) if "start" in given else (),
        contains=_several("contains", given.get("contains", []), vocabulary),
        end=_words("end", given["end"], vocabulary) if "end" in given else (),
        exclude=_several("exclude", given.get("exclude", []), vocabulary),
        temperature=_temperature(given.get("temperature", 1.0)),
        guarded=not given.get("allow_copies", not vocabulary.is_text),
        balanced=bool(given.get("balanced", vocabulary.is_text and length is None)),
        blend=bool(given.get("blend")),
        smoothed=contents.smooths(given.get("smoothing")),
    )
    return Request(rules, limits, _sentences(given.get("sentences", 1), limits), length)


class UnknownOption(OptionError, TypeError):
    """Also the error that Python raises for an unknown keyword."""


def _limits(given: dict[str, Any]) -> Limits:
    bounds = {}
    for unit in ("tokens", "chars"):
        least, most = f"min_{unit}", f"max_{unit}"
        bounds[least] = whole_number(least, given.get(least, 0), 0, LONGEST_OUTPUT)
        bounds[most] = min(NO_LIMIT, whole_number(most, given.get(most, NO_LIMIT), 1, 2**63))
        if bounds[least] > bounds[most]:
            raise OptionError(f"{least}={bounds[least]} is more than {most}={bounds[most]}.")
    return Limits(**bounds)


def _sentences(value: Any, limits: Limits) -> int | Literal["fit"]:
    if value != "fit":
        return whole_number("sentences, unless it is 'fit',", value, 1, _MOST_SENTENCES)
    if min(limits.max_chars, limits.max_tokens) > LONGEST_OUTPUT:
        raise OptionError(
            "sentences='fit' needs a limit to fill: "
            f"max_chars or max_tokens, up to {LONGEST_OUTPUT:,}."
        )
    return "fit"


def _temperature(value: Any) -> float:
    if not hasattr(value, "__float__") or not value >= 0:
        raise OptionError(f"temperature must be a number from 0 to infinity, not {value!r}.")
    return float(value)


def _words(name: str, phrase: Any, vocabulary: Vocabulary) -> Words:
    # In a model of sequences a tuple may be one token.
    if isinstance(phrase, tuple) and not vocabulary.is_text and vocabulary.holds(phrase):
        return (phrase,)
    words = tuple(vocabulary.tokens_of(phrase))
    if vocabulary.is_text and not all(isinstance(word, str) for word in words):
        raise OptionError(f"{name} must be text, not {phrase!r}.")
    if not words and name == "contains":
        raise OptionError(f"contains={phrase!r} has no token in it. Give a word or a phrase.")
    return words


def _several(name: str, phrases: Any, vocabulary: Vocabulary) -> tuple[Words, ...]:
    is_one = isinstance(phrases, str) or not isinstance(phrases, Iterable)
    if is_one or (
        isinstance(phrases, tuple) and not vocabulary.is_text and vocabulary.holds(phrases)
    ):
        phrases = [phrases]
    found = {_words(name, phrase, vocabulary) for phrase in phrases}
    return tuple(sorted(found - {()}, key=repr))  # a set's order differs between processes
