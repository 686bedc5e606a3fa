"""`markovia classifier`."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import markovia
from markovia import Document, InputError, ModelFileError
from markovia.cli import model_inputs, reading, text_inputs
from markovia.cli.console import print_lines, print_note, print_rich
from markovia.storage.formats import is_model
from markovia.storage.kinds import Kind
from markovia.views.records import as_json
from markovia.views.wording import counted

if TYPE_CHECKING:
    from markovia import Classifier


def _parse_bins(_: click.Context, __: click.Parameter, value: str | None) -> object:
    if value is None or value.isdecimal():
        return value and int(value)
    return model_inputs.parse_weights(_, __, value.strip(","))


_OWN = {
    "method": click.option("--method", type=click.Choice(["weighted", "chains"])),
    "tokens": click.option("--tokens", metavar="KIND", help="As for train; char suits languages."),
    "order": click.option("--order", type=int, help="Tokens of context. [default: by method]"),
    "lowercase": click.option("--lowercase/--no-lowercase", default=None, help="[default: on]"),
    "min_count": model_inputs.LEARNING["min_count"],
    "seed": click.option("--seed", type=int, help="For the splits. [default: 0]"),
}
_bins = click.option(
    "--bins", callback=_parse_bins, help="Group ratings: into so many, or at edges such as 5,7.5."
)
_READ = ("text_column", "label_column")
_options = model_inputs.gathering(
    _OWN
    | {"bins": _bins}
    | reading.options(True)
    | {name: reading.options(False)[name] for name in _READ}
)


def _labelled(paths: Sequence[str], learning: dict[str, Any]) -> list[Document]:
    """A document's label is its column's, or else the name of its folder."""
    found = []
    for path in paths:
        documents = list(reading.documents([path], learning))
        if all(one.label is None for one in documents) and os.path.isdir(path):  # noqa: PTH112
            folders = [Path(one.source).relative_to(path).parts[:-1] for one in documents]
            own = (Path(path).resolve().name,) if len(paths) > 1 else (None,)
            documents = [
                one._replace(label=(inner or own)[0])
                for one, inner in zip(documents, folders, strict=True)
            ]
        found += documents
    kept = [one for one in found if one.label is not None]
    if not kept:
        raise InputError("No text has a label. Name the --label-column, or give a folder for each.")
    if len(kept) < len(found):
        print_note(f"Skipped {counted(len(found) - len(kept), 'text')} without a label.")
    labels: list[Any] = [one.label for one in kept]
    if "bins" in learning:
        labels = markovia.bin_labels(labels, learning["bins"])
    labels = markovia.parse_labels(labels)
    return [one._replace(label=label) for one, label in zip(kept, labels, strict=True)]


def _unfitted(learning: dict[str, Any]) -> Classifier:
    return markovia.Classifier(
        **model_inputs.with_pattern({n: learning[n] for n in learning.keys() & _OWN})
    )


def open_classifier(path: str) -> Classifier:
    if not isinstance(found := markovia.load(path), markovia.Classifier):
        raise ModelFileError(
            f"{path} is not a classifier. Make one with markovia classifier train."
        )
    return found


@click.group()
def classifier() -> None:
    """Learn labels from examples, give them to new texts, and say why."""


@classifier.command()
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
@_options
def train(files: tuple[str, ...], output: str, learning: dict[str, Any]) -> None:
    """Learn from tables with a label column, or from a folder with a folder for each label."""
    with model_inputs.writing_model(output, files, Kind.CLASSIFIER):
        documents = _labelled(files, learning)
        fitted = _unfitted(learning).fit(documents)
        fitted.save(output)
    print_note(
        f"Saved {output}: {len(fitted.classes_):,} labels from {counted(len(documents), 'text')}."
    )


@classifier.command()
@click.argument("model")
@text_inputs.inputs_argument
@text_inputs.text_option
@text_inputs.field_option
@click.option("--explain", is_flag=True, help="Show the phrases for and against each label.")
@click.option("--top", type=click.IntRange(1), default=5, help="Phrases on each side.")
@click.option("--json", "wants_json", is_flag=True, help="One JSON object a line.")
@model_inputs.allow_private_option
@model_inputs.cluster_option
@model_inputs.gathering({name: reading.options(True)[name] for name in text_inputs.READING})
def predict(
    model: str,
    inputs: tuple[str, ...],
    text: tuple[str, ...],
    field: str | None,
    explain: bool,
    top: int,
    wants_json: bool,
    allow_private: bool,
    cluster: str | None,
    learning: dict[str, Any],
) -> None:
    """Print the label, its probability and the text, for each line or row of some FILEs."""
    fitted = open_classifier(model)
    if sys.stdout.isatty() and not wants_json:
        allow_private = True  # what its owner reads in a terminal is not passed on to anyone
    job = partial(_predictions, fitted, wants_json, top if explain else 0, allow_private)
    batches = text_inputs.batches(inputs, text, field, learning, fitted._fitted().corpus.vocabulary)
    for rows, texts in text_inputs.each("Labelling", job, batches, cluster, not inputs):
        for row, one in zip(rows, texts, strict=False):
            table = fitted.explain(one, allow_private=allow_private).to_table(top)
            print_lines([row])
            print_rich([table, ""])
        print_lines(rows[len(texts) :])


def _predictions(
    fitted: Classifier,
    wants_json: bool,
    top: int,
    allow_private: bool,
    batch: text_inputs.TextBatch,
) -> tuple[list[str], list[str]]:
    """The lines to print, and any texts to explain under them."""
    names, odds = fitted.classes_.tolist(), fitted.predict_proba(batch.texts)
    best = [names[at] for at in odds.argmax(axis=1).tolist()]
    if not wants_json:
        rows = map("{}\t{:.4f}\t{}".format, best, odds.max(axis=1).tolist(), batch.lines)
        return list(rows), batch.texts if top else []
    records = []
    for one, name, row in zip(batch.texts, best, odds.tolist(), strict=True):
        record = {"text": one, "label": name, "probabilities": dict(zip(names, row, strict=True))}
        if top:
            explanation = fitted.explain(one, allow_private=allow_private)
            record |= explanation.to_dict(top)
        records.append(as_json(record))
    return records, []


@classifier.command()
@click.argument("files", metavar="[MODEL] FILES...", nargs=-1, required=True)
@click.option("--folds", type=int, help="Cross-validate, in so many folds.")
@click.option("--test-size", default=0.2, show_default=True, help="The share that is held back.")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
@_options
def evaluate(
    files: tuple[str, ...],
    folds: int | None,
    test_size: float,
    wants_json: bool,
    learning: dict[str, Any],
) -> None:
    """Train on part of some FILES and test on the rest; or test a saved MODEL on them."""
    from markovia.views import labels

    saved = open_classifier(files[0]) if is_model(files[0]) else None
    if saved and (edges := saved.bins):
        learning["bins"] = edges
    documents = _labelled(files[bool(saved) :], learning)
    truth = [one.label for one in documents]
    if saved:
        found = saved.evaluate(documents, truth)
    else:
        options = {"folds": folds, "test_size": test_size, "seed": learning.get("seed", 0)}
        found = markovia.evaluate(_unfitted(learning), documents, truth, **options)
    if wants_json:
        print_lines([as_json(found.to_dict())])
    else:
        print_rich(labels.evaluation_lines(found.to_dict()))


COMMANDS = (classifier,)
