"""`Model`, a thin front over the other folders, and the functions that make one.

NumPy is imported only where a corpus is built, so opening a model and generating stay quick.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Unpack

from markovia.corpus.corpus import Corpus
from markovia.corpus.settings import Settings
from markovia.corpus.statistics import Stats, stats_of
from markovia.errors import InputError, OptionError
from markovia.generation.generator import Generator, seed_bits
from markovia.generation.options import BatchOptions, Options
from markovia.generation.terrain import Terrain
from markovia.kernels.index import CopyGuard
from markovia.kernels.types import END, START
from markovia.storage import model_file
from markovia.text import tokenizers
from markovia.work import derived

if TYPE_CHECKING:
    import re

    from markovia.chain.rare import RareWords
    from markovia.chain.table import Table
    from markovia.corpus.intake import Data
    from markovia.corpus.tracing import Trace
    from markovia.generation.sample import Sample
    from markovia.text.markers import Token
    from markovia.text.vocabulary import Phrase

    Names = str | int | os.PathLike[str] | list[str] | list[int] | None


class Model:
    """A chain and the corpus behind it. Immutable, and safe to share between threads.

    Make one with `train`, `load` or `mix`.
    """

    def __init__(
        self, corpus: Corpus, counted: tuple[Table, RareWords | None] | None = None
    ) -> None:
        self._corpus = corpus
        if counted:
            vars(self)["_chain"] = counted

    @derived
    def _chain(self) -> tuple[Table, RareWords | None]:
        from markovia.corpus.counting import derive_chain

        return derive_chain(self._corpus)

    @derived
    def _terrain(self) -> Terrain:
        return Terrain(self._corpus, *self._chain)

    @derived
    def _generator(self) -> Generator:
        return Generator(self._terrain)

    @property
    def order(self) -> int:
        """The tokens of context. Order 4 is a 5-gram model."""
        return self._corpus.settings.order

    def generate(self, *, seed: int | None = None, **options: Unpack[Options]) -> Sample:
        """One output that keeps every option, or a `MarkoviaError` naming the one in the way."""
        return self._generator.plan(options).batch(seed_bits(seed), 0, 1)[0]

    def generate_many(self, n: int, **options: Unpack[BatchOptions]) -> list[Sample]:
        """`n` outputs. With `distinct`, fewer and a warning if no more exist."""
        return list(chain.from_iterable(self.generate_batches(n, **options)))

    def generate_batches(self, n: int, **options: Unpack[BatchOptions]) -> Iterator[list[Sample]]:
        """The outputs of `generate_many`, a list at a time, for more than memory holds."""
        return self._generator.batches(n, **options)

    def reply(
        self, prompt: Phrase, *, seed: int | None = None, **options: Unpack[Options]
    ) -> Sample:
        """An output around the prompt's rarest usable word; any output if it has none."""
        return self._generator.reply(prompt, seed_bits(seed), options)

    def trace(self, text: Phrase) -> Trace:
        """Where each phrase and step of a text, or of a list of tokens, was learned."""
        return self._corpus.tracer.of_text(text)

    def count(self, phrase: Phrase) -> int:
        """The occurrences of exactly these tokens within one sentence."""
        return self._count(phrase)

    @derived
    def _count(self) -> Callable[[Phrase], int]:
        return self._corpus.counter()

    def is_copy(self, sentence: Phrase) -> bool:
        """Whether the copy guard would reject a sentence."""
        corpus = self._corpus
        guard = CopyGuard(corpus.index, corpus.vocabulary.lexicon, self.order)
        return corpus.finder.is_copy(guard, [END, *corpus.vocabulary.ids(sentence), END])

    def next(self, context: Phrase = "") -> dict[Token, float]:
        """Each token that followed a context, and its probability, likeliest first.

        Only the last `order` tokens matter. Fewer than that are the beginning of a sentence.
        """
        table, rare = self._chain
        vocabulary = self._corpus.vocabulary
        ids = ([START] * self.order + vocabulary.ids(context))[-self.order :]
        state = table.state_after(list(map(self._corpus.folded, ids)) if rare else ids)
        if state is None:
            return {}
        followers = [
            (
                vocabulary.token(table.label(table.targets[edge])),
                table.graph.probability(state, edge),
            )
            for edge in table.edges(state)
        ]
        return dict(sorted(followers, key=lambda follower: -follower[1]))

    def stats(self) -> Stats:
        return stats_of(self._corpus, self._chain[0])

    def add(self, data: Data, *, part: str | None = None) -> Model:
        """A model that has also learned `data`. In a mix, `part` names the corpus that grows."""
        from markovia.corpus import editing

        return Model(editing.add(self._corpus, data, part))

    def forget(self, *, id: Names = None, author: Names = None, source: Names = None) -> Model:
        """A model that never learned the documents with all the given fields."""
        from markovia.corpus import editing

        return Model(editing.select(self._corpus, False, id=id, author=author, source=source))

    def derive(
        self,
        *,
        order: int | None = None,
        min_count: int | None = None,
        author: Names = None,
        source: Names = None,
    ) -> Model:
        """A model of the same text at another order or `min_count`, or of some of its documents."""
        from markovia.corpus import editing

        corpus = self._corpus
        if author is not None or source is not None:
            corpus = editing.select(corpus, True, author=author, source=source)
        settings = corpus.settings._replace(
            order=self.order if order is None else order,
            min_count=corpus.settings.min_count if min_count is None else min_count,
        )
        return Model(Corpus(settings.checked(), corpus.parts))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, whole or not at all. It holds the training text."""
        model_file.save(path, model_file.Stored(self._corpus, self._chain))

    def __repr__(self) -> str:
        corpus = self._corpus
        return (
            f"<Model of order {self.order}: {corpus.tokens:,} tokens ({corpus.settings.tokenizer}) "
            f"in {corpus.sentences:,} sentences>"
        )


def train(
    data: Data,
    *,
    order: int = 2,
    tokens: str | re.Pattern[str] = "word",
    split: str | None = None,
    lowercase: bool = False,
    min_count: int = 1,
    language: str = "en",
) -> Model:
    """Learn from text, a `Path`, a `Document`, an iterable of those, or lists of tokens.

    `order` is the tokens of context, so order 4 is a 5-gram model.
    """
    from markovia.corpus import counting, editing

    tokenizer = tokenizers.choose(tokens, lowercase, split)
    corpus = editing.learn(data, Settings(order, tokenizer, split, min_count, language).checked())
    return Model(corpus, counting.derive_chain(corpus))


def load(path: str | os.PathLike[str]) -> Model:
    """Open a saved model. The file is mapped, not parsed."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"load needs the path of a model file, not {path!r:.60}.")
    return Model(*model_file.load(path))


def mix(
    models: Iterable[Model],
    weights: Sequence[float] | None = None,
    *,
    names: Sequence[str] | None = None,
) -> Model:
    """One model of several. Weights are shares of the sentences, whatever each one's size."""
    from markovia.corpus import editing

    models = list(models)
    if not all(isinstance(model, Model) for model in models):
        raise InputError("mix takes a list of models. Make each with train or load.")
    return Model(editing.mix([model._corpus for model in models], weights, names))
