"""`markovia graph` and `markovia analyze`."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Set
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from markovia import OptionError
from markovia.cli import model_inputs, reading
from markovia.cli.console import print_lines, print_note, print_rich, stderr_silenced, write_result
from markovia.storage.formats import is_model
from markovia.storage.kinds import Kind

if TYPE_CHECKING:
    from markovia import Chain, Document

_sources = click.argument("paths", metavar="SOURCE...", nargs=-1, required=True)
_series = click.option(
    "--series", is_flag=True, help="Each line is a series of states, with no START or END."
)
_ends = click.option(
    "--ends",
    type=click.Choice(["exit", "cut"]),
    help="Whether each series led to END after its last state, or observation merely stopped.",
)
_LOG_OPTIONS = {"state_column", "group_column", "time_column", "missing"}
_listed = {name: one for name, one in reading.options(hidden=False).items() if name in _LOG_OPTIONS}
_options = model_inputs.gathering(
    model_inputs.LEARNING | reading.options(hidden=True) | _listed | {"ends": _ends}
)
_KINDS = {"csv": Kind.TABLE, "table": Kind.TABLE, "dot": Kind.DOT}
_VIEWS = {".svg": "svg", ".dot": "dot", ".gv": "dot", ".csv": "csv"}
# Endings that promise a kind of file which `graph` never writes.
_OTHER_ENDINGS = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".eps", ".html", ".json"}
_OTHER_ENDINGS |= {".tsv", ".xls", ".xlsx", ".gz", ".zip"}


def _view_for(output: str, view: str | None) -> str:
    """The view that is asked for, or else the one that the file's ending names. They must agree."""
    ending = Path(output).suffix.lower()
    if view is None:
        if ending not in _VIEWS:
            raise OptionError(
                f"Cannot tell what to write to {output}. End it in .svg, .dot or .csv."
            )
        return _VIEWS[ending]
    written = {"heatmap": "svg", "table": "csv"}.get(view, view)
    if ending in _OTHER_ENDINGS or _VIEWS.get(ending, written) != written:
        raise OptionError(f"--{view} writes {written.upper()}, so end {output} in .{written}.")
    return view


def _is_piped_table() -> bool:
    stdin: Any = sys.stdin.buffer
    head = stdin.peek()[:4096].strip()
    lines = head.splitlines()[:20]
    is_row = re.compile(rb'.*[,;\t] ?"?[\d./%]+"?[,;\t]*|\S+[,;\t]\S+').fullmatch
    return bool(re.match(rb'\{\s*"|\[\s*[\[{]', head)) or (
        len(lines) > 1 and all(map(is_row, lines[1:-1] or lines))
    )


def _refuse(unused: Set[str], learning: dict[str, Any], source: str) -> None:
    if given := sorted(learning.keys() & unused):
        remedy = " For an event log, name its --state-column." if given[0] in _LOG_OPTIONS else ""
        raise OptionError(f"--{given[0].replace('_', '-')} does not apply to {source}.{remedy}")


def _series_in(documents: Iterable[Document], told: tuple[str, ...] | None) -> Iterator[list[Any]]:
    """The words of each line, broken where one is a missing value."""
    from markovia.readers.marking import marked
    from markovia.readers.tables.missing import missing_among, split_at_gaps

    lines = [(line.split(), one.private) for one in documents for line in one.text.splitlines()]
    missing = missing_among(
        sorted({word for words, _ in lines for word in words}), told, "--series"
    )
    if gaps := sum(word in missing for words, _ in lines if missing for word in words):
        print_note(f"Skipped missing states: {gaps:,}.")
    for words, is_private in lines:
        for run in split_at_gaps(words, missing):
            yield marked(run, True) if is_private else run


def _open_chain(paths: tuple[str, ...], series: bool, learning: dict[str, Any]) -> Chain:
    from markovia import Chain
    from markovia.readers.input_file import suffix_of

    if any(map(is_model, paths)):
        _refuse({"ends"}, learning, "a model, whose walks all lead to END")
        return model_inputs.open_model(paths, learning).chain
    if series or "state_column" in learning:
        _refuse(model_inputs.LEARNING.keys() - {"order"}, learning, "series of states")
        found = reading.documents(paths, learning)
        if "state_column" not in learning:
            _refuse({"group_column", "time_column"}, learning, "lines of states")
            found = _series_in(found, learning.get("missing"))
        return Chain.fit(found, learning.get("order", 1), learning.get("ends"))
    is_table = any(suffix_of(path) in (".csv", ".tsv", ".json") for path in paths)
    if "format" in learning or paths == ("-",):
        is_table = learning["format"] != "text" if "format" in learning else _is_piped_table()
    if "ends" in learning:
        raise OptionError("--ends applies to observed series. Add --series or --state-column.")
    if is_table and "text_column" not in learning:
        _refuse(model_inputs.LEARNING.keys() | _LOG_OPTIONS, learning, "a table of transitions")
        if len(paths) > 1:
            raise OptionError("Give one table of transitions. For texts, name their --text-column.")
        options = {name: learning.get(name) for name in ("encoding", "separator", "private")}
        return Chain.read(paths[0], **options)
    _refuse(_LOG_OPTIONS, learning, "text")
    return model_inputs.learn(paths, {"order": 1} | learning).chain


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
@model_inputs.allow_private_option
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
    if output:
        view = _view_for(output, view)
    kind = _KINDS.get(view or "svg", Kind.PICTURE)
    model_inputs.check_result(output, paths, kind)
    chain = _open_chain(paths, series, learning)
    is_terminal = sys.stdout.isatty()
    if not output and (view == "table" or (not view and is_terminal)):
        print_rich([chain.to_table(around, max_states, allow_private=allow_private or is_terminal)])
        if not view:
            print_note("For the picture, add -o chain.svg.")
        return
    if view in ("csv", "table"):
        result = chain.to_csv(allow_private=allow_private)
    elif view == "heatmap":
        result = chain.to_heatmap(around, max_states, allow_private=allow_private)
    else:
        draw = chain.to_dot if view == "dot" else chain.to_svg
        with stderr_silenced():  # Graphviz's font library complains about newer systems' settings
            result = draw(around, max_edges, allow_private=allow_private)
    write_result(result, output, kind)


@click.command()
@_sources
@click.option("--start", metavar="STATE", help="Show where walks from here are trapped.")
@click.option("--target", metavar="STATE", help="Show the mean steps to here.")
@click.option("--steps", type=int, help="Show the distribution so many steps after --start.")
@click.option("--top", type=click.IntRange(0), default=15, help="States in each list; 0 for all.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@_series
@model_inputs.allow_private_option
@_options
def analyze(
    paths: tuple[str, ...],
    start: str | None,
    target: str | None,
    steps: int | None,
    top: int,
    as_json: bool,
    series: bool,
    allow_private: bool,
    learning: dict[str, Any],
) -> None:
    """Show a chain's classes, period, stationary distribution and more.

    SOURCE is a table of transitions, an event log, a model, or text to learn at order 1.
    """
    from markovia.views import chain_report, records

    if steps is not None and start is None:
        raise OptionError("--steps needs a state to begin in. Add --start.")
    chain = _open_chain(paths, series, learning)
    is_only_shown = sys.stdout.isatty() and not as_json
    found = chain.analyze(
        start=start,
        target=target,
        steps=steps,
        top=top or len(chain),
        allow_private=allow_private or is_only_shown,
    )
    print_lines(
        [records.as_json(found)] if as_json else chain_report.lines(found, start, target, steps)
    )


COMMANDS = (graph, analyze)
