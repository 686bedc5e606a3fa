"""Stories as HTML: a page that stands alone, or a part of another."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from markovia.views.story import Story
from markovia.views.templating import render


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


def fragment(stories: Sequence[Story]) -> str:
    return render("stories.html", stories=stories, pieces_of=pieces_of)


def page(stories: Sequence[Story]) -> str:
    title = stories[0]["text"][:80] if stories else "Markovia"
    return render("page.html", stories=stories, pieces_of=pieces_of, title=title)


def for_notebook(story: Story) -> str:
    return render("notebook.html", stories=[story], pieces_of=pieces_of)
