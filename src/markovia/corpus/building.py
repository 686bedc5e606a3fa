"""Make shards: from documents, from lists of tokens, or from the documents of other shards."""

from __future__ import annotations

import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.common.errors import MarkoviaWarning
from markovia.common.progress import report
from markovia.corpus.settings import Settings
from markovia.corpus.shard import DETAILS_BLOCK, Details, Shard, Texts, Tokens, pack_details
from markovia.corpus.suffix_arrays import sort_suffixes
from markovia.kernels.buffers import COMPILED
from markovia.kernels.types import END
from markovia.text import batch_encoding, numbering, splitting, values
from markovia.text.document import Document
from markovia.text.markers import Token
from markovia.text.series import PrivateSequence
from markovia.text.splitting import SPLITS
from markovia.text.stretches import Stretch
from markovia.text.vocabulary import Vocabulary

# A shard's offsets have 32 bits.
SHARD_BYTES = 1 << 30
_SLOW_UNCOMPILED = 200_000  # tokens

_NO_DETAILS = Document("")[1:]
_PRIVATE_DETAILS = Document("", private=True)[1:]


class _Pile:
    """Documents on their way into one shard."""

    def __init__(self) -> None:
        self.texts: list[bytes | memoryview] = []
        self.size = 0
        self.goes_on, self.lines_before = False, 0
        self.starts = array("I", [0])
        self.first_sentences = array("I", [0])
        self.splits = bytearray()
        self.spans = array("I")
        self._blocks: list[bytes] = []
        self._details: list[Details] = []

    def add(self, text: bytes | memoryview, split: int, details: Details) -> None:
        """Close a document whose sentences are in `spans` already."""
        self.texts.append(text)
        self.size += len(text)
        self.starts.append(self.size)
        self.first_sentences.append(len(self.spans) // 2)
        self.splits.append(split)
        self._details.append(details)
        if len(self._details) == DETAILS_BLOCK:
            self._blocks.append(pack_details(self._details))
            self._details = []
            report("Reading documents", len(self.splits))

    def joined_text(self) -> bytes:
        text = b"".join(self.texts)
        self.texts = [text]
        return text

    def span_rows(self) -> Array:
        return np.frombuffer(self.spans, np.uint32).reshape(-1, 2)

    def shard(self, stream: Array, vocabulary: Vocabulary) -> Shard:
        """Index the stream of the pile's sentences, less those without tokens."""
        _warn_if_uncompiled(len(stream))
        ends = np.flatnonzero(stream == END)
        sizes = np.diff(ends)
        filled = sizes > 1
        if not filled.all():
            stream = np.delete(stream, ends[1:][~filled])
        blocks = [*self._blocks, pack_details(self._details)]
        texts = Texts(
            memoryview(self.joined_text()),
            memoryview(self.starts),
            starts_of(filled)[self.first_sentences].data,
            memoryview(self.splits),
            memoryview(b"".join(blocks)),
            np.cumsum([0, *map(len, blocks)], dtype=np.uint64).data.cast("B").cast("Q"),
            self.span_rows()[filled].ravel().data,
        )
        suffixes, buckets = sort_suffixes(stream, len(vocabulary))
        tokens = Tokens(stream.data, starts_of(sizes[filled]).data, suffixes.data, buckets.data)
        longest = int(sizes.max(initial=1)) - 1
        return Shard(vocabulary, texts, tokens, longest, self.lines_before, self.goes_on)


def from_documents(documents: Iterable[Document], settings: Settings) -> Iterator[Shard]:
    pile = _Pile()
    for document in documents:
        stretch = document if isinstance(document, Stretch) else None
        if stretch:
            data = b"".join(stretch.blocks)
            pile.goes_on, pile.lines_before = stretch.goes_on, stretch.lines_before
        else:
            data = splitting.utf8(document.text, document.source or document.id or "a document")
        splitting.check_split(document.split)
        splitter = splitting.splitter_for(settings.split or document.split, settings.language)
        split = splitter.cut(data, pile.size, pile.spans, stretch)
        details = document[1:]
        pile.add(data, SPLITS.index(split), None if details == _NO_DETAILS else details)
        del document, stretch  # or a book would stay in memory twice while it is indexed
        if pile.size >= SHARD_BYTES:
            yield _text_shard(pile, settings)
            pile = _Pile()
    if pile.splits:
        yield _text_shard(pile, settings)


def from_lines(document: Document, settings: Settings) -> Shard:
    """Every line as it stands: not even a byte order mark or a book's footer is left out."""
    pile, data = _Pile(), splitting.utf8(document.text, document.source)
    ends = accumulate((len(line) + 1 for line in data.split(b"\n")), initial=0)
    pile.spans.extend(min(end, len(data)) for pair in pairwise(ends) for end in pair)
    pile.add(data, SPLITS.index("line"), document[1:])
    return _text_shard(pile, settings)


def _text_shard(pile: _Pile, settings: Settings) -> Shard:
    text = pile.joined_text()
    return pile.shard(*batch_encoding.learn_text(text, pile.span_rows(), settings.tokenizer))


def from_sequences(sequences: Iterable[Iterable[Token]], settings: Settings) -> Iterator[Shard]:
    pile = _Pile()
    stored: dict[str, str] = {}  # by repr, since 1 == 1.0 == True

    def encoded(sequence: Iterable[Token]) -> list[str]:
        tokens = sequence.tolist() if isinstance(sequence, np.ndarray) else list(sequence)
        names = list(map(repr, tokens))
        if not stored.keys() >= set(names):
            for name, token in zip(names, tokens, strict=True):
                if name not in stored:
                    stored[name] = values.encode(token)
        return list(map(stored.__getitem__, names))

    def filled() -> Iterator[list[str]]:
        for sequence in sequences:
            if tokens := encoded(sequence):
                details = _PRIVATE_DETAILS if isinstance(sequence, PrivateSequence) else None
                pile.spans.extend((0, 0))
                pile.add(b"", SPLITS.index("document"), details)
                yield tokens

    yield pile.shard(*batch_encoding.learn_lists(filled(), settings.tokenizer))


def from_shards(shards: Sequence[Shard], kept: Sequence[Array] | None = None) -> Shard:
    """One shard of several, or of the documents that their masks keep, with no retokenizing."""
    pile = _Pile()
    streams = []
    if kept is None or kept[0][0]:
        pile.goes_on, pile.lines_before = shards[0].goes_on, shards[0].lines_before
    for number, shard in enumerate(shards):
        keep = np.ones(shard.documents, bool) if kept is None else kept[number]
        texts = shard.texts
        starts, firsts = texts.document_starts.tolist(), texts.document_sentences.tolist()
        sentences = np.diff(firsts)
        moves = pile.size + starts_of(np.diff(starts) * keep).astype(int) - starts
        spans = (
            np.asarray(texts.sentence_spans).reshape(-1, 2) + moves[:-1].repeat(sentences)[:, None]
        )
        spans = spans.astype(np.uint32).ravel().data.cast("B")
        for document in np.flatnonzero(keep).tolist():
            pile.spans.frombytes(spans[8 * firsts[document] : 8 * firsts[document + 1]])
            text = texts.text[starts[document] : starts[document + 1]]
            pile.add(text, texts.document_splits[document], shard.details(document))
        in_stream = keep.repeat(sentences).repeat(np.diff(shard.tokens.sentence_starts))
        streams.append(np.asarray(shard.tokens.stream)[1:][in_stream])
    vocabulary, maps = numbering.unite([shard.vocabulary for shard in shards], streams)
    renumbered = (ids[stream] for ids, stream in zip(maps, streams, strict=True))
    return pile.shard(np.concatenate(list(chain([np.zeros(1, np.uint32)], renumbered))), vocabulary)


def _warn_if_uncompiled(tokens: int) -> None:
    if not COMPILED and tokens > _SLOW_UNCOMPILED:
        warnings.warn(
            "Markovia was installed without a C compiler, so long work is many times slower. "
            "Install a compiler, then install Markovia again.",
            MarkoviaWarning,
            stacklevel=1,  # one place, so that Python shows it once
        )
