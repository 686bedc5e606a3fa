"""`Model`, and the functions that make one. The work itself is done in the other folders.

Methods import what they need when they are called, so that a short command starts quickly.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

from markovia.common.errors import InputError, ModelFileError, OptionError, whole_number
from markovia.common.lazy import derived
from markovia.common.privacy import has_consent, need_consent
from markovia.common.seeds import seed_bits
from markovia.corpus.settings import Settings
from markovia.documenting import takes
from markovia.ngram.contents import ModelContents
from markovia.options import (
    BatchOptions,
    GenerateOptions,
    JudgeOptions,
    Names,
    Phrase,
    PrivacyOptions,
    ScaleOptions,
    SeedOptions,
    SelectionOptions,
    Smoothing,
    SourceNames,
    TrainOptions,
    declarations,
)
from markovia.storage import container, model_file
from markovia.validation import checked, parse, pick

if TYPE_CHECKING:
    from markovia.chains.chain import Chain
    from markovia.generation.generator import Generator
    from markovia.generation.sample import Sample
    from markovia.ngram.scores import Score, Scores
    from markovia.ngram.statistics import Stats
    from markovia.ngram.trace import Trace
    from markovia.readers.training_data import Data
    from markovia.text.document import Document
    from markovia.text.markers import Token
    from markovia.text.matching import Matcher


class Model:
    """A Markov chain and the corpus that it was learned from.

    Make one with `train`, `load` or `mix`. A model never changes, so threads can share it.
    """

    def __init__(self, contents: ModelContents, inputs: Sequence[str] = ()) -> None:
        self._inputs = inputs  # the files that it was learned or loaded from
        self._contents = contents
        self._corpus = contents.corpus

    @property
    def order(self) -> int:
        """The number of tokens of context. Order 4 is a 5-gram model."""
        return self._corpus.settings.order

    @property
    def has_text(self) -> bool:
        """Whether the model holds its training text, which tracing and the copy guard need."""
        return self._corpus.has_text

    @property
    def has_counts(self) -> bool:
        """Whether the model has counts. One from an ARPA file has none, so it always smooths."""
        return self._contents.has_counts

    @property
    def is_private(self) -> bool:
        """Whether any document that the model learned is private."""
        return self._corpus.is_private

    @property
    def parts(self) -> dict[str, float]:
        """The name and the share of each corpus in a mix. It is empty if the model is no mix."""
        return {part.name: part.weight for part in self._corpus.parts if part.name}

    def documents(self) -> Iterator[Document]:
        """Yield every document that the model learned, with its text, in the order of learning."""
        from markovia.corpus import editing

        self._corpus.need_text("Listing the documents")
        return editing.documents_of(self._corpus)

    @derived
    def _generator(self) -> Generator:
        from markovia.generation.generator import Generator

        return Generator(self._contents)

    @takes(SeedOptions, GenerateOptions, JudgeOptions)
    def generate(self, *, seed: int | None = None, **options: Any) -> Sample:
        """Make one output. If none can meet the options, a `GenerationError` says which one fails.

        Args:
            {options}
        """
        return self._generator.plan(options).batch(seed_bits(seed), 0, 1)[0]

    @takes(SeedOptions, BatchOptions, GenerateOptions, JudgeOptions)
    def generate_many(self, n: int, **options: Any) -> list[Sample]:
        """Make a list of outputs, much faster than calling `generate` for each.

        Args:
            n: The number of outputs.
            {options}
        """
        return self._generator.many(n, **options)

    @takes(SeedOptions, BatchOptions, GenerateOptions, JudgeOptions)
    def generate_batches(self, n: int, **options: Any) -> Iterator[list[Sample]]:
        """Yield the outputs of `generate_many` a list at a time, so that memory need not hold all.

        Args:
            n: The number of outputs, in all the lists together.
            {options}
        """
        return self._generator.batches(n, **options)

    @takes(SeedOptions, GenerateOptions, JudgeOptions)
    def reply(self, prompt: Phrase, *, seed: int | None = None, **options: Any) -> Sample:
        """Make an output that contains the rarest word of a prompt that the model can say.

        If none of its five rarest words can be said within the options, the output is an ordinary
        one. To get an error instead, use `generate(contains=...)`.

        Args:
            prompt: The text, or the list of tokens, to answer.
            {options}
        """
        return self._generator.reply(prompt, seed_bits(seed), options)

    @takes(SeedOptions, GenerateOptions, JudgeOptions)
    def replies(self, prompt: Phrase, n: int, **options: Any) -> Iterator[Sample]:
        """Yield several replies to one prompt. The first is what `reply` gives for the same seed.

        Args:
            prompt: The text, or the list of tokens, to answer.
            n: The number of replies.
            {options}
        """
        from markovia.kernels.random_walks import derive_seed

        seed = seed_bits(options.pop("seed", None))
        for number in range(whole_number("n", n, 0, 2**63)):
            yield self.reply(prompt, seed=derive_seed(seed, number) if number else seed, **options)

    def trace(self, text: Phrase | Document) -> Trace:
        """Find where each phrase and each step of a text was learned.

        Args:
            text: A string, a `Document` or a list of tokens. It need not be an output.
        """
        from markovia.ngram.trace import Trace

        return Trace(self._corpus.tracer, *self._contents.query_splitter.split(text))

    def count(self, phrase: Phrase) -> int:
        """Count how often a phrase occurs in the training text, within one sentence.

        Args:
            phrase: A string or a list of tokens. Case and punctuation must match exactly.
        """
        return self._corpus.count(phrase)

    def tokenize(self, text: str) -> list[Token]:
        """Cut a text into tokens, as the model's own text was cut.

        Args:
            text: The text, whose words need not have been learned.
        """
        return self._corpus.vocabulary.tokens_of(text)

    def detokenize(self, tokens: Iterable[str]) -> str:
        """Join tokens into a text, with the spacing that an output would have.

        Args:
            tokens: The tokens, which need not have been learned.
        """
        return self._corpus.settings.tokenizer.join(tokens)

    def knows(self, word: Token) -> bool:
        """Say whether the model learned a word, in any case and with any punctuation around it.

        Args:
            word: One word or token. `rabbit` is known if `Rabbit,` or `rabbit-hole` was learned.
        """
        return bool(self._matcher.wanted(word))

    @derived
    def _matcher(self) -> Matcher:
        from markovia.text.matching import Matcher

        return Matcher(self._corpus.vocabulary)

    def is_copy(self, sentence: Phrase | Document) -> bool:
        """Say whether the copy guard would reject a sentence as too close to the training text.

        Args:
            sentence: The sentence. A longer text is a copy if any of its sentences is one.
        """
        return self._contents.query_splitter.is_copy(sentence)

    def next(
        self, context: Phrase = "", smoothing: Smoothing | None = None, *, top: int | None = None
    ) -> dict[Token, float]:
        """Give each token that may follow a context, with its probability, likeliest first.

        Args:
            context: Only its last `order` tokens matter. Fewer are the beginning of a sentence.
            smoothing: By default there is none, unless the model came from an ARPA file.
            top: The most tokens to give. By default, all are given.
        """
        top = None if top is None else whole_number("top", top, 1, 2**63)
        ids = self._corpus.vocabulary.ids(context)
        return self._contents.scoring(smoothing).followers(ids, top)

    def followers(
        self, opening: Sequence[Token], *, top: int = 20, allow_private: bool = False
    ) -> tuple[dict[Token, float], float]:
        """Give what `next` gives, but without the tokens that only private documents have there.

        The second result is the total probability of the tokens that were withheld.

        Args:
            opening: The tokens of a sentence so far.
            top: The most tokens to give.
            allow_private: Withhold nothing. A private model without its text needs this.
        """
        if not self.has_text:
            need_consent(self.is_private, allow_private, "show")
            return self.next(opening, top=top), 0
        top = whole_number("top", top, 1, 2**63)
        found = self._corpus.tracer.after(opening, top, has_consent(allow_private))
        return dict(found.likeliest), found.private

    def score(self, text: Phrase | Document, smoothing: Smoothing = "kneser-ney") -> Score:
        """Work out how probable a text is, from the START to the END of each of its sentences.

        Args:
            text: A string, a `Document` or a list of tokens.
            smoothing: With "none", a text is impossible if any of its steps was never learned.
        """
        contents = self._contents
        scoring = contents.smoothed if smoothing == "kneser-ney" else contents.scoring(smoothing)
        return scoring.score(text)

    def score_many(
        self,
        texts: Iterable[Phrase | Document],
        smoothing: Smoothing = "kneser-ney",
        *,
        threads: int | None = None,
    ) -> Scores:
        """Score many texts, much faster than calling `score` for each.

        Args:
            texts: The texts, each of which is what `score` takes.
            smoothing: With "none", a text is impossible if any of its steps was never learned.
            threads: The threads to use. By default, one per core, up to 8.
        """
        from markovia.ngram.scores import Scores

        return Scores.joined(self.score_batches(texts, smoothing, threads=threads))

    def score_batches(
        self,
        texts: Iterable[Phrase | Document],
        smoothing: Smoothing = "kneser-ney",
        *,
        threads: int | None = None,
    ) -> Iterator[Scores]:
        """Yield the scores of `score_many` some texts at a time, so that memory need not hold all.

        Args:
            texts: The texts, each of which is what `score` takes.
            smoothing: With "none", a text is impossible if any of its steps was never learned.
            threads: The threads to use. By default, one per core, up to 8.
        """
        threads = parse(BatchOptions, {"threads": threads}).threads
        return self._contents.scoring(smoothing).batches(texts, threads)

    def stats(self) -> Stats:
        """Describe what the model learned: its sizes, its commonest tokens and its best order."""
        from markovia.generation.copy_rate import copy_rate
        from markovia.ngram.statistics import Stats

        return Stats(self._contents, copy_rate)

    @derived
    def chain(self) -> Chain:
        """The model's states and transitions, to analyse or draw. END leads back to START."""
        from markovia.chains.chain import Chain

        table, vocabulary = self._contents.chain.table, self._corpus.vocabulary
        return Chain._of_model(table, vocabulary, self.order, self.is_private)

    @takes(PrivacyOptions)
    def add(self, data: Data, *, part: str | None = None, private: bool | None = None) -> Model:
        """Make a new model that has learned some more data as well.

        Args:
            data: Anything that `train` takes.
            part: In a mix, the name of the corpus that the data joins.
            {options}
        """
        from markovia.corpus import editing
        from markovia.readers.training_data import texts_or_sequences, with_privacy

        private = parse(PrivacyOptions, {"private": private}).private
        is_text, items = texts_or_sequences(with_privacy(data, private))
        return Model(self._contents.grown(editing.add(self._corpus, is_text, items, part)))

    @takes(SelectionOptions)
    def forget(
        self,
        *,
        id: Names | None = None,
        author: Names | None = None,
        source: SourceNames | None = None,
        text: Names | None = None,
    ) -> Model:
        """Make a new model without some documents, just as if it had never learned them.

        Each argument is one value or a list. A document goes if it matches every argument that is
        given. A value that matches no document is an error.

        Args:
            {options}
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
        author: Names | None = None,
        source: SourceNames | None = None,
        keep: Callable[[Document], bool] | None = None,
    ) -> Model:
        """Make a new model from the same text, with other settings or with only some documents.

        Whatever is not given stays as it is. The original files are not needed.

        Args:
            order: The new `order`, as in `train`.
            min_count: The new `min_count`, as in `train`.
            prune: The new `prune`, as in `train`.
            author: Keep only the documents of this author, or of these.
            source: Keep only the documents of this file or folder, or of these.
            keep: Keep only the documents for which this function is true. It is called once for
                each, in the order of `documents`.
        """
        from markovia.corpus import editing

        given = {"order": order, "min_count": min_count, "prune": prune}
        changes = checked(declarations(TrainOptions), given)
        if order is not None:
            changes["order_is_default"] = False
        corpus, old = self._corpus, self._contents
        if author is not None or source is not None:
            corpus = editing.select(corpus, True, author=author, source=source)
        if keep is not None:
            corpus.need_text("Picking documents")
            corpus = editing.keep_documents(corpus, list(map(keep, editing.documents_of(corpus))))
        corpus = corpus.with_settings(corpus.settings._replace(**changes).checked())
        if corpus.has_text:
            is_same_text = corpus.shards == self._corpus.shards
            return Model(old.grown(corpus) if is_same_text else ModelContents(corpus))
        return Model(ModelContents(corpus, counts=old.chain.counts, part_tables=old.part_tables))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `load` opens. The file holds the training text.

        Args:
            path: The file to write. A model that is already there is replaced, and any other kind
                of file is an error.
        """
        from markovia.storage import saving

        self._contents.prepare_to_generate()
        self._contents.origin = saving.save(path, model_file.pack(self._contents), self.is_private)

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        counts_only: bool = False,
        allow_private: bool = False,
    ) -> None:
        """Write the model for another tool, or for people who may not read its text.

        Args:
            path: Its ending picks the format: `.arpa`, markovify's `.json`, or `.markov` for counts
                without the text. Only the JSON holds the training sentences.
            counts_only: Leave the sentences out of the JSON too.
            allow_private: Export the model even if it learned private documents.
        """
        from markovia.storage.exporting import export

        export(self._contents, path, self._inputs, counts_only, allow_private)

    @classmethod
    def _unpacked(
        cls, description: dict[str, Any], arrays: container.Arrays, origin: object = None
    ) -> Model:
        """Make a model from the arrays of its file. Users' pickles name this method."""
        contents = model_file.unpack(description, arrays)
        contents.origin = origin
        return cls(contents)

    def __reduce__(self) -> Any:
        """A pickle or a copy holds the whole model, and needs no file."""
        return container.pickled(
            Model._unpacked, self._contents.origin, lambda: model_file.pack(self._contents)
        )

    def _repr_html_(self) -> str:
        return self.stats()._repr_html_()

    def __repr__(self) -> str:
        corpus = self._corpus
        return (
            f"<Model of order {self.order}: {corpus.tokens:,} tokens ({corpus.settings.tokenizer}) "
            f"in {corpus.sentences:,} sentences>"
        )


