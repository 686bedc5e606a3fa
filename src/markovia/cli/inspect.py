"""`markovia trace`, `next` and `stats`, which ask a model about what it learned."""

import sys
from typing import Any

import click

from markovia import FileKind, read
from markovia.cli.console import (
    is_only_shown,
    print_json,
    print_lines,
    print_note,
    print_rich,
    print_trace,
)
from markovia.cli.flags import allow_private_flag, flags, html_flag, json_flag
from markovia.cli.model_inputs import Inputs, takes_inputs
from markovia.cli.output_files import check_result, write_page, write_result
from markovia.options import GenerateOptions


@click.command()
@click.option(
    "--sources",
    type=click.IntRange(0),
    help="How many sources to show for a phrase; 0 for all. By default, 20, or 3 on a page.",
)
@html_flag
@allow_private_flag
@click.option("--steps", is_flag=True, help="Also list each step, its count and its probability.")
@json_flag
@takes_inputs()
@click.argument("text")
def trace(
    inputs: Inputs,
    text: str,
    sources: int | None,
    html: str | None,
    allow_private: bool,
    steps: bool,
    wants_json: bool,
) -> None:
    """Show where each phrase of TEXT was learned. - is standard input."""
    from markovia.views.trace_text import steps_table

    check_result(html, FileKind.PAGE, [*inputs.paths, text] if text == "-" else inputs.paths)
    model = inputs.model()
    if text == "-":
        text = "".join(document.text for document in read("-", format="text"))
    found = model.trace(text)
    most = sys.maxsize if sources == 0 else sources
    if html:
        write_page(html, [found], allow_private, most)
    if wants_json:
        print_json([found.to_dict(most or 20)])
    elif not html:
        print_trace(found, most or 20)
        if steps:
            print_rich(["", steps_table(found.to_dict(sources=1))])


@click.command()
@flags(GenerateOptions, only=["smoothing"])
@click.option("--top", type=click.IntRange(0), help="How many; 0 for all. Smoothing shows 20.")
@json_flag
@takes_inputs()
@click.argument("context")
def next(inputs: Inputs, context: str, top: int | None, wants_json: bool, **options: Any) -> None:
    """List what followed CONTEXT, likeliest first. An empty one lists the first tokens."""
    model = inputs.model()
    if top is None and (options.get("smoothing") == "kneser-ney" or not model.has_counts):
        top = 20  # with smoothing, every token can follow
    followers = model.next(context, top=top or None, **options).items()
    if wants_json:
        print_json([[{"token": token, "probability": share} for token, share in followers]])
    elif followers:
        print_lines(f"{probability:<10.4g} {token}" for token, probability in followers)
    else:
        print_note("That context was never learned.")


@click.command()
@click.option("--top", type=click.IntRange(1), default=12, help="How many tokens to list.")
@click.option("--svg", metavar="FILE", help="Also draw the histogram here.")
@allow_private_flag
@json_flag
@takes_inputs()
def stats(inputs: Inputs, top: int, svg: str | None, allow_private: bool, wants_json: bool) -> None:
    """Show what a MODEL learned, its commonest tokens, and which order suits it."""
    from markovia.views.summaries import stats_lines

    check_result(svg, FileKind.PICTURE, inputs.paths)
    found = inputs.model().stats()
    if svg:
        write_result(
            svg, FileKind.PICTURE, found.histogram.to_svg(top, allow_private=allow_private)
        )
    record = found.to_dict(top, allow_private=allow_private or is_only_shown(wants_json))
    if wants_json:
        print_json([record])
    else:
        print_lines(stats_lines(record))
