"""What a model has learned: its size, its words, and how each order would fare."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from markovia.common.lazy import derived
from markovia.common.progress import report
from markovia.common.seeds import seed_bits
from markovia.kernels.random_walks import chance_of, derive_seed
from markovia.kernels.types import FIRST_WORD, START
from markovia.ngram.contents import ModelContents
from markovia.text.markers import Token

_MOST_COPIES = 0.5  # of the walks, at an order that is worth recommending
_SIZES = (
    (20_000, "small: about 20,000 tokens is a minimum, and 100,000 is good"),
    (100_000, "usable; 100,000 tokens would be good"),
    (500_000, "good; higher orders need about 500,000 tokens"),
    (math.inf, "large enough for higher orders"),
)


class Histogram(Mapping[Token, float]):
    """Each token's count, commonest first. One that `is_private` is drawn only by consent."""

    def __init__(self, counts: list[tuple[Token, float]], is_private: bool = False) -> None:
        self.pairs = counts
        self.is_private = is_private
        self._totals = list(accumulate(count for _, count in counts))
        self.total = self._totals[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Histogram, (self.pairs, self.is_private)

    @derived
    def _counts(self) -> dict[Token, float]:
        return dict(self.pairs)

    def __getitem__(self, token: Token) -> float:
        return self._counts[token]

    def __iter__(self) -> Iterator[Token]:
        return (token for token, _ in self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        if self.is_private:  # a notebook stores this text
            return f"<Histogram of {len(self):,} keys, from private messages>"
        return f"<Histogram of {len(self):,} keys: {dict(self.pairs[:5])}>"

    def share(self, token: Token) -> float:
        return self.get(token, 0) / self.total

    def draw(self, *, uniform: bool = False, seed: int | None = None) -> Token:
        """A token, by its frequency or with the same chance for each."""
        chance = chance_of(derive_seed(seed_bits(seed), 0))
        at = int(chance * len(self)) if uniform else bisect_right(self._totals, chance * self.total)
        return self.pairs[at][0]

    def to_svg(self, top: int = 20, *, allow_private: bool = False) -> str:
        """A bar chart of the `top` commonest tokens."""
        from markovia.views import summaries

        return summaries.histogram_svg(self, top, allow_private)

    def _repr_svg_(self) -> str | None:
        """Given None, Jupyter shows the repr instead."""
        return None if self.is_private else self.to_svg()


class OrderStats(NamedTuple):
    order: int
    states: int
    single_follower: float  # the share of states that leave no choice
    copies: float  # the share of walks that the copy guard would reject, from a seeded sample


class Stats:
    """The sizes are at hand. The histogram and the orders are worked out when asked for."""

    def __init__(
        self, contents: ModelContents, copy_rate: Callable[[ModelContents], float]
    ) -> None:
        self._copy_rate = copy_rate
        self._contents = contents
        corpus = contents.corpus
        self.order = corpus.settings.order
        self.tokenizer = str(corpus.settings.tokenizer)
        self.documents = corpus.documents
        self.sentences = corpus.sentences
        self.tokens = corpus.tokens
        self.keys = len(corpus.vocabulary) - FIRST_WORD  # distinct tokens
        if corpus.is_empty:
            self.states = self.transitions = 0
        elif contents.has_counts:
            self.states, self.transitions = (
                len(contents.chain[0]) - 1,
                len(contents.chain[0].targets),
            )
        else:
            self.states, self.transitions = (
                len(contents.ngrams[0].backoffs),
                len(contents.ngrams[0].words),
            )
        self.splits = dict(corpus.split_counts)  # how many sentences each kind of split made
        self.parts = {part.name: part.weight for part in corpus.parts if part.name}

    def sizes(self) -> dict[str, Any]:
        return {n: v for n, v in vars(self).items() if n[0] != "_" and not hasattr(Stats, n)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stats) and self.sizes() == other.sizes()

    def __repr__(self) -> str:
        return f"Stats({', '.join(f'{name}={value!r}' for name, value in self.sizes().items())})"

    @property
    def verdict(self) -> str:
        """Whether there is enough text."""
        return next(verdict for below, verdict in _SIZES if self.tokens < below)

    @derived
    def histogram(self) -> Histogram:
        import numpy as np

        from markovia.corpus.token_counts import token_counts

        corpus = self._contents.corpus
        if corpus.has_text and not corpus.is_empty:
            counts = token_counts(corpus)
        else:  # this says so if there is no chain to count from
            table = self._contents.walkable
            counts = np.bincount(table.labels(), table.visits(), len(corpus.vocabulary))
        ids = FIRST_WORD + np.argsort(-counts[FIRST_WORD:], kind="stable")
        tokens = map(corpus.vocabulary.token, ids.tolist())
        return Histogram(list(zip(tokens, counts[ids].tolist(), strict=True)), corpus.is_private)

    @derived
    def orders(self) -> list[OrderStats]:
        """Orders 1 to 5. Empty for a model without its text."""
        if self._contents.corpus.is_empty or not self._contents.corpus.has_text:
            return []
        return [self._at(order) for order in range(1, 6)]

    @property
    def recommended_order(self) -> int:
        """The highest at which most walks are new."""
        fresh = (one.order for one in self.orders if one.copies <= _MOST_COPIES)
        return max(fresh, default=1 if self.orders else self.order)

    def _at(self, order: int) -> OrderStats:
        import numpy as np

        report("Trying orders", order, 5)
        corpus, contents = self._contents.corpus, self._contents
        if order != self.order:
            contents = ModelContents(corpus.with_settings(corpus.settings._replace(order=order)))
        degrees = np.diff(contents.chain[0].firsts())[START:]
        return OrderStats(
            order, len(degrees), float((degrees == 1).mean()), self._copy_rate(contents)
        )
