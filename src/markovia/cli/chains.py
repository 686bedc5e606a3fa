"""`markovia graph` and `markovia analyze`."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Set
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from markovia import Model, OptionError
from markovia.cli import models, reading
from markovia.cli.console import emit, hushed, note, show, write_result
from markovia.privacy import need_consent
from markovia.storage.formats import is_model

if TYPE_CHECKING:
    from markovia import Chain

_sources = click.argument("paths", metavar="SOURCE...", nargs=-1, required=True)
_series = click.option(
    "--series", is_flag=True, help="Each line is a series of states, with no START or END."
)
_state_column = reading.options(hidden=False)["state_column"]
_options = models.gathering(
    models.LEARNING | reading.options(hidden=True) | {"state_column": _state_column}
)
_VIEWS = {".svg": "svg", ".dot": "dot", ".gv": "dot", ".csv": "csv"}


def _is_piped_table() -> bool:
    stdin: Any = sys.stdin.buffer
    head = stdin.peek()[:4096].strip()
    lines = head.splitlines()[:20]
    is_row = re.compile(rb'.*[,;\t] ?"?[\d./%]+"?[,;\t]*|\S+[,;\t]\S+').fullmatch
    return bool(re.match(rb'\{\s*"|\[\s*[\[{]', head)) or (
        len(lines) > 1 and all(map(is_row, lines[1:-1] or lines))
    )


def _open_chain(
    paths: tuple[str, ...], series: bool, learning: dict[str, Any], allow_private: bool
) -> Chain:
    from markovia import Chain
    from markovia.chain import files
    from markovia.readers.files import suffix_of

    def of_model(model: Model) -> Chain:
        need_consent(model._corpus.is_private, allow_private, "draw")
        return model.chain

    def refuse(unused: Set[str], source: str) -> None:
        for name in sorted(learning.keys() & unused):
            raise OptionError(f"--{name.replace('_', '-')} does not apply to {source}.")

    if any(map(is_model, paths)):
        return of_model(models.open_model(paths, learning))
    if series or "state_column" in learning:
        refuse(models.LEARNING.keys() - {"order"}, "series of states")
        found = reading.documents(paths, learning)
        if "state_column" not in learning:
            found = (line.split() for one in found for line in one.text.splitlines())
        return Chain.fit(found, learning.get("order", 1))
    is_table = any(suffix_of(path) in (".csv", ".tsv", ".json") for path in paths)
    if "format" in learning or paths == ("-",):
        is_table = learning["format"] != "text" if "format" in learning else _is_piped_table()
    if is_table and "text_column" not in learning:
        refuse(models.LEARNING.keys(), "a table of transitions")
        if len(paths) > 1:
            raise OptionError("Give one table of transitions. For texts, name their --text-column.")
        return Chain(files.read(paths[0], learning.get("encoding")))
    return of_model(models.learn(paths, {"order": 1} | learning))


@click.command()
@_sources
@click.option("-o", "--output", metavar="FILE", help="Write here: .svg, .dot or .csv.")
@click.option("--dot", "view", flag_value="dot", help="The graph for Graphviz.")
@click.option("--table", "view", flag_value="table", help="The transition table.")
@click.option("--csv", "view", flag_value="csv", help="The whole table, as CSV.")
@click.option("--heatmap", "view", flag_value="heatmap", help="The table as an SVG picture.")
@click.option("--around", metavar="WORD", help="Show the neighbourhood of this word or state.")
@click.option("--max-edges", default=40, show_default=True, help="In a graph.")
@click.option("--max-states", type=int, help="In a table or heat map. [default: 10 or 24]")
@_series
@models.allow_private_option
@_options
def graph(
    paths: tuple[str, ...],
    output: str | None,
    view: str | None,
    around: str | None,
    max_edges: int,
    max_states: int | None,
    series: bool,
    allow_private: bool,
    learning: dict[str, Any],
) -> None:
    """Draw a chain, as SVG by default.

    SOURCE is a table of transitions, an event log, a model, or text to learn at order 1.
    """
    from markovia.views import matrix

    if output and not (view := view or _VIEWS.get(Path(output).suffix.lower())):
        raise OptionError(f"Cannot tell what to write to {output}. End it in .svg, .dot or .csv.")
    models.check_result(output, paths)
    is_shown = not output and (view == "table" or (not view and sys.stdout.isatty()))
    chain = _open_chain(paths, series, learning, allow_private or is_shown)
    if is_shown:
        show([matrix.table(chain, around, max_states or 10)])
        if not view:
            note("For the picture, add -o chain.svg.")
    elif view in ("csv", "table"):
        matrix.write_csv(chain, text := io.StringIO())
        write_result(text.getvalue(), output)
    elif view == "heatmap":
        write_result(chain.to_heatmap(around, max_states or 24), output)
    else:
        with hushed():  # Graphviz's font library complains about newer systems' settings
            drawn = (chain.to_dot if view == "dot" else chain.to_svg)(around, max_edges)
        write_result(drawn, output)


@click.command()
@_sources
@click.option("--start", metavar="STATE", help="Show where walks from here are trapped.")
@click.option("--target", metavar="STATE", help="Show the mean steps to here.")
@click.option("--steps", type=int, help="Show the distribution so many steps after --start.")
@click.option("--top", type=click.IntRange(0), default=15, help="States in each list; 0 for all.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@_series
@_options
def analyze(
    paths: tuple[str, ...],
    start: str | None,
    target: str | None,
    steps: int | None,
    top: int,
    as_json: bool,
    series: bool,
    learning: dict[str, Any],
) -> None:
    """Show a chain's classes, period, stationary distribution and more.

    SOURCE is a table of transitions, an event log, a model, or text to learn at order 1.
    """
    from markovia.views import analysis, records

    if steps is not None and start is None:
        raise OptionError("--steps needs a state to begin in. Add --start.")
    chain = _open_chain(paths, series, learning, allow_private=True)
    found = analysis.record(chain, start, target, steps, top or len(chain))
    emit([records.as_json(found)] if as_json else analysis.lines(found, start, target, steps))


COMMANDS = (graph, analyze)
