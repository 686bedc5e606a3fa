"""`markovia graph` and `markovia analyze`, which draw a chain and describe its behaviour."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from markovia import FileKind, OptionError
from markovia.cli.chain_inputs import open_chain
from markovia.cli.console import is_only_shown, print_json, print_lines, print_note, print_rich
from markovia.cli.flags import allow_private_flag, flags, json_flag
from markovia.cli.model_inputs import Inputs, takes_inputs
from markovia.cli.output_files import check_result, write_result
from markovia.options import DrawOptions, Ends, EventLogOptions, FitOptions

_series_flag = click.option("--series", is_flag=True, help="Read each line as a series of states.")
_KINDS = {"csv": FileKind.TABLE, "table": FileKind.TABLE, "dot": FileKind.DOT}
_VIEWS = {".svg": "svg", ".dot": "dot", ".gv": "dot", ".csv": "csv"}
# Suffixes of formats that `graph` cannot write. An output file with one of them is refused.
_OTHER_ENDINGS = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".eps", ".html", ".json"}
_OTHER_ENDINGS |= {".tsv", ".xls", ".xlsx", ".gz", ".zip"}


@contextmanager
def _stderr_silenced() -> Iterator[None]:
    """Drop whatever compiled libraries print to standard error."""
    with open(os.devnull, "wb") as nowhere, open(os.dup(2), "wb") as saved:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved.fileno(), 2)


def _view_for(output: str, view: str | None) -> str:
    """Return the output format: `view` if a flag chose one, or else the one for the file's suffix.

    Raises `OptionError` if they conflict, as in `--csv -o chain.svg`, or if neither gives a format.
    """
    ending = Path(output).suffix.lower()
    view = view or _VIEWS.get(ending)
    if view is None:
        raise OptionError(f"Cannot tell what to write to {output}. End it in .svg, .dot or .csv.")
    written = {"heatmap": "svg", "table": "csv"}.get(view, view)
    if ending in _OTHER_ENDINGS or _VIEWS.get(ending, written) != written:
        raise OptionError(f"--{view} writes {written.upper()}, so end {output} in .{written}.")
    return view


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Write here: .svg, .dot or .csv.")
@click.option("--dot", "view", flag_value="dot", help="Give the graph as Graphviz's source.")
@click.option("--table", "view", flag_value="table", help="Show the transition table.")
@click.option("--csv", "view", flag_value="csv", help="Give the whole table as CSV.")
@click.option("--heatmap", "view", flag_value="heatmap", help="Draw the table as an SVG picture.")
@flags(DrawOptions, into="drawing")
@_series_flag
@flags(FitOptions)
@allow_private_flag
@takes_inputs("SOURCE...", listed=[EventLogOptions])
def graph(
    inputs: Inputs,
    output: str | None,
    view: str | None,
    drawing: dict[str, Any],
    series: bool,
    allow_private: bool,
    ends: Ends | None = None,
) -> None:
    """Draw a chain, as SVG by default.

    SOURCE is a table of transitions, an event log, a model, or text to learn at order 1.
    """
    if output:
        view = _view_for(output, view)
    kind = _KINDS.get(view or "svg", FileKind.PICTURE)
    check_result(output, kind, inputs.paths)
    chain = open_chain(inputs, series, ends)
    around, max_edges, max_states = DrawOptions(**drawing)
    is_terminal = sys.stdout.isatty()
    if not output and (view == "table" or (not view and is_terminal)):
        print_rich([chain.to_table(around, max_states, allow_private=allow_private or is_terminal)])
        if not view:
            print_note("For the picture, add -o chain.svg.")
        return
    if kind is FileKind.TABLE:
        result = chain.to_csv(allow_private=allow_private)
    elif view == "heatmap":
        result = chain.to_heatmap(around, max_states, allow_private=allow_private)
    else:
        draw = chain.to_dot if view == "dot" else chain.to_svg
        with _stderr_silenced():  # Graphviz's font library complains about newer systems' settings
            result = draw(around, max_edges, allow_private=allow_private)
    write_result(output, kind, result)


@click.command()
@click.option("--start", metavar="STATE", help="Show where walks from here are trapped.")
@click.option("--target", metavar="STATE", help="Show the mean number of steps to here.")
@click.option("--steps", type=int, help="Show the distribution so many steps after --start.")
@click.option("--top", type=click.IntRange(0), default=15, help="States in each list; 0 for all.")
@json_flag
@_series_flag
@flags(FitOptions)
@allow_private_flag
@takes_inputs("SOURCE...", listed=[EventLogOptions])
def analyze(
    inputs: Inputs,
    top: int,
    wants_json: bool,
    series: bool,
    allow_private: bool,
    ends: Ends | None = None,
    **questions: Any,
) -> None:
    """Show a chain's classes, period, stationary distribution and more.

    SOURCE is a table of transitions, an event log, a model, or text to learn at order 1.
    """
    from markovia.views import chain_report

    chain = open_chain(inputs, series, ends)
    allow_private = allow_private or is_only_shown(wants_json)
    found = chain.analyze(**questions, top=top, allow_private=allow_private)
    if wants_json:
        print_json([found])
    else:
        print_lines(chain_report.lines(found, **questions))
