"""`Model`, a thin front over the other folders, and the functions that make one.

NumPy is imported only where a corpus is built, so opening a model and generating stay quick.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from markovia.common.errors import InputError, whole_number
from markovia.common.lazy import derived
from markovia.common.seeds import seed_bits
from markovia.corpus.settings import Settings
from markovia.corpus.textless import TextlessCorpus
from markovia.generation.generator import Generator
from markovia.generation.request import BatchOptions, Options
from markovia.generation.walk_index import WalkIndex
from markovia.ngram.contents import ModelContents
from markovia.ngram.scores import Score, Scores
from markovia.ngram.statistics import Stats
from markovia.storage import container, formats, model_file
from markovia.text import tokenizers

if TYPE_CHECKING:
    import re

    from markovia.chains.chain import Chain
    from markovia.corpus.tracing import Trace
    from markovia.generation.sample import Sample
    from markovia.ngram.scoring import Text
    from markovia.readers.intake import Data
    from markovia.text.markers import Token
    from markovia.text.vocabulary import Phrase

    Names = str | int | os.PathLike[str] | list[str] | list[int] | None


class Model:
    """A chain and the corpus behind it. Immutable, and safe to share between threads.

    Make one with `train`, `load` or `mix`.
    """

    def __init__(self, contents: ModelContents, inputs: Sequence[str] = ()) -> None:
        self._inputs = inputs  # the files that it was learned or loaded from
        self._contents = contents
        self._corpus = contents.corpus

    @derived
    def _generator(self) -> Generator:
        return Generator(WalkIndex(self._contents))

    @property
    def order(self) -> int:
        """The tokens of context. Order 4 is a 5-gram model."""
        return self._corpus.settings.order

    def generate(self, *, seed: int | None = None, **options: Unpack[Options]) -> Sample:
        """One output that keeps every option, or a `MarkoviaError` naming the one in the way."""
        return self._generator.plan(options).batch(seed_bits(seed), 0, 1)[0]

    def generate_many(self, n: int, **options: Unpack[BatchOptions]) -> list[Sample]:
        """`n` outputs. With `distinct`, fewer and a warning if no more exist."""
        return self._generator.many(n, **options)

    def generate_batches(self, n: int, **options: Unpack[BatchOptions]) -> Iterator[list[Sample]]:
        """The outputs of `generate_many`, a list at a time, for more than memory holds."""
        return self._generator.batches(n, **options)

    def reply(
        self, prompt: Phrase, *, seed: int | None = None, **options: Unpack[Options]
    ) -> Sample:
        """An output around the prompt's rarest usable word; any output if it has none."""
        return self._generator.reply(prompt, seed_bits(seed), options)

    def trace(self, text: Text) -> Trace:
        """Where each phrase and step of a text, or of a list of tokens, was learned."""
        return self._corpus.tracer.of_text(text, self._contents.cutter)

    def count(self, phrase: Phrase) -> int:
        """The occurrences of exactly these tokens within one sentence."""
        return self._count(phrase)

    @derived
    def _count(self) -> Callable[[Phrase], int]:
        return self._corpus.counter()

    def is_copy(self, sentence: Text) -> bool:
        """Whether the copy guard would reject a sentence, or any sentence of a longer text."""
        return self._contents.cutter.is_copy(sentence)

    def next(
        self, context: Phrase = "", smoothing: str | None = None, *, top: int | None = None
    ) -> dict[Token, float]:
        """Each token that may follow a context, and its probability, likeliest first.

        Only the last `order` tokens matter. Fewer than that are the beginning of a sentence.
        There is no smoothing unless it is asked for, or the model came from ARPA.
        """
        top = None if top is None else whole_number("top", top, 1, 2**63)
        return self._contents.scoring(smoothing).followers(
            self._corpus.vocabulary.ids(context), top
        )

    def score(self, text: Text, smoothing: str = "kneser-ney") -> Score:
        """How probable a text is, from the START to the END of each of its sentences."""
        contents = self._contents
        scoring = contents.smoothed if smoothing == "kneser-ney" else contents.scoring(smoothing)
        return scoring.score(text)

    def score_many(
        self, texts: Iterable[Text], smoothing: str = "kneser-ney", *, threads: int | None = None
    ) -> Scores:
        return Scores.joined(self.score_batches(texts, smoothing, threads=threads))

    def score_batches(
        self, texts: Iterable[Text], smoothing: str = "kneser-ney", *, threads: int | None = None
    ) -> Iterator[Scores]:
        """The scores of `score_many`, some texts at a time, for more than memory holds."""
        threads = None if threads is None else whole_number("threads", threads, 1, 1024)
        return self._contents.scoring(smoothing).batches(texts, threads)

    def stats(self) -> Stats:
        return Stats(self._contents)

    @derived
    def chain(self) -> Chain:
        """The chain itself, to analyse or draw. Its END leads back to START."""
        from markovia.chains.chain import Chain

        corpus = self._corpus
        return Chain._of_model(
            self._contents.chain[0], corpus.vocabulary, self.order, corpus.is_private
        )

    def add(self, data: Data, *, part: str | None = None, private: bool | None = None) -> Model:
        """A model that has also learned `data`. In a mix, `part` names the corpus that grows.

        `private` marks the new data, as it does in `train`.
        """
        from markovia.corpus import editing
        from markovia.readers.intake import sort_out, with_privacy

        is_text, items = sort_out(with_privacy(data, private))
        return Model(ModelContents(editing.add(self._corpus, is_text, items, part)))

    def forget(
        self, *, id: Names = None, author: Names = None, source: Names = None, text: Names = None
    ) -> Model:
        """A model that never learned the documents with all the given fields.

        `text` is a phrase that the documents contain. A value that matches nothing is an error.
        """
        from markovia.corpus import editing

        corpus = editing.select(self._corpus, False, id=id, author=author, source=source, text=text)
        return Model(ModelContents(corpus))

    def derive(
        self,
        *,
        order: int | None = None,
        min_count: int | None = None,
        prune: int | Sequence[int] | None = None,
        author: Names = None,
        source: Names = None,
    ) -> Model:
        """A model of the same text with other settings, or of some of its documents."""
        from markovia.corpus import editing

        corpus = self._corpus
        if author is not None or source is not None:
            corpus = editing.select(corpus, True, author=author, source=source)
        changes: dict[str, Any] = {"order": order, "min_count": min_count, "prune": prune}
        given = {name: value for name, value in changes.items() if value is not None}
        corpus = corpus.with_settings(corpus.settings._replace(**given).checked())
        if corpus.has_text:
            return Model(ModelContents(corpus))
        return Model(
            ModelContents(
                corpus, chain=self._contents.chain, part_tables=self._contents.part_tables
            )
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, whole or not at all, with the training text and any scoring tables."""
        from markovia.storage import saving

        contents = self._contents
        contents.origin = saving.save(path, model_file.pack(contents), contents.corpus.is_private)

    @classmethod
    def _unpacked(
        cls, description: dict[str, Any], arrays: container.Arrays, origin: object = None
    ) -> Model:
        contents = model_file.unpack(description, arrays)
        contents.origin = origin
        return cls(contents)

    def __reduce__(self) -> Any:
        """A pickle or a copy holds the whole model, and needs no file."""
        return container.pickled(
            Model._unpacked, self._contents.origin, lambda: model_file.pack(self._contents)
        )

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        counts_only: bool = False,
        allow_private: bool = False,
    ) -> None:
        """Write `.arpa`, markovify's `.json`, or a `.markov` file of counts without the text.

        Only the JSON holds the training sentences, and `counts_only` leaves them out.
        """
        formats.export(self._contents, path, self._inputs, counts_only, allow_private)

    def _repr_html_(self) -> str:
        from markovia.views import summaries

        return summaries.model_html(self.stats(), self._corpus.is_private)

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
    prune: int | Sequence[int] = 0,
    memory: int | str | None = None,
    cluster: Any = None,
    output: str | os.PathLike[str] | None = None,
    counts_only: bool = False,
    private: bool | None = None,
) -> Model:
    """Learn from text, a `Path`, a `Document`, an iterable of those, or lists of tokens.

    `order` is the tokens of context, so order 4 is a 5-gram model. Data that outgrows `memory`, or
    goes to a Dask `cluster`, is learned on disk beside `output`, where the model is saved.
    `private` marks all the data as private or as public. By default, files that look like chats
    are private, and each `Document` keeps its own mark.
    """
    from markovia.readers.intake import with_privacy
    from markovia.training import in_memory

    inputs = _paths_among(data)
    if output is not None:
        from markovia.storage.kinds import Kind
        from markovia.storage.outputs import check_output

        check_output(output, Kind.COUNTS if counts_only else Kind.MODEL, inputs)
    tokenizer = tokenizers.choose(tokens, lowercase, split)
    settings = Settings(order, tokenizer, split, min_count, language, prune)  # type: ignore[arg-type]
    path = None if output is None else Path(output)
    data = with_privacy(data, private)
    contents = in_memory.learn(data, settings.checked(), memory, cluster, path, counts_only)
    if counts_only and contents.corpus.has_text:
        contents = ModelContents(TextlessCorpus.of(contents.corpus), chain=contents.chain)
    model = Model(contents, inputs)
    if path and not contents.origin:
        model.save(path)
    return model


def _paths_among(data: object) -> list[str]:
    """The files, folders and globs that `data` names. An iterator is left unread."""
    items = data if isinstance(data, list | tuple | set) else [data]
    # Asking each of a million texts whether it is a path would take longer than asking its type.
    if not any(issubclass(kind, os.PathLike) for kind in set(map(type, items))):
        return []
    return [os.path.abspath(item) for item in items if isinstance(item, os.PathLike)]  # noqa: PTH100


def mix(
    models: Iterable[Model],
    weights: Sequence[float] | None = None,
    *,
    names: Sequence[str] | None = None,
) -> Model:
    """One model of several. Weights are shares of the sentences, whatever each one's size."""
    from markovia.ngram import mixing

    models = list(models)
    if not all(isinstance(model, Model) for model in models):
        raise InputError("mix takes a list of models. Make each with train or load.")
    shares = None if weights is None else list(weights)
    return Model(mixing.mix([model._contents for model in models], shares, names))
