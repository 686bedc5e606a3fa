"""The commands that ask a model about what it learned."""

from __future__ import annotations

import sys
from typing import Any

import click

from markovia.cli import model_inputs, text_inputs
from markovia.cli.console import print_lines, print_note, print_trace, write_page, write_result
from markovia.storage.kinds import Kind
from markovia.views import records

_paths = click.argument("paths", metavar="MODEL...", nargs=-1, required=True)
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.command()
@_paths
@click.argument("text")
@click.option(
    "--sources",
    type=click.IntRange(0),
    help="Places shown for a phrase; 0 for all. [default: 20, or 3 on a page]",
)
@model_inputs.html_option
@model_inputs.allow_private_option
@click.option("--steps", is_flag=True, help="Also list each step, its count and its probability.")
@_json
@model_inputs.learning_options
def trace(
    paths: tuple[str, ...],
    text: str,
    sources: int | None,
    html: str | None,
    allow_private: bool,
    steps: bool,
    as_json: bool,
    learning: dict[str, Any],
) -> None:
    """Show where each phrase of TEXT (- is standard input) was learned."""
    model_inputs.check_result(html, [*paths, text] if text == "-" else paths, Kind.PAGE)
    model = model_inputs.open_model(paths, learning)
    found = model.trace(text_inputs.whole(text))
    most = sys.maxsize if sources == 0 else sources
    if html:
        write_page([found], html, allow_private, most)
    if as_json:
        print_lines([records.as_json(found.to_dict(most or 20))])
    elif not html:
        print_trace(found, most or 20, steps)


@click.command("next")
@_paths
@click.argument("context")
@model_inputs.smoothing_option
@click.option(
    "--top", type=click.IntRange(0), help="How many; 0 for all. [default: all, or 20 if smoothed]"
)
@_json
@model_inputs.learning_options
def next_tokens(
    paths: tuple[str, ...],
    context: str,
    smoothing: str | None,
    top: int | None,
    as_json: bool,
    learning: dict[str, Any],
) -> None:
    """List what followed CONTEXT, likeliest first. An empty one lists the first tokens."""
    model = model_inputs.open_model(paths, learning)
    if top is None and model._contents.smooths(smoothing):
        top = 20
    followers = model.next(context, smoothing, top=top or None)
    if as_json:
        print_lines(
            [records.as_json([{"token": t, "probability": p} for t, p in followers.items()])]
        )
    elif followers:
        print_lines(f"{probability:<10.4g} {token}" for token, probability in followers.items())
    else:
        print_note("That context was never learned.")


@click.command()
@_paths
@click.option("--top", type=click.IntRange(1), default=12, help="Tokens in the histogram.")
@click.option("--svg", metavar="FILE", help="Also draw the histogram here.")
@model_inputs.allow_private_option
@_json
@model_inputs.learning_options
def stats(
    paths: tuple[str, ...],
    top: int,
    svg: str | None,
    allow_private: bool,
    as_json: bool,
    learning: dict[str, Any],
) -> None:
    """Show what a MODEL learned, its commonest tokens, and which order suits it."""
    from markovia.views import summaries

    model_inputs.check_result(svg, paths, Kind.PICTURE)
    found = model_inputs.open_model(paths, learning).stats()
    if svg:
        write_result(found.histogram.to_svg(top, allow_private=allow_private), svg, Kind.PICTURE)
    if as_json:
        print_lines([records.as_json(found.to_dict(top, allow_private=allow_private))])
    else:
        # What its owner reads in a terminal is not passed on to anyone.
        allow_private = allow_private or sys.stdout.isatty()
        print_lines(summaries.stats_lines(found.to_dict(top, allow_private=allow_private)))


COMMANDS = (trace, next_tokens, stats)
