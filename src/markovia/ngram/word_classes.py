"""Word classes, which stand in for parts of speech, and the token shapes that are made from them.

Fluent generation judges seams by shapes. A token's shape is one number that packs its word's class
and rarity, what its punctuation does, and its size. `kernels/types.py` lays out the bits.
"""

from __future__ import annotations

from functools import cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from markovia.common.lazy import derived
from markovia.corpus.corpus import Corpus
from markovia.corpus.shard import Shard

_WORD_TOKENIZERS = ("word", "whitespace", "lexical")


class ClassTables(NamedTuple):
    """The arrays that a model file stores. `docs/format.md` describes them."""

    names: memoryview  # the words and pools, one to a line
    codes: memoryview  # for each of those, its class and rarity, placed as in a shape
    likeness: memoryview
    habits: memoryview  # whether sentences open in capitals, and whether they end in full stops


def has_word_text(corpus: Corpus) -> bool:
    """Whether a corpus can have word classes: it has its text, and its tokens are words."""
    is_of_words = corpus.settings.tokenizer.name in _WORD_TOKENIZERS
    return is_of_words and corpus.has_text and not corpus.is_empty


def basis_of(corpus: Corpus) -> list[int]:
    """For each part of a mix, how many of its first sentences the classes are derived from.

    The number is rounded down to four binary digits. So it stays the same until a part has grown by
    about a tenth, and until then `add` can keep the classes, with the same result as training anew.
    """
    sizes = [part.sentences for part in corpus.parts]
    return [size - size % (1 << max(0, size.bit_length() - 4)) for size in sizes]


class WordClasses:
    """A corpus's classes. `shapes` has those of each shard that have been worked out so far."""

    def __init__(self, tables: ClassTables) -> None:
        self.tables = tables
        self.shapes: WeakKeyDictionary[Shard, memoryview] = WeakKeyDictionary()

    @derived
    def _codes(self) -> dict[str, int]:
        return dict(
            zip(str(self.tables.names, "utf-8").split("\n"), self.tables.codes, strict=False)
        )

    def shapes_of(self, shard: Shard) -> memoryview:
        """The shape of each token of a shard, by the shard's own ids."""
        if (shapes := self.shapes.get(shard)) is None:
            shapes = self.shapes[shard] = self._work_out_shapes(shard)
        return shapes

    def _work_out_shapes(self, shard: Shard) -> memoryview:
        from markovia.kernels.token_shapes import fill_shapes
        from markovia.text.token_marks import shape_of_marks

        vocabulary = shard.vocabulary
        opens_in_capitals, ends_in_stops = map(bool, self.tables.habits)
        shapes = memoryview(bytearray(4 * len(vocabulary))).cast("I")
        fill_shapes(
            bytes(vocabulary.blob),
            vocabulary.offsets,
            vocabulary.traits,
            self._codes,
            cache(partial(shape_of_marks, needs_full_stop=ends_in_stops)),
            opens_in_capitals,
            shapes,
        )
        return shapes
