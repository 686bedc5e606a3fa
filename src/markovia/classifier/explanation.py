"""Why a text got its label."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from markovia.classifier.method import Method
from markovia.common.arrays import Array
from markovia.common.privacy import need_consent
from markovia.corpus.corpus import Corpus
from markovia.corpus.sources import Source
from markovia.kernels.types import END

_EXAMPLES = 3
_MOST_LOOKED_AT = 5000  # occurrences


class Evidence:
    """A phrase of the text. Its `weight` is positive if it pushed toward the label."""

    def __init__(
        self,
        text: str,
        weight: float,
        ids: list[int],
        side: Any,
        corpus: Corpus,
        allow_private: bool,
    ) -> None:
        self.text = text
        self.weight = weight
        self._ids, self._side, self._corpus = ids, side, corpus
        self._allow_private = allow_private

    @cached_property
    def examples(self) -> list[Source]:
        """A few places where it stands in training texts of the label that it pushed toward."""
        need_consent(self._corpus.is_private, self._allow_private, "quote")
        sources = self._corpus.tracer.sources(self._ids) if any(self._ids) else []
        looked_at = islice(sources, _MOST_LOOKED_AT)
        return list(
            islice((one for one in looked_at if one.details.label == self._side), _EXAMPLES)
        )

    def __repr__(self) -> str:
        return f"<Evidence {self.text!r}: {self.weight:+.3f}>"


class Explanation(NamedTuple):
    """`log_odds`, of the label against its rival, is `bias` plus all the evidence's weights."""

    label: Any
    rival: Any
    probability: float
    log_odds: float
    bias: float
    evidence: list[Evidence]  # the weightiest first

    @property
    def toward(self) -> list[Evidence]:
        return [one for one in self.evidence if one.weight > 0]

    @property
    def against(self) -> list[Evidence]:
        return [one for one in self.evidence if one.weight < 0]


def explain(
    method: Method,
    text: str,
    stream: Array,
    classes: Sequence[Any],
    odds: Array,
    label: int,
    allow_private: bool,
) -> Explanation:
    rival = next(int(other) for other in (-odds).argsort(kind="stable") if other != label)
    tokenizer = method.corpus.settings.tokenizer
    tokens = ["", *tokenizer.tokens(text), ""]
    biases, contributions = method.contributions(stream)
    weights: dict[tuple[str, tuple[int, ...]], float] = {}
    for start, end, scores in contributions:
        ids = tuple(stream[start:end].tolist())
        words = tokenizer.join(filter(None, tokens[start:end]))
        shown = " ".join(
            filter(None, ["START" if start == 0 else "", words, "END" * (ids[-1] == END)])
        )
        weights[shown, ids] = weights.get((shown, ids), 0) + float(scores[label] - scores[rival])
    evidence = [
        Evidence(
            shown,
            weight,
            list(ids),
            classes[label if weight > 0 else rival],
            method.corpus,
            allow_private,
        )
        for (shown, ids), weight in sorted(weights.items(), key=lambda item: -abs(item[1]))
    ]
    bias = float(biases[label] - biases[rival])
    total = bias + sum(weights.values())
    return Explanation(classes[label], classes[rival], float(odds[label]), total, bias, evidence)
