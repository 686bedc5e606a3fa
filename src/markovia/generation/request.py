"""Turn the options of `generate` into a `Request`, with their phrases split into tokens."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from markovia.common.errors import OptionError
from markovia.kernels.constraints import NO_LIMIT
from markovia.ngram.contents import ModelContents
from markovia.ngram.word_classes import has_word_text
from markovia.options import LONGEST_OUTPUT, GenerateOptions
from markovia.text.markers import Token
from markovia.text.vocabulary import Vocabulary

Words = tuple[Token, ...]


class Limits(NamedTuple):
    """How long a sentence or a passage may be."""

    min_tokens: int = 0
    max_tokens: int = NO_LIMIT
    min_chars: int = 0
    max_chars: int = NO_LIMIT
    cut: int = NO_LIMIT  # a walk stops after this many tokens, even in mid-sentence

    def without_minimum(self) -> Limits:
        return self._replace(min_tokens=0, min_chars=0)

    def described(self) -> list[str]:
        """The limits that the user set, as in `["max_chars=140"]`."""
        limits = self._asdict().items()
        return [f"{name}={size}" for name, size in limits if name != "cut" and 0 < size < NO_LIMIT]


class Rules(NamedTuple):
    """What one sentence must be like, apart from its length."""

    options: GenerateOptions  # as given, except that the phrases are in the fields below
    start: Words
    contains: tuple[Words, ...]
    end: Words
    exclude: tuple[Words, ...]
    guarded: bool
    balanced: bool
    blend: bool
    smoothed: bool
    fluent: bool
    from_anywhere: bool = False  # whether the walk begins at a random state

    def for_filler(self) -> Rules:
        """Copy the rules without required phrases or `blend`, for a passage's other sentences."""
        return self._replace(start=(), contains=(), end=(), blend=False, from_anywhere=False)


class Request(NamedTuple):
    """All that is asked of one output, which may have several sentences."""

    rules: Rules
    limits: Limits
    sentences: int | Literal["fit"]
    length: int | None


def request_of(options: GenerateOptions, contents: ModelContents) -> Request:
    """Tokenize the phrases, and check that the options agree with each other."""
    vocabulary, length = contents.corpus.vocabulary, options.length
    limits = _limits(options)
    allows_copies, balanced = options.allow_copies, options.balanced
    if allows_copies is None:
        allows_copies = not vocabulary.is_text
    if balanced is None:
        balanced = vocabulary.is_text and length is None
    rules = Rules(
        options._replace(start=None, contains=None, end=None, exclude=None),
        start=_words("start", options.start, vocabulary),
        contains=_phrases("contains", options.contains, vocabulary),
        end=_words("end", options.end, vocabulary),
        exclude=_phrases("exclude", options.exclude, vocabulary),
        guarded=not allows_copies,
        balanced=balanced,
        blend=options.blend,
        smoothed=contents.smooths(options.smoothing),
        fluent=_is_fluent(options, contents),
    )
    return Request(rules, limits, options.sentences, length)


def _is_fluent(options: GenerateOptions, contents: ModelContents) -> bool:
    """Decide `fluent` if it was not given. If it was asked for, check that it can be had."""
    corpus = contents.corpus
    conflicts = {
        "temperature": options.temperature != 1,
        "smoothing": options.smoothing == "kneser-ney",
        "length": options.length is not None,
    }
    if options.fluent is None:
        return has_word_text(corpus) and not options.allow_copies and not any(conflicts.values())
    if not options.fluent or corpus.is_empty:
        return False
    corpus.need_text("Fluent generation")
    if not has_word_text(corpus):
        raise OptionError(
            f"fluent needs a model of words, and this one has {corpus.settings.tokenizer} tokens. "
            "Leave fluent out."
        )
    for name, is_given in conflicts.items():
        if is_given:
            raise OptionError(f"fluent cannot go with {name}, which needs a plain walk. Drop one.")
    return True


def _limits(options: GenerateOptions) -> Limits:
    most_tokens = min(options.max_tokens or NO_LIMIT, NO_LIMIT)
    most_chars = min(options.max_chars or NO_LIMIT, NO_LIMIT)
    if options.min_tokens > most_tokens:
        raise OptionError(f"min_tokens={options.min_tokens} is more than max_tokens={most_tokens}.")
    if options.min_chars > most_chars:
        raise OptionError(f"min_chars={options.min_chars} is more than max_chars={most_chars}.")
    limits = Limits(options.min_tokens, most_tokens, options.min_chars, most_chars)
    if options.length is not None and not options.min_tokens <= options.length <= most_tokens:
        raise OptionError(f"length={options.length} breaks {' and '.join(limits.described())}.")
    if options.sentences == "fit" and min(most_chars, most_tokens) > LONGEST_OUTPUT:
        raise OptionError(
            "sentences='fit' needs a limit to fill: "
            f"max_chars or max_tokens, up to {LONGEST_OUTPUT:,}."
        )
    return limits


def _is_one_token(phrase: object, vocabulary: Vocabulary) -> bool:
    """Whether `phrase` is a tuple that the model learned as one token, not a list of tokens."""
    return isinstance(phrase, tuple) and not vocabulary.is_text and vocabulary.holds(phrase)


def _words(name: str, phrase: Any, vocabulary: Vocabulary) -> Words:
    """The tokens of the phrase that was given for the option `name`."""
    if phrase is None:
        return ()
    if _is_one_token(phrase, vocabulary):
        return (phrase,)
    words = tuple(vocabulary.tokens_of(phrase))
    if vocabulary.is_text and not all(isinstance(word, str) for word in words):
        raise OptionError(f"{name} must be text, not {phrase!r}.")
    if not words and name == "contains":
        raise OptionError(f"contains={phrase!r} has no token in it. Give a word or a phrase.")
    return words


def _phrases(name: str, given: Any, vocabulary: Vocabulary) -> tuple[Words, ...]:
    """Tokenize `given`, the value of the option `name`, which is one phrase or several.

    Return the distinct phrases that are not empty, in a fixed order.
    """
    if (
        isinstance(given, str)
        or not isinstance(given, Iterable)
        or _is_one_token(given, vocabulary)
    ):
        given = [given]
    found = {_words(name, phrase, vocabulary) for phrase in given}
    return tuple(sorted(found - {()}, key=repr))  # a set's order differs between processes
