"""Refuse an export that cannot succeed, before any of it is made.

Our own file stores each token once. ARPA and markovify's JSON spell out every context, so they
grow with the order: ARPA with its square.
"""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np

from markovia.common.errors import ModelFileError, OptionError
from markovia.common.memory import need_memory
from markovia.kernels.types import FIRST_WORD
from markovia.ngram.contents import ModelContents
from markovia.ngram.table_sizes import level_sizes

_FIGURES = 20  # bytes of a row of ARPA, for its probability and its back-off weight
_GZIP_RATIO = 4  # gzip shrinks ARPA by about this factor
_HIGHEST_USUAL_ORDER = 10  # Up to here, building the tables is about as quick as estimating.
_FREE_ARPA = 1 << 30  # An ARPA file of up to this many bytes is always allowed.
_MOST_PER_EDGE = 1000  # A larger one may take this many bytes an edge. Order 5 takes 200.

# Bytes at the peak of `markovify_json.write`, as measured.
_JSON_PER_EDGE = 420
_JSON_PER_CONTEXT_TOKEN = 8
_JSON_COPIES = 4  # of each context's text


def check_arpa(contents: ModelContents, path: str | os.PathLike[str]) -> None:
    """Raise an error if the model cannot sensibly be exported as ARPA to `path`.

    That is so if it is a mix of models, if the file would be over 1 GiB and far larger than the
    model, or if the disk has too little space.
    """
    if len(contents.corpus.parts) > 1:
        raise OptionError(
            "ARPA cannot hold a mix, whose parts each back off on their own. "
            "Export each part, or train one model on all the text."
        )
    size = arpa_bytes(contents)
    stated = f"The ARPA file would take about {size >> 20:,} MiB"
    edges = len(contents.chain.table.targets) if contents.has_counts else size
    if size > max(_FREE_ARPA, _MOST_PER_EDGE * edges):
        raise OptionError(
            f"{stated}, because it spells out every n-gram up to order "
            f"{contents.corpus.settings.order}. Lower the order or prune, or save a .markov file."
        )
    if os.fspath(path).lower().endswith(".gz"):
        size //= _GZIP_RATIO
    free = shutil.disk_usage(Path(path).resolve().parent).free
    if size > free:
        raise ModelFileError(f"{stated}, and the disk of {path} has {free >> 20:,} MiB free.")


def arpa_bytes(contents: ModelContents) -> int:
    """Estimate the size of the model's ARPA file."""
    settings = contents.corpus.settings
    is_costly = settings.order > _HIGHEST_USUAL_ORDER and not contents.has_ngrams
    if is_costly and not any(settings.prune):
        sizes = level_sizes(contents.chain.table, settings.order)
        tokens = contents.chain.table.labels()
    else:
        ngrams = contents.ngrams[0]
        sizes = np.diff(ngrams.levels.tolist()).tolist()
        tokens = np.asarray(ngrams.words)
    word = 1 + _mean_length(contents, tokens, lambda token: re.sub(r"\s", "<U+0020>", token))
    return round(sum(size * (_FIGURES + length * word) for length, size in enumerate(sizes, 1)))


def check_markovify(contents: ModelContents) -> None:
    """Refuse an export to markovify's JSON, which is built in memory, if it would not fit."""
    table = contents.chain.table
    # markovify's chain is JSON inside a JSON string, so each token is escaped twice.
    word = _mean_length(contents, table.labels(), lambda token: json.dumps(json.dumps(token)))
    context = contents.corpus.settings.order * (_JSON_PER_CONTEXT_TOKEN + _JSON_COPIES * word)
    size = round(_JSON_PER_EDGE * len(table.targets) + context * len(table))
    need_memory(size, "Writing markovify's JSON", "Lower the order.")


def _mean_length(contents: ModelContents, ids: np.ndarray, spell: Callable[[str], str]) -> float:
    """Estimate, from a sample of `ids`, the mean size in bytes of a token as `spell` writes it."""
    sample = ids[:: len(ids) // 1000 + 1].tolist()
    stored = contents.corpus.vocabulary.stored
    words = [spell(stored(number)) if number >= FIRST_WORD else "</s>" for number in sample]
    return len("".join(words).encode()) / len(words)
