"""Tell what a file holds from its content, to decide whether an output may replace it.

A wrong answer here destroys a file, so whatever is in doubt is `Kind.OTHER`.
"""

from __future__ import annotations

import os
import re
from enum import Enum
from typing import Any

from markovia.common.errors import InputError, ModelFileError
from markovia.readers import streams
from markovia.storage import container


class Kind(Enum):
    """Each value names the kind in a message."""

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


_HEAD = 1 << 20  # bytes by which a file is judged

# How each kind of file begins. The first pattern that matches decides.
_OPENINGS = {
    Kind.ARPA: rb"(\xef\xbb\xbf)?(#[^\n]*\n|\s)*\\data\\\s+ngram\s+1\s*=",
    Kind.MARKOVIFY: (
        rb'\s*"?(\{\s*\\?"state_size\\?"\s*:\s*\d+\s*,\s*\\?"chain\\?"'
        rb'|(\[\s*){3}\\?"___BEGIN__)'
    ),
    # The pages of a bot's site link to its feed before their style, and so do not match.
    Kind.PAGE: (
        rb'<!doctype html>\s<html lang="en" class="markovia">\s.*'
        rb'content="Where each phrase came from">\s*<style>'
    ),
    Kind.PICTURE: (
        rb"<svg [^>]*>\s(<title>The commonest tokens</title>"
        rb"|<title>Transition probabilities, from each row to each column</title>"
        rb'|<g id="graph0" class="graph".*?<g id="state(-|&#45;)\d+" class="node">)'
    ),
    Kind.DOT: rb"digraph chain \{\s+graph \[rankdir=\w+, bgcolor=white, pad=0\.25, nodesep=0\.3,",
    # See `marked_table`. In a matrix, the first row has the same name as the first column.
    Kind.TABLE: (
        rb'"",(?P<name>[^,"\n]*|"[^"]*(?:[,\n]|"").*?")[,\n].*?(?<=\n)(?P=name),\d'
        rb'|"from",to,probability\n'
    ),
}
_MARKOVIFY_SENTENCES = rb'"parsed_sentences\\?"\s*:\s*\[\s*\['


def kind_of(path: str | os.PathLike[str]) -> Kind:
    """What a regular file holds, whatever its name."""
    if container.is_model_file(path):
        try:
            return kind_described(container.read_description(path))
        except ModelFileError:
            return Kind.DAMAGED
    try:
        with streams.opened(os.fspath(path), _HEAD) as stream:
            kind = _kind_by_opening(stream.peek())
            if kind is Kind.MARKOVIFY and not re.search(_MARKOVIFY_SENTENCES, stream.read()):
                return Kind.MARKOVIFY_COUNTS
            return kind
    except InputError:  # it cannot be read, so it cannot be shown to be ours
        return Kind.OTHER


def _kind_by_opening(head: bytes) -> Kind:
    for kind, opening in _OPENINGS.items():
        if re.match(opening, head, re.DOTALL):
            return kind
    return Kind.OTHER


def kind_described(description: dict[str, Any]) -> Kind:
    """The kind of the `.markov` file that has this description."""
    if description.get("kind") == "classifier":
        return Kind.CLASSIFIER
    if description.get("kind") != "model":
        return Kind.OTHER
    return Kind.COUNTS if "summary" in description else Kind.MODEL


def marked_table(csv_text: str) -> str:
    """Put the first cell of a transition table in quotes, which changes no value.

    A table typed by hand could otherwise be the same, byte for byte, as one of ours. Other
    programs quote every name or only those that need it, so the lone pair of quotes is our mark.
    """
    first_cell, comma, rest = csv_text.partition(",")
    return f'"{first_cell}"{comma}{rest}'
