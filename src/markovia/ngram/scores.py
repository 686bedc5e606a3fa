"""The results of `Model.score` and `Model.score_many`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from markovia.text.markers import Token
from markovia.views.wording import surprise

if TYPE_CHECKING:
    from markovia.common.arrays import Array


class ScoreStep(NamedTuple):
    """How probable one token of a scored text was.

    Attributes:
        context: The tokens before it.
        token: The token, or END.
        probability: The probability of the token, given the context.
        matched: The length of the longest end of the context that the token was learned after.
        unknown: Whether the model has no such token.
        start: Where the token begins in `Score.text`.
        end: Where the token ends in `Score.text`.
    """

    context: tuple[Token, ...]
    token: Token
    probability: float
    matched: int
    unknown: bool
    start: int
    end: int

    @property
    def surprise(self) -> float:
        """The surprisal in bits, which is -log2 of the probability."""
        return surprise(self.probability)


def perplexity_of(log_prob: float, size: int) -> float:
    """Return exp(-log_prob / size), the perplexity of `size` tokens, or inf if that overflows."""
    if not size:
        return math.nan
    return math.exp(-log_prob / size) if log_prob > -709 * size else math.inf


class Score:
    """How probable a text is under a model. `Model.score` makes one.

    Attributes:
        log_prob: The natural log of the text's probability, or -inf if it is impossible.
        size: The number of steps: one for each token, and one for the END of each sentence.
    """

    log_prob: float
    size: int

    def __init__(
        self,
        log_prob: float,
        size: int,
        asked: Any,
        explain: Callable[[Any], tuple[str, list[ScoreStep]]],
    ) -> None:
        self.log_prob = log_prob
        self.size = size
        self._asked = asked
        self._explain = explain

    @property
    def probability(self) -> float:
        """The text's probability. For a long text it rounds to 0, so prefer `log_prob`."""
        return math.exp(self.log_prob)

    @property
    def perplexity(self) -> float:
        """The inverse of the probability per step. Lower means more like the training text."""
        return perplexity_of(self.log_prob, self.size)

    @property
    def text(self) -> str:
        """The text that was scored. A list of tokens is given as it is printed."""
        return self._explanation[0]

    @property
    def steps(self) -> list[ScoreStep]:
        """The probability of each token and of each END, in order."""
        return self._explanation[1]

    def to_dict(self) -> dict[str, Any]:
        """Give the text, `log_prob`, the perplexity and the steps as plain data."""
        totals = {"text": self.text, "log_prob": self.log_prob, "perplexity": self.perplexity}
        return totals | {"steps": [step._asdict() for step in self.steps]}

    @cached_property
    def _explanation(self) -> tuple[str, list[ScoreStep]]:
        """The text and its steps, which cost more than the totals and are seldom needed."""
        return self._explain(self._asked)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the steps themselves, and not the model that could work them out."""
        return Score, (self.log_prob, self.size, self._explanation, tuple)

    def __repr__(self) -> str:
        return f"<Score: log_prob {self.log_prob:.6g}, perplexity {self.perplexity:.6g}>"


class Scores:
    """The scores of many texts, as NumPy arrays. `Model.score_many` makes one.

    Attributes:
        log_probs: The natural log of each text's probability.
        sizes: The number of steps in each text.
    """

    log_probs: Array
    sizes: Array

    def __init__(self, log_probs: Array, sizes: Array) -> None:
        self.log_probs = log_probs
        self.sizes = sizes

    @classmethod
    def joined(cls, batches: Iterable[Scores]) -> Scores:
        """Join the scores of several batches into one.

        Args:
            batches: The batches, as `Model.score_batches` yields them.
        """
        import numpy as np

        batches = [cls(np.zeros(0), np.zeros(0, np.int64)), *batches]
        return cls(
            np.concatenate([batch.log_probs for batch in batches]),
            np.concatenate([batch.sizes for batch in batches]),
        )

    @property
    def perplexity(self) -> float:
        """The perplexity of all the texts together."""
        return perplexity_of(float(self.log_probs.sum()), int(self.sizes.sum()))

    @property
    def perplexities(self) -> Array:
        """The perplexity of each text."""
        import numpy as np

        with np.errstate(over="ignore"):
            perplexities: Array = np.exp(-self.log_probs / self.sizes)
        return perplexities

    def __len__(self) -> int:
        return len(self.log_probs)

    def __repr__(self) -> str:
        return f"<Scores of {len(self):,} texts: perplexity {self.perplexity:.6g}>"
