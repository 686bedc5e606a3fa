"""Tell from a header's names which way its edges lead, and which column holds their weights."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import permutations
from typing import Any

from markovia.readers.event_logs.event_names import TIME_UNITS, word_set, words_of
from markovia.readers.tables.column_names import plain

_EARLIER = word_set(
    "from source src start origin prev previous prior before old referrer referer yesterday"
)
_LATER = word_set("to target dst dest destination end next after new tomorrow")
_PRESENT = word_set("current curr today")
_SUREST_PAIRS = (("from", "to"), ("source", "target"), ("i", "j"))

_WEIGHTS = word_set(
    """weight weights count counts probability probabilities prob frequency freq
    share proportion percent percentage pct transitions occurrences clicks"""
)
_SHORT_WEIGHTS = ("n", "p", "value")  # these count only if they are the whole name


def side(name: Any) -> int:
    """Return -1 if a column's name suggests an edge's source, 1 if its target, and 0 if neither.

    For example, `previous_page` gives -1, `next_page` gives 1, and `page` gives 0.
    """
    words = _words(name)
    return int(not words.isdisjoint(_LATER)) - int(not words.isdisjoint(_EARLIER))


def subject(name: Any) -> frozenset[str]:
    """The words of a name without its direction: `previous_page` gives `page`."""
    return _words(name) - _EARLIER - _LATER - _PRESENT


def _words(name: Any) -> frozenset[str]:
    """Return the words in a column's name, except "state": `fromstate` gives `{"from"}`."""
    return frozenset(words_of(re.sub("(?i)state", " ", str(name))))


def directed_pairs(head: Sequence[Any]) -> list[tuple[int, int]]:
    """Find column pairs such as `from,to` or `old_x,new_x`, as `(source, target)` indices."""
    names = list(map(plain, head))
    for source_name, target_name in _SUREST_PAIRS:
        if source_name in names and target_name in names:
            return [(names.index(source_name), names.index(target_name))]
    sides, subjects = list(map(side, head)), list(map(subject, head))
    if not any(sides):
        return []
    worded = [column for column, name in enumerate(head) if words_of(name)]
    return [
        (source, target)
        for source, target in permutations(worded, 2)
        if sides[source] < sides[target] and subjects[source] == subjects[target]
    ]


def is_weight(name: Any) -> bool:
    """Whether a name says that its column holds weights, counts or probabilities."""
    return is_surely_weight(name) or plain(name) in _SHORT_WEIGHTS


def is_surely_weight(name: Any) -> bool:
    """Whether a column's name, like `count` or `n_users`, can only mean weights and not a state."""
    words = words_of(name)
    if not words or not TIME_UNITS.isdisjoint(words):
        return False
    return words[-1] in _WEIGHTS or (len(words) > 1 and words[0] in ("n", "num", "number", "count"))
