"""Turn sentences into a stream of token ids, with END before and after each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import numpy as np

from markovia.common.arrays import Array, starts_of, zeros
from markovia.common.progress import report
from markovia.common.threads import in_parallel, thread_count
from markovia.corpus.suffix_arrays import frequencies
from markovia.kernels import suffix_sorting as kernel
from markovia.kernels import word_sorting
from markovia.kernels.token_ids import Interner, Scanner
from markovia.kernels.types import END, FIRST_WORD
from markovia.text.tokenizers import Matches, Tokenizer, Values
from markovia.text.vocabulary import Vocabulary

_SPANS_AT_ONCE = 1 << 15  # between chances to report progress and to notice Ctrl-C
_WORTH_A_THREAD = 1 << 21  # bytes


def number_text(text: bytes, spans: Array, tokenizer: Tokenizer) -> tuple[Array, Vocabulary]:
    """`spans` has a (start, end) row for each sentence. One without tokens leaves two ENDs."""
    return in_order(*scan_text(text, spans, tokenizer), tokenizer)


def known_ids(text: bytes, spans: Array, vocabulary: Vocabulary) -> Array:
    """Likewise, with the ids of a vocabulary that exists. What it lacks is UNKNOWN."""
    if _scans_ascii(vocabulary.tokenizer):
        scanner = vocabulary.scanner()
        stream = _scanned(_prepared(text, vocabulary.tokenizer), spans, scanner)
        return _with_strangers(stream, text, scanner.take_strangers(), vocabulary)
    stream, interner = scan_text(text, spans, vocabulary.tokenizer)
    kernel.translate(stream.data, _ids_in(vocabulary.interner, interner, False).data)
    return stream


def _with_strangers(stream: Array, text: bytes, noted: bytes, vocabulary: Vocabulary) -> Array:
    """A chunk that is no token may yet be cut into tokens, or be one in its normal form."""
    if not noted:
        return stream
    places, starts, ends = np.frombuffer(noted, np.uint32).reshape(-1, 3).T
    ids_of = cache(lambda chunk: vocabulary.ids(chunk.decode()))
    found = [ids_of(text[lo:hi]) for lo, hi in zip(starts.tolist(), ends.tolist(), strict=True)]
    if set(map(len, found)) != {1}:
        sizes, is_stranger = np.ones(len(stream), int), np.zeros(len(stream), bool)
        sizes[places], is_stranger[places] = list(map(len, found)), True
        stream, places = stream.repeat(sizes), is_stranger.repeat(sizes)
    stream[places] = list(chain.from_iterable(found))
    return stream


def scan_text(text: bytes, spans: Array, tokenizer: Tokenizer) -> tuple[Array, Interner]:
    if isinstance(tokenizer, Matches):
        return _scan_lists(tokenizer.tokens(text[lo:hi].decode()) for lo, hi in spans.tolist())
    text = _prepared(text, tokenizer)

    def learned(some: Array) -> tuple[Array, Interner]:
        own = Interner()
        return _scanned(text, some, Scanner(own, True, tokenizer.cuts_at_marks)), own

    shares = np.array_split(spans, max(1, min(thread_count(), len(text) // _WORTH_A_THREAD)))
    (stream, interner), *others = in_parallel("Reading words", learned, shares, few=True)
    for other, own in others:
        kernel.translate(other.data, _ids_in(interner, own, True).data)
    if others:
        streams = [stream, *(other[1:] for other, _ in others)]
        stream = np.concatenate(streams, out=zeros(sum(map(len, streams))))
    return _cut_chunks(stream, interner, tokenizer), interner


def _ids_in(interner: Interner, other: Interner, learns: bool) -> Array:
    """The id in one interner of each of another's."""
    blob, offsets = _table(other)
    ids = np.zeros(other.size, np.uint32)
    interner.ids_of_table(blob, offsets.data, ids.data, learns)
    return ids


def _prepared(text: bytes, tokenizer: Tokenizer) -> bytes:
    """Lowering ASCII alone leaves few chunks to look at one by one."""
    return text.lower() if tokenizer.lowercase and _scans_ascii(tokenizer) else text


def _scanned(text: bytes, spans: Array, scanner: Scanner) -> Array:
    most = int((spans[:, 1] - spans[:, 0]).sum()) + len(spans) + 1
    stream = np.empty(most, np.uint32)  # only what is used is real
    stream[0], size = END, 1
    for first in range(0, len(spans), _SPANS_AT_ONCE):
        report("Reading words", first, len(spans))
        some = spans[first : first + _SPANS_AT_ONCE].ravel()
        size = scanner.scan(text, some.data, stream.data, size)
    return stream[:size]


def _scans_ascii(tokenizer: Tokenizer) -> bool:
    """Whether the scan alone gets ASCII right."""
    return tokenizer.keeps_ascii_chunks or tokenizer.cuts_at_marks


def number_lists(sentences: Iterable[list[str]], tokenizer: Tokenizer) -> tuple[Array, Vocabulary]:
    return in_order(*_scan_lists(sentences), tokenizer)


def _scan_lists(sentences: Iterable[list[str]]) -> tuple[Array, Interner]:
    interner = Interner()
    stream = bytearray(4)
    for done, tokens in enumerate(sentences):
        if done % 1024 == 0:
            report("Reading tokens", done)
        ids = memoryview(bytearray(4 * len(tokens) + 4)).cast("I")
        interner.add_strings(tokens, ids)
        stream += ids
    return np.frombuffer(stream, np.uint32), interner


