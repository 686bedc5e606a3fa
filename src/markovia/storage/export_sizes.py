"""Refuse an export that cannot fit, before any of it is made.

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
_GZIP_RATIO = 4  # about what ARPA shrinks by
_HIGHEST_USUAL_ORDER = 10  # up to here, the scoring tables take little longer than an estimate
_FREE_ARPA = 1 << 30  # bytes that may come from any amount of text
_MOST_PER_EDGE = 1000  # bytes of ARPA beyond that; order 5 takes about 200

# Bytes at the peak of `markovify_json.write`, as measured.
_JSON_PER_EDGE = 420
_JSON_PER_CONTEXT_TOKEN = 8
_JSON_COPIES = 4  # of each context's text


def check_arpa(contents: ModelContents, path: str | os.PathLike[str]) -> None:
    size = arpa_bytes(contents)
    stated = f"The ARPA file would take about {size >> 20:,} MiB"
    edges = len(contents.chain[0].targets) if contents.has_counts else size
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
    settings = contents.corpus.settings
    is_costly = settings.order > _HIGHEST_USUAL_ORDER and not contents.holds("ngrams")
    if is_costly and not any(settings.prune):
        sizes = level_sizes(contents.chain[0], settings.order)
        tokens = contents.chain[0].labels()
    else:
        ngrams = contents.ngrams[0]
        sizes = np.diff(ngrams.levels.tolist()).tolist()
        tokens = np.asarray(ngrams.words)
    word = _mean_spelling(contents, tokens, _as_in_arpa) + 1
    return round(sum(size * (_FIGURES + length * word) for length, size in enumerate(sizes, 1)))


def check_markovify(contents: ModelContents) -> None:
    need_memory(markovify_bytes(contents), "Writing markovify's JSON", "Lower the order.")


def markovify_bytes(contents: ModelContents) -> int:
    table = contents.chain[0]
    word = _mean_spelling(contents, table.labels(), _as_in_markovify)
    context = contents.corpus.settings.order * (_JSON_PER_CONTEXT_TOKEN + _JSON_COPIES * word)
    return round(_JSON_PER_EDGE * len(table.targets) + context * len(table))


def _mean_spelling(
    contents: ModelContents, ids: np.ndarray, spelled: Callable[[str], str]
) -> float:
    """The mean bytes of some tokens as they are written, from a sample of them."""
    sample = ids[:: len(ids) // 1000 + 1].tolist()
    stored = contents.corpus.vocabulary.stored
    words = [spelled(stored(number)) if number >= FIRST_WORD else "</s>" for number in sample]
    return len("".join(words).encode()) / len(words)


def _as_in_arpa(token: str) -> str:
    """As long as the token is in ARPA, where white space is written as its code point."""
    return re.sub(r"\s", "<U+0020>", token)


def _as_in_markovify(token: str) -> str:
    """markovify's chain is JSON inside a JSON string."""
    return json.dumps(json.dumps(token))
