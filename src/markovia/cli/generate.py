"""`markovia generate`, which prints new text."""

from collections.abc import Iterable
from typing import Any

import click

from markovia import FileKind, OptionError, Sample
from markovia.cli.console import print_json, print_lines, print_trace
from markovia.cli.flags import allow_private_flag, flags, html_flag, json_flag, number_list
from markovia.cli.model_inputs import Inputs, takes_inputs
from markovia.cli.output_files import check_result, write_page
from markovia.options import BatchOptions, GenerateOptions, SeedOptions

_MOST_ON_A_PAGE = 1000


@click.command()
@click.option("-n", "count", type=click.IntRange(0), default=1, help="How many outputs.")
@flags(SeedOptions, GenerateOptions, into="options")
@flags(BatchOptions, into="batching")
@click.option("--reply", metavar="PROMPT", help="Answer this, using its rarest known word.")
@click.option("--weights", type=number_list, metavar="3,1", help="Mix the files in these shares.")
@click.option("--trace", is_flag=True, help="Show where each phrase came from.")
@click.option("--sources", type=click.IntRange(1), help="How many sources to show for a phrase.")
@html_flag
@allow_private_flag
@json_flag
@takes_inputs(without=["author"])
def generate(
    inputs: Inputs,
    count: int,
    options: dict[str, Any],
    batching: dict[str, Any],
    reply: str | None,
    weights: list[float] | None,
    trace: bool,
    sources: int | None,
    html: str | None,
    allow_private: bool,
    wants_json: bool,
) -> None:
    """Make new text from a MODEL, or from text files."""
    if reply is not None and "distinct" in batching:
        raise OptionError("--distinct cannot go with --reply. Use --contains for the word.")
    if html and count > _MOST_ON_A_PAGE:
        raise OptionError(f"A page holds up to {_MOST_ON_A_PAGE:,} outputs. Lower -n.")
    check_result(html, FileKind.PAGE, inputs.paths)
    is_mix = weights or ("blend" in options and len(inputs.paths) > 1)
    model = inputs.mix(weights) if is_mix else inputs.model()
    batches: Iterable[list[Sample]]
    if reply is None:
        batches = model.generate_batches(count, **batching, **options)
    else:
        batches = ([sample] for sample in model.replies(reply, count, **options))

    if html:
        batches = list(batches)
        traces = (sample.trace() for batch in batches for sample in batch)
        write_page(html, traces, allow_private, sources)
    if html == "-":  # the page took the place of the outputs
        return
    for number, batch in enumerate(batches):
        if wants_json:
            print_json(_record(sample, reply is not None, trace, sources or 1) for sample in batch)
        elif trace:
            for position, sample in enumerate(batch):
                if number or position:
                    print_lines([""])
                print_trace(sample.trace(), sources or 1)
        else:
            print_lines([sample.text for sample in batch])


def _record(sample: Sample, is_reply: bool, is_traced: bool, sources: int) -> dict[str, Any]:
    record: dict[str, Any] = {"text": sample.text, "tokens": sample.tokens}
    if is_reply:
        record["keyword"] = sample.keyword
    return record | sample.trace().to_dict(sources) if is_traced else record
