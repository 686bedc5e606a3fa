"""`Chain`: named states over a sparse matrix of weights."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from markovia.chains import constructors, fitting
from markovia.chains.analysis import Analysis
from markovia.chains.constructors import Edges
from markovia.chains.contexts import Contexts
from markovia.chains.lookalikes import warn_of_lookalikes
from markovia.chains.states import State, States
from markovia.common.arrays import Array
from markovia.common.errors import AnalysisError, InputError, OptionError, whole_number
from markovia.common.lazy import derived
from markovia.common.privacy import need_consent
from markovia.common.seeds import seed_bits
from markovia.kernels import alias_sampling
from markovia.kernels.random_walks import derive_seed
from markovia.kernels.types import END, START
from markovia.ngram.transitions import TransitionTable
from markovia.text.markers import Marker
from markovia.text.series import PrivateSequence
from markovia.text.vocabulary import Vocabulary

LONGEST_WALK = 10**9


class Chain:
    """From `{state: {next: weight}}`, `{state: [next, next]}`, a matrix, or a CSV or JSON file.

    Each row is scaled to sum to one. A state without moves is terminal: walks end there.
    """

    def __init__(self, table: Any, labels: Sequence[State] | None = None) -> None:
        if isinstance(table, str | os.PathLike):
            from markovia.chains import chain_files

            table = chain_files.read(os.fspath(table))
        else:
            table = constructors.without_frame(table)
        if labels is not None and isinstance(table, Mapping | Edges):
            raise OptionError("labels name a matrix's states, and this table names its own.")
        if isinstance(table, Mapping):
            table = constructors.of_mapping(table)
        elif not isinstance(table, Edges):
            table = constructors.of_matrix(table, labels)
        self.states = table.states
        if not len(self.states):
            raise InputError(
                "There is no state to make a chain of. Give more data, or a lower order."
            )
        ends = table.sources.astype(np.int32), table.targets.astype(np.int32)
        self.weights = sparse.csr_array((table.weights, ends), (len(self.states),) * 2)
        self.weights.eliminate_zeros()
        with np.errstate(over="ignore"):
            overflowing = np.flatnonzero(np.isinf(self.weights.sum(axis=1)))
        if len(overflowing):
            state = self.states[overflowing[0]]
            raise InputError(f"Row {state!r}: the weights are too large to add up.")
        self._unexplained_stops: Counter[State] = Counter()
        if not isinstance(self.states, Contexts):  # in a text, "Home" and "home." are no slips
            warn_of_lookalikes(self.states)

    @classmethod
    def fit(cls, data: Iterable[Any], order: int = 1, ends: str | None = None) -> Chain:
        """Count the moves in a series of states, or in several. Above order 1, states are tuples.

        With `ends="exit"`, each sequence's last state leads to END. With `ends="cut"`, observation
        merely stopped there. A missing value (None or NaN) breaks its series.
        """
        found = fitting.fit(data, whole_number("order", order, 1, 1000), ends)
        chain = cls(found.edges)
        chain._unexplained_stops = found.unexplained_stops
        return chain

    @classmethod
    def _of_model(
        cls, table: TransitionTable, vocabulary: Vocabulary, order: int, is_private: bool
    ) -> Chain:
        sources, targets = np.append(END, table.sources()), np.append(START, table.targets)
        weights = np.append(table.visits()[START], table.weights())
        states = Contexts(table, vocabulary, order)
        states.is_private = is_private
        return cls(Edges(states, sources, targets, weights))

    @property
    def is_private(self) -> bool:
        """Whether it was made from private data, so that a picture of it needs `allow_private`."""
        return self.states.is_private

    def _need_ends(self) -> None:
        """Refuse a question about where walks end, if the data can be read in two ways."""
        if not self._unexplained_stops:
            return
        [(commonest, _)] = self._unexplained_stops.most_common(1)
        example = "" if self.is_private else f", such as {commonest!r}"
        raise AnalysisError(
            f"{self._unexplained_stops.total():,} of the sequences stopped in a state that also "
            f"has moves{example}, so where walks end depends on why. Pass --ends exit if they "
            'ended there, or --ends cut if observation merely stopped (ends="exit" or ends="cut" '
            "in Chain.fit)."
        )

    def _need_ends_if_trapped(self) -> None:
        """In a chain with traps, a question about the long run asks where walks end."""
        if self._unexplained_stops and self._analysis.has_traps:
            self._need_ends()

    @derived
    def _probabilities(self) -> Any:
        matrix = self.weights.copy()
        matrix.data /= matrix.sum(axis=1).repeat(np.diff(matrix.indptr))
        return matrix

    @derived
    def _analysis(self) -> Analysis:
        return Analysis(self._probabilities, self.weights)

    @derived
    def _slices(self) -> tuple[memoryview, memoryview]:
        moves = self._probabilities
        firsts, degrees = moves.indptr.astype(np.uint32), np.diff(moves.indptr)
        sizes, slices = moves.data * degrees.repeat(degrees), np.zeros(3 * moves.nnz, np.uint32)
        alias_sampling.fill_slices(
            firsts.data, moves.indices.astype(np.uint32).data, sizes.data, slices.data
        )
        return firsts.data, slices.data

    @derived
    def _lively(self) -> Array:
        """The states that have moves, if any has."""
        found = np.flatnonzero(np.diff(self.weights.indptr))
        return found if len(found) else np.arange(len(self))

    def __getstate__(self) -> dict[str, Any]:
        """A copy takes the states by name, and leaves behind whatever can be derived again."""
        states = States(self.states, self.states.order)
        states.is_private = self.is_private
        return {
            "states": states,
            "weights": self.weights,
            "_unexplained_stops": self._unexplained_stops,
        }

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        kind = "Private chain" if self.is_private else "Chain"
        return f"<{kind} of {len(self):,} states and {self.weights.nnz:,} transitions>"

    def walk(self, length: int, start: State = None, seed: int | None = None) -> list[Any]:
        """`length` items, those of `start` first; fewer if a terminal state is reached."""
        length, seed = whole_number("length", length, 0, LONGEST_WALK), seed_bits(seed)
        if start is None:
            number = int(self._lively[derive_seed(seed, 1) % len(self._lively)])
        else:
            number = self.states.number(start)
        first = self.states[number]
        said = list(first) if self.states.order > 1 and isinstance(first, tuple) else [first]
        if length <= len(said):
            said = said[:length]
        else:
            items = self.states.items
            said = alias_sampling.walk(
                *self._slices, number, derive_seed(seed, 0), items, said, length
            )
        return PrivateSequence(said) if self.is_private else said

    def probability(self, state: State, following: Any) -> float:
        """Of one move. `following` is the next state, or the item that it adds."""
        row = self.states.number(state)
        column = self._after(row, following)
        if column is None and self.states.order == 1:
            self.states.number(following)
        return 0.0 if column is None else float(self._probabilities[row, column])

    def _after(self, row: int, following: Any) -> int | None:
        column: int | None = self.states.find(following)
        if column is not None or self.states.order == 1:
            return column
        columns = self.weights.indices[self.weights.indptr[row] : self.weights.indptr[row + 1]]
        return next((int(one) for one in columns if self.states.items[one] == following), None)

    def path_probability(self, path: Iterable[Any]) -> float:
        """Of a walk's items, given the state that it begins in."""
        items, order = list(path), self.states.order
        opening = 1 if order == 1 or self.states.find(items[:1]) is not None else order
        if len(items) < opening:
            raise OptionError(f"A path of this chain needs at least {opening} items.")
        numbers = [self.states.number(items[0] if opening == 1 else items[:order])]
        for item in items[opening:]:
            if (number := self._after(numbers[-1], item)) is None:
                return 0.0
            numbers.append(number)
        return math.prod(float(self._probabilities[move]) for move in pairwise(numbers))

    def _by_state(self, values: Array, numbers: Array | None = None) -> dict[State, float]:
        if numbers is None:
            return dict(zip(self.states, values.tolist(), strict=True))
        return dict(zip(self._named(numbers), values[numbers].tolist(), strict=True))

    def _named(self, numbers: Array) -> list[State]:
        names = list(self.states) if 20 * len(numbers) > len(self) else self.states
        return [names[number] for number in numbers.tolist()]

    def _spread(self, start: State | Mapping[State, float]) -> Array:
        spread = np.zeros(len(self))
        for state, weight in start.items() if isinstance(start, Mapping) else [(start, 1)]:
            spread[self.states.number(state)] = constructors.weight_of(weight, "start", state)
        if not spread.any():
            raise OptionError("The start needs a weight above zero for some state.")
        return spread / spread.sum()

    def distribution(self, steps: int, start: State | Mapping[State, float]) -> dict[State, float]:
        """Where a walk is after so many steps from a state, or from weighted states."""
        steps = whole_number("steps", steps, 0, 2**63)
        analysis = self._analysis
        spread = analysis.after(self._spread(start), steps)
        if self._unexplained_stops and spread[analysis.is_closed[analysis.class_of]].any():
            self._need_ends_if_trapped()
        return self._by_state(spread)

    def _only_stationary(self) -> Array:
        self._need_ends_if_trapped()
        if (closed := self._analysis.is_closed.sum()) > 1:
            raise AnalysisError(
                f"The stationary distribution is not unique: the chain has {closed:,} closed "
                "classes. stationary_distributions() gives one for each."
            )
        return self._analysis.stationary

    def stationary(self) -> dict[State, float]:
        """The long-run share of time in each state."""
        return self._by_state(self._only_stationary())

    def stationary_distributions(self) -> list[dict[State, float]]:
        """One for each closed class, over its own states."""
        self._need_ends_if_trapped()
        return [self._by_state(self._analysis.stationary, own) for own in self._classes(True)]

    def entropy_rate(self) -> float:
        """In bits a step, in the long run."""
        return float(self._only_stationary() @ self._analysis.entropies()) + 0.0

    def _classes(self, closed: bool) -> list[Array]:
        pairs = zip(self._analysis.classes, self._analysis.is_closed, strict=True)
        return [members for members, is_closed in pairs if is_closed or not closed]

    def classes(self, closed: bool = False) -> list[list[State]]:
        """The sets of states that can all reach each other; or only those that no move leaves."""
        return list(map(self._named, self._classes(closed)))

    def absorbing_states(self) -> list[State]:
        """The states that no walk leaves."""
        self._need_ends_if_trapped()
        return [self.states[own[0]] for own in self._classes(True) if len(own) == 1]

    def period(self, state: State = None) -> int:
        """A state's (0 if no walk returns), or the least multiple of the closed classes'."""
        analysis = self._analysis
        if state is None:
            return math.lcm(*np.unique(analysis.periods[analysis.is_closed]).tolist())
        return int(analysis.periods[analysis.class_of[self.states.number(state)]])

    def _targets(self, target: State | set[State]) -> Array:
        is_target = np.zeros(len(self), bool)
        is_several = isinstance(target, set | frozenset | list) and self.states.find(target) is None
        for one in target if is_several else [target]:
            is_target[self.states.ending_with(one)] = True
        return is_target

    def hitting_times(self, target: State | set[State]) -> dict[State, float]:
        """The mean steps to a state, or to any of a set. Infinite unless it is surely reached."""
        self._need_ends()
        return self._by_state(self._analysis.hitting_times(self._targets(target)))

    def hitting_probabilities(self, target: State | set[State]) -> dict[State, float]:
        """From each state, the probability that a walk ever reaches a state, or any of a set."""
        self._need_ends()
        return self._by_state(self._analysis.hitting_probabilities(self._targets(target)))

    def absorption(self, start: State | Mapping[State, float]) -> dict[State, float]:
        """For each state of a closed class, the probability that a walk is first trapped there."""
        self._need_ends()
        analysis = self._analysis
        trapping = np.flatnonzero(analysis.is_closed[analysis.class_of])
        return self._by_state(analysis.absorption(self._spread(start)), trapping)

    def _last_states(self, start: State) -> dict[State, float]:
        """For each state, the probability that a walk goes from it to a terminal END."""
        to_end = self._probabilities @ self._targets(Marker.END).astype(float)
        return self._by_state(self._analysis.visits(self._spread(start)) * to_end)

    def to_scipy(self) -> Any:
        """The probabilities, in the order of `states`. A terminal state's row is empty."""
        return self._probabilities.copy()

    def to_dot(
        self, around: Any = None, max_edges: int = 40, *, allow_private: bool = False
    ) -> str:
        """The graph; if it is large, its heaviest edges, or those near the state `around`."""
        from markovia.views import graph

        need_consent(self.is_private, allow_private, "draw")
        return graph.dot(self, around, max_edges)

    def to_svg(
        self, around: Any = None, max_edges: int = 40, *, allow_private: bool = False
    ) -> str:
        """The graph of `to_dot`, as a picture."""
        from markovia.views import graph

        return graph.svg(self.to_dot(around, max_edges, allow_private=allow_private))

    def to_heatmap(
        self, around: Any = None, max_states: int = 24, *, allow_private: bool = False
    ) -> str:
        """The matrix as SVG; if it is large, that of its busiest states."""
        from markovia.views import matrix

        need_consent(self.is_private, allow_private, "draw")
        return matrix.heatmap(self, around, max_states)

    def to_csv(self, *, allow_private: bool = False) -> str:
        """All the probabilities, as a matrix; above 1,000 states, as a list of edges."""
        from markovia.views import matrix

        need_consent(self.is_private, allow_private, "export")
        return matrix.csv_text(self)

    def _repr_svg_(self) -> str | None:
        """A notebook is often shared, so it shows only the size of a private chain."""
        return None if self.is_private else self.to_svg()
