"""Look up a request's phrases in a model, or explain why the model cannot generate them.

Each word of a phrase becomes a slot, which is the list of the token ids that may stand for it.
The slot of `rabbit` may hold the ids of `Rabbit`, `rabbit` and `rabbit,`.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from itertools import accumulate, chain
from typing import NamedTuple

from markovia.common.errors import GenerationError
from markovia.generation.request import Rules, Words
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.phrase_matching import Phrases
from markovia.kernels.phrase_paths import Waypoint
from markovia.kernels.types import ANYWHERE, AT_END, AT_START, BANNED, ENDS_BANNED_PHRASE

Slots = list[list[int]]
_OPTIONS = {AT_START: "start", ANYWHERE: "contains", AT_END: "end"}


class RequiredPhrase(NamedTuple):
    """A phrase that a sentence must contain, from the option `start`, `contains` or `end`."""

    place: int  # AT_START, ANYWHERE or AT_END
    words: Words
    slots: Slots


class Exclusion:
    """The words and phrases that the option `exclude` bans, as token ids.

    `bans[token]` is BANNED, ENDS_BANNED_PHRASE or 0, and `bans` is empty if nothing is banned.
    `flat` holds the banned phrases that have several words.
    """

    def __init__(self, walk_index: WalkIndex, exclude: tuple[Words, ...]) -> None:
        phrases = ([walk_index.matcher.banned(word) for word in words] for words in exclude)
        sayable = [slots for slots in phrases if all(slots)]
        self.flat = _flattened([slots for slots in sayable if len(slots) > 1])
        self.bans = bytearray(len(walk_index.vocabulary) if sayable else 0)
        for slots in sorted(sayable, key=len, reverse=True):  # single words last, so BANNED wins
            for token in slots[-1]:
                self.bans[token] = BANNED if len(slots) == 1 else ENDS_BANNED_PHRASE

    def allowed_among(self, tokens: list[int]) -> list[int]:
        return [token for token in tokens if not self.bans or self.bans[token] != BANNED]


class RequestedPhrases:
    """The phrases that one sentence must contain, and those that it must not."""

    def __init__(self, walk_index: WalkIndex, rules: Rules, exclusion: Exclusion) -> None:
        self._walk_index = walk_index
        self.exclusion = exclusion
        asked = [(AT_START, rules.start)]
        asked += [(ANYWHERE, words) for words in rules.contains]
        asked += [(AT_END, rules.end)]
        self.required = [self._look_up(place, words) for place, words in asked if words]
        self.flat = _flattened([phrase.slots for phrase in self.required])

    def _look_up(self, place: int, words: Words) -> RequiredPhrase:
        matcher = self._walk_index.matcher
        phrase = RequiredPhrase(place, words, [])
        for word in words:
            if not (tokens := matcher.wanted(word)):
                near = " or ".join(map(repr, matcher.near(word)))
                advice = f"Did you mean {near}?" if near else "Try another word."
                raise self._impossible(phrase, f"the model never learned {word!r}. {advice}")
            if not (tokens := self.exclusion.allowed_among(tokens)):
                raise self._impossible(phrase, f"exclude bans {word!r}. Drop one of the two.")
            phrase.slots.append(tokens)
        return phrase

    def describe(self, phrase: RequiredPhrase) -> str:
        """Format a phrase for an error message, as in `contains='white rabbit'`."""
        return f"{_OPTIONS[phrase.place]}={self._quoted(phrase.words)}"

    def _impossible(self, phrase: RequiredPhrase, reason: str) -> GenerationError:
        return GenerationError(f"{self.describe(phrase)} is impossible: {reason}")

    def _quoted(self, words: Words) -> str:
        vocabulary = self._walk_index.vocabulary
        return repr(vocabulary.tokenizer.join(words) if vocabulary.is_text else list(words))

    def waypoints(self) -> list[Waypoint]:
        """For each required phrase, find the sequences of states that generate it.

        Raise `GenerationError` if a phrase has none.
        """
        return [self._waypoint(phrase, number) for number, phrase in enumerate(self.required)]

    def _waypoint(self, phrase: RequiredPhrase, number: int) -> Waypoint:
        if phrase.place == AT_START and (paths := self._walk_index.openings(phrase.slots)).size:
            return Waypoint(paths, phrase.place, number, False)
        paths = self._walk_index.paths(phrase.slots)
        if not paths.size:
            raise self._impossible(phrase, self._why_unsayable(phrase))
        if phrase.place == AT_END:
            paths = self._walk_index.endings(paths)
        if not paths.size:
            reason = "no learned sentence ends that way. Ask for it with contains instead."
            raise self._impossible(phrase, reason)
        # A `start` that opens no sentence continues from the middle of one.
        return Waypoint(paths, phrase.place, number, phrase.place == AT_START)

    def _why_unsayable(self, phrase: RequiredPhrase) -> str:
        """Name the first word of a phrase that cannot follow the ones before it."""

        def is_unsayable(last: int) -> bool:
            return not self._walk_index.paths(phrase.slots[: last + 1]).size

        at = bisect_left(range(len(phrase.slots)), True, 1, key=is_unsayable)
        order = self._walk_index.corpus.settings.order
        context = self._quoted(phrase.words[max(0, at - order) : at])
        advice = "Shorten the phrase, or use a lower order" if order > 1 else "Shorten the phrase"
        return f"{phrase.words[at]!r} never follows {context} in what was learned. {advice}."


def _flattened(phrases: list[Slots]) -> Phrases:
    """Pack the phrases into flat arrays of token ids, which the compiled kernels can read."""
    slots = list(chain.from_iterable(phrases))
    return Phrases(
        memoryview(array("I", accumulate(map(len, phrases), initial=0))),
        memoryview(array("I", accumulate(map(len, slots), initial=0))),
        memoryview(array("I", chain.from_iterable(slots))),
    )
