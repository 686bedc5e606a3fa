"""The probabilities of the chain itself: what was never learned is impossible."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from markovia.corpus.corpus import Corpus, unknown_share
from markovia.corpus.cutting import QuerySplitter
from markovia.kernels.token_probabilities import Scorer
from markovia.kernels.types import END, FIRST_WORD, START, UNKNOWN
from markovia.ngram.scoring import Scoring
from markovia.ngram.transitions import TransitionTable
from markovia.text.markers import Token


def learned_flags(table: TransitionTable, size: int) -> memoryview:
    """Flags for the ids below `size` that a chain tells apart; the rest count as UNKNOWN."""
    import numpy as np

    flags = np.zeros(size, np.uint8)
    flags[table.labels()] = 1
    flags[[END, UNKNOWN]] = 1
    return flags.data


def cutter_for(corpus: Corpus, get_table: Callable[[], TransitionTable] | None) -> QuerySplitter:
    """A cutter that tries cuts on a chain, if there is one. It asks for the chain only then."""
    if get_table is None:
        return QuerySplitter(corpus, None)

    @cache
    def learned() -> memoryview:
        if corpus.settings.min_count == 1:
            return memoryview(b"")
        return learned_flags(get_table(), len(corpus.vocabulary))

    return QuerySplitter(
        corpus, lambda: Scorer(None, get_table().graph, learned(), corpus.settings.order)
    )


class Plain(Scoring):
    """`learned` flags the ids that reach `min_count`. It is empty if all do."""

    def __init__(self, cutter: QuerySplitter, table: TransitionTable, learned: memoryview) -> None:
        self._table = table
        self._learned = learned
        super().__init__(cutter)

    def new_scorer(self) -> Scorer:
        share = unknown_share(self.rare_words)
        return Scorer(None, self._table.graph, self._learned, self.order, share)

    def _count_rare_words(self) -> int:
        return bytes(self._learned[FIRST_WORD:]).count(0)

    def knows(self, token: int) -> bool:
        return token != UNKNOWN and (not self._learned or bool(self._learned[token]))

    def _state(self, ids: list[int]) -> int | None:
        context = ([START] * self.order + ids[-self.order :])[-self.order :]
        return self._table.state_after([t if self.knows(t) else UNKNOWN for t in context])

    def weigh(self, ids: list[int]) -> list[tuple[float, int]]:
        """The walk stops at the first impossible step, so later contexts are looked up."""
        graph = self._table.graph
        probabilities = [probability for probability, _ in super().weigh(ids)]
        if 0 in probabilities:
            tokens = [*(token if self.knows(token) else UNKNOWN for token in ids), END]
            for at in range(probabilities.index(0) + 1, len(tokens)):
                state = self._state(tokens[max(0, at - self.order) : at])
                if state is not None and (edge := graph.find(state, tokens[at])) >= 0:
                    probabilities[at] = graph.probability(state, edge)
                    if tokens[at] == UNKNOWN:
                        probabilities[at] *= unknown_share(self.rare_words)
        return [(p, min(self.order, at + 1) if p else 0) for at, p in enumerate(probabilities)]

    def followers(self, ids: list[int], top: int | None) -> dict[Token, float]:
        table, state = self._table, self._state(ids)
        if state is None:
            return {}
        odds = [(-table.graph.probability(state, edge), edge) for edge in table.edges(state)]
        token = self.vocabulary.token
        return {token(table.label(table.targets[edge])): -odd for odd, edge in sorted(odds)[:top]}
