"""Get a model from the files and options of a command, and put one back."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import markovia
from markovia import Model, OptionError, load
from markovia.cli import reading
from markovia.cli.console import print_note
from markovia.ngram.contents import SMOOTHINGS
from markovia.storage.formats import is_model
from markovia.storage.kinds import Kind
from markovia.text.splitting import SPLITS
from markovia.text.tokenizers import NAMES
from markovia.views.wording import summary

Command = Callable[..., None]


def _parse_prune(_: click.Context, __: click.Parameter, value: str | None) -> object:
    try:
        counts = [int(count) for count in re.split("[, ]+", value)] if value else [None]
    except ValueError:
        raise click.BadParameter("give a count, or one for each length such as 0,0,1") from None
    return counts if len(counts) > 1 else counts[0]


prune_option = click.option(
    "--prune",
    metavar="N",
    callback=_parse_prune,
    help="Score without the n-grams seen this often or less; or by length, as 0,0,1.",
)
allow_private_option = click.option(
    "--allow-private", is_flag=True, help="Publish even what private messages taught."
)
cluster_option = click.option(
    "--cluster", metavar="local|ADDRESS", help="Share the work among Dask workers."
)
id_option = click.option("--id", multiple=True, help="The document with this id. Repeatable.")
author_option = click.option(
    "--author", multiple=True, help="Documents by this author. Repeatable."
)
source_option = click.option(
    "--source", multiple=True, help="Documents from this file. Repeatable."
)
text_option = click.option(
    "--text", multiple=True, help="Documents that contain this phrase. Repeatable."
)
html_option = click.option("--html", metavar="FILE", help="Also write a page that explains it.")
smoothing_option = click.option(
    "--smoothing", type=click.Choice(SMOOTHINGS), help="How to treat steps that were never learned."
)

LEARNING = {
    "order": click.option(
        "--order", type=int, help="Tokens of context; 4 is a 5-gram model. [default: 2]"
    ),
    "tokens": click.option(
        "--tokens",
        metavar="KIND",
        help=f"{', '.join(NAMES)}, or a regular expression such as '[a-z ]'. [default: word]",
    ),
    "split": click.option(
        "--split",
        type=click.Choice(SPLITS),
        help="What runs from START to END. [default: sentences of prose, lines of a list]",
    ),
    "lowercase": click.option("--lowercase", is_flag=True, default=None, help="Ignore case."),
    "min_count": click.option("--min-count", type=int, help="Rarer tokens count as UNKNOWN."),
    "language": click.option("--language", help="For finding sentences. [default: en]"),
    "prune": prune_option,
}


def gathering(options: dict[str, Any]) -> Callable[[Command], Command]:
    """Give a command some options, of which those that are used arrive in `learning`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in options}
            used = {name: value for name, value in values.items() if value not in (None, ())}
            command(learning=used, **arguments)

        for option in reversed(options.values()):
            gathered = option(gathered)
        return gathered

    return decorate


# Only `train` and `add` list the reading options in their help.
learning_options = gathering(LEARNING | reading.options(hidden=True))


def with_pattern(options: dict[str, Any]) -> dict[str, Any]:
    """`--tokens` is a regular expression unless it is a name."""
    if "tokens" in options and not options["tokens"].isalpha():
        try:
            options["tokens"] = re.compile(options["tokens"])
        except re.error as error:
            raise OptionError(f"--tokens is not a valid regular expression: {error}.") from None
    return options


def learn(paths: Sequence[str], learning: dict[str, Any], **scale: Any) -> Model:
    options = with_pattern({name: value for name, value in learning.items() if name in LEARNING})
    return markovia.train(reading.documents(paths, learning), **options, **scale)


def open_model(paths: Sequence[str], learning: dict[str, Any]) -> Model:
    """A saved model, text files learned together, or an even mix where some are models."""
    if not any(map(is_model, paths)):
        return learn(paths, learning)
    if len(paths) > 1:
        return open_mix(paths, learning, None)
    if fixed := sorted(learning.keys() - {"order", "min_count", "prune"}):
        raise OptionError(
            f"--{fixed[0].replace('_', '-')} was settled when {paths[0]} was trained. "
            "Leave it out, or train again."
        )
    model = load(paths[0], Model)
    return model.derive(**learning) if learning else model


def open_mix(
    paths: Sequence[str],
    learning: dict[str, Any],
    weights: Sequence[float] | None,
    names: Sequence[str] | None = None,
) -> Model:
    models = [open_model([path], learning) for path in paths]
    return markovia.mix(models, weights, names=names or [Path(path).stem for path in paths])


def parse_weights(_: click.Context, __: click.Parameter, value: str | None) -> list[float] | None:
    try:
        return None if value is None else [float(weight) for weight in re.split("[,:]", value)]
    except ValueError:
        raise click.BadParameter("give numbers with commas between them, such as 3,1") from None


def check_result(output: str | None, inputs: Sequence[str], kind: Kind) -> None:
    """Before any long work, check the file, if any, that a page or a picture is to go to."""
    if output and output != "-":
        from markovia.storage.outputs import check_output

        check_output(output, kind, inputs)


@contextmanager
def writing_model(path: str, inputs: Sequence[str], kind: Kind) -> Iterator[None]:
    """Check the place before any long work, and keep other commands from it meanwhile."""
    from markovia.storage import atomic
    from markovia.storage.outputs import check_output

    check_output(path, kind, inputs)
    with atomic.updating(path):
        yield


def given(fields: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    return {field: list(values) for field, values in fields.items() if values}


def note_saved(model: Model, path: str) -> None:
    print_note(f"Saved {path}: {summary(model.stats().sizes())}.")
