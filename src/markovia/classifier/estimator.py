"""`Classifier`, which follows scikit-learn's conventions but does not need it installed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from markovia.classifier import examples
from markovia.classifier.bayes import Chains
from markovia.classifier.explanation import Explanation, explain
from markovia.classifier.method import Method, TrainingSet, learned_part
from markovia.classifier.metrics import Evaluation, measure
from markovia.classifier.weighted import Weighted
from markovia.common.arrays import Array
from markovia.common.errors import InputError, OptionError
from markovia.common.privacy import has_consent
from markovia.common.threads import in_parallel, thread_count
from markovia.corpus import building
from markovia.corpus.settings import Settings
from markovia.corpus.token_counts import folding
from markovia.documenting import takes
from markovia.kernels.types import UNKNOWN
from markovia.ngram import counting
from markovia.options import ClassifierOptions, MethodName, TokenizerName, declarations
from markovia.readers import training_data
from markovia.storage import container, model_file, saving
from markovia.text import tokenizers
from markovia.text.document import Document
from markovia.validation import checked, parse

Texts = Iterable[str | Document]

METHODS: dict[str, Any] = {"weighted": Weighted, "chains": Chains}
_DEFAULTS = ClassifierOptions()
_ORDERS = {"weighted": {"words": 2, "char": 4}, "chains": {"words": 1, "char": 3}}
# By default, "chains" replaces rare words by UNKNOWN, with a `min_count` that grows with the text.
_TINY = 5000  # characters; with fewer, it keeps even the words that occur once
_PER_COUNT = 600_000  # `min_count` rises by 1 for every this many characters per label
_BATCH_CHARACTERS = 1 << 24


class NotFitted(OptionError, AttributeError):
    """Like scikit-learn's NotFittedError, this is both a ValueError and an AttributeError."""


