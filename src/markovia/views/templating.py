"""Fill a template. Whatever goes into one is escaped."""

from functools import cache
from typing import Any

import jinja2

from markovia.views import plain


@cache
def environment() -> jinja2.Environment:
    found = jinja2.Environment(
        loader=jinja2.PackageLoader("markovia.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    found.filters.update(odds=plain.odds, counted=plain.counted, harmless=plain.harmless)
    return found


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)
