"""The states of a text model's chain. There may be millions, so each is built only on demand."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from markovia.chains.states import State, States
from markovia.common.lazy import derived
from markovia.kernels.types import END, FIRST_WORD, START
from markovia.ngram.rows import contexts_of
from markovia.ngram.transitions import TransitionTable
from markovia.text.markers import Marker
from markovia.text.matching import Matcher
from markovia.text.vocabulary import Vocabulary

_MARKERS = {"END": END, "START": START}


class Contexts(States):
    """The states of a text model, as a sequence that looks each one up in the model's tables.

    State 0 is END and state 1 is START. The others are tokens, or tuples of tokens above order 1.
    """

    def __init__(self, table: TransitionTable, vocabulary: Vocabulary, order: int) -> None:
        super().__init__((), order)
        self._table, self._vocabulary = table, vocabulary

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, index: Any) -> State:
        number = range(len(self))[index]
        if isinstance(number, range):
            return [self[one] for one in number]
        if number <= START or self.order == 1:
            return self._vocabulary.token(self._table.label(number))
        return tuple(map(self._vocabulary.token, self._table.context(number, self.order)))

    @derived
    def _tokens(self) -> Any:
        size = len(self._vocabulary)
        return np.fromiter(map(self._vocabulary.token, range(size)), object, size)

    @derived
    def items(self) -> list[Any]:
        return list(self._tokens[self._table.labels()])

    def __iter__(self) -> Iterator[State]:
        if self.order == 1:
            return iter(self.items)
        columns = self._tokens[contexts_of(self._table, self.order)[START + 1 :].T].tolist()
        return iter([Marker.END, Marker.START, *zip(*columns, strict=True)])

    def _ids(self, state: State) -> list[int]:
        """The ids of a state's tokens, or an empty list if any of them was never learned."""
        vocabulary = self._vocabulary
        is_one = isinstance(state, tuple) and self.order == 1 and not vocabulary.is_text
        tokens = vocabulary.tokens_of([state] if is_one else state)
        ids = vocabulary.ids(tokens)
        for at, token in enumerate(tokens):
            if ids[at] < FIRST_WORD and not isinstance(token, Marker):
                if token not in _MARKERS:
                    return []
                ids[at] = _MARKERS[token]
        return ids

    def find(self, state: State) -> int | None:
        ids = self._ids(state)
        if ids in ([END], [START]):
            return ids[0]
        return self._table.state_after(ids) if len(ids) == self.order else None

    def ending_with(self, item: Any) -> list[int]:
        ids = self._ids(item)
        if not ids and isinstance(item, str):  # match loosely, so that `rabbit` finds `Rabbit,`
            ids = Matcher(self._vocabulary).wanted(item)
        elif len(ids) > 1:
            ids = []
        if (found := np.isin(self._table.labels(), ids)).any():
            return np.flatnonzero(found).tolist()
        return [self.number(item)]