_TRAINING = (TrainOptions, ScaleOptions, PrivacyOptions)


@takes(*_TRAINING)
def train(data: Data, **options: Any) -> Model:
    """Learn a model from text, or from sequences of any other tokens.

    Data that outgrows `memory`, or that goes to a `cluster`, is learned on disk beside `output`.

    Args:
        data: A string of text, a `Path`, a `Document`, an iterable of those, or an iterable of
            lists of tokens.
        {options}
    """
    from markovia.corpus.textless import TextlessCorpus
    from markovia.readers.training_data import with_privacy
    from markovia.training import learn
    from markovia.training.budget import Budget

    values = checked(declarations(*_TRAINING), options)
    settings, scale = Settings.of(pick(TrainOptions, values)), pick(ScaleOptions, values)
    inputs = _paths_among(data)
    if scale.output is not None:
        from markovia.storage.kinds import FileKind
        from markovia.storage.outputs import check_output

        check_output(scale.output, FileKind.COUNTS if scale.counts_only else FileKind.MODEL, inputs)
    contents = learn(with_privacy(data, values.get("private")), settings, scale)
    if scale.counts_only and contents.corpus.has_text:
        contents = ModelContents(TextlessCorpus.of(contents.corpus), counts=contents.chain.counts)
    model = Model(contents, inputs)
    if scale.output is not None and not contents.origin:
        model.save(scale.output)
    if scale.scoring:  # after saving, so that the model is kept even if its tables do not fit
        contents.check_room_to_score(Budget(scale, settings).room if scale.memory else None)
        model.score("")
        if scale.output is not None:
            model.save(scale.output)
    return model


