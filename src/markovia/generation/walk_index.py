"""The chain in the forms that generation needs: forward, backward, and indexed by token.

Each form is derived when it is first used.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from markovia.common.lazy import derived
from markovia.kernels.phrase_paths import Paths
from markovia.kernels.types import END, FIRST_WORD, START
from markovia.ngram.contents import ModelContents
from markovia.ngram.transitions import TransitionTable, sort_with_places
from markovia.text.matching import Matcher

if TYPE_CHECKING:
    from markovia.generation.seam_index import SeamIndex

_MOST_EDGE_MARKS = 4  # punctuation tokens between a phrase and its sentence's edge
_MOST_STATES = 4_000_000  # in all the paths of a phrase; beyond it, a sample of the paths is kept


class WalkIndex:
    def __init__(self, contents: ModelContents) -> None:
        self.contents = contents
        self.corpus = contents.corpus
        self.vocabulary = contents.corpus.vocabulary
        self.matcher = Matcher(self.vocabulary)
        self._tempered = lru_cache(4)(TransitionTable.tempered)

    @derived
    def forward(self) -> TransitionTable:
        return self.contents.walkable

    @derived
    def backward(self) -> TransitionTable:
        return self.forward.reversed()

    @derived
    def seams(self) -> SeamIndex:
        from markovia.generation.seam_index import SeamIndex

        return SeamIndex(self.contents)

    def at_temperature(self, table: TransitionTable, temperature: float) -> TransitionTable:
        return table if temperature == 1 else self._tempered(table, temperature)

    @derived
    def _by_label(self) -> tuple[memoryview, memoryview, memoryview[float]]:
        """An index from each token to the states that end in it, as (firsts, states, visits).

        Token t has states[firsts[t] : firsts[t + 1]]. `visits` has each one's total edge weight.
        """
        import numpy as np

        labels, states = sort_with_places(self.forward.labels())
        firsts = labels.searchsorted(np.arange(len(self.vocabulary) + 1, dtype=np.uint32))
        visits: Any = self.forward.visits()[states]
        return firsts.astype(np.uint32).data, states.data, visits.data

    @derived
    def anywhere(self) -> Paths:
        """Where a fixed-length walk may begin: each state that outputs a token, as a short path."""
        return self._states_of(range(FIRST_WORD, len(self.vocabulary)))

    def _states_of(self, tokens: Sequence[int]) -> Paths:
        paths = Paths()
        paths.seed(_ids(tokens), *self._by_label)
        return paths

    def paths(self, slots: Sequence[Sequence[int]]) -> Paths:
        """Find the sequences of states that generate a phrase, working out from its rarest word.

        `slots` has, for each word of the phrase, the token ids that may stand for it.
        """
        firsts = self._by_label[0]
        states = [sum([firsts[t + 1] - firsts[t] for t in slot]) for slot in slots]
        rarest = states.index(min(states))
        steps = [(slot, True) for slot in slots[rarest + 1 :]]
        steps += [(slot, False) for slot in reversed(slots[:rarest])]
        return self._grown(self._states_of(slots[rarest]), steps)

    def openings(self, slots: Sequence[Sequence[int]]) -> Paths:
        """Find the paths from START that generate a phrase, with only punctuation before it."""
        start = Paths()
        start.add_state(START, self.corpus.sentences)
        return self._grown(self._past_punctuation(start, slots[0]), [(s, True) for s in slots[1:]])

    def endings(self, paths: Paths) -> Paths:
        """Extend the paths to END, dropping those that need more than punctuation to get there."""
        return self._past_punctuation(paths, [END])

    def _grown(self, paths: Paths, steps: list[tuple[Sequence[int], bool]]) -> Paths:
        """Extend the paths by one token for each step. If they get too many, keep a sample.

        A step is a pair: the token ids allowed, and True to append or False to prepend.
        """
        for size, (slot, forward) in enumerate(steps, 2):
            paths = self._extended(Paths(), paths, slot, forward)
            if paths.size * size > _MOST_STATES:
                paths, many = Paths(), paths
                paths.thin(many, max(16, _MOST_STATES // (8 * size)))
            if 0 < paths.total() < 1e-100:
                paths.rescale()
        return paths

    def _past_punctuation(self, paths: Paths, tokens: Sequence[int]) -> Paths:
        """Lengthen paths by one of the tokens, with up to a few punctuation marks before it."""
        reached = self._extended(Paths(), paths, tokens, True)
        # Not past a mark that is itself wanted, or one sentence would be reached twice.
        if marks := sorted(set(self.matcher.punctuation).difference(tokens)):
            for _ in range(_MOST_EDGE_MARKS):
                paths = self._extended(Paths(), paths, marks, True)
                self._extended(reached, paths, tokens, True)
        return reached

    def _extended(self, into: Paths, paths: Paths, tokens: Sequence[int], forward: bool) -> Paths:
        if paths.size:
            table = self.forward if forward else self.backward
            into.extend(paths, table.graph, _ids(tokens), forward)
        return into


def _ids(tokens: Sequence[int]) -> memoryview:
    return memoryview(array("I", tokens))
