"""Many texts as one stream of a corpus's ids, with the number of sentences in each text."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import chain

import numpy as np

from markovia.corpus.corpus import Corpus
from markovia.corpus.numbering import known_ids
from markovia.corpus.sorting import Array
from markovia.errors import InputError
from markovia.kernels.dividing import flag_divisible
from markovia.kernels.types import END
from markovia.text import splitting


def packed(texts: Sequence[str]) -> tuple[bytes, Array]:
    """Texts end to end as UTF-8, and a (start, end) row for each."""
    try:
        encoded = list(map(str.encode, texts))
    except UnicodeEncodeError:
        encoded = [splitting.utf8(text, f"the text {text!r:.40}") for text in texts]
    data = b"".join(encoded)
    if len(data) >= 2**31:
        raise InputError("These texts are too long to take together: over 2 GiB. Split them.")
    ends = np.fromiter(map(len, encoded), np.uint32, len(encoded)).cumsum(dtype=np.uint32)
    return data, np.stack([np.append(np.uint32(0), ends[:-1]), ends], axis=1)


def of_strings(corpus: Corpus, texts: Sequence[str]) -> tuple[Array, Array]:
    data, spans = packed(texts)
    split, language = corpus.usual_split, corpus.settings.language
    divisible = np.zeros(len(texts), np.uint8)
    flag_divisible(data, spans.ravel().data, splitting.SPLITS.index(split), divisible.data)
    counts = np.ones(len(texts), np.int64)
    if divisible.any():
        pieces = array("I")
        for number in np.flatnonzero(divisible).tolist():
            before = len(pieces)
            lo, hi = spans[number].tolist()
            splitting.cut(data[lo:hi], split, language, lo, pieces)
            if len(pieces) == before:
                pieces.extend((0, 0))
            counts[number] = (len(pieces) - before) // 2
        spans = spans.repeat(counts, axis=0)
        spans[divisible.view(bool).repeat(counts)] = np.asarray(pieces).reshape(-1, 2)
    return known_ids(data, spans, corpus.vocabulary), counts


def of_lists(texts: Sequence[list[list[int]]]) -> tuple[Array, Array]:
    closed = ([*ids, END] for sentences in texts for ids in sentences)
    stream = np.fromiter(chain([END], chain.from_iterable(closed)), np.uint32)
    return stream, np.fromiter(map(len, texts), np.int64)
