"""`markovia classifier`, whose commands train, use and test a classifier."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

import markovia
from markovia import Document, FileKind, TextBatch
from markovia.cli import OrderedGroup
from markovia.cli.console import is_only_shown, print_json, print_lines, print_note, print_rich
from markovia.cli.flags import allow_private_flag, flags, json_flag, number_list, output_flag
from markovia.cli.model_inputs import Inputs
from markovia.cli.output_files import locked_output
from markovia.cli.text_inputs import LINE_READING, Texts, takes_texts
from markovia.options import ClassifierOptions, EvaluateOptions, PrivacyOptions, ReadOptions
from markovia.views.records import as_json
from markovia.views.wording import counted


def _count_or_edges(text: str) -> int | list[float]:
    return int(text) if text.isdecimal() else number_list(text.strip(","))


_COLUMNS = ("text_column", "label_column")
_bins_flag = click.option(
    "--bins",
    type=_count_or_edges,
    metavar="N|EDGES",
    help="Group numeric ratings into so many bins, or at edges such as 5,7.5.",
)
_column_flags = flags(ReadOptions, only=_COLUMNS)
_hidden_flags = flags(ReadOptions, PrivacyOptions, without=_COLUMNS, hidden=True)


def _examples(paths: Sequence[str], bins: Any, reading: dict[str, Any]) -> list[Document]:
    """Read labelled documents from files, and convert labels such as "4" to numbers.

    If `bins` (a count, or a list of edges) is given, each label becomes the name of its bin.
    """
    documents = list(Inputs(paths, {}, reading).read(markovia.read_labelled))
    labels = [one.label for one in documents]
    labels = markovia.parse_labels(labels if bins is None else markovia.bin_labels(labels, bins))
    return [one._replace(label=label) for one, label in zip(documents, labels, strict=True)]


@click.group(cls=OrderedGroup)
def classifier() -> None:
    """Learn labels from examples, give them to new texts, and say why."""


@classifier.command()
@click.argument("files", nargs=-1, required=True)
@output_flag
@flags(ClassifierOptions, into="options")
@_bins_flag
@_column_flags
@_hidden_flags
def train(files: list[str], output: str, options: Any, bins: Any, **reading: Any) -> None:
    """Learn from tables with a label column, or from a folder with a folder for each label."""
    with locked_output(output, FileKind.CLASSIFIER, files):
        documents = _examples(files, bins, reading)
        fitted = markovia.Classifier(**options).fit(documents)
        fitted.save(output)
    texts = counted(len(documents), "text")
    print_note(f"Saved {output}: {len(fitted.classes_):,} labels from {texts}.")


@classifier.command()
@click.argument("model")
@takes_texts
@click.option("--explain", is_flag=True, help="Show the phrases for and against each label.")
@click.option("--top", type=click.IntRange(1), default=5, help="How many phrases on each side.")
@json_flag
@allow_private_flag
@flags(ReadOptions, into="reading", only=LINE_READING, hidden=True)
def predict(
    model: str,
    explain: bool,
    top: int,
    wants_json: bool,
    allow_private: bool,
    reading: dict[str, Any],
    **given: Any,
) -> None:
    """Print the label, its probability and the text, for each line or row of some FILEs."""
    fitted, texts = markovia.load(model, markovia.Classifier), Texts(**given)
    allow_private = allow_private or is_only_shown(wants_json)
    job = partial(_predictions, fitted, wants_json, top if explain else 0, allow_private)
    batches = texts.batches(reading, fitted.in_vocabulary)
    for rows, to_explain in texts.map("Labelling", job, batches):
        for row, text in zip(rows, to_explain, strict=False):
            table = fitted.explain(text, allow_private=allow_private).to_table(top)
            print_lines([row])
            print_rich([table, ""])
        print_lines(rows[len(to_explain) :])


def _predictions(
    fitted: markovia.Classifier, wants_json: bool, top: int, allow_private: bool, batch: TextBatch
) -> tuple[list[str], list[str]]:
    """Classify a batch. Return the lines to print, and the texts that still need an explanation.

    `top` is how many phrases an explanation shows on each side, or 0 for no explanations. JSON
    lines include their explanations, so the second list is then empty.
    """
    labels, table = fitted.classes_.tolist(), fitted.predict_proba(batch.texts)
    best = [labels[column] for column in table.argmax(axis=1).tolist()]
    if not wants_json:
        probabilities = table.max(axis=1).tolist()
        rows = map("{}\t{:.4f}\t{}".format, best, probabilities, batch.lines, strict=True)
        return list(rows), batch.texts if top else []
    lines = []
    for text, label, row in zip(batch.texts, best, table.tolist(), strict=True):
        record = {
            "text": text,
            "label": label,
            "probabilities": dict(zip(labels, row, strict=True)),
        }
        if top:
            record |= fitted.explain(text, allow_private=allow_private).to_dict(top)
        lines.append(as_json(record))
    return lines, []


@classifier.command()
@click.argument("files", metavar="[MODEL] FILES...", nargs=-1, required=True)
@flags(EvaluateOptions, into="split")
@json_flag
@flags(ClassifierOptions, into="options")
@_bins_flag
@_column_flags
@_hidden_flags
def evaluate(
    files: list[str], split: Any, wants_json: bool, options: Any, bins: Any, **reading: Any
) -> None:
    """Train on part of some FILES and test on the rest; or test a saved MODEL on them."""
    from markovia.views.labels import evaluation_lines

    if markovia.is_model(files[0]):
        saved = markovia.load(files[0], markovia.Classifier)
        documents = _examples(files[1:], saved.bins or bins, reading)
        found = saved.evaluate(documents, [one.label for one in documents])
    else:
        documents, unfitted = _examples(files, bins, reading), markovia.Classifier(**options)
        labels = [one.label for one in documents]
        found = markovia.evaluate(unfitted, documents, labels, seed=unfitted.seed, **split)
    if wants_json:
        print_json([found.to_dict()])
    else:
        print_rich(evaluation_lines(found.to_dict()))
