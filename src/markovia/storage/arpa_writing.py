"""Write a back-off model as ARPA."""

from __future__ import annotations

import json
import re
from typing import IO

import numpy as np

from markovia.corpus.numbering import starts_of
from markovia.corpus.sorting import Array
from markovia.errors import OptionError
from markovia.kernels.arpa import write_rows
from markovia.kernels.types import FIRST_WORD, START
from markovia.layers import Layers
from markovia.work import in_parallel

SPECIALS = ["</s>", "<s>", "<unk>"]  # by id
COMMENT = "# markovia "

_UNWRITABLE = re.compile(r"[\s\x00-\x1f\x7f]|^<(?=(?:/?s|unk|UNK)>\Z)|<(?=U\+[0-9A-F]*>)")
_EMPTY = "<U+>"
_ROWS_AT_ONCE = 1 << 17


def escaped(token: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", token) or _EMPTY


def unescaped(word: str) -> str:
    return re.sub(r"<U\+([0-9A-F]{4})?>", lambda m: chr(int(m[1], 16)) if m[1] else "", word)


def write(layers: Layers, file: IO[bytes]) -> None:
    corpus = layers.corpus
    if len(corpus.parts) > 1:
        raise OptionError(
            "ARPA cannot hold a mix, whose parts each back off on their own. "
            "Export each part, or train one model on all the text."
        )
    [ngrams] = layers.ngrams
    vocabulary = corpus.vocabulary
    tokens = [vocabulary.stored(number) for number in range(FIRST_WORD, len(vocabulary))]
    written = list(map(escaped, tokens))
    spellings = [word.encode() for word in SPECIALS + written]
    blob, offsets = b"".join(spellings), starts_of(np.array(list(map(len, spellings))))

    words, backoffs = np.asarray(ngrams.words), np.asarray(ngrams.backoffs)
    probabilities = np.asarray(ngrams.probabilities)
    starts = ngrams.levels.tolist()
    while len(starts) > 3 and starts[-1] == starts[-2]:  # all pruned
        starts.pop()
    parents = np.arange(-1, len(backoffs), dtype=np.int64).astype(np.uint32)
    parents = parents.repeat(np.diff(ngrams.firsts, prepend=0))
    unigrams = np.union1d(np.flatnonzero(probabilities[: starts[1]]), [START])

    def rows(size: int, lo: int) -> bytearray:
        hi = min(lo + _ROWS_AT_ONCE, starts[size])
        nodes = np.arange(lo, hi) if size > 1 else unigrams[(lo <= unigrams) & (unigrams < hi)]
        ids = np.empty((len(nodes), size), np.uint32)
        ancestors: Array = nodes
        for column in reversed(range(size)):
            ids[:, column], ancestors = words[ancestors], parents[ancestors]
        odds = np.where(nodes == START, np.float32(1), probabilities[nodes])
        onward = backoffs[nodes] if size < len(starts) - 1 else backoffs[:0]
        return write_rows(memoryview(blob), offsets.data, ids.ravel().data, odds.data, onward.data)

    sizes = [len(unigrams), *np.diff(starts)[1:]]
    header = [COMMENT + json.dumps(corpus.manner())]
    header += ["\\data\\", *(f"ngram {n}={size}" for n, size in enumerate(sizes, 1)), ""]
    file.write("\n".join(header).encode())
    for size in range(1, len(starts)):
        file.write(b"\n\\%d-grams:\n" % size)
        firsts = range(starts[size - 1], starts[size], _ROWS_AT_ONCE)
        for block in in_parallel(f"Writing {size}-grams", lambda lo: rows(size, lo), firsts):  # noqa: B023
            file.write(block)
    file.write(b"\n\\end\\\n")
