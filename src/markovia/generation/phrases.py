"""Turn the phrases of a request into what the kernels need, or say why they cannot be said."""

from __future__ import annotations

from array import array
from itertools import accumulate, chain

from markovia.common.errors import GenerationError
from markovia.generation.request import Rules, Words
from markovia.generation.walk_index import WalkIndex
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


def describe(walk_index: WalkIndex, place: int, words: Words) -> str:
    return f"{_OPTION[place]}={_shown(walk_index, words)}"


def _shown(walk_index: WalkIndex, words: Words) -> str:
    vocabulary = walk_index.vocabulary
    if not vocabulary.is_text:
        return repr(list(words))
    return repr(vocabulary.tokenizer.join(words))


class Exclusion:
    """The ids that are banned, and the longer phrases that are."""

    def __init__(self, walk_index: WalkIndex, exclude: tuple[Words, ...]) -> None:
        known = [
            slots for words in exclude if all(slots := list(map(walk_index.matcher.banned, words)))
        ]
        self.phrases = [slots for slots in known if len(slots) > 1]
        self.last_banned = bytearray(len(walk_index.vocabulary) if known else 0)
        for slots in sorted(known, key=len, reverse=True):
            for token in slots[-1]:
                self.last_banned[token] = min(len(slots), 2)

    def without_banned(self, tokens: list[int]) -> list[int]:
        return [t for t in tokens if self.last_banned[t] != 1] if self.last_banned else tokens


def slots_of(walk_index: WalkIndex, rules: Rules, exclusion: Exclusion) -> list[tuple[int, Slots]]:
    """Each required phrase's place and slots."""
    return [
        (place, _slots(walk_index, exclusion, place, words)) for place, words in required(rules)
    ]


def waypoints(
    walk_index: WalkIndex, rules: Rules, placed: list[tuple[int, Slots]]
) -> list[Waypoint]:
    found = [
        _waypoint(walk_index, place, words, placed[rule][1], rule)
        for rule, (place, words) in enumerate(required(rules))
    ]
    return (
        [*found, Waypoint(walk_index.anywhere, AT_START, 0, True)] if rules.from_anywhere else found
    )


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


def _slots(walk_index: WalkIndex, exclusion: Exclusion, place: int, words: Words) -> Slots:
    slots = []
    for word in words:
        if not (tokens := walk_index.matcher.wanted(word)):
            near = walk_index.matcher.near(word)
            raise GenerationError(
                f"{describe(walk_index, place, words)} is impossible: "
                f"the model never learned {word!r}. "
                + (f"Did you mean {' or '.join(map(repr, near))}?" if near else "Try another word.")
            )
        if not (tokens := exclusion.without_banned(tokens)):
            raise GenerationError(
                f"{describe(walk_index, place, words)} is impossible: exclude bans {word!r}. "
                "Drop one of the two."
            )
        slots.append(tokens)
    return slots


def _waypoint(walk_index: WalkIndex, place: int, words: Words, slots: Slots, rule: int) -> Waypoint:
    if place == AT_START and (paths := walk_index.openings(slots)).size:
        return Waypoint(paths, place, rule, False)
    paths = walk_index.paths(slots)
    if not paths.size:
        from bisect import bisect_left

        sayable = bisect_left(
            range(len(slots)),
            True,
            1,
            key=lambda last: not walk_index.paths(slots[: last + 1]).size,
        )
        order = walk_index.corpus.settings.order
        raise GenerationError(
            f"{describe(walk_index, place, words)} is impossible: {words[sayable]!r} never follows "
            f"{_shown(walk_index, words[max(0, sayable - order) : sayable])} in what was learned. "
            "Shorten the phrase" + (", or use a lower order." if order > 1 else ".")
        )
    if place != AT_END:
        return Waypoint(paths, place, rule, place == AT_START)
    if (paths := walk_index.endings(paths)).size:
        return Waypoint(paths, place, rule, False)
    raise GenerationError(
        f"{describe(walk_index, place, words)} is impossible: no learned sentence ends that way. "
        "Ask for it with contains instead."
    )
