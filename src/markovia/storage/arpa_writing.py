"""Write a model's Kneser-Ney tables as an ARPA file."""

from __future__ import annotations

import json
from functools import partial
from typing import IO

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.common.threads import in_parallel
from markovia.corpus.corpus import unknown_share
from markovia.kernels.number_formatting import write_rows
from markovia.kernels.types import FIRST_WORD, START, UNKNOWN
from markovia.ngram.contents import ModelContents
from markovia.storage import arpa_words, export_metadata

COMMENT = "# markovia "

_ROWS_AT_ONCE = 1 << 17


def write(contents: ModelContents, file: IO[bytes]) -> None:
    """Write a model that is not a mix. Our own settings go in a comment before the header."""
    corpus = contents.corpus
    [ngrams] = contents.ngrams
    vocabulary, comment = corpus.vocabulary, export_metadata.of(corpus)
    tokens = list(map(vocabulary.token, range(FIRST_WORD, len(vocabulary))))
    if vocabulary.is_text:
        written = arpa_words.escaped(tokens)
    else:
        written, comment["strings"] = arpa_words.words_of_values(tokens)
    # Other tools give each unknown word the whole probability of <unk>, so write one word's share.
    comment["rare_words"] = contents.smoothed.rare_words if corpus.settings.min_count > 1 else 0
    share = np.float32(unknown_share(comment["rare_words"]))
    spellings = [word.encode() for word in arpa_words.SPECIALS + written]
    blob, offsets = b"".join(spellings), starts_of(np.array(list(map(len, spellings))))

    words, backoffs = np.asarray(ngrams.words), np.asarray(ngrams.backoffs)
    probabilities = np.asarray(ngrams.probabilities)
    starts = ngrams.levels.tolist()
    while len(starts) > 3 and starts[-1] == starts[-2]:  # The longest n-grams were all pruned.
        starts.pop()
    # An n-gram's parent is the n-gram without its last word. Following parents gives all its words.
    parents = np.arange(-1, len(backoffs), dtype=np.int64).astype(np.uint32)
    parents = parents.repeat(np.diff(ngrams.firsts, prepend=0))
    unigrams = np.union1d(np.flatnonzero(probabilities[: starts[1]]), [START])

    def rows(size: int, lo: int) -> bytearray:
        """Format a block of n-grams of `size` words as ARPA lines, starting at trie node `lo`."""
        hi = min(lo + _ROWS_AT_ONCE, starts[size])
        nodes = np.arange(lo, hi) if size > 1 else unigrams[(lo <= unigrams) & (unigrams < hi)]
        ids = np.empty((len(nodes), size), np.uint32)
        ancestors: Array = nodes
        for column in reversed(range(size)):
            ids[:, column], ancestors = words[ancestors], parents[ancestors]
        chances = np.where(nodes == START, np.float32(1), probabilities[nodes])
        chances[ids[:, -1] == UNKNOWN] *= share
        weights = backoffs[nodes] if size < len(starts) - 1 else backoffs[:0]
        return write_rows(
            memoryview(blob), offsets.data, ids.ravel().data, chances.data, weights.data
        )

    sizes = [len(unigrams), *np.diff(starts)[1:]]
    header = [COMMENT + json.dumps(comment)]
    header += ["\\data\\", *(f"ngram {n}={size}" for n, size in enumerate(sizes, 1)), ""]
    file.write("\n".join(header).encode())
    for size in range(1, len(starts)):
        file.write(b"\n\\%d-grams:\n" % size)
        firsts = range(starts[size - 1], starts[size], _ROWS_AT_ONCE)
        for block in in_parallel(f"Writing {size}-grams", partial(rows, size), firsts):
            file.write(block)
    file.write(b"\n\\end\\\n")