class Classifier:
    """Learn labels from example texts, give them to new texts, and say why.

    It works in scikit-learn's pipelines, searches and cross-validation. Each parameter of the
    constructor is also an attribute.

    Attributes:
        classes_: The sorted labels, once the classifier is fitted.
    """

    method: MethodName
    tokens: TokenizerName | re.Pattern[str]
    order: int | None
    lowercase: bool
    min_count: int | None
    seed: int
    classes_: Array
    _origin: container.Origin | None

    @takes(ClassifierOptions)
    def __init__(
        self,
        method: MethodName = _DEFAULTS.method,
        *,
        tokens: TokenizerName | re.Pattern[str] = _DEFAULTS.tokens,
        order: int | None = _DEFAULTS.order,
        lowercase: bool = _DEFAULTS.lowercase,
        min_count: int | None = _DEFAULTS.min_count,
        seed: int = _DEFAULTS.seed,
    ) -> None:
        """Make a classifier that has learned nothing yet. `fit` checks the parameters.

        Args:
            {options}
        """
        self.method = method
        self.tokens = tokens
        self.order = order
        self.lowercase = lowercase
        self.min_count = min_count
        self.seed = seed

    def fit(self, texts: Texts, labels: Iterable[Any] | None = None) -> Self:
        """Learn from labelled texts, in place of anything learned before.

        Args:
            texts: The texts, as strings or `Document`s.
            labels: A string or a number for each text. By default, each `Document`'s own label.
        """
        options = parse(ClassifierOptions, self.get_params())
        listed = examples.listed(texts)
        private = training_data.is_chat(listed)
        given = [
            one if isinstance(one, Document) else Document(one, private=private) for one in listed
        ]
        labels = [one.label for one in given] if labels is None else labels
        classes, numbers = examples.classes_of(labels, len(given))
        names = classes.tolist()
        documents = [
            one._replace(label=names[n]) for one, n in zip(given, numbers.tolist(), strict=True)
        ]
        strings = [one.text for one in given]
        corpus = building.learn_items(True, documents, _settings(options, strings, len(names)))
        # Each text is one sentence, or none if it is empty, or several if it joins books.
        sentences = np.concatenate([np.diff(one.texts.document_sentences) for one in corpus.shards])
        if empty := np.setdiff1d(numbers, numbers[sentences > 0]).tolist():
            raise InputError(f"Every text labelled {names[empty[0]]!r} is empty. Drop them.")
        stream = counting.joined_stream(corpus)
        if corpus.settings.min_count > 1:
            stream = folding(corpus)[stream]
        keys = examples.split_keys(strings, numbers, self.seed).repeat(sentences)
        training_set = TrainingSet(corpus, stream, numbers.repeat(sentences), keys, len(names))
        self._method: Method = METHODS[options.method].fit(training_set)
        self.classes_, self._origin = classes, None
        return self

    def _fitted(self) -> Method:
        if not self.__sklearn_is_fitted__():
            raise NotFitted("This classifier has learned nothing yet. Call fit first.")
        return self._method

    @property
    def bins(self) -> list[float] | None:
        """The edges between the labels, if `bin_labels` made them. It can bin more with these."""
        return examples.edges_of(self.classes_.tolist())

    def in_vocabulary(self, text: str) -> bool:
        """Say whether every token of a text occurs, as that very token, in the training texts.

        Args:
            text: A word, or any other text.
        """
        return UNKNOWN not in self._fitted().corpus.vocabulary.ids(text)

    def decision_function(self, texts: Texts) -> Array:
        """Give each text's log probability of each label, up to a constant for that text.

        With two labels, give one number for each text: the log odds of the second label.

        Args:
            texts: The texts, as strings or `Document`s.
        """
        scores = self._scores(texts)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _scores(self, texts: Texts) -> Array:
        method = self._fitted()
        batches = _batches(examples.strings(texts))
        found = in_parallel(
            "Labelling", lambda batch: method.scores(method.ids_of(batch)), batches, few=True
        )
        return np.concatenate([np.zeros((0, len(self.classes_))), *found])

    def predict_proba(self, texts: Texts) -> Array:
        """Give probabilities, with a row for each text and a column for each of `classes_`.

        Args:
            texts: The texts, as strings or `Document`s.
        """
        scores = self._scores(texts)
        return softmax(scores, axis=1) if len(scores) else scores

    def predict(self, texts: Texts) -> Array:
        """Give the likeliest label of each text.

        Args:
            texts: The texts, as strings or `Document`s.
        """
        best = self._scores(texts).argmax(axis=1)
        return self.classes_[best]

    def score(self, texts: Texts, labels: Iterable[Any]) -> float:
        """Give the accuracy: the share of some texts that get their true label.

        Args:
            texts: The texts, as strings or `Document`s.
            labels: The true label of each text.
        """
        return float(np.mean(self.predict(texts) == np.array(list(labels))))

    def evaluate(self, texts: Texts, labels: Iterable[Any]) -> Evaluation:
        """Test the fitted classifier on some texts, leaving out any that it learned.

        Args:
            texts: The texts, as strings or `Document`s.
            labels: The true label of each text.
        """
        shards = self._fitted().corpus.shards
        learned = [shard.document(n) for shard in shards for n in range(shard.documents)]
        known = {examples.fingerprint(document.text) for document in learned}
        given, labels = examples.strings(texts), list(labels)
        examples.check_counts(len(given), len(labels))
        new = [at for at, text in enumerate(given) if examples.fingerprint(text) not in known]
        if not new:
            raise InputError("The classifier learned every one of these texts. Test it on others.")
        predicted = self.predict([given[at] for at in new]).tolist()
        every = [*(labels[at] for at in new), *predicted, *(document.label for document in learned)]
        classes, numbers = examples.classes_of(every, len(every))
        truth, guesses, taught = np.split(numbers, [len(new), 2 * len(new)])
        commonest = np.full(len(new), np.bincount(taught).argmax())
        return measure(classes.tolist(), truth, guesses, commonest)

    def explain(
        self, text: str | Document, label: Any = None, *, allow_private: bool = False
    ) -> Explanation:
        """Weigh each phrase of a text for or against a label, compared with the likeliest other.

        Args:
            text: One text.
            label: The label to explain. By default, it is the predicted one.
            allow_private: Let the phrases' `examples` quote the training texts, even if those are
                private.
        """
        [probabilities], names = self.predict_proba([text]), self.classes_.tolist()
        if label is not None and label not in names:
            raise OptionError(f"There is no label {label!r}. The labels are {names!r:.200}.")
        number = int(probabilities.argmax()) if label is None else names.index(label)
        text = learned_part(*examples.strings([text]))
        return explain(self._method, text, names, probabilities, number, has_consent(allow_private))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the classifier to one file, which `load` opens. The file holds the training texts.

        Args:
            path: The file to write. A classifier that is already there is replaced, and any other
                kind of file is an error.
        """
        self._origin = saving.save(path, self._packed(), self._fitted().corpus.is_private)

    def _packed(self) -> container.Packed:
        method = self._fitted()
        description, arrays = model_file.pack_corpus(method.corpus)
        given = self.get_params().items()
        parameters = {n: one.item() if isinstance(one, np.generic) else one for n, one in given}
        if not isinstance(self.tokens, str):
            parameters["tokens"] = None  # the corpus's settings hold the pattern
        parameters["method"] = "chains" if isinstance(method, Chains) else "weighted"
        description |= {
            "kind": "classifier",
            "classes": self.classes_.tolist(),
            "parameters": parameters,
        }
        return description, arrays | {f"method.{name}": one for name, one in method.arrays.items()}

    @classmethod
    def _unpacked(
        cls, description: dict[str, Any], arrays: container.Arrays, origin: Any = None
    ) -> Self:
        """Make a classifier from the arrays of its file. Users' pickles name this method."""
        corpus = model_file.unpack_corpus(description, arrays)
        found = cls(**description["parameters"])
        found.tokens = found.tokens or getattr(corpus.settings.tokenizer, "pattern", found.tokens)
        own = {n.removeprefix("method."): arrays[n] for n in arrays if n.startswith("method.")}
        found._method = METHODS[found.method](corpus, own)
        found._origin = origin
        found.classes_ = np.array(description["classes"])
        if found._scores([""]).shape[1] != len(found.classes_):
            raise ValueError("the labels do not fit the weights")
        return found

    def __reduce__(self) -> Any:
        """A pickle or a copy holds the whole classifier, and needs no file."""
        # The rest is the parameters, the labels, and whatever scikit-learn or a subclass has set.
        rest = {name: one for name, one in vars(self).items() if name not in ("_method", "_origin")}
        if not self.__sklearn_is_fitted__():
            return type(self), (), rest
        return *container.pickled(type(self)._unpacked, self._origin, self._packed), rest

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the constructor's parameters by name.

        Args:
            deep: scikit-learn passes this. It makes no difference here.
        """
        return {name: getattr(self, name) for name in ClassifierOptions._fields}

    def set_params(self, **parameters: Any) -> Self:
        """Change some of the constructor's parameters. They take effect at the next `fit`.

        Args:
            parameters: The new values, by name.
        """
        checked(declarations(ClassifierOptions), dict.fromkeys(parameters))  # only the names
        for name, value in parameters.items():
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        inputs = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(
            "classifier", TargetTags(True), classifier_tags=ClassifierTags(), input_tags=inputs
        )

    def __repr__(self) -> str:
        usual = _DEFAULTS._asdict()
        given = (f"{name}={one!r}" for name, one in self.get_params().items() if one != usual[name])
        return f"Classifier({', '.join(given)})"


def _settings(options: ClassifierOptions, texts: list[str], label_count: int) -> Settings:
    """The settings of the corpus, with defaults that suit the method, the tokens and the texts."""
    unit = "char" if options.tokens == "char" else "words"
    min_count, characters = 1, sum(map(len, texts))
    if options.method == "chains" and characters > _TINY:
        min_count = 2 if unit == "char" else 2 + characters // label_count // _PER_COUNT
    tokens = "terms" if options.tokens == "word" else options.tokens
    tokenizer = tokenizers.choose(tokens, options.lowercase, "document")
    order = options.order or _ORDERS[options.method][unit]
    return Settings(order, tokenizer, "document", options.min_count or min_count, "en").checked()


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """Cut texts into just enough batches to keep the threads busy, since each has a fixed cost."""
    characters = sum(map(len, texts))
    count = max(characters // _BATCH_CHARACTERS + 1, min(thread_count(), characters >> 16))
    size = -(-len(texts) // count) or 1
    return (texts[at : at + size] for at in range(0, len(texts), size))
