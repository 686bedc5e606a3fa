"""`markovia generate`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import click

from markovia import OptionError, Sample
from markovia.cli import model_inputs
from markovia.cli.console import print_lines, print_trace, write_page
from markovia.common.seeds import seed_bits
from markovia.kernels.random_walks import derive_seed
from markovia.storage.kinds import Kind

_MOST_ON_A_PAGE = 1000


def _parse_sentences(_: click.Context, __: click.Parameter, value: str | None) -> int | str | None:
    return int(value) if value and value.isdecimal() else value


@click.command()
@click.argument("paths", metavar="MODEL...", nargs=-1, required=True)
@click.option("-n", "count", type=click.IntRange(0), default=1, help="How many outputs.")
@click.option("--seed", type=int, help="The same seed gives the same outputs.")
@click.option("--start", help="Begin with these words.")
@click.option("--contains", multiple=True, help="Say this word or phrase. Repeatable.")
@click.option("--end", help="End with these words.")
@click.option("--exclude", multiple=True, help="Never say this word or phrase. Repeatable.")
@click.option("--reply", metavar="PROMPT", help="Say the prompt's most telling known word.")
@click.option("--min-tokens", type=int, help="At least this many tokens.")
@click.option("--max-tokens", type=int, help="At most this many tokens.")
@click.option("--min-chars", type=int, help="At least this many characters.")
@click.option("--max-chars", type=int, help="At most this many characters.")
@click.option(
    "--sentences", metavar="N|fit", callback=_parse_sentences, help="So many, or as many as fit."
)
@click.option("--length", type=int, help="Exactly this many tokens, from a random state.")
@click.option("--temperature", type=float, help="0 is the likeliest step, inf a uniform one.")
@model_inputs.smoothing_option
@click.option("--allow-copies", is_flag=True, default=None, help="Turn the copy guard off.")
@click.option("--balanced/--no-balanced", default=None, help="Pair up quotes and brackets.")
@click.option("--distinct", is_flag=True, help="Repeat no output.")
@click.option(
    "--weights", callback=model_inputs.parse_weights, help="Mix the files in these shares: 3,1."
)
@click.option("--blend", is_flag=True, default=None, help="Draw on every corpus of a mix.")
@click.option("--trace", is_flag=True, help="Show where each phrase came from.")
@click.option("--sources", type=click.IntRange(1), help="Places shown for a phrase.")
@model_inputs.html_option
@model_inputs.allow_private_option
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
@model_inputs.learning_options
def generate(
    paths: tuple[str, ...],
    count: int,
    seed: int | None,
    reply: str | None,
    distinct: bool,
    weights: list[float] | None,
    trace: bool,
    sources: int | None,
    html: str | None,
    allow_private: bool,
    as_json: bool,
    learning: dict[str, Any],
    **options: Any,
) -> None:
    """Make new text from a MODEL, or from text files."""
    if reply is not None and distinct:
        raise OptionError("--distinct cannot go with --reply. Use --contains for the word.")
    if html and count > _MOST_ON_A_PAGE:
        raise OptionError(f"A page holds up to {_MOST_ON_A_PAGE:,} outputs. Lower -n.")
    model_inputs.check_result(html, paths, Kind.PAGE)
    if weights or (options["blend"] and len(paths) > 1):
        model = model_inputs.open_mix(paths, learning, weights)
    else:
        model = model_inputs.open_model(paths, learning)
    given: Any = {name: value for name, value in options.items() if value not in (None, ())}
    batches: Iterable[list[Sample]]
    if reply is None:
        batches = model.generate_batches(count, seed=seed, distinct=distinct, **given)
    else:
        seeds = (
            derive_seed(seed_bits(seed), number) if number else seed for number in range(count)
        )
        batches = ([model.reply(reply, seed=own, **given)] for own in seeds)

    if html:
        batches = list(batches)
        write_page(
            [one.trace() for batch in batches for one in batch], html, allow_private, sources
        )
    sources = sources or 1
    for number, batch in enumerate(batches if html != "-" else ()):
        if as_json:
            print_lines(_json_line(sample, sources if trace else 0) for sample in batch)
        elif trace:
            for position, sample in enumerate(batch):
                print_lines([""] * bool(number or position))
                print_trace(sample.trace(), sources, steps=False)
        else:
            print_lines([sample.text for sample in batch])


def _json_line(sample: Sample, most_sources: int) -> str:
    from markovia.views.records import as_json

    record = {"text": sample.text, "tokens": sample.tokens}
    return as_json(record | sample.trace().to_dict(most_sources) if most_sources else record)


COMMANDS = (generate,)
