"""Stories as HTML: a page that stands alone, or a part of another."""

from __future__ import annotations

from collections.abc import Sequence

from markovia.views.story import Story
from markovia.views.templating import render


def fragment(stories: Sequence[Story]) -> str:
    return render("stories.html", stories=stories)


def page(stories: Sequence[Story]) -> str:
    title = stories[0]["text"][:80] if stories else "Markovia"
    return render("page.html", stories=stories, title=title)


def for_notebook(story: Story) -> str:
    return render("notebook.html", stories=[story])