def _cut_chunks(stream: Array, interner: Interner, tokenizer: Tokenizer) -> Array:
    """Replace each run of non-whitespace by its tokens."""
    blob, offsets = _table(interner)
    chunks = interner.size
    if _scans_ascii(tokenizer):
        doubtful = _not_ascii(blob, offsets)
    else:
        doubtful = np.arange(FIRST_WORD, chunks)
    changed, sizes, tokens = [], [], []
    for number, chunk in zip(doubtful.tolist(), _strings(blob, offsets, doubtful), strict=True):
        if (pieces := tokenizer.tokens(chunk)) != [chunk]:
            changed.append(number)
            sizes.append(len(pieces))
            tokens += pieces
    if not changed and not tokenizer.separator:
        return stream

    ids = np.zeros(len(tokens) + 1, np.uint32)
    interner.add_strings(
        [*tokens, tokenizer.separator] if tokenizer.separator else tokens, ids.data
    )
    lengths = np.ones(chunks, np.int64)
    lengths[changed] = sizes
    is_changed = np.zeros(chunks, bool)
    is_changed[changed] = True
    replacements = np.arange(chunks, dtype=np.uint32).repeat(lengths)
    replacements[is_changed.repeat(lengths)] = ids[:-1]
    most = (frequencies(stream, chunks) * (lengths + bool(tokenizer.separator))).sum()
    expanded = np.empty(most, np.uint32)
    size = kernel.expand(
        stream.data, starts_of(lengths).data, replacements.data, int(ids[-1]), expanded.data
    )
    return expanded[:size]


def in_order(stream: Array, interner: Interner, tokenizer: Tokenizer) -> tuple[Array, Vocabulary]:
    """Renumber a stream in place to the sorted vocabulary of the tokens that it uses."""
    used = frequencies(stream, interner.size) > 0
    blob, offsets, new_ids = _sorted_table(interner, used)
    kernel.translate(stream.data, new_ids.data)
    traits = np.zeros(len(offsets) - 1, np.uint8)
    if not isinstance(tokenizer, Values):
        words = np.arange(FIRST_WORD, len(traits))
        marked = _not_ascii(blob, offsets) if tokenizer.keeps_ascii_chunks else words
        traits[marked] = list(map(tokenizer.traits, _strings(blob, offsets, marked)))
    return stream, Vocabulary(tokenizer, memoryview(blob), offsets.data, traits.data)


def unite(
    vocabularies: Sequence[Vocabulary], wanted: Sequence[Array] | None = None
) -> tuple[Vocabulary, list[Array]]:
    """One vocabulary of several, or of the ids `wanted` from each, and each one's ids in it."""
    interner = Interner()
    maps = [np.arange(len(vocabulary), dtype=np.uint32) for vocabulary in vocabularies]
    for vocabulary, ids in zip(vocabularies, maps, strict=True):
        interner.ids_of_table(bytes(vocabulary.blob), vocabulary.offsets, ids.data, True)
    used = np.zeros(interner.size, bool)
    for number, ids in enumerate(maps):
        used[ids if wanted is None else ids[wanted[number]]] = True
    blob, offsets, new_ids = _sorted_table(interner, used)
    maps = [new_ids[ids] for ids in maps]
    traits = np.zeros(len(offsets) - 1, np.uint8)
    for vocabulary, ids in zip(vocabularies, maps, strict=True):
        traits[ids] = vocabulary.traits
    traits[END] = 0  # where the unwanted ids went
    tokenizer = vocabularies[0].tokenizer
    return Vocabulary(tokenizer, memoryview(blob), offsets.data, traits.data), maps


def _sorted_table(interner: Interner, used: Array) -> tuple[bytes, Array, Array]:
    """The used tokens' blob and offsets in order, and each old id's new one."""
    blob, offsets = _table(interner)
    table = memoryview(blob or b" "), offsets.data
    words = (np.flatnonzero(used[FIRST_WORD:]) + FIRST_WORD).astype(np.uint32)
    prefixes = np.empty(len(words), np.uint64)
    word_sorting.write_prefixes(*table, words.data, prefixes.data)
    words = words[order := prefixes.argsort()]
    word_sorting.Sorter(*table, words.data, np.empty_like(words).data).break_ties(
        prefixes[order].data
    )
    order = np.concatenate([np.arange(FIRST_WORD, dtype=np.uint32), words])
    new_ids = np.zeros(interner.size, np.uint32)
    new_ids[order] = np.arange(len(order), dtype=np.uint32)

    sizes = np.diff(offsets)[order]
    moved = np.empty(sizes.sum(), np.uint8)
    new_offsets = starts_of(sizes)
    word_sorting.gather_runs(memoryview(blob), offsets[order].data, new_offsets.data, moved.data)
    return moved.tobytes(), new_offsets, new_ids


def words_of(interner: Interner) -> list[str]:
    return _strings(*_table(interner), np.arange(FIRST_WORD, interner.size))


def _table(interner: Interner) -> tuple[bytes, Array]:
    blob, offsets = interner.table()
    return blob, np.frombuffer(offsets, np.uint32)


def _not_ascii(blob: bytes, offsets: Array) -> Array:
    leads = np.flatnonzero(np.frombuffer(blob, np.uint8) >= 0xC0).astype(np.uint32)
    marked = np.zeros(len(offsets), bool)
    marked[offsets.searchsorted(leads, "right") - 1] = True
    return np.flatnonzero(marked)


def _strings(blob: bytes, offsets: Array, ids: Array) -> list[str]:
    spans = zip(offsets[ids].tolist(), offsets[ids + 1].tolist(), strict=True)
    return [blob[start:end].decode() for start, end in spans]
