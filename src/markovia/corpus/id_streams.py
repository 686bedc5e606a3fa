"""Turn many texts into sentences of token ids at once. `query_splitting.py` does it for one."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.common.errors import InputError
from markovia.corpus.corpus import Corpus
from markovia.corpus.query_splitting import OPENING_WORDS, QuerySplitter
from markovia.kernels.sentence_breaks import flag_divisible
from markovia.kernels.types import END
from markovia.text import gutenberg, splitting
from markovia.text.batch_encoding import encode
from markovia.text.splitting import SPLITS, Splitter


class EncodedTexts(NamedTuple):
    stream: Array  # the ids of all the sentences, with END before and after each
    counts: Array  # the number of sentences in each text
    data: bytes  # the texts as UTF-8, end to end
    spans: Array  # each text's start and end in `data`


def of_strings(corpus: Corpus, splitter: Splitter, texts: Sequence[str]) -> EncodedTexts:
    """Split the texts into sentences with `splitter`, and encode them as one stream of token ids.

    Each text gets at least one sentence, which may be empty.
    """
    data, spans = _joined(texts)
    finest = min(splitter.for_prose, splitter.for_lists, key=SPLITS.index)
    divisible = _divisible(data, spans, finest)
    counts, sentences = np.ones(len(texts), np.int64), spans
    if divisible.any():
        found = array("I")
        numbers = np.flatnonzero(divisible).tolist()
        for number, (lo, hi) in zip(numbers, spans[divisible].tolist(), strict=True):
            before = len(found)
            splitter.append_spans(data[lo:hi], lo, found)
            if len(found) == before:
                found.extend((0, 0))
            counts[number] = (len(found) - before) // 2
        sentences = spans.repeat(counts, axis=0)
        sentences[divisible.repeat(counts)] = np.asarray(found).reshape(-1, 2)
    return EncodedTexts(encode(data, sentences, corpus.vocabulary.encoder), counts, data, spans)


def of_lists(texts: Sequence[list[list[int]]]) -> tuple[Array, Array]:
    """Join texts that are already lists of sentences of ids into one stream, with END around each.

    Return the stream, and the number of sentences in each text.
    """
    closed = ([*ids, END] for sentences in texts for ids in sentences)
    stream = np.fromiter(chain([END], chain.from_iterable(closed)), np.uint32)
    return stream, np.fromiter(map(len, texts), np.int64)


def split_otherwise(
    splitter: QuerySplitter, texts: EncodedTexts
) -> Iterator[tuple[int, list[list[int]]]]:
    """Find the texts that are impossible as they were split, but possible if split another way.

    Impossible means that the unsmoothed chain gives a sentence probability 0. Yield (index of the
    text, token ids of each of its new sentences) for each.
    """
    stream, counts, data, spans = texts
    if not splitter.new_scorer or splitter.has_one_way:
        return
    doubtful = _divisible(data, spans, splitter.splits[0])
    if splitter.default.for_prose == "sentence":  # One sentence on one line has no other split.
        doubtful &= (counts > 1) | _divisible(data, spans, "line")
    if not doubtful.any():
        return
    # Score the doubtful texts' sentences together, to find the texts that have an impossible one.
    ends = np.flatnonzero(stream == END)
    sizes = np.diff(ends)
    tried = doubtful.repeat(counts) & (sizes > 1)
    log_probs, to_score = np.empty(tried.sum()), stream[np.append(True, tried.repeat(sizes))]
    splitter.new_scorer().sentences(to_score.data, log_probs.data)
    failed = np.unique(np.arange(len(counts)).repeat(counts)[tried][np.isinf(log_probs)])
    openings = ends[(counts.cumsum() - counts)[failed]] + 1  # where each one's first token is
    for number, (lo, hi), at in zip(
        failed.tolist(), spans[failed].tolist(), openings.tolist(), strict=True
    ):
        text, ids = data[lo:hi], stream[at : at + OPENING_WORDS].tolist()
        ids = ids[: ids.index(END)] if END in ids else ids
        if ids and not splitter.can_open(text, ids):
            continue
        if found := splitter.other_split(text, splitter.default):
            yield number, [ids for _, _, ids in found]


def _joined(texts: Sequence[str]) -> tuple[bytes, Array]:
    """Join texts as UTF-8, and give a (start, end) row for each."""
    try:
        encoded = list(map(str.encode, texts))
    except UnicodeEncodeError:  # Encode them again, slowly, to say which text is at fault.
        encoded = [splitting.utf8(text, f"the text {text!r:.40}") for text in texts]
    data = b"".join(encoded)
    if len(data) >= 2**31:
        raise InputError("These texts are too long to take together: over 2 GiB. Split them.")
    starts = starts_of(np.fromiter(map(len, encoded), np.uint32, len(encoded)))
    return data, np.stack([starts[:-1], starts[1:]], axis=1)


def _divisible(data: bytes, spans: Array, split: str) -> Array:
    """Flag each text that `split` might cut into several pieces. `spans` locates them in `data`."""
    if split == "document" and gutenberg.has_sign(data):
        split = "line"  # A header or a footer is on lines of its own.
    flags = np.zeros(len(spans), np.uint8)
    flag_divisible(data, spans.ravel().data, SPLITS.index(split), flags.data)
    return flags.view(bool)
