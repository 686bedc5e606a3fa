"""Work out what a token's punctuation does: its pause, its quotes, and where it would be stray.

The functions take a token's outline, which has an `a` for each run of letters or digits. The
outline of `“Well,` is `“a,`.
"""

from __future__ import annotations

import re
import unicodedata

from markovia.kernels.types import (
    COMMA,
    NESTING_BIT,
    NO_PAUSE,
    ONLY_QUOTES,
    PAUSE_BIT,
    QUESTION,
    SINGLE_QUOTES_BIT,
    STOP,
    STRAY_FIRST,
    STRAY_LAST,
)

_QUESTION_MARKS = "?？؟"
_FULL_STOPS = ".!…。！।۔" + _QUESTION_MARKS
_DASHES = "—–―"
_HALF_STOPS = ";:；：؛" + _DASHES
_COMMAS = ",，、،"
_OPENING = "([{“‘„«「『（【《"
_CLOSING = ")]}”’»」』）】》"
_EITHER = "\"'_*"  # These open or close, by which side of a word they are on.
_QUOTES = _OPENING + _CLOSING + _EITHER
_SINGLE_QUOTES = frozenset("‘’'")
_QUOTES_BUT_SINGLE = frozenset(_QUOTES) - _SINGLE_QUOTES
_EMOTICON = r"[:;=][-'^]?[()\[\]]+$"


def pause_after(outline: str) -> int:
    """The pause that the marks after a token's last letter make."""
    marks = set(outline.rpartition("a")[2].replace("--", "—"))
    if marks.intersection(_QUESTION_MARKS):
        return QUESTION
    if marks.intersection(_FULL_STOPS + _HALF_STOPS):
        return STOP
    return COMMA if marks.intersection(_COMMAS) else NO_PAUSE


def ends_a_sentence(outline: str) -> bool:
    """Whether a token ends in a full stop or the like, or is speech that breaks off at a dash."""
    bare = outline.rstrip(_QUOTES)
    is_broken_off = bare != outline and bare.endswith(("--", *_DASHES))
    return is_broken_off or bare.endswith(tuple(_FULL_STOPS))


def shape_of_marks(outline: str, needs_full_stop: bool) -> int:
    """The fields of a token's shape that its punctuation decides (see `kernels/types.py`)."""
    shape = pause_after(outline) << PAUSE_BIT
    is_emoticon = bool(re.search(_EMOTICON, outline))
    for bit, marks in ((NESTING_BIT, _QUOTES_BUT_SINGLE), (SINGLE_QUOTES_BIT, _SINGLE_QUOTES)):
        nesting = 0 if is_emoticon else _nesting(outline, marks)
        shape |= max(0, min(7, 3 + nesting)) << bit
    is_dialogue_dash = outline in (*_DASHES, "-")
    if is_dialogue_dash or not outline.strip(_QUOTES):
        shape |= ONLY_QUOTES
    if not is_dialogue_dash and _is_stray_first(outline):
        shape |= STRAY_FIRST
    if not is_emoticon and _is_stray_last(outline, needs_full_stop):
        shape |= STRAY_LAST
    return shape


def _is_stray_first(outline: str) -> bool:
    if outline in ("*", "_", "'") or (outline.startswith(tuple(_CLOSING)) and "a" not in outline):
        return True
    inside = outline.lstrip(_OPENING + _EITHER)
    return inside.startswith((*_FULL_STOPS, *_HALF_STOPS, *_COMMAS, "--", ")", "]", "”"))


def _is_stray_last(outline: str, needs_full_stop: bool) -> bool:
    if outline in ("*", "_", "-", "&") or outline.endswith(tuple(_OPENING.replace("“", ""))):
        return True
    inside = outline.rstrip(_QUOTES)
    if not inside or ends_a_sentence(outline):
        return False
    is_emoji = unicodedata.category(inside[-1]) == "So"
    return inside.endswith((*_HALF_STOPS, *_COMMAS, "--")) or (needs_full_stop and not is_emoji)


def _nesting(outline: str, marks: frozenset[str]) -> int:
    """How many of these quotes or brackets a token opens, less how many it closes."""
    if marks.isdisjoint(outline):
        return 0
    nesting = 0
    for at, mark in enumerate(outline):
        if mark not in marks:
            continue
        before, after = outline[:at], outline[at + 1 :]
        if mark in "([{)]}" or "a" not in outline:
            nesting += (mark in _OPENING) - (mark in _CLOSING)
        elif before[-1:] == after[:1] == "a" or (mark == "’" and not before):
            continue  # It is an apostrophe, as in ’tis, or is within a name such as snake_case.
        else:  # The side decides, since “ closes a quotation in German and » may open one.
            nesting += 1 if after.lstrip(_QUOTES + ".-" + _DASHES).startswith("a") else -1
    return nesting
