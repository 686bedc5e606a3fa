"""Tell what a file holds: a model, another tool's model, or a page or picture of ours."""

from __future__ import annotations

import codecs
import os
import re
from enum import Enum
from typing import Any

from markovia.common.errors import InputError, ModelFileError, OptionError
from markovia.readers import streams
from markovia.storage import container

ARPA_SUFFIXES = (".arpa", ".arpa.gz")
MODEL_HEAD = 1 << 14  # the first bytes of a file, in which another tool's model is looked for
_OUTPUT_HEAD = 1 << 20  # the first bytes of a file, by which an earlier output is recognised


class FileKind(Enum):
    """What a file holds. Each value is a phrase that names the kind in a message.

    Attributes:
        MODEL: A `.markov` model with its training text.
        COUNTS: A `.markov` model without its training text.
        CLASSIFIER: A saved `Classifier`.
        DAMAGED: A `.markov` file whose header cannot be read.
        ARPA: A language model in the ARPA format.
        MARKOVIFY: markovify's JSON, with the training sentences.
        MARKOVIFY_COUNTS: markovify's JSON, without the training sentences.
        PAGE: An HTML page that Markovia wrote.
        PICTURE: An SVG picture that Markovia wrote.
        DOT: A Graphviz graph that Markovia wrote.
        TABLE: A CSV table of transitions that Markovia wrote.
        OTHER: Anything else.
    """

    MODEL = "a model with its text"
    COUNTS = "a model without its text"
    CLASSIFIER = "a classifier"
    DAMAGED = "a damaged Markovia file"
    ARPA = "an ARPA file"
    MARKOVIFY = "a markovify model with its sentences"
    MARKOVIFY_COUNTS = "a markovify model without its sentences"
    PAGE = "a page by Markovia"
    PICTURE = "a picture by Markovia"
    DOT = "a Graphviz graph by Markovia"
    TABLE = "a transition table by Markovia"
    OTHER = "a file of another kind"

    @staticmethod
    def of(path: str | os.PathLike[str]) -> FileKind:
        """Tell what a file holds from its content, whatever its name.

        The answer decides whether the file may be replaced, so any doubt gives `OTHER`.

        Args:
            path: The file. One that is missing or unreadable, a folder or a pipe gives `OTHER`.
        """
        try:
            if container.is_markov_file(path):
                return kind_described(container.read_description(path))
            return _kind_by_opening(path) if os.path.isfile(path) else FileKind.OTHER  # noqa: PTH113
        except ModelFileError:
            return FileKind.DAMAGED
        except InputError:
            return FileKind.OTHER

    @staticmethod
    def of_export(path: str | os.PathLike[str], counts_only: bool = False) -> FileKind:
        """Tell what kind of file `Model.export` would write under a name.

        Args:
            path: The name, which must end in `.arpa`, `.json` or `.markov`.
            counts_only: Whether the export leaves the sentences out.
        """
        name = os.fspath(path).lower()
        if name.endswith(".markov"):
            return FileKind.COUNTS
        if name.endswith(ARPA_SUFFIXES):
            return FileKind.ARPA
        if name.endswith((".json", ".json.gz")):
            return FileKind.MARKOVIFY_COUNTS if counts_only else FileKind.MARKOVIFY
        raise OptionError(
            f"Cannot tell what to export from the name {path}. "
            "End it in .arpa, in .json for markovify, or in .markov for counts without the text."
        )


# Patterns for the start of other tools' model files. We try to load a file on any match, but
# overwrite it only if the stricter group `sure` matches.
_FOREIGN_OPENINGS = {
    FileKind.MARKOVIFY: (
        rb'\A\s*(?:(?P<sure>\{\s*"state_size"\s*:\s*\d+\s*,\s*"chain"|(\[\s*){3}"___BEGIN__)'
        rb'|\{\s*"(state_size"\s*:|chain"\s*:\s*"?\[\s*\[|parsed_sentences")|(\[\s*){3}["\d-])'
    ),
    FileKind.ARPA: (
        rb"(?m)(?P<sure>\A(#[^\n]*\n|\s)*\\data\\\s+ngram\s+1\s*=)|^\\data\\\s+ngram\s"
    ),
}
_MARKOVIFY_SENTENCES = rb'"parsed_sentences\\?"\s*:\s*\[\s*\['

