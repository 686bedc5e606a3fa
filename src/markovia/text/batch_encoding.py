"""Encode many sentences at once. This is the half of `encoder.py` that needs NumPy.

The sentences come as UTF-8 `data` and an array of `spans`, with a (start, end) row for each. They
become a stream of ids, with END before and after each sentence, even if it has no tokens:

    "b a", "", "a"   gives   END b a END END a END
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import chain

import numpy as np

from markovia.common.arrays import Array, starts_of, zeros
from markovia.common.progress import report
from markovia.common.threads import in_parallel, thread_count
from markovia.kernels import suffix_sorting as kernel
from markovia.kernels.token_ids import Interner, Scanner
from markovia.kernels.types import END
from markovia.text.encoder import Encoder
from markovia.text.numbering import TokenTable
from markovia.text.tokenizer_base import Tokenizer
from markovia.text.tokenizers import ChunkTokenizer
from markovia.text.vocabulary import Vocabulary

_SPANS_AT_ONCE = 1 << 15  # between chances to report progress and to notice Ctrl-C
_WORTH_A_THREAD = 1 << 21  # bytes


def learn_text(data: bytes, spans: Array, tokenizer: Tokenizer) -> tuple[Array, Vocabulary]:
    """Build a vocabulary from sentences. Return the sentences as ids, and the vocabulary."""
    return _with_vocabulary(*_intern_text(data, spans, tokenizer), tokenizer)


def learn_lists(sentences: Iterable[list[str]], tokenizer: Tokenizer) -> tuple[Array, Vocabulary]:
    """Like `learn_text`, for sentences that are lists of tokens already."""
    return _with_vocabulary(*_intern_lists(sentences), tokenizer)


def encode(data: bytes, spans: Array, encoder: Encoder) -> Array:
    """Turn sentences into ids with an existing `encoder`. A token that it lacks becomes UNKNOWN."""
    if scanner := encoder.new_scanner():
        stream = _scan(data.lower() if scanner.lowercase else data, spans, scanner)
        return _with_strangers(stream, data, scanner.take_strangers(), encoder)
    stream, interner = _intern_text(data, spans, encoder.tokenizer)
    _renumber(stream, interner, encoder.interner, learns=False)
    return stream


def frequencies(stream: Array, size: int) -> Array:
    """How often each id below `size` occurs in a stream."""
    counts = np.zeros(size, np.uint32)
    kernel.tally(stream.data, counts.data)
    return counts


def _with_strangers(stream: Array, data: bytes, strangers: bytes, encoder: Encoder) -> Array:
    """Fill in the ids of the non-ASCII words that the compiled scanner could not look up.

    `strangers` has three uint32s for each such word: its position in `stream`, and its start and
    end in `data`. The full tokenizer may normalize the word, or split it into several tokens.
    """
    if not strangers:
        return stream
    places, starts, ends = np.frombuffer(strangers, np.uint32).reshape(-1, 3).T
    ids_of = cache(lambda chunk: encoder.ids(chunk.decode()))
    found = [ids_of(data[lo:hi]) for lo, hi in zip(starts.tolist(), ends.tolist(), strict=True)]
    slots: Array = places
    if set(map(len, found)) != {1}:
        sizes, is_stranger = np.ones(len(stream), int), np.zeros(len(stream), bool)
        sizes[places], is_stranger[places] = list(map(len, found)), True
        stream, slots = stream.repeat(sizes), is_stranger.repeat(sizes)
    stream[slots] = list(chain.from_iterable(found))
    return stream


def _intern_lists(sentences: Iterable[list[str]]) -> tuple[Array, Interner]:
    """Number tokens in order of first appearance. Return the stream of ids and their table."""
    interner = Interner()
    stream = bytearray(4)  # Each id takes four bytes, and END is 0.
    for done, tokens in enumerate(sentences):
        if done % 1024 == 0:
            report("Reading tokens", done)
        ids = memoryview(bytearray(4 * len(tokens) + 4)).cast("I")
        interner.add_strings(tokens, ids)
        stream += ids
    return np.frombuffer(stream, np.uint32), interner


def _intern_text(data: bytes, spans: Array, tokenizer: Tokenizer) -> tuple[Array, Interner]:
    """Tokenize sentences and number the tokens. Return the ids and the table that assigned them.

    With a `ChunkTokenizer`, compiled code does the work, on several threads if the text is large.
    """
    if not isinstance(tokenizer, ChunkTokenizer):
        return _intern_lists(tokenizer.tokens(data[lo:hi].decode()) for lo, hi in spans.tolist())
    if tokenizer.lowercase and tokenizer.ascii_rule:
        data = data.lower()  # This lowers only ASCII. `_split_chunks` deals with the rest.

    def scan_share(share: Array) -> tuple[Array, Interner]:
        own = Interner()
        return _scan(data, share, Scanner(own, True, tokenizer.ascii_rule == "marks")), own

    shares = np.array_split(spans, max(1, min(thread_count(), len(data) // _WORTH_A_THREAD)))
    (stream, interner), *others = in_parallel("Reading words", scan_share, shares, few=True)
    for other, own in others:
        _renumber(other, own, interner, learns=True)
    if others:
        streams = [stream, *(other[1:] for other, _ in others)]
        stream = np.concatenate(streams, out=zeros(sum(map(len, streams))))
    return _split_chunks(stream, interner, tokenizer), interner


def _scan(data: bytes, spans: Array, scanner: Scanner) -> Array:
    most = int((spans[:, 1] - spans[:, 0]).sum()) + len(spans) + 1
    stream = np.empty(most, np.uint32)  # Pages that are never written take no memory.
    stream[0], size = END, 1
    for first in range(0, len(spans), _SPANS_AT_ONCE):
        report("Reading words", first, len(spans))
        some = spans[first : first + _SPANS_AT_ONCE].ravel()
        size = scanner.scan(data, some.data, stream.data, size)
    return stream[:size]


def _renumber(stream: Array, old: Interner, new: Interner, learns: bool) -> None:
    """Convert the ids in `stream`, in place, from those of the table `old` to those of `new`.

    A token that `new` lacks is added to it if `learns` is true, and otherwise becomes UNKNOWN.
    """
    blob, offsets = TokenTable.of(old)
    ids = np.zeros(old.size, np.uint32)
    new.ids_of_table(blob, offsets.data, ids.data, learns)
    kernel.translate(stream.data, ids.data)


def _split_chunks(stream: Array, interner: Interner, tokenizer: ChunkTokenizer) -> Array:
    """Turn a stream of chunk ids into one of token ids. A chunk is the text between two spaces.

    For example, the chunk `Hi!` may become `Hi` and `!`. If the tokenizer has a `separator` token,
    it is inserted between chunks.
    """
    table, chunks = TokenTable.of(interner), interner.size
    doubtful = table.non_ascii_ids() if tokenizer.ascii_rule else table.word_ids()
    changed, sizes, tokens = [], [], []
    for number, chunk in zip(doubtful.tolist(), table.tokens(doubtful), strict=True):
        if (pieces := tokenizer.tokens(chunk)) != [chunk]:
            changed.append(number)
            sizes.append(len(pieces))
            tokens += pieces
    separators = [tokenizer.separator] if tokenizer.separator else []
    if not changed and not separators:
        return stream

    ids = np.zeros(len(tokens) + 1, np.uint32)  # The last is the separator's, or else stays END.
    interner.add_strings(tokens + separators, ids.data)
    lengths, is_changed = np.ones(chunks, np.int64), np.zeros(chunks, bool)
    lengths[changed], is_changed[changed] = sizes, True
    replacements = np.arange(chunks, dtype=np.uint32).repeat(lengths)
    replacements[is_changed.repeat(lengths)] = ids[:-1]
    most = (frequencies(stream, chunks) * (lengths + len(separators))).sum()
    expanded, starts = np.empty(most, np.uint32), starts_of(lengths)
    size = kernel.expand(stream.data, starts.data, replacements.data, int(ids[-1]), expanded.data)
    return expanded[:size]


def _with_vocabulary(
    stream: Array, interner: Interner, tokenizer: Tokenizer
) -> tuple[Array, Vocabulary]:
    """Make the vocabulary of the tokens that a stream uses, and renumber the stream in place."""
    table, new_ids = TokenTable.of(interner).sorted(frequencies(stream, interner.size) > 0)
    kernel.translate(stream.data, new_ids.data)
    traits = np.zeros(len(table.offsets) - 1, np.uint8)
    if type(tokenizer).traits is not Tokenizer.traits:  # The default would give only zeros.
        skips_ascii = isinstance(tokenizer, ChunkTokenizer) and tokenizer.ascii_rule == "spaces"
        ids = table.non_ascii_ids() if skips_ascii else table.word_ids()
        traits[ids] = list(map(tokenizer.traits, table.tokens(ids)))
    return stream, Vocabulary(tokenizer, memoryview(table.blob), table.offsets.data, traits.data)
