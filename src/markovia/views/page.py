"""Show stories (see `story.py`) as HTML."""

from __future__ import annotations

from collections.abc import Sequence

from markovia.views.story import Story
from markovia.views.templating import render


def fragment(stories: Sequence[Story]) -> str:
    """Make HTML to put inside another page."""
    return render("stories.html", stories=stories)


def page(stories: Sequence[Story]) -> str:
    """Make a whole page, which needs no other file."""
    title = stories[0]["text"][:80] if stories else "Markovia"
    return render("page.html", stories=stories, title=title)


def for_notebook(story: Story) -> str:
    """Make HTML for Jupyter, with its own styles."""
    return render("notebook.html", stories=[story])
