"""What `score` and `score_many` give."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from markovia.text.markers import Token

if TYPE_CHECKING:
    from markovia.common.arrays import Array


class ScoreStep(NamedTuple):
    """One token, or END. `matched` is the length of the context that it was found after."""

    context: tuple[Token, ...]
    token: Token
    probability: float
    matched: int
    unknown: bool
    start: int  # in the score's text
    end: int

    @property
    def surprise(self) -> float:
        """In bits."""
        return -math.log2(self.probability) + 0.0 if self.probability else math.inf


def perplexity_of(log_prob: float, size: int) -> float:
    if not size:
        return math.nan
    return math.exp(-log_prob / size) if log_prob > -709 * size else math.inf


class Score:
    """`log_prob` is a natural log. `size` counts the steps: each token and each END."""

    __slots__ = "_asked", "_explain", "_explained", "log_prob", "size"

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
        self._explained: tuple[str, list[ScoreStep]] | None = None

    @property
    def probability(self) -> float:
        return math.exp(self.log_prob)

    @property
    def perplexity(self) -> float:
        return perplexity_of(self.log_prob, self.size)

    @property
    def text(self) -> str:
        return self._explanation()[0]

    @property
    def steps(self) -> list[ScoreStep]:
        return self._explanation()[1]

    def _explanation(self) -> tuple[str, list[ScoreStep]]:
        self._explained = self._explained or self._explain(self._asked)
        return self._explained

    def __reduce__(self) -> tuple[Any, ...]:
        return Score, (self.log_prob, self.size, self._explanation(), tuple)

    def __repr__(self) -> str:
        return f"<Score: log_prob {self.log_prob:.6g}, perplexity {self.perplexity:.6g}>"


class Scores:
    """Each text's natural log probability and number of steps, as arrays."""

    def __init__(self, log_probs: Array, sizes: Array) -> None:
        self.log_probs = log_probs
        self.sizes = sizes

    @classmethod
    def joined(cls, batches: Iterable[Scores]) -> Scores:
        import numpy as np

        batches = [cls(np.zeros(0), np.zeros(0, np.int64)), *batches]
        return cls(
            np.concatenate([batch.log_probs for batch in batches]),
            np.concatenate([batch.sizes for batch in batches]),
        )

    @property
    def perplexity(self) -> float:
        """Over all the steps of all the texts."""
        return perplexity_of(float(self.log_probs.sum()), int(self.sizes.sum()))

    @property
    def perplexities(self) -> Array:
        import numpy as np

        with np.errstate(over="ignore"):
            perplexities: Array = np.exp(-self.log_probs / self.sizes)
        return perplexities

    def __len__(self) -> int:
        return len(self.log_probs)

    def __repr__(self) -> str:
        return f"<Scores of {len(self):,} texts: perplexity {self.perplexity:.6g}>"
