"""Explain why a text got its label, as a weight for each of its phrases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from markovia.classifier.method import Method
from markovia.common.arrays import Array
from markovia.common.privacy import need_consent
from markovia.corpus.corpus import Corpus
from markovia.corpus.sources import Source
from markovia.kernels.types import END
from markovia.ngram.trace import passage_of
from markovia.views.wording import one_line

if TYPE_CHECKING:
    from rich.table import Table

_EXAMPLES = 3
_MOST_LOOKED_AT = 5000  # occurrences of a phrase, in the search for examples


class Evidence:
    """A phrase of a text, and how much it counted for or against the label.

    Attributes:
        text: The phrase, with START or END if it includes the text's beginning or end.
        weight: What it adds to the log odds. It is positive if the phrase favours the label.
    """

    text: str
    weight: float

    def __init__(self, text: str, weight: float, find: Callable[[], list[Source]]) -> None:
        self.text = text
        self.weight = weight
        self._find = find

    @cached_property
    def examples(self) -> list[Source]:
        """A few places where the phrase occurs in training texts of the label that it favours."""
        return self._find()

    def __repr__(self) -> str:
        return f"<Evidence {self.text!r}: {self.weight:+.3f}>"


class Explanation(NamedTuple):
    """Why a classifier prefers one label to another for a text. `Classifier.explain` makes one.

    Attributes:
        label: The label that is explained.
        rival: The likeliest of the other labels.
        probability: The probability of `label`.
        log_odds: The log odds of `label` against `rival`: `bias` plus the weights of `evidence`.
        bias: The part of the log odds that no phrase accounts for.
        evidence: The text's phrases, those that count the most first.
    """

    label: Any
    rival: Any
    probability: float
    log_odds: float
    bias: float
    evidence: list[Evidence]

    @property
    def toward(self) -> list[Evidence]:
        """The evidence for the label."""
        return [one for one in self.evidence if one.weight > 0]

    @property
    def against(self) -> list[Evidence]:
        """The evidence for its rival."""
        return [one for one in self.evidence if one.weight < 0]

    def to_dict(self, top: int = 5) -> dict[str, Any]:
        """Give the attributes as plain data, as `markovia classifier predict --json` does.

        Args:
            top: Twice this many phrases have their examples quoted.
        """
        records = [_record(one, rank < 2 * top) for rank, one in enumerate(self.evidence)]
        return self._asdict() | {"evidence": records}

    def to_table(self, top: int = 5) -> Table:
        """Give the phrases that count the most, each with an example, for Rich to print.

        Args:
            top: The most phrases to show for the label, and the most against it.
        """
        from markovia.views.labels import explanation_table

        shown = self.toward[:top] + self.against[:top][::-1]
        return explanation_table(self.to_dict(0), [_record(one, True) for one in shown])


def _record(evidence: Evidence, with_examples: bool) -> dict[str, Any]:
    record = {"text": evidence.text, "weight": evidence.weight}
    if with_examples:
        record["examples"] = list(map(_quoted, evidence.examples))
    return record


def _quoted(source: Source) -> str:
    return one_line("{}[{}]{}".format(*passage_of(source).split(28)))


def _examples(corpus: Corpus, allow_private: bool, ids: list[int], label: Any) -> list[Source]:
    need_consent(corpus.is_private, allow_private, "quote")
    sources = islice(corpus.tracer.sources(ids) if any(ids) else [], _MOST_LOOKED_AT)
    return list(islice((one for one in sources if one.details.label == label), _EXAMPLES))


def explain(
    method: Method,
    text: str,
    classes: list[Any],
    probabilities: Array,
    label: int,
    allow_private: bool,
) -> Explanation:
    """Explain `classes[label]` for a text, given the probability of each class."""
    rival = next(int(other) for other in (-probabilities).argsort(kind="stable") if other != label)
    tokenizer, stream = method.corpus.settings.tokenizer, method.ids_of([text])
    tokens = ["", *tokenizer.tokens(text), ""]  # in step with the stream, which has two ENDs
    biases, contributions = method.contributions(stream)
    weights: dict[tuple[str, tuple[int, ...]], float] = defaultdict(float)
    for start, end, scores in contributions:
        ids = tuple(stream[start:end].tolist())
        words = tokenizer.join(filter(None, tokens[start:end]))
        parts = ["START" if start == 0 else "", words, "END" if ids[-1] == END else ""]
        weights[" ".join(filter(None, parts)), ids] += float(scores[label] - scores[rival])
    evidence = []
    for (phrase, ids), weight in sorted(weights.items(), key=lambda item: -abs(item[1])):
        favoured = classes[label if weight > 0 else rival]
        find = partial(_examples, method.corpus, allow_private, list(ids), favoured)
        evidence.append(Evidence(phrase, weight, find))
    bias = float(biases[label] - biases[rival])
    total = bias + sum(weights.values())
    return Explanation(
        classes[label], classes[rival], float(probabilities[label]), total, bias, evidence
    )
