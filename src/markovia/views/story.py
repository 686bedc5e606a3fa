"""A story: all that a web page says about one text, as a dict that is safe to publish.

    {"text": "The cat sat.", "spans": [{"start": 0, "end": 7, ...}], "steps": [...]}

A span is a phrase of the text that occurs in the corpus. A step is one token, with its probability.

`Trace.to_story` leaves out whatever is private, so no template can show it. The bot stores stories
in its log, so their keys must not change.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import Any

from markovia.text.document import Document
from markovia.text.markers import Marker, Token
from markovia.views.passages import Passage
from markovia.views.wording import harmless, one_line

Story = dict[str, Any]

_IN_SIGHT = 1000  # characters on each side of a phrase; a whole book may be one sentence
_WORDS_AROUND = 12
_CHARACTERS_AROUND = 110
_MARKER_NAMES = {Marker.END: "the end", Marker.START: "the start", Marker.UNKNOWN: "a rare word"}


def without_sources(text: str) -> Story:
    """Return the page data for a text that cannot be traced: it has no spans and no steps."""
    return {"text": harmless(text), "spans": [], "steps": []}


def token_record(token: Token, probability: float) -> dict[str, Any]:
    """Return a dict with a token's display text, its probability, and whether it is a marker."""
    is_marker = isinstance(token, Marker)
    text = _MARKER_NAMES[token] if is_marker else harmless(str(token))
    return {"text": text.strip() or "␣", "marker": is_marker, "probability": probability}


def step_record(
    context: tuple[Token, ...], token: Token, count: int, probability: float, backed_off: bool
) -> dict[str, Any]:
    """Return the page data for one token of a text, with up to six tokens that came before it.

    `count` is how often the token followed `context` in training. `backed_off` says whether the
    model fell back to a shorter context.
    """
    words = [harmless(str(one)) for one in context if one is not Marker.START]
    return token_record(token, probability) | {
        "context": words[-6:],
        "count": count,
        "backed_off": backed_off,
    }


def alternatives_record(likeliest: dict[Token, float], more: int, private: float) -> dict[str, Any]:
    """Return the page data for the tokens that the model could have chosen at one step.

    `likeliest` maps those that are listed to their probabilities, and `more` counts the unlisted
    ones. `private` is the total probability of those that are hidden as private.
    """
    others = [token_record(token, probability) for token, probability in likeliest.items()]
    return {"others": others, "more": more, "private": private}


def _nearest_words(text: str, direction: int) -> str:
    """Shorten the text after a phrase (`direction` 1), or before it (-1), to its nearest words."""
    outward = re.sub(r"\s+", " ", text[::direction]).rstrip()
    kept = " ".join(outward.split(" ")[: _WORDS_AROUND + 1])[:_CHARACTERS_AROUND]
    if len(kept) < len(outward):
        kept += "…"
    return harmless(kept[::direction])


def span_record(start: int, end: int, count: int, passages: Iterable[Passage]) -> dict[str, Any]:
    """Return the page data for the phrase `text[start:end]`, found `count` times in the corpus.

    `passages` are the sources to quote. If there are none, the phrase is marked as private.
    """
    sources = list(map(_source_record, passages)) or [{"private": True}]
    return {"start": start, "end": end, "count": count, "sources": sources}


def _source_record(passage: Passage) -> dict[str, Any]:
    before, words, after = passage.split(_IN_SIGHT)
    details = passage.details
    date = details.date.date() if isinstance(details.date, datetime.datetime) else details.date
    return {
        "private": False,  # True marks a source that is withheld
        "of_private": bool(details.private),
        "before": _nearest_words(before, -1),
        "words": one_line(words),
        "after": _nearest_words(after, 1),
        "title": harmless(passage.corpus or _title(details))[:80],
        "author": harmless(str(details.author or ""))[:80],
        "date": harmless(str(date or ""))[:40],
        "link": web_link(details.url),
    }


def _title(details: Document) -> str:
    """Return a title made from a document's file name, or "" if it has a URL or no file."""
    if not details.source or details.url or details.source == "standard input":
        return ""
    return PureWindowsPath(str(details.source)).name.partition(".")[0].replace("_", " ")


def web_link(url: object) -> str | None:
    """Give the URL if it is http or https, and so is safe to link to. Otherwise give None."""
    is_web = isinstance(url, str) and re.fullmatch(r"(?i)https?://[^\s\x00-\x1f]{1,2000}", url)
    return str(url) if is_web else None


def pieces_of(story: Story) -> list[dict[str, Any]]:
    """Cut the text wherever a span begins or ends, and return a dict for each piece.

    "opens" lists the indexes of the spans that begin there. "spans" has (index, lane) for up to
    four spans that cover the piece. A lane is the height of an underline, and overlapping spans get
    different lanes.
    """
    opening: dict[int, list[int]] = {}
    for number, span in enumerate(story["spans"]):
        opening.setdefault(span["start"], []).append(number)
    ends = [span["end"] for span in story["spans"]]
    lanes: dict[int, int] = {}  # the lane of each span that has begun and not ended
    pieces = []
    for start, end in pairwise(sorted({0, len(story["text"]), *opening, *ends})):
        lanes = {number: lane for number, lane in lanes.items() if ends[number] > start}
        for number in opening.get(start, ()):
            lanes[number] = min(set(range(len(lanes) + 1)) - set(lanes.values()))
        covering = sorted(lanes.items(), key=lambda pair: -pair[1])[-4:]
        pieces.append(
            {"text": story["text"][start:end], "opens": opening.get(start, ()), "spans": covering}
        )
    return pieces
