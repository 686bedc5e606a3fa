"""The commands that write a model file: `train`, `add`, `forget`, `derive`, `mix` and `export`."""

from collections.abc import Callable, Sequence
from typing import Any

import click

import markovia
from markovia import FileKind, Model, load
from markovia.cli.console import print_note
from markovia.cli.flags import allow_private_flag, flags, number_list, output_flag
from markovia.cli.model_inputs import DERIVABLE, READING, Inputs, takes_inputs
from markovia.cli.output_files import locked_output
from markovia.options import ScaleOptions, SelectionOptions, TrainOptions
from markovia.views.wording import summary

_optional_output = click.option(
    "-o", "--output", metavar="MODEL", help="Write here, and leave MODEL as it is."
)


def _kind_made_from(paths: Sequence[str]) -> FileKind:
    """Return the kind of file for a model made from `paths`: COUNTS if any lacks its text."""
    textless = {FileKind.COUNTS, FileKind.ARPA, FileKind.MARKOVIFY_COUNTS}
    return FileKind.MODEL if textless.isdisjoint(map(FileKind.of, paths)) else FileKind.COUNTS


def _not_to_overwrite(model: str) -> list[str]:
    """Return `[model]` if that file must not be overwritten, or else an empty list.

    `add` and `forget` may replace their MODEL only if it is in Markovia's own format.
    """
    is_ours = FileKind.of(model) in (FileKind.MODEL, FileKind.COUNTS, FileKind.DAMAGED)
    return [] if is_ours else [model]


def _save(output: str, kind: FileKind, inputs: Sequence[str], make: Callable[[], Model]) -> None:
    """Call `make` and save the model that it returns to `output`, which may not be in `inputs`.

    The output is locked throughout, so that two commands cannot overwrite each other's changes.
    """
    with locked_output(output, kind, inputs):
        model = make()
        model.save(output)
    _report_saved(model, output)


def _report_saved(model: Model, path: str) -> None:
    print_note(f"Saved {path}: {summary(model.stats().sizes())}.")


@click.command()
@output_flag
@flags(ScaleOptions, without=["output"])
@takes_inputs("FILES...", listed=READING)
def train(inputs: Inputs, output: str, **scale: Any) -> None:
    """Learn FILES and save the model.

    FILES are texts, tables, archives, chats, folders, or - for standard input. The model file holds
    their text.
    """
    kind = FileKind.COUNTS if "counts_only" in scale else FileKind.MODEL
    with locked_output(output, kind, inputs.paths):
        _report_saved(inputs.train(output=output, **scale), output)


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, required=True)
@click.option("--part", help="In a mix, the corpus to add to.")
@_optional_output
@flags(*READING)
def add(model: str, files: list[str], part: str | None, output: str | None, **reading: Any) -> None:
    """Teach a saved MODEL more FILES."""
    output = output or model
    markovia.check_output(output, FileKind.MODEL, [*files, *_not_to_overwrite(model)])
    documents = list(Inputs(files, {}, reading).read())  # a slow pipe must not hold the lock
    _save(output, FileKind.MODEL, (), lambda: load(model, Model).add(documents, part=part))


@click.command()
@click.argument("model")
@flags(SelectionOptions)
@_optional_output
def forget(model: str, output: str | None, **selection: Any) -> None:
    """Remove documents, and every trace of their text, from a saved MODEL."""
    inputs = _not_to_overwrite(model)
    _save(output or model, FileKind.MODEL, inputs, lambda: load(model, Model).forget(**selection))


@click.command()
@click.argument("model")
@flags(TrainOptions, SelectionOptions, only=[*DERIVABLE, "author", "source"], show_default=False)
@output_flag
def derive(model: str, output: str, **options: Any) -> None:
    """Make a model at another order, or of one author, without the source files."""
    _save(output, _kind_made_from([model]), [model], lambda: load(model, Model).derive(**options))


@click.command()
@click.option("--weights", type=number_list, metavar="3,1", help="The shares of the sentences.")
@click.option("--names", help="The parts' names, as in cook,pilot. By default, the files' names.")
@output_flag
@takes_inputs("MODELS...")
def mix(inputs: Inputs, weights: list[float] | None, names: str | None, output: str) -> None:
    """Make one model of several, each with its share whatever its size."""
    listed = names.split(",") if names else None
    _save(output, _kind_made_from(inputs.paths), inputs.paths, lambda: inputs.mix(weights, listed))


@click.command()
@click.option("-o", "--output", required=True, metavar="FILE", help="Its ending gives the format.")
@click.option("--counts-only", is_flag=True, help="Leave the sentences out of JSON too.")
@allow_private_flag
@takes_inputs()
def export(inputs: Inputs, output: str, counts_only: bool, allow_private: bool) -> None:
    """Write a MODEL as FILE.arpa, as FILE.json for markovify, or as bare counts in FILE.markov."""
    markovia.check_output(output, FileKind.of_export(output, counts_only), inputs.paths)
    inputs.model().export(output, counts_only=counts_only, allow_private=allow_private)
    print_note(f"Exported {output}.")
