"""Fill the Jinja templates in `templates/`. Every value that goes into one is escaped."""

import unicodedata
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from markovia.views import story, wording


@cache
def _asset(name: str) -> Markup:
    return Markup(files("markovia.views").joinpath("templates", name).read_text("utf-8"))


@cache
def _script_hash(name: str) -> Markup:
    """The hash by which a page's Content Security Policy lets one of our own scripts run."""
    return Markup(f"'sha256-{b64encode(sha256(_asset(name).encode()).digest()).decode()}'")


def _direction(text: str) -> str:
    """Say whether a text runs left to right or right to left, by its first letter."""
    kinds = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return "ltr" if next(kinds, "L") == "L" else "rtl"


@cache
def _environment() -> jinja2.Environment:
    found = jinja2.Environment(
        loader=jinja2.PackageLoader("markovia.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    found.filters.update(
        odds=wording.odds,
        counted=wording.counted,
        harmless=wording.harmless,
        percent=wording.percent,
        surprise=wording.surprise,
        direction=_direction,
    )
    found.globals.update(asset=_asset, script_hash=_script_hash, pieces_of=story.pieces_of)
    return found


def render(template: str, **values: Any) -> str:
    """Fill a template with values, and give the resulting text."""
    return _environment().get_template(template).render(values)


def page(stories: list[story.Story]) -> str:
    """Show stories as a whole page, which needs no other file."""
    title = stories[0]["text"][:80] if stories else "Markovia"
    return render("page.html", stories=stories, title=title)