def _paths_among(data: object) -> list[str]:
    """The files, folders and globs that `data` names. An iterator is left unread."""
    items = data if isinstance(data, list | tuple | set) else [data]
    # Asking each of a million texts whether it is a path would take longer than asking its type.
    if not any(issubclass(kind, os.PathLike) for kind in set(map(type, items))):
        return []
    return [os.path.abspath(item) for item in items if isinstance(item, os.PathLike)]  # noqa: PTH100


@overload
def load(path: str | os.PathLike[str]) -> Model | Any: ...
@overload
def load[Loaded](path: str | os.PathLike[str], kind: type[Loaded]) -> Loaded: ...
def load(path: str | os.PathLike[str], kind: type | None = None) -> Any:
    """Open a saved `Model` or `Classifier`, an ARPA file, or markovify's JSON.

    Args:
        path: The file. Its content tells its format.
        kind: The class that you expect, `markovia.Model` or `markovia.Classifier`. A file that
            holds the other is then refused, and type checkers know the result's type.
    """
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"load needs the path of a model file, not {path!r:.60}.")
    loaded = _open(os.fspath(path))
    if kind is None or isinstance(loaded, kind):
        return loaded
    if kind is Model:
        raise ModelFileError(
            f"{path} is a classifier, not a model. Use markovia classifier predict."
        )
    raise ModelFileError(f"{path} is not a classifier. Make one with markovia classifier train.")


