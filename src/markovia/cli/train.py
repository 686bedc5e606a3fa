"""The commands that write a model file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from markovia import Model, load
from markovia.cli import model_inputs, reading
from markovia.cli.console import print_note
from markovia.storage.container import is_model_file
from markovia.storage.formats import export_kind
from markovia.storage.kinds import Kind, kind_of
from markovia.training import budget

_output = click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
_other_output = click.option(
    "-o", "--output", metavar="MODEL", help="Write here, and leave MODEL as it is."
)


def _kind_made_from(paths: Sequence[str]) -> Kind:
    """A model that is made from others has its text only if they all have theirs."""
    textless = (Kind.COUNTS, Kind.ARPA, Kind.MARKOVIFY_COUNTS)
    if any(Path(path).is_file() and kind_of(path) in textless for path in paths):
        return Kind.COUNTS
    return Kind.MODEL


def _unless_changed_in_place(model: str) -> list[str]:
    """`add` and `forget` may replace their MODEL, but only if it is in our own format."""
    return [] if is_model_file(model) and kind_of(model) is not Kind.CLASSIFIER else [model]


def _write(output: str, inputs: Sequence[str], kind: Kind, make: Callable[[], Model]) -> None:
    with model_inputs.writing_model(output, inputs, kind):
        model = make()
        model.save(output)
    model_inputs.note_saved(model, output)


@click.command()
@click.argument("files", nargs=-1, required=True)
@_output
@click.option("--scoring", is_flag=True, help="Store the scoring tables too, to open them at once.")
@click.option(
    "--counts-only", is_flag=True, help="Leave the text out: no tracing, and no copy guard."
)
@click.option(
    "--memory", metavar="SIZE", help="Keep within this, such as 2G. [default: 60% of what is free]"
)
@model_inputs.cluster_option
@model_inputs.gathering(model_inputs.LEARNING | reading.options(hidden=False))
def train(
    files: tuple[str, ...], output: str, scoring: bool, learning: dict[str, Any], **scale: Any
) -> None:
    """Learn FILES and save the model: texts, tables, archives, chats, folders, or - for stdin.

    The model file holds the text.
    """
    kind = Kind.COUNTS if scale["counts_only"] else Kind.MODEL
    with model_inputs.writing_model(output, files, kind):
        model = model_inputs.learn(files, learning, output=output, **scale)
        model_inputs.note_saved(model, output)
        if scoring:
            room = scale["memory"] and budget.parse(scale["memory"]) - budget.RESERVE
            model._contents.check_room_to_score(room)
            model.score("")
            model.save(output)


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, required=True)
@click.option("--part", help="In a mix, the corpus to add to.")
@_other_output
@model_inputs.gathering(reading.options(hidden=False))
def add(
    model: str,
    files: tuple[str, ...],
    part: str | None,
    output: str | None,
    learning: dict[str, Any],
) -> None:
    """Teach a saved MODEL more FILES."""
    from markovia.storage.outputs import check_output

    output = output or model
    check_output(output, Kind.MODEL, [*files, *_unless_changed_in_place(model)])
    documents = list(reading.documents(files, learning))  # a slow pipe must not hold the lock
    _write(output, (), Kind.MODEL, lambda: load(model, Model).add(documents, part=part))


@click.command()
@click.argument("model")
@model_inputs.id_option
@model_inputs.author_option
@model_inputs.source_option
@model_inputs.text_option
@_other_output
def forget(model: str, output: str | None, **fields: tuple[str, ...]) -> None:
    """Remove documents, and every trace of their text, from a saved MODEL."""
    chosen = model_inputs.given(fields)
    inputs = _unless_changed_in_place(model)
    _write(output or model, inputs, Kind.MODEL, lambda: load(model, Model).forget(**chosen))


@click.command()
@click.argument("model")
@click.option("--order", type=int, help="Tokens of context; 4 is a 5-gram model.")
@click.option("--min-count", type=int, help="Rarer tokens count as UNKNOWN.")
@model_inputs.prune_option
@model_inputs.author_option
@model_inputs.source_option
@_output
def derive(
    model: str,
    order: int | None,
    min_count: int | None,
    prune: Any,
    output: str,
    **fields: tuple[str, ...],
) -> None:
    """Make a model at another order, or of one author, without the source files."""
    options = {"order": order, "min_count": min_count, "prune": prune, **model_inputs.given(fields)}
    _write(output, [model], _kind_made_from([model]), lambda: load(model, Model).derive(**options))


@click.command()
@click.argument("sources", metavar="MODELS...", nargs=-1, required=True)
@click.option(
    "--weights", callback=model_inputs.parse_weights, help="Shares of the sentences: 3,1."
)
@click.option("--names", help="The corpora's names: cook,pilot. [default: the files']")
@_output
@model_inputs.learning_options
def mix(
    sources: tuple[str, ...],
    weights: list[float] | None,
    names: str | None,
    output: str,
    learning: dict[str, Any],
) -> None:
    """Make one model of several, each with its share whatever its size."""
    listed = names.split(",") if names else None
    kind = _kind_made_from(sources)
    _write(output, sources, kind, lambda: model_inputs.open_mix(sources, learning, weights, listed))


@click.command()
@click.argument("paths", metavar="MODEL...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="FILE", help="Its ending gives the format.")
@click.option("--counts-only", is_flag=True, help="Leave the sentences out of JSON too.")
@model_inputs.allow_private_option
@model_inputs.learning_options
def export(
    paths: tuple[str, ...],
    output: str,
    counts_only: bool,
    allow_private: bool,
    learning: dict[str, Any],
) -> None:
    """Write a MODEL as FILE.arpa, as FILE.json for markovify, or as bare counts in FILE.markov."""
    from markovia.storage.outputs import check_output

    check_output(output, export_kind(output, counts_only), paths)
    model_inputs.open_model(paths, learning).export(
        output, counts_only=counts_only, allow_private=allow_private
    )
    print_note(f"Exported {output}.")


COMMANDS = (train, add, forget, derive, mix, export)
