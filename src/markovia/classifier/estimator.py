"""`Classifier`, with scikit-learn's manners but no need of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from markovia.classifier import examples, explanation
from markovia.classifier.bayes import Chains
from markovia.classifier.method import Method, TrainingSet
from markovia.classifier.weighted import Weighted
from markovia.common.arrays import Array
from markovia.common.errors import InputError, OptionError
from markovia.common.threads import in_parallel, thread_count
from markovia.corpus import editing
from markovia.corpus.id_streams import of_strings
from markovia.corpus.settings import Settings
from markovia.corpus.token_counts import folding
from markovia.ngram import counting
from markovia.readers import training_data
from markovia.storage import container, model_file, saving
from markovia.text import splitting, tokenizers
from markovia.text.document import Document

Texts = Iterable[str | Document]

METHODS: dict[str, Any] = {"weighted": Weighted, "chains": Chains}
_ORDERS = {"weighted": (2, 4), "chains": (1, 3)}  # for words, and for characters
_PARAMETERS = ("method", "tokens", "order", "lowercase", "min_count", "seed")
_TINY = 5000  # characters: too few to spare the words that occur once
_PER_COUNT = 600_000  # characters of a label, for each further occurrence that a word needs
_BATCH_CHARACTERS = 1 << 24


class NotFitted(OptionError, AttributeError):
    """Also the errors that scikit-learn's own is."""


class Classifier:
    """Label texts. `method="chains"` is one smoothed chain for each label, and Bayes's rule.

    The default also learns from the labels how far to trust each transition. `tokens="word"` sets
    punctuation apart here. `order` and `min_count` suit the method and tokens unless given.
    """

    _origin: container.Origin | None

    def __init__(
        self,
        method: str = "weighted",
        *,
        tokens: Any = "word",
        order: int | None = None,
        lowercase: bool = True,
        min_count: int | None = None,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.tokens = tokens
        self.order = order
        self.lowercase = lowercase
        self.min_count = min_count
        self.seed = seed

    def fit(self, texts: Texts, labels: Iterable[Any] | None = None) -> Self:
        """Without `labels`, the texts must be `Document`s that have their own."""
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
        corpus = editing.learn_items(
            True, documents, self._settings(sum(len(one.text) for one in given), len(names))
        )
        sentences = np.concatenate(
            [np.diff(shard.texts.document_sentences) for shard in corpus.shards]
        )
        places = examples.places((examples.essence(one.text) for one in given), numbers, self.seed)
        for label in np.setdiff1d(numbers, numbers[sentences > 0]):
            raise InputError(f"Every text labelled {names[label]!r} is empty. Drop them.")
        stream = counting.joined_stream(corpus)
        if corpus.settings.min_count > 1:
            stream = folding(corpus)[stream]
        training_set = TrainingSet(
            corpus, stream, numbers.repeat(sentences), places.repeat(sentences), len(names)
        )
        self._method: Method = METHODS[self.method].fit(training_set)
        self.classes_, self._origin = classes, None
        return self

    def _settings(self, characters: int, labels: int) -> Settings:
        if self.method not in METHODS:
            raise OptionError(f"method must be {' or '.join(METHODS)}, not {self.method!r}.")
        tokens = "terms" if self.tokens == "word" else self.tokens
        order = _ORDERS[self.method][tokens == "char"] if self.order is None else self.order
        min_count = 1 if self.min_count is None else self.min_count
        if self.min_count is None and self.method == "chains" and characters > _TINY:
            min_count = 2 + (characters // labels // _PER_COUNT) * (tokens != "char")
        tokenizer = tokenizers.choose(tokens, self.lowercase, "document")
        return Settings(order, tokenizer, "document", min_count, "en").checked()

    def _fitted(self) -> Method:
        if not self.__sklearn_is_fitted__():
            raise NotFitted("This classifier has learned nothing yet. Call fit first.")
        return self._method

    def _stream(self, texts: list[str]) -> Array:
        """The texts' ids, with END only before and after each text."""
        corpus, splitter = self._fitted().corpus, splitting.splitter_for("document", "en")
        streamed = of_strings(corpus, splitter, texts)
        if streamed.counts.max() > 1:
            streamed = of_strings(corpus, splitter, list(map(_learned_part, texts)))
        return self._method.as_learned(streamed.stream)

    def decision_function(self, texts: Texts) -> Array:
        """Log odds: of the second of two labels, or else of each, but for a constant."""
        scores = self._scores(texts)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _scores(self, texts: Texts) -> Array:
        method = self._fitted()
        batches = _batches(examples.plain(texts))
        found = in_parallel(
            "Labelling", lambda batch: method.scores(self._stream(batch)), batches, few=True
        )
        return np.concatenate([np.zeros((0, len(self.classes_))), *found])

    def predict_proba(self, texts: Texts) -> Array:
        """A row for each text, with a column for each of `classes_`."""
        scores = self._scores(texts)
        return softmax(scores, axis=1) if len(scores) else scores

    def predict(self, texts: Texts) -> Array:
        best = self._scores(texts).argmax(axis=1)
        return self.classes_[best]

    def score(self, texts: Texts, labels: Iterable[Any]) -> float:
        """The share of texts that get their label."""
        return float(np.mean(self.predict(texts) == np.array(list(labels))))

    def explain(
        self, text: str | Document, label: Any = None, *, allow_private: bool = False
    ) -> explanation.Explanation:
        """The phrases for and against a label, by default the predicted one, beside its rival.

        If the training texts are private, a phrase's `examples` need `allow_private`.
        """
        [odds], [text], names = (
            self.predict_proba([text]),
            examples.plain([text]),
            self.classes_.tolist(),
        )
        if label is not None and label not in names:
            raise OptionError(f"There is no label {label!r}. The labels are {names!r:.200}.")
        number = int(odds.argmax()) if label is None else names.index(label)
        text = _learned_part(text)
        return explanation.explain(
            self._method, text, self._stream([text]), names, odds, number, allow_private
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which `markovia.load` opens. It holds the training texts."""
        self._origin = saving.save(path, self._packed(), self._fitted().corpus.is_private)

    def _packed(self) -> container.Packed:
        method = self._fitted()
        description, arrays = model_file.pack_corpus(method.corpus)
        parameters = self.get_params() | {
            "tokens": self.tokens if isinstance(self.tokens, str) else None
        }
        parameters = {
            n: v.item() if isinstance(v, np.generic) else v for n, v in parameters.items()
        }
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
        corpus = model_file.unpack_corpus(description, arrays)
        found = cls(**description["parameters"])
        found.tokens = found.tokens or getattr(corpus.settings.tokenizer, "pattern", None)
        own = {name[7:]: one for name, one in arrays.items() if name.startswith("method.")}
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
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self, **parameters: Any) -> Self:
        for name in parameters.keys() - _PARAMETERS:
            raise OptionError(f"There is no parameter {name!r}. Try: {', '.join(_PARAMETERS)}.")
        vars(self).update(parameters)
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
        usual = Classifier().get_params()
        given = (f"{name}={one!r}" for name, one in self.get_params().items() if one != usual[name])
        return f"Classifier({', '.join(given)})"


def _learned_part(text: str) -> str:
    """A text without what learning leaves out, such as the licences of the books in it."""
    return "\n".join(splitting.split_text(text, "document", "en"))


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """As few as keep the threads busy, because each tokenizes its distinct words afresh."""
    characters = sum(map(len, texts))
    count = max(characters // _BATCH_CHARACTERS + 1, min(thread_count(), characters >> 16))
    size = -(-len(texts) // count) or 1
    return (texts[at : at + size] for at in range(0, len(texts), size))
