"""A score for the terminal: the hotter a word's colour, the more it surprised the model."""

from __future__ import annotations

from bisect import bisect_right

from rich.table import Table
from rich.text import Text

from markovia.ngram.scores import Score, ScoreStep
from markovia.text.markers import END
from markovia.views.wording import harmless

_BITS = (4, 8, 12, 16)
_SHADES = (
    "",
    "black on color(230)",
    "black on color(222)",
    "black on color(215)",
    "black on color(203)",
)


def _style(step: ScoreStep) -> str:
    return _SHADES[bisect_right(_BITS, step.surprise)] + " underline" * step.unknown


def shaded(score: Score) -> Text:
    text = Text(harmless(score.text))
    for step in score.steps:
        text.stylize(_style(step), step.start, step.end)
    return Text.assemble((f"{score.perplexity:>10,.1f}  ", "bold"), text)


def legend() -> Text:
    names = ["under 4", *(f"{bits}+" for bits in _BITS)]
    keys = [Text(f" {name} ", shade) for name, shade in zip(names, _SHADES, strict=True)]
    return Text.assemble(
        ("perplexity  bits of surprise:", "dim"), *keys, " ", ("unknown", "underline")
    )


def steps_table(score: Score) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("token", overflow="fold")
    for heading in ("probability", "bits", "matched"):
        table.add_column(heading, justify="right")
    table.add_column("after", overflow="fold")
    for step in score.steps:
        context = step.context[len(step.context) - step.matched :]
        table.add_row(
            Text(harmless(str(step.token)), "dim" if step.token is END else _style(step)),
            f"{step.probability:.3g}",
            f"{step.surprise:.1f}",
            str(step.matched),
            Text(harmless(" ".join(map(str, context))) + " (unknown)" * step.unknown, "dim"),
        )
    return table
