"""Many texts as one stream of a corpus's ids, with the number of sentences in each text."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from markovia.common.arrays import Array
from markovia.common.errors import InputError
from markovia.corpus.corpus import Corpus
from markovia.corpus.query_splitting import OPENING_WORDS, QuerySplitter
from markovia.kernels.sentence_breaks import flag_divisible
from markovia.kernels.types import END
from markovia.text import gutenberg, splitting
from markovia.text.batch_encoding import encode
from markovia.text.splitting import SPLITS, Splitter


class Streamed(NamedTuple):
    stream: Array
    counts: Array  # of each text's sentences
    data: bytes
    spans: Array  # each text's start and end in `data`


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


def of_strings(corpus: Corpus, splitter: Splitter, texts: Sequence[str]) -> Streamed:
    """The texts, all cut in one way. A text has at least one sentence, which may be empty."""
    data, spans = packed(texts)
    finest = min(splitter.for_prose, splitter.for_lists, key=SPLITS.index)
    divisible = _divisible(data, spans, finest)
    counts = np.ones(len(texts), np.int64)
    if divisible.any():
        pieces = array("I")
        for number, (lo, hi) in zip(
            np.flatnonzero(divisible).tolist(), spans[divisible].tolist(), strict=True
        ):
            before = len(pieces)
            splitter.cut(data[lo:hi], lo, pieces)
            if len(pieces) == before:
                pieces.extend((0, 0))
            counts[number] = (len(pieces) - before) // 2
        units = spans.repeat(counts, axis=0)
        units[divisible.repeat(counts)] = np.asarray(pieces).reshape(-1, 2)
    else:
        units = spans
    return Streamed(encode(data, units, corpus.vocabulary.encoder), counts, data, spans)


def _divisible(data: bytes, spans: Array, split: str) -> Array:
    """Flags for the texts that a split might not leave as they are."""
    if split == "document" and gutenberg.has_sign(data):
        split = "line"  # a header or a footer is on lines of its own
    flags = np.zeros(len(spans), np.uint8)
    flag_divisible(data, spans.ravel().data, SPLITS.index(split), flags.data)
    return flags.view(bool)


def recut(splitter: QuerySplitter, streamed: Streamed) -> Iterator[tuple[int, list[list[int]]]]:
    """The number and the sentences of each text that `splitter` would cut in another way."""
    stream, counts, data, spans = streamed
    if not splitter.new_scorer or splitter.has_one_way:
        return
    doubtful = _divisible(data, spans, splitter.splits[0])
    if splitter.default.for_prose == "sentence":  # one sentence on one line has no other cut
        doubtful &= (counts > 1) | _divisible(data, spans, "line")
    if not doubtful.any():
        return
    ends = np.flatnonzero(stream == END)
    sizes = np.diff(ends)
    tried = doubtful.repeat(counts) & (sizes > 1)
    log_probs = np.empty(tried.sum())
    splitter.new_scorer().sentences(
        stream[np.append(True, tried.repeat(sizes))].data, log_probs.data
    )
    owners = np.arange(len(counts)).repeat(counts)[tried]
    failed = np.unique(owners[np.isinf(log_probs)])
    openings = ends[(counts.cumsum() - counts)[failed]] + 1  # each text's first token
    for number, (lo, hi), at in zip(
        failed.tolist(), spans[failed].tolist(), openings.tolist(), strict=True
    ):
        text, ids = data[lo:hi], stream[at : at + OPENING_WORDS].tolist()
        ids = ids[: ids.index(END)] if END in ids else ids
        if ids and not splitter.can_open(text, ids):
            continue
        if cut := splitter.other_cut(text, splitter.default):
            yield number, [ids for _, _, ids in cut]


def of_lists(texts: Sequence[list[list[int]]]) -> tuple[Array, Array]:
    closed = ([*ids, END] for sentences in texts for ids in sentences)
    stream = np.fromiter(chain([END], chain.from_iterable(closed)), np.uint32)
    return stream, np.fromiter(map(len, texts), np.int64)
