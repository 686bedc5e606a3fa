"""Score with the plain chain, in which a step that was never learned is impossible."""

from __future__ import annotations

from markovia.corpus.corpus import unknown_share
from markovia.corpus.query_splitting import QuerySplitter
from markovia.kernels.token_probabilities import Scorer
from markovia.kernels.types import END, FIRST_WORD, START, UNKNOWN
from markovia.ngram.plain_chain import PlainChain
from markovia.ngram.scoring import Scoring
from markovia.text.markers import Token


class UnsmoothedScoring(Scoring):
    def __init__(self, splitter: QuerySplitter, chain: PlainChain) -> None:
        self._chain = chain
        self._table = chain.table
        has_rare_words = splitter.corpus.settings.min_count > 1
        rare_words = bytes(chain.learned[FIRST_WORD:]).count(0) if has_rare_words else 0
        super().__init__(splitter, rare_words)

    def new_scorer(self) -> Scorer:
        return self._chain.new_scorer(unknown_share(self.rare_words))

    def knows(self, token: int) -> bool:
        return token != UNKNOWN and (not self.rare_words or bool(self._chain.learned[token]))

    def _state(self, ids: list[int]) -> int | None:
        """The state reached by a sentence that begins with `ids`, or None if there is none."""
        context = ([START] * self.order + ids[-self.order :])[-self.order :]
        return self._table.state_after([t if self.knows(t) else UNKNOWN for t in context])

    def weigh(self, ids: list[int]) -> list[tuple[float, int]]:
        """Return (probability, tokens of context used) for each token of a sentence, and END.

        The kernel gives 0 to every step after an impossible one, so those are looked up here.
        """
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
