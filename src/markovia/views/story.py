"""All that a page tells of one text, as plain data that is safe to publish.

Whatever is private is left out here, so no template or stored copy can show it.
"""

from __future__ import annotations

import datetime
import re
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import Any

from markovia.corpus.sources import Source
from markovia.corpus.tracing import Span, Trace
from markovia.text.document import Document
from markovia.text.markers import Marker, Token
from markovia.views.wording import harmless, one_line

Story = dict[str, Any]

_IN_SIGHT = 1000  # characters on each side of a phrase; a whole book may be one sentence
_WORDS_AROUND = 12
_CHARACTERS_AROUND = 110
_ALTERNATIVES = 7
_SPOKEN = {Marker.END: "the end", Marker.START: "the start", Marker.UNKNOWN: "a rare word"}


def of_trace(trace: Trace, allow_private: bool, sources: int = 3, steps: bool = True) -> Story:
    spans = [_span(span, allow_private, sources) for span in trace.spans]
    story = {"text": harmless(trace.text), "spans": spans}
    return story | {"steps": _steps(trace, allow_private)} if steps else story


def without_sources(text: str) -> Story:
    return {"text": harmless(text), "spans": [], "steps": []}


def token_record(token: Token, probability: float) -> dict[str, Any]:
    is_marker = isinstance(token, Marker)
    text = _SPOKEN[token] if is_marker else harmless(str(token))
    return {"text": text.strip() or "␣", "marker": is_marker, "probability": probability}


def _steps(trace: Trace, allow_private: bool) -> list[dict[str, Any]]:
    steps = []
    for step, (others, left, hidden) in zip(
        trace.steps, trace.alternatives(_ALTERNATIVES, allow_private), strict=True
    ):
        context = [harmless(str(token)) for token in step.context if token is not Marker.START]
        steps.append(
            token_record(step.token, step.probability)
            | {
                "context": context[-6:],
                "count": step.count,
                "backed_off": step.backed_off,
                "others": [token_record(*other) for other in others.items()],
                "more": left,
                "private": hidden,
            }
        )
    return steps


def _span(span: Span, allow_private: bool, most: int) -> dict[str, Any]:
    shown = span.sources[:most] if allow_private else span.sources.public(most)
    passages = list(map(_passage, shown))
    return {
        "start": span.start,
        "end": span.end,
        "count": span.count,
        "sources": passages or [{"private": True}],
    }


def _near(text: str, side: int) -> str:
    """The words of a sentence's rest that are nearest the phrase; `side` is -1 before it."""
    outward = re.sub(r"\s+", " ", text[::side]).rstrip()
    kept = " ".join(outward.split(" ")[: _WORDS_AROUND + 1])[:_CHARACTERS_AROUND]
    return harmless((kept + "…" * (len(kept) < len(outward)))[::side])


def _passage(source: Source) -> dict[str, Any]:
    details, sentence = source.details, source.sentence
    start, end = source.offsets[0][0], source.offsets[-1][1]
    date = details.date.date() if isinstance(details.date, datetime.datetime) else details.date
    return {
        "private": False,  # it is shown
        "of_private": bool(details.private),
        "before": _near(sentence[max(0, start - _IN_SIGHT) : start], -1),
        "words": one_line(sentence[start:end]),
        "after": _near(sentence[end : end + _IN_SIGHT], 1),
        "title": harmless(source.corpus or _title(details))[:80],
        "author": harmless(str(details.author or ""))[:80],
        "date": harmless(str(date or ""))[:40],
        "link": web_link(details.url),
    }


def _title(details: Document) -> str:
    """A text file's name, without its folders. A post has an author and a link to go by."""
    if not details.source or details.url or details.source == "standard input":
        return ""
    return PureWindowsPath(str(details.source)).name.partition(".")[0].replace("_", " ")


def web_link(url: object) -> str | None:
    is_web = isinstance(url, str) and re.fullmatch(r"(?i)https?://[^\s\x00-\x1f]{1,2000}", url)
    return str(url) if is_web else None


def pieces_of(story: Story) -> list[dict[str, Any]]:
    """The text, cut wherever a span begins or ends. Spans that overlap are in different lanes."""
    opening: dict[int, list[int]] = {}
    for number, span in enumerate(story["spans"]):
        opening.setdefault(span["start"], []).append(number)
    ends = [span["end"] for span in story["spans"]]
    lanes: dict[int, int] = {}  # of the spans that are open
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