# How our pages, pictures and tables begin.
_VIEW_OPENINGS = {
    # The pages of a bot's site link to its feed before their style, and so do not match.
    FileKind.PAGE: (
        rb'<!doctype html>\s<html lang="en" class="markovia">\s.*'
        rb'content="Where each phrase came from">\s*<style>'
    ),
    FileKind.PICTURE: (
        rb"<svg [^>]*>\s(<title>The commonest tokens</title>"
        rb"|<title>Transition probabilities, from each row to each column</title>"
        rb'|<g id="graph0" class="graph".*?<g id="state(-|&#45;)\d+" class="node">)'
    ),
    FileKind.DOT: (
        rb"digraph chain \{\s+graph \[rankdir=\w+, bgcolor=white, pad=0\.25, nodesep=0\.3,"
    ),
    # See `marked_table`. In a matrix, the first row has the same name as the first column.
    FileKind.TABLE: (
        rb'"",(?P<name>[^,"\n]*|"[^"]*(?:[,\n]|"").*?")[,\n].*?(?<=\n)(?P=name),\d'
        rb'|"from",to,probability\n'
    ),
}


def is_model(path: str | os.PathLike[str]) -> bool:
    """Say whether a file is one to `load`, rather than data to learn.

    That holds for a saved model or classifier, for ARPA and for markovify's JSON. It also holds
    for any name that ends in `.markov` or `.arpa`, so that `load` can say what is wrong with it.

    Args:
        path: The file. A pipe is left unread.
    """
    path = os.fspath(path)
    if path.endswith((".markov", *ARPA_SUFFIXES)) or container.is_markov_file(path):
        return True
    if not os.path.isfile(path):  # noqa: PTH113
        return False
    with streams.opened(path, MODEL_HEAD) as stream:
        return foreign_kind(stream.peek()) is not None


def foreign_kind(head: bytes, surely: bool = False) -> FileKind | None:
    """Tell from a file's first bytes whether it is `ARPA`, `MARKOVIFY` or neither (None).

    By default a loose match is enough. With `surely`, only an unmistakable beginning counts.
    """
    head = head.removeprefix(codecs.BOM_UTF8)
    if re.match(rb'\s*"\s*[{[]', head):  # json.dump(model.to_json()) wraps the model in a string
        head = head.lstrip()[1:].replace(b'\\"', b'"')
    for kind, opening in _FOREIGN_OPENINGS.items():
        if (match := re.search(opening, head)) and (match["sure"] or not surely):
            return kind
    return None


def _kind_by_opening(path: str | os.PathLike[str]) -> FileKind:
    with streams.opened(os.fspath(path), _OUTPUT_HEAD) as stream:
        head = stream.peek()
        for view, opening in _VIEW_OPENINGS.items():
            if re.match(opening, head, re.DOTALL):
                return view
        kind = foreign_kind(head, surely=True)
        if kind is FileKind.MARKOVIFY and not re.search(_MARKOVIFY_SENTENCES, stream.read()):
            return FileKind.MARKOVIFY_COUNTS
        return kind or FileKind.OTHER


def kind_described(description: dict[str, Any]) -> FileKind:
    """The kind of the `.markov` file that has this description."""
    if description.get("kind") == "classifier":
        return FileKind.CLASSIFIER
    if description.get("kind") != "model":
        return FileKind.OTHER
    return FileKind.COUNTS if "summary" in description else FileKind.MODEL


def marked_table(csv_text: str) -> str:
    """Mark a CSV table as written by Markovia, by putting quotes around its first cell.

    The mark changes no value, and lets us overwrite our own tables but never a user's. Other
    programs quote either every name or only those that need it, so they do not produce it.
    """
    first_cell, comma, rest = csv_text.partition(",")
    return f'"{first_cell}"{comma}{rest}'
