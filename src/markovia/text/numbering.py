"""Build vocabularies, in which tokens are numbered in the order of their bytes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from markovia.common.arrays import Array, starts_of
from markovia.kernels import word_sorting
from markovia.kernels.token_ids import Interner
from markovia.kernels.types import END, FIRST_WORD
from markovia.text.vocabulary import Vocabulary


class TokenTable(NamedTuple):
    """Tokens as UTF-8, end to end. Token `t` is `blob[offsets[t] : offsets[t + 1]]`."""

    blob: bytes
    offsets: Array

    @classmethod
    def of(cls, interner: Interner) -> TokenTable:
        blob, offsets = interner.table()
        return cls(blob, np.frombuffer(offsets, np.uint32))

    def tokens(self, ids: Array) -> list[str]:
        spans = zip(self.offsets[ids].tolist(), self.offsets[ids + 1].tolist(), strict=True)
        return [self.blob[start:end].decode() for start, end in spans]

    def word_ids(self) -> Array:
        """All the ids but the reserved ones."""
        return np.arange(FIRST_WORD, len(self.offsets) - 1)

    def non_ascii_ids(self) -> Array:
        lead_bytes = np.flatnonzero(np.frombuffer(self.blob, np.uint8) >= 0xC0).astype(np.uint32)
        flags = np.zeros(len(self.offsets), bool)
        flags[self.offsets.searchsorted(lead_bytes, "right") - 1] = True
        return np.flatnonzero(flags)

    def sorted(self, used: Array) -> tuple[TokenTable, Array]:
        """Make a sorted table of just the tokens whose entry in the boolean array `used` is true.

        Return it with an array that maps each old id to its new id, or to END if it was dropped.
        """
        table = memoryview(self.blob or b" "), self.offsets.data
        words = (np.flatnonzero(used[FIRST_WORD:]) + FIRST_WORD).astype(np.uint32)
        prefixes = np.empty(len(words), np.uint64)
        word_sorting.write_prefixes(*table, words.data, prefixes.data)
        order = prefixes.argsort()
        words = words[order]
        word_sorting.break_ties(self.blob, self.offsets.data, prefixes[order].data, words.data)

        old_ids = np.concatenate([np.arange(FIRST_WORD, dtype=np.uint32), words])
        new_ids = np.zeros(len(used), np.uint32)
        new_ids[old_ids] = np.arange(len(old_ids), dtype=np.uint32)
        offsets = starts_of(np.diff(self.offsets)[old_ids])
        blob, starts = np.empty(offsets[-1], np.uint8), self.offsets[old_ids]
        word_sorting.gather_runs(memoryview(self.blob), starts.data, offsets.data, blob.data)
        return TokenTable(blob.tobytes(), offsets), new_ids


def unite(
    vocabularies: Sequence[Vocabulary], wanted: Sequence[Array] | None = None
) -> tuple[Vocabulary, list[Array]]:
    """Merge vocabularies. Return the result and, for each input, a map from old ids to new ids.

    If `wanted` has an array of ids for each vocabulary, only those tokens are kept.
    """
    interner = Interner()
    maps = [np.arange(len(vocabulary), dtype=np.uint32) for vocabulary in vocabularies]
    for vocabulary, ids in zip(vocabularies, maps, strict=True):
        interner.ids_of_table(bytes(vocabulary.blob), vocabulary.offsets, ids.data, True)
    used = np.zeros(interner.size, bool)
    for number, ids in enumerate(maps):
        used[ids if wanted is None else ids[wanted[number]]] = True
    (blob, offsets), new_ids = TokenTable.of(interner).sorted(used)
    maps = [new_ids[ids] for ids in maps]
    traits = np.zeros(len(offsets) - 1, np.uint8)
    for vocabulary, ids in zip(vocabularies, maps, strict=True):
        traits[ids] = vocabulary.traits
    traits[END] = 0  # The unwanted tokens were mapped to END.
    return Vocabulary(vocabularies[0].tokenizer, memoryview(blob), offsets.data, traits.data), maps


def words_of(interner: Interner) -> list[str]:
    """An interner's tokens, in the order of their ids."""
    table = TokenTable.of(interner)
    return table.tokens(table.word_ids())
