"""Build a corpus and its shards from documents, from lists of tokens, or from other shards."""

from __future__ import annotations

import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.common.errors import InputError, MarkoviaWarning, OptionError
from markovia.common.progress import report
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.settings import Settings
from markovia.corpus.shard import DETAILS_BLOCK, Details, Shard, Texts, Tokens, pack_details
from markovia.corpus.suffix_arrays import sort_suffixes
from markovia.kernels.buffers import COMPILED
from markovia.kernels.types import END
from markovia.text import numbering, splitting, values
from markovia.text.batch_encoding import learn_lists, learn_text
from markovia.text.document import Document
from markovia.text.markers import Token
from markovia.text.series import PrivateSequence
from markovia.text.splitting import SPLITS
from markovia.text.stretches import Stretch
from markovia.text.tokenizer_base import Tokenizer
from markovia.text.tokenizers import Matches, Values, Words
from markovia.text.vocabulary import Vocabulary

SHARD_BYTES = 1 << 30  # of text, since a shard's offsets have 32 bits
_SLOW_UNCOMPILED = 200_000  # tokens

_NO_DETAILS = Document("")[1:]
_PRIVATE_DETAILS = Document("", private=True)[1:]


def learn_items(is_text: bool, items: Iterable[Any], settings: Settings) -> Corpus:
    """Build a corpus in memory. The items are documents if `is_text`, or else lists of tokens."""
    settings = settings_for(is_text, settings)
    if not (shards := shards_of(is_text, items, settings)):
        raise nothing_to_learn(settings)
    return Corpus(settings, [Part(None, 1.0, shards)])


def settings_for(is_text: bool, settings: Settings) -> Settings:
    """Return `settings` unchanged for text, or with the `Values` tokenizer for lists of tokens.

    Raise an error if lists of tokens come with options that apply only to text.
    """
    if is_text:
        return settings
    if settings.split or settings.tokenizer.description() != Words().description():
        raise OptionError(
            "tokens, split and lowercase apply to text, but the data is lists of tokens. "
            "Leave them out, or pass strings."
        )
    return settings._replace(tokenizer=Values(False))


def nothing_to_learn(settings: Settings) -> InputError:
    reason = "empty or blank"
    if isinstance(settings.tokenizer, Matches):
        reason = f"empty, blank, or has nothing that tokens={settings.tokenizer} matches"
    return InputError(f"There is no text to learn: the input is {reason}.")


def shards_of(is_text: bool, items: Iterable[Any], settings: Settings) -> tuple[Shard, ...]:
    make = _from_documents if is_text else _from_sequences
    return tuple(shard for shard in make(items, settings) if shard.sentences)


class _ShardBuilder:
    """Collects the documents of one shard."""

    def __init__(self) -> None:
        self.texts: list[bytes | memoryview] = []
        self.size = 0
        self.goes_on, self.lines_before = False, 0
        self.starts = array("I", [0])
        self.first_sentences = array("I", [0])
        self.splits = bytearray()
        self.spans = array("I")  # the start and the end of each sentence, in bytes
        self._blocks: list[bytes] = []
        self._details: list[Details] = []

    def add(self, text: bytes | memoryview, split: int, details: Details) -> None:
        """Add a document, after its sentences have been appended to `spans`."""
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
        self.texts = [text]  # This frees the pieces.
        return text

    def span_rows(self) -> Array:
        return np.frombuffer(self.spans, np.uint32).reshape(-1, 2)

    def text_shard(self, tokenizer: Tokenizer) -> Shard:
        """Tokenize the documents, and make the shard."""
        return self.shard(*learn_text(self.joined_text(), self.span_rows(), tokenizer))

    def shard(self, stream: Array, vocabulary: Vocabulary) -> Shard:
        """Make the shard from `stream`, the token ids of its sentences. Empty ones are dropped."""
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


