"""Turn the phrases of a request into what the kernels need, or say why they cannot be said."""

from __future__ import annotations

from array import array
from itertools import accumulate, chain

from markovia.common.errors import GenerationError
from markovia.generation.request import Rules, Words
from markovia.generation.walk_index import Terrain
from markovia.kernels.constraints import Phrases
from markovia.kernels.phrase_paths import Waypoint
from markovia.kernels.types import ANYWHERE, AT_END, AT_START, NOWHERE

Slots = list[list[int]]  # for each word of a phrase, the ids that may fill it

_OPTION = {AT_START: "start", ANYWHERE: "contains", AT_END: "end"}


def required(rules: Rules) -> list[tuple[int, Words]]:
    placed = [
        (AT_START, rules.start),
        *((ANYWHERE, words) for words in rules.contains),
        (AT_END, rules.end),
    ]
    return [(place, words) for place, words in placed if words]


def describe(terrain: Terrain, place: int, words: Words) -> str:
    return f"{_OPTION[place]}={_shown(terrain, words)}"


def _shown(terrain: Terrain, words: Words) -> str:
    vocabulary = terrain.vocabulary
    if not vocabulary.is_text:
        return repr(list(words))
    return repr(vocabulary.tokenizer.join(words))


class Exclusion:
    """The ids that are banned, and the longer phrases that are."""

    def __init__(self, terrain: Terrain, exclude: tuple[Words, ...]) -> None:
        known = [
            slots for words in exclude if all(slots := list(map(terrain.matcher.banned, words)))
        ]
        self.phrases = [slots for slots in known if len(slots) > 1]
        self.last_banned = bytearray(len(terrain.vocabulary) if known else 0)
        for slots in sorted(known, key=len, reverse=True):
            for token in slots[-1]:
                self.last_banned[token] = min(len(slots), 2)

    def without_banned(self, tokens: list[int]) -> list[int]:
        return [t for t in tokens if self.last_banned[t] != 1] if self.last_banned else tokens


def slots_of(terrain: Terrain, rules: Rules, exclusion: Exclusion) -> list[tuple[int, Slots]]:
    """Each required phrase's place and slots."""
    return [(place, _slots(terrain, exclusion, place, words)) for place, words in required(rules)]


def waypoints(terrain: Terrain, rules: Rules, placed: list[tuple[int, Slots]]) -> list[Waypoint]:
    found = [
        _waypoint(terrain, place, words, placed[rule][1], rule)
        for rule, (place, words) in enumerate(required(rules))
    ]
    return [*found, Waypoint(terrain.anywhere, AT_START, 0, True)] if rules.from_anywhere else found


def for_judge(placed: list[tuple[int, Slots]], exclusion: Exclusion) -> Phrases | None:
    if not placed and not exclusion.last_banned:
        return None
    count = len(placed)
    placed = placed + [(NOWHERE, slots) for slots in exclusion.phrases]
    all_slots = [slot for _, slots in placed for slot in slots]
    firsts = accumulate((len(slots) for _, slots in placed), initial=0)
    triples = (
        (place, first, len(slots)) for (place, slots), first in zip(placed, firsts, strict=False)
    )
    return Phrases(
        memoryview(array("I", chain.from_iterable(triples))),
        memoryview(array("I", accumulate(map(len, all_slots), initial=0))),
        memoryview(array("I", chain.from_iterable(all_slots))),
        count,
        memoryview(exclusion.last_banned),
    )


def _slots(terrain: Terrain, exclusion: Exclusion, place: int, words: Words) -> Slots:
    slots = []
    for word in words:
        if not (tokens := terrain.matcher.wanted(word)):
            near = terrain.matcher.near(word)
            raise GenerationError(
                f"{describe(terrain, place, words)} is impossible: "
                f"the model never learned {word!r}. "
                + (f"Did you mean {' or '.join(map(repr, near))}?" if near else "Try another word.")
            )
        if not (tokens := exclusion.without_banned(tokens)):
            raise GenerationError(
                f"{describe(terrain, place, words)} is impossible: exclude bans {word!r}. "
                "Drop one of the two."
            )
        slots.append(tokens)
    return slots


def _waypoint(terrain: Terrain, place: int, words: Words, slots: Slots, rule: int) -> Waypoint:
    if place == AT_START and (paths := terrain.openings(slots)).size:
        return Waypoint(paths, place, rule, False)
    paths = terrain.paths(slots)
    if not paths.size:
        from bisect import bisect_left

        sayable = bisect_left(
            range(len(slots)), True, 1, key=lambda last: not terrain.paths(slots[: last + 1]).size
        )
        order = terrain.corpus.settings.order
        raise GenerationError(
            f"{describe(terrain, place, words)} is impossible: {words[sayable]!r} never follows "
            f"{_shown(terrain, words[max(0, sayable - order) : sayable])} in what was learned. "
            "Shorten the phrase" + (", or use a lower order." if order > 1 else ".")
        )
    if place != AT_END:
        return Waypoint(paths, place, rule, place == AT_START)
    if (paths := terrain.endings(paths)).size:
        return Waypoint(paths, place, rule, False)
    raise GenerationError(
        f"{describe(terrain, place, words)} is impossible: no learned sentence ends that way. "
        "Ask for it with contains instead."
    )
