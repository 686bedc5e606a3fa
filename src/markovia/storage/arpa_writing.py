"""Write a back-off model as ARPA."""

from __future__ import annotations

import json
from typing import IO

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.common.errors import OptionError
from markovia.common.threads import in_parallel
from markovia.corpus.corpus import unknown_share
from markovia.kernels.number_formatting import write_rows
from markovia.kernels.types import FIRST_WORD, START, UNKNOWN
from markovia.ngram.contents import ModelContents
from markovia.storage import arpa_words

COMMENT = "# markovia "

_ROWS_AT_ONCE = 1 << 17


def write(contents: ModelContents, file: IO[bytes]) -> None:
    corpus = contents.corpus
    if len(corpus.parts) > 1:
        raise OptionError(
            "ARPA cannot hold a mix, whose parts each back off on their own. "
            "Export each part, or train one model on all the text."
        )
    [ngrams] = contents.ngrams
    vocabulary, comment = corpus.vocabulary, corpus.export_metadata()
    tokens = list(map(vocabulary.token, range(FIRST_WORD, len(vocabulary))))
    if vocabulary.is_text:
        written = arpa_words.escaped(tokens)
    else:
        written, comment["strings"] = arpa_words.words_of_values(tokens)
    # Other tools give any word that they do not know all of <unk>, so it is one word's share.
    comment["rare_words"] = contents.smoothed.rare_words if corpus.settings.min_count > 1 else 0
    share = np.float32(unknown_share(comment["rare_words"]))
    spellings = [word.encode() for word in arpa_words.SPECIALS + written]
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
        odds[ids[:, -1] == UNKNOWN] *= share
        onward = backoffs[nodes] if size < len(starts) - 1 else backoffs[:0]
        return write_rows(memoryview(blob), offsets.data, ids.ravel().data, odds.data, onward.data)

    sizes = [len(unigrams), *np.diff(starts)[1:]]
    header = [COMMENT + json.dumps(comment)]
    header += ["\\data\\", *(f"ngram {n}={size}" for n, size in enumerate(sizes, 1)), ""]
    file.write("\n".join(header).encode())
    for size in range(1, len(starts)):
        file.write(b"\n\\%d-grams:\n" % size)
        firsts = range(starts[size - 1], starts[size], _ROWS_AT_ONCE)
        for block in in_parallel(f"Writing {size}-grams", lambda lo: rows(size, lo), firsts):  # noqa: B023
            file.write(block)
    file.write(b"\n\\end\\\n")