def _open(path: str) -> object:
    inputs = [os.path.abspath(path)]  # noqa: PTH100
    if os.path.isfile(path) and not container.is_markov_file(path):  # noqa: PTH113
        from markovia.storage import foreign_models

        if contents := foreign_models.read(path):
            return Model(contents, inputs)
    origin = container.origin(path)
    description, arrays = container.read(path)
    with container.reporting_damage(path):
        model_file.check_offsets(arrays)
        if description["kind"] == "classifier":
            from markovia.classifier.estimator import Classifier

            return Classifier._unpacked(description, arrays, origin)
        model = Model._unpacked(description, arrays, origin)
    model._inputs = inputs
    return model


def mix(
    models: Iterable[Model],
    weights: Sequence[float] | None = None,
    *,
    names: Sequence[str] | None = None,
) -> Model:
    """Make one model out of several.

    Args:
        models: The models, which must have the same tokens, `order`, `min_count` and `prune`.
        weights: Each model's share of the sentences, whatever its size. By default they are equal.
        names: The name of each model's part in the mix. By default, it is named after its file.
            A model that is already a mix keeps the names of its own parts.
    """
    from markovia.ngram import mixing

    models = list(models)
    if not all(isinstance(model, Model) for model in models):
        raise InputError("mix takes a list of models. Make each with train or load.")
    shares = None if weights is None else list(weights)
    return Model(mixing.mix([model._contents for model in models], shares, names))