def _from_documents(documents: Iterable[Document], settings: Settings) -> Iterator[Shard]:
    builder = _ShardBuilder()
    for document in documents:
        stretch = document if isinstance(document, Stretch) else None
        if stretch:
            data = b"".join(stretch.blocks)
            builder.goes_on, builder.lines_before = stretch.goes_on, stretch.lines_before
        else:
            data = splitting.utf8(document.text, document.source or document.id or "a document")
        splitting.check_split(document.split)
        splitter = splitting.splitter_for(settings.split or document.split, settings.language)
        split = splitter.append_spans(data, builder.size, builder.spans, stretch)
        details = document[1:]
        builder.add(data, SPLITS.index(split), None if details == _NO_DETAILS else details)
        del document, stretch  # Otherwise a book would be in memory twice while it is indexed.
        if builder.size >= SHARD_BYTES:
            yield builder.text_shard(settings.tokenizer)
            builder = _ShardBuilder()
    if builder.splits:
        yield builder.text_shard(settings.tokenizer)


def from_lines(document: Document, settings: Settings) -> Shard:
    """Build a shard in which each line of the document is one sentence.

    Unlike the usual splitting, it keeps a byte order mark and a Project Gutenberg footer.
    """
    builder, data = _ShardBuilder(), splitting.utf8(document.text, document.source)
    ends = accumulate((len(line) + 1 for line in data.split(b"\n")), initial=0)
    builder.spans.extend(min(end, len(data)) for pair in pairwise(ends) for end in pair)
    builder.add(data, SPLITS.index("line"), document[1:])
    return builder.text_shard(settings.tokenizer)


def _from_sequences(sequences: Iterable[Iterable[Token]], settings: Settings) -> Iterator[Shard]:
    builder = _ShardBuilder()
    stored: dict[str, str] = {}  # each token's JSON, by its repr, since 1 == 1.0 == True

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
                builder.spans.extend((0, 0))
                builder.add(b"", SPLITS.index("document"), details)
                yield tokens

    yield builder.shard(*learn_lists(filled(), settings.tokenizer))


def from_shards(shards: Sequence[Shard], kept: Sequence[Array]) -> Shard:
    """Merge shards without tokenizing again. `kept` flags the documents to take from each."""
    builder = _ShardBuilder()
    streams = []
    if kept[0][0]:
        builder.goes_on, builder.lines_before = shards[0].goes_on, shards[0].lines_before
    for shard, keep in zip(shards, kept, strict=True):
        texts = shard.texts
        starts, firsts = texts.document_starts.tolist(), texts.document_sentences.tolist()
        sentences = np.diff(firsts)
        # Each document moves to a new offset, and the spans of its sentences move with it.
        moves = builder.size + starts_of(np.diff(starts) * keep).astype(int) - starts
        moved = np.asarray(texts.sentence_spans) + moves[:-1].repeat(2 * sentences)
        spans = moved.astype(np.uint32).data.cast("B")
        for document in np.flatnonzero(keep).tolist():
            builder.spans.frombytes(spans[8 * firsts[document] : 8 * firsts[document + 1]])
            text = texts.text[starts[document] : starts[document + 1]]
            builder.add(text, texts.document_splits[document], shard.details(document))
        in_stream = keep.repeat(sentences).repeat(np.diff(shard.tokens.sentence_starts))
        streams.append(np.asarray(shard.tokens.stream)[1:][in_stream])
    vocabulary, maps = numbering.unite([shard.vocabulary for shard in shards], streams)
    renumbered = (ids[stream] for ids, stream in zip(maps, streams, strict=True))
    return builder.shard(np.concatenate([np.zeros(1, np.uint32), *renumbered]), vocabulary)


def _warn_if_uncompiled(tokens: int) -> None:
    if not COMPILED and tokens > _SLOW_UNCOMPILED:
        warnings.warn(
            "Markovia was installed without a C compiler, so long work is many times slower. "
            "Install a compiler, then install Markovia again.",
            MarkoviaWarning,
            stacklevel=1,  # one place, so that Python shows it once
        )
