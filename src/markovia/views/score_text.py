"""Show `Score.to_dict` in a terminal. The hotter a word's colour, the greater its surprisal."""

from __future__ import annotations

from bisect import bisect_right
from typing import Any

from rich.table import Table
from rich.text import Text

from markovia.text.markers import END
from markovia.views.terminal_table import plain_table
from markovia.views.wording import harmless, surprise

_BITS = (4, 8, 12, 16)
_SHADES = ("", *(f"black on color({number})" for number in (230, 222, 215, 203)))


def _style(step: dict[str, Any]) -> str:
    shade = _SHADES[bisect_right(_BITS, surprise(step["probability"]))]
    return f"{shade} underline" if step["unknown"] else shade


def shaded(score: dict[str, Any]) -> Text:
    """Show the perplexity, and then the text with each word shaded."""
    text = Text(harmless(score["text"]))
    for step in score["steps"]:
        text.stylize(_style(step), step["start"], step["end"])
    return Text.assemble((f"{score['perplexity']:>10,.1f}  ", "bold"), text)


def legend() -> Text:
    """Say what each shade means."""
    names = ["under 4", *(f"{bits}+" for bits in _BITS)]
    keys = [Text(f" {name} ", shade) for name, shade in zip(names, _SHADES, strict=True)]
    return Text.assemble(
        ("perplexity  bits of surprise:", "dim"), *keys, " ", ("unknown", "underline")
    )


def steps_table(score: dict[str, Any]) -> Table:
    """Return a table of each token, its probability, and the context that the model used for it."""
    table = plain_table(["token", "probability", "bits", "matched", "after"], figures=[1, 2, 3])
    for step in score["steps"]:
        context = step["context"][len(step["context"]) - step["matched"] :]
        after = harmless(" ".join(map(str, context)))
        table.add_row(
            Text(harmless(str(step["token"])), "dim" if step["token"] is END else _style(step)),
            f"{step['probability']:.3g}",
            f"{surprise(step['probability']):.1f}",
            str(step["matched"]),
            Text(f"{after} (unknown)" if step["unknown"] else after, "dim"),
        )
    return table
