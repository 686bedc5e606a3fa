"""The result of `Model.stats`: sizes, token counts, and how well each order would do."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from markovia.common.lazy import derived
from markovia.common.privacy import need_consent
from markovia.common.progress import report
from markovia.common.seeds import seed_bits
from markovia.kernels.random_walks import chance_of, derive_seed
from markovia.kernels.types import FIRST_WORD, START
from markovia.ngram.contents import ModelContents
from markovia.text.markers import Token

_MOST_COPIES = 0.5  # the largest share of copies at an order that is recommended
_VERDICTS = (
    (20_000, "small: about 20,000 tokens is a minimum, and 100,000 is good"),
    (100_000, "usable; 100,000 tokens would be good"),
    (500_000, "good; higher orders need about 500,000 tokens"),
    (math.inf, "large enough for higher orders"),
)


class Histogram(Mapping[Token, float]):
    """How often each token occurs. It acts as a dict, with the commonest token first.

    Attributes:
        pairs: Each token with its count, commonest first.
        total: The sum of the counts.
        is_private: Whether the model learned private documents, so that `to_svg` needs consent.
    """

    pairs: list[tuple[Token, float]]
    total: float
    is_private: bool

    def __init__(self, counts: list[tuple[Token, float]], is_private: bool = False) -> None:
        self.pairs = counts
        self.is_private = is_private
        self._totals = list(accumulate(count for _, count in counts))
        self.total = self._totals[-1]

    @cached_property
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
        """Give a token's count as a share of the total.

        Args:
            token: The token. If it was never learned, its share is 0.
        """
        return self.get(token, 0) / self.total

    def draw(self, *, uniform: bool = False, seed: int | None = None) -> Token:
        """Pick a random token, with a probability in proportion to its count.

        Args:
            uniform: Give every distinct token the same probability instead.
            seed: The same seed always gives the same token.
        """
        chance = chance_of(derive_seed(seed_bits(seed), 0))
        at = int(chance * len(self)) if uniform else bisect_right(self._totals, chance * self.total)
        return self.pairs[at][0]

    def _commonest(self, top: int, allow_private: bool) -> list[dict[str, Any]]:
        """List the `top` commonest tokens with their counts and shares, for display.

        All views go through here, so none can show a private model's tokens without consent.
        """
        need_consent(self.is_private, allow_private, "show")
        return [
            {"token": token, "count": count, "share": count / self.total}
            for token, count in self.pairs[:top]
        ]

    def to_svg(self, top: int = 20, *, allow_private: bool = False) -> str:
        """Draw the commonest tokens as a bar chart.

        Args:
            top: The number of tokens to show.
            allow_private: Draw them even if the model learned private documents.
        """
        from markovia.views.summaries import histogram_svg

        return histogram_svg(self._commonest(max(top, 1), allow_private), self.total, len(self))

    def _repr_svg_(self) -> str | None:
        """Draw the chart for Jupyter. A private model gives None, so Jupyter shows the repr."""
        return None if self.is_private else self.to_svg()


class OrderStats(NamedTuple):
    """What the chain would be like at one order.

    Attributes:
        order: The number of tokens of context.
        states: The number of states.
        single_follower: The share of states that have only one possible next token.
        copies: The share of a seeded sample of sentences that the copy guard would reject.
    """

    order: int
    states: int
    single_follower: float
    copies: float


class Stats:
    """A description of what a model learned. `Model.stats` makes one.

    Attributes:
        order: The number of tokens of context.
        tokenizer: The kind of tokens, such as "word".
        documents: The number of documents learned.
        sentences: The number of sentences, or of whatever else runs from START to END.
        tokens: The number of tokens learned.
        keys: The number of distinct tokens.
        states: The number of states in the chain.
        transitions: The number of distinct transitions in the chain.
        splits: For each kind of split, such as "line", the number of sentences that it made.
        parts: The name and the share of each corpus in a mix.
    """

    order: int
    tokenizer: str
    documents: int
    sentences: int
    tokens: int
    keys: int
    states: int
    transitions: int
    splits: dict[str, int]
    parts: dict[str, float]

    def __init__(
        self, contents: ModelContents, copy_rate: Callable[[ModelContents], float]
    ) -> None:
        self._contents, self._copy_rate = contents, copy_rate
        corpus = contents.corpus
        self.order = corpus.settings.order
        self.tokenizer = str(corpus.settings.tokenizer)
        self.documents = corpus.documents
        self.sentences = corpus.sentences
        self.tokens = corpus.tokens
        self.keys = len(corpus.vocabulary) - FIRST_WORD
        if corpus.is_empty:
            self.states = self.transitions = 0
        elif contents.has_counts:
            table = contents.chain.table
            self.states, self.transitions = len(table) - 1, len(table.targets)
        else:
            ngrams = contents.ngrams[0]
            self.states, self.transitions = len(ngrams.backoffs), len(ngrams.words)
        self.splits = dict(corpus.split_counts)
        self.parts = {part.name: part.weight for part in corpus.parts if part.name}

    @property
    def longest_sentence(self) -> int:
        """The number of tokens in the longest sentence that was learned."""
        return self._contents.corpus.longest

    def sizes(self) -> dict[str, Any]:
        """Give the attributes from `order` to `parts` as a dict. They cost nothing to get."""
        return {name: getattr(self, name) for name in Stats.__annotations__}

    def to_dict(self, top: int = 12, *, allow_private: bool = False) -> dict[str, Any]:
        """Give everything as plain data, as `markovia stats --json` prints it.

        Args:
            top: The number of commonest tokens to give. With 0, nothing private is given.
            allow_private: Give the tokens even if the model learned private documents.
        """
        if not self.tokens:
            return self.sizes()
        return self.sizes() | {
            "histogram": self.histogram._commonest(top, allow_private) if top else [],
            "orders": [one._asdict() for one in self.orders],
            "recommended_order": self.recommended_order,
            "verdict": self.verdict,
        }

    def _repr_html_(self) -> str:
        from markovia.views.summaries import stats_html

        is_drawn = self.tokens and not self._contents.corpus.is_private
        picture = self.histogram.to_svg(8) if is_drawn else ""
        return stats_html(self.sizes() | {"verdict": self.verdict}, picture)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stats) and self.sizes() == other.sizes()

    def __repr__(self) -> str:
        return f"Stats({', '.join(f'{name}={value!r}' for name, value in self.sizes().items())})"

    @property
    def verdict(self) -> str:
        """A few words on whether the model has learned enough text."""
        return next(verdict for below, verdict in _VERDICTS if self.tokens < below)

    @derived
    def histogram(self) -> Histogram:
        """How often each token occurs."""
        import numpy as np

        from markovia.corpus.token_counts import token_counts

        corpus = self._contents.corpus
        if corpus.has_text and not corpus.is_empty:
            counts = token_counts(corpus)
        else:  # `walkable` raises a clear error if there is no chain to count from
            table = self._contents.walkable
            counts = np.bincount(table.labels(), table.visits(), len(corpus.vocabulary))
        ids = FIRST_WORD + np.argsort(-counts[FIRST_WORD:], kind="stable")
        tokens = map(corpus.vocabulary.token, ids.tolist())
        return Histogram(list(zip(tokens, counts[ids].tolist(), strict=True)), corpus.is_private)

    @derived
    def orders(self) -> list[OrderStats]:
        """What the chain would be like at orders 1 to 5. It is empty if the model has no text."""
        if self._contents.corpus.is_empty or not self._contents.corpus.has_text:
            return []
        return [self._try_order(order) for order in range(1, 6)]

    @property
    def recommended_order(self) -> int:
        """The highest order at which at least half of the sampled sentences pass the copy guard."""
        fresh = (one.order for one in self.orders if one.copies <= _MOST_COPIES)
        return max(fresh, default=1 if self.orders else self.order)

    def _try_order(self, order: int) -> OrderStats:
        import numpy as np

        report("Trying orders", order, 5)
        corpus, contents = self._contents.corpus, self._contents
        if order != self.order:
            contents = ModelContents(corpus.with_settings(corpus.settings._replace(order=order)))
        degrees = np.diff(contents.chain.table.firsts())[START:]
        return OrderStats(
            order, len(degrees), float((degrees == 1).mean()), self._copy_rate(contents)
        )
