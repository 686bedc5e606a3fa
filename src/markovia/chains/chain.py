"""`Chain`, a Markov chain whose states have names. It wraps a sparse matrix of weights."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from markovia.chains import chain_files, constructors, excerpts, fitting, report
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
from markovia.documenting import takes
from markovia.kernels import alias_sampling
from markovia.kernels.random_walks import derive_seed
from markovia.kernels.types import END, START
from markovia.ngram.transitions import TransitionTable
from markovia.options import DrawOptions, Ends, FitOptions, PrivacyOptions, ReadOptions, SeedOptions
from markovia.text.series import PrivateSequence
from markovia.text.vocabulary import Vocabulary
from markovia.views import graph, matrix

if TYPE_CHECKING:
    from rich.table import Table

LONGEST_WALK = 10**9
_MAX_EDGES = DrawOptions().max_edges


class Chain:
    """A Markov chain over any states, to walk, analyse and draw.

        Chain({"sun": {"sun": 3, "rain": 1}, "rain": {"sun": 1, "rain": 1}})

    Each row is scaled to sum to one. A state without moves is terminal: walks end there.

    Attributes:
        states: The states, in the order of the rows and columns of `weights`.
        weights: The weight of each move before scaling, as a SciPy sparse array.
    """

    states: States
    weights: sparse.csr_array

    def __init__(self, table: Any, labels: Sequence[State] | None = None) -> None:
        """Make a chain from a table of its moves.

        Args:
            table: `{state: {next: weight}}`, `{state: [next, next]}`, a square matrix (lists,
                NumPy, SciPy or pandas), or the path of a CSV or JSON file.
            labels: The states of a matrix's rows. By default, they are numbered from 0.
        """
        if isinstance(table, str | os.PathLike):
            table = chain_files.read(table)
        edges = constructors.edges_of(table, labels)
        self.states = edges.states
        if not len(self.states):
            raise InputError(
                "There is no state to make a chain of. Give more data, or a lower order."
            )
        ends = edges.sources.astype(np.int32), edges.targets.astype(np.int32)
        self.weights = sparse.csr_array((edges.weights, ends), (len(self.states),) * 2)
        self.weights.eliminate_zeros()
        with np.errstate(over="ignore"):
            overflowing = np.flatnonzero(np.isinf(self.weights.sum(axis=1)))
        if len(overflowing):
            state = self.states[overflowing[0]]
            raise InputError(f"Row {state!r}: the weights are too large to add up.")
        self._unexplained_stops: Counter[State] = Counter()
        if not isinstance(self.states, Contexts):  # in a text, "Home" and "home." are both meant
            warn_of_lookalikes(self.states)

    @classmethod
    @takes(ReadOptions, PrivacyOptions)
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        encoding: str | None = None,
        separator: str | None = None,
        private: bool | None = None,
    ) -> Chain:
        """Make a chain from a file, as `Chain(path)` does, with options for reading it.

        Args:
            path: A CSV or JSON file that holds a matrix or a list of edges.
            {options}
        """
        return cls(chain_files.read(path, encoding=encoding, separator=separator, private=private))

    @classmethod
    @takes(FitOptions)
    def fit(cls, data: Iterable[Any], order: int = 1, ends: Ends | None = None) -> Chain:
        """Make a chain by counting the moves in observed sequences.

        Args:
            data: A list of states, or a list of such lists. None or NaN breaks a sequence.
            order: The number of items that the next one depends on. Above 1, states are tuples.
            {options}
        """
        edges, unexplained_stops = fitting.fit(data, order, ends)
        chain = cls(edges)
        chain._unexplained_stops = unexplained_stops
        return chain

    @classmethod
    def _of_model(
        cls, table: TransitionTable, vocabulary: Vocabulary, order: int, is_private: bool
    ) -> Chain:
        """Make a `Chain` from a text model's transition table, adding an edge from END to START."""
        sources = np.concatenate(([END], table.sources()), dtype=np.int64)
        targets = np.concatenate(([START], table.targets), dtype=np.int64)
        weights = np.append(table.visits()[START], table.weights())
        states = Contexts(table, vocabulary, order)
        states.is_private = is_private
        return cls(Edges(states, sources, targets, weights))

    @property
    def is_private(self) -> bool:
        """Whether the chain was made from private data, so drawing it needs `allow_private`."""
        return self.states.is_private

    def _need_ends(self) -> None:
        """Raise `AnalysisError` if it is unknown whether the sequences ended or were cut off.

        That happens when `fit` was given no `ends`, and some sequences stopped in a state from
        which others moved on. Results such as hitting times depend on the answer.
        """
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
        """Raise `AnalysisError` if long-run results depend on the missing option `ends` of `fit`.

        They do if a walk can get stuck: in an absorbing state, or in one of several closed classes.
        """
        if self._unexplained_stops and self._analysis.has_traps:
            self._need_ends()

    @derived
    def _probabilities(self) -> Any:
        scaled = self.weights.copy()
        scaled.data /= scaled.sum(axis=1).repeat(np.diff(scaled.indptr))
        return scaled

    @derived
    def _analysis(self) -> Analysis:
        return Analysis(self._probabilities, self.weights)

    @derived
    def _alias_tables(self) -> tuple[memoryview, memoryview]:
        """The tables with which the alias method draws each step in constant time."""
        moves = self._probabilities
        firsts, degrees = moves.indptr.astype(np.uint32), np.diff(moves.indptr)
        sizes, slices = moves.data * degrees.repeat(degrees), np.zeros(3 * moves.nnz, np.uint32)
        alias_sampling.fill_slices(
            firsts.data, moves.indices.astype(np.uint32).data, sizes.data, slices.data
        )
        return firsts.data, slices.data

    @derived
    def _random_starts(self) -> Array:
        """The states in which a walk may start at random: those with moves, or else all."""
        found = np.flatnonzero(np.diff(self.weights.indptr))
        return found if len(found) else np.arange(len(self))

    def __getstate__(self) -> dict[str, Any]:
        """Pickle or copy the chain with its states as a plain list, and without cached results."""
        states = States(self.states, self.states.order, self.is_private)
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

    @takes(SeedOptions)
    def walk(self, length: int, start: State = None, seed: int | None = None) -> list[Any]:
        """Take a random walk, and list the states that it visits.

        Above order 1, the list holds single items, beginning with those of the first state.

        Args:
            length: The length of the list. It is shorter if the walk reaches a terminal state.
            start: The first state. By default, it is picked at random.
            {options}
        """
        length, seed = whole_number("length", length, 0, LONGEST_WALK), seed_bits(seed)
        if start is None:
            number = int(self._random_starts[derive_seed(seed, 1) % len(self._random_starts)])
        else:
            number = self.states.number(start)
        first = self.states[number]
        visited = list(first) if self.states.order > 1 and isinstance(first, tuple) else [first]
        if length <= len(visited):
            visited = visited[:length]
        else:
            items = self.states.items
            visited = alias_sampling.walk(
                *self._alias_tables, number, derive_seed(seed, 0), items, visited, length
            )
        return PrivateSequence(visited) if self.is_private else visited

    def probability(self, state: State, following: Any) -> float:
        """The probability of moving from `state` to `following` in one step.

        Args:
            state: The state that the move leaves.
            following: The next state. Above order 1, its last item is enough.
        """
        row = self.states.number(state)
        column = self._after(row, following)
        if column is None and self.states.order == 1:
            self.states.number(following)  # raises the error for an unknown state
        return 0.0 if column is None else float(self._probabilities[row, column])

    def _after(self, row: int, following: Any) -> int | None:
        """Return the index of the state `following`, or None if it is not found.

        Above order 1, `following` may be just the last element of a state's tuple. It is then
        looked for among the states that the state with index `row` can move to.
        """
        column: int | None = self.states.find(following)
        if column is not None or self.states.order == 1:
            return column
        columns = self.weights.indices[self.weights.indptr[row] : self.weights.indptr[row + 1]]
        return next((int(one) for one in columns if self.states.items[one] == following), None)

    def path_probability(self, path: Iterable[Any]) -> float:
        """The probability that a walk follows a path, given that it starts where the path does.

        Args:
            path: A list such as `walk` gives.
        """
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
        """Return the states at these indices. For many indices, it is faster to list all first."""
        names = list(self.states) if 20 * len(numbers) > len(self) else self.states
        return [names[number] for number in numbers.tolist()]

    def _start_vector(self, start: State | Mapping[State, float]) -> Array:
        """The starting distribution, as a vector over the states."""
        vector = np.zeros(len(self))
        for state, weight in start.items() if isinstance(start, Mapping) else [(start, 1)]:
            vector[self.states.number(state)] = constructors.weight_of(weight, "start", state)
        if not vector.any():
            raise OptionError("The start needs a weight above zero for some state.")
        return vector / vector.sum()

    def distribution(self, steps: int, start: State | Mapping[State, float]) -> dict[State, float]:
        """The probability of being in each state after some number of steps.

        Args:
            steps: The number of steps.
            start: A state, or a dict that gives each of several states a weight.
        """
        steps = whole_number("steps", steps, 0, 2**63)
        vector = self._analysis.after(self._start_vector(start), steps)
        if self._unexplained_stops and vector[self._analysis.is_recurrent].any():
            self._need_ends_if_trapped()
        return self._by_state(vector)

    def _only_stationary(self) -> Array:
        self._need_ends_if_trapped()
        if (closed := self._analysis.is_closed.sum()) > 1:
            raise AnalysisError(
                f"The stationary distribution is not unique: the chain has {closed:,} closed "
                "classes. stationary_distributions() gives one for each."
            )
        return self._analysis.stationary

    def stationary(self) -> dict[State, float]:
        """The long-run share of time in each state. An `AnalysisError` says if it is not unique."""
        return self._by_state(self._only_stationary())

    def stationary_distributions(self) -> list[dict[State, float]]:
        """The stationary distribution of each closed class, over the states of that class."""
        self._need_ends_if_trapped()
        return [self._by_state(self._analysis.stationary, own) for own in self._classes(True)]

    def entropy_rate(self) -> float:
        """The mean uncertainty of the next step in the long run, in bits."""
        return float(self._only_stationary() @ self._analysis.entropies()) + 0.0

    def _classes(self, closed: bool) -> list[Array]:
        pairs = zip(self._analysis.classes, self._analysis.is_closed, strict=True)
        return [members for members, is_closed in pairs if is_closed or not closed]

    def classes(self, closed: bool = False) -> list[list[State]]:
        """List the communicating classes: the groups of states that can all reach each other.

        Args:
            closed: List only the classes that no move leaves.
        """
        return list(map(self._named, self._classes(closed)))

    def absorbing_states(self) -> list[State]:
        """List the states that a walk never leaves, terminal states included."""
        self._need_ends_if_trapped()
        return [self.states[own[0]] for own in self._classes(True) if len(own) == 1]

    def period(self, state: State = None) -> int:
        """The greatest common divisor of the numbers of steps in which a walk can return.

        Args:
            state: The state to return to. Its period is 0 if no walk returns. By default, the
                result is the least common multiple of the periods of the closed classes.
        """
        analysis = self._analysis
        if state is None:
            return math.lcm(*np.unique(analysis.periods[analysis.is_closed]).tolist())
        return int(analysis.periods[analysis.class_of[self.states.number(state)]])

    def _targets(self, target: State | set[State]) -> Array:
        """Return a boolean mask of the states that match `target`, or any member of a set of them.

        Above order 1, a single value matches every state whose tuple ends with it.
        """
        is_target = np.zeros(len(self), bool)
        is_several = isinstance(target, set | frozenset | list) and self.states.find(target) is None
        for one in target if is_several else [target]:
            is_target[self.states.ending_with(one)] = True
        return is_target

    def hitting_times(self, target: State | set[State]) -> dict[State, float]:
        """From each state, the mean number of steps to a target, or inf if it may never be reached.

        Args:
            target: A state, or a set of states of which any will do.
        """
        self._need_ends()
        return self._by_state(self._analysis.hitting_times(self._targets(target)))

    def hitting_probabilities(self, target: State | set[State]) -> dict[State, float]:
        """From each state, the probability that a walk ever reaches a target.

        Args:
            target: A state, or a set of states of which any will do.
        """
        self._need_ends()
        return self._by_state(self._analysis.hitting_probabilities(self._targets(target)))

    def absorption(self, start: State | Mapping[State, float]) -> dict[State, float]:
        """For each state of a closed class, the probability that a walk enters the class there.

        For an absorbing state, this is the probability that the walk ends in it.

        Args:
            start: A state, or a dict that gives each of several states a weight.
        """
        self._need_ends()
        probabilities = self._analysis.absorption(self._start_vector(start))
        return self._by_state(probabilities, np.flatnonzero(self._analysis.is_recurrent))

    def analyze(
        self,
        *,
        start: State = None,
        target: State = None,
        steps: int | None = None,
        top: int = 15,
        allow_private: bool = False,
    ) -> dict[str, Any]:
        """Give the classes, the period and more as plain data, as `markovia analyze --json` does.

        Args:
            start: Also say where walks from this state are absorbed.
            target: Also give the mean number of steps to this state. None stands for infinity.
            steps: With `start`, also give the distribution after this many steps.
            top: The most states to give in each list, or 0 for all of them.
            allow_private: Name the states even if the chain is private.
        """
        need_consent(self.is_private, allow_private, "export")
        if steps is not None and start is None:
            raise OptionError("steps needs a state to begin in. Add start (--start in a command).")
        return report.gather(self, start, target, steps, top or len(self))

    def to_scipy(self) -> sparse.csr_array:
        """Give the transition matrix, in the order of `states`. A terminal state's row is empty."""
        return self._probabilities.copy()

    @takes(DrawOptions)
    def to_dot(
        self, around: Any = None, max_edges: int = _MAX_EDGES, *, allow_private: bool = False
    ) -> str:
        """Describe the graph in Graphviz's DOT language. A large one keeps its heaviest edges.

        Args:
            {options}
            allow_private: Draw the chain even if it is private.
        """
        need_consent(self.is_private, allow_private, "draw")
        return graph.dot(excerpts.for_graph(self, around, max_edges))

    @takes(DrawOptions)
    def to_svg(
        self, around: Any = None, max_edges: int = _MAX_EDGES, *, allow_private: bool = False
    ) -> str:
        """Draw the graph as SVG. A large one keeps its heaviest edges.

        Args:
            {options}
            allow_private: Draw the chain even if it is private.
        """
        return graph.svg(self.to_dot(around, max_edges, allow_private=allow_private))

    @takes(DrawOptions)
    def to_heatmap(
        self, around: Any = None, max_states: int | None = None, *, allow_private: bool = False
    ) -> str:
        """Draw the transition matrix as SVG. A large one keeps its busiest states.

        Args:
            {options}
            allow_private: Draw the chain even if it is private.
        """
        need_consent(self.is_private, allow_private, "draw")
        return matrix.heatmap(excerpts.for_table(self, around, max_states, default=24))

    @takes(DrawOptions)
    def to_table(
        self, around: Any = None, max_states: int | None = None, *, allow_private: bool = False
    ) -> Table:
        """Give the transition matrix for Rich to print. A large one keeps its busiest states.

        Args:
            {options}
            allow_private: Show the chain even if it is private.
        """
        need_consent(self.is_private, allow_private, "export")
        return matrix.table(excerpts.for_table(self, around, max_states, default=10))

    def to_csv(self, *, allow_private: bool = False) -> str:
        """Write the whole transition matrix as CSV. Above 1,000 states, it is a list of edges.

        Args:
            allow_private: Write the chain even if it is private.
        """
        need_consent(self.is_private, allow_private, "export")
        return matrix.csv_text(self.states, self._probabilities)

    def _repr_svg_(self) -> str | None:
        """A notebook is often shared, so it shows only the size of a private chain."""
        return None if self.is_private else self.to_svg()
