"""Store the paths through the chain that generate a phrase, and choose among paths and steps.

A path is a run of states whose labels spell the phrase. Its weight is how often a walk takes it:
the visits to one of its states, times the probabilities of the steps on either side. Counts flow
into a state as they flow out, so a sentence grown both ways from a weighted path is a true draw
from the chain. States labelled UNKNOWN print nothing, and a path passes through them.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import F64Buffer, U32Buffer
    from markovia.kernels.phrase_matching import holds
    from markovia.kernels.random_walks import Graph, advance, chance_of, first_above
    from markovia.kernels.types import (
        UNKNOWN,
        F64s,
        U32s,
        f64,
        flag,
        i64,
        prefetch,
    )


class Paths:
    """A list of weighted paths through the chain. Path p is states[offsets[p] : offsets[p + 1]]."""

    def __init__(self) -> None:
        self.size = 0
        self.states = U32Buffer(32)
        self.offsets = U32Buffer(32)
        self.weights = F64Buffer(32)
        self.totals = F64Buffer(32)

    def total(self) -> f64:
        return self.totals.view[self.size]

    def first(self, path: i64) -> i64:
        return self.states.view[self.offsets.view[path]]

    def _tip(self, path: i64, forward: flag) -> i64:
        return self.states.view[self.offsets.view[path + 1] - 1] if forward else self.first(path)

    def _close(self, end: i64, weight: f64) -> int:
        self.size += 1
        if self.size >= len(self.offsets.view):
            self.offsets.reserve(self.size + 1)
            self.weights.reserve(self.size + 1)
            self.totals.reserve(self.size + 1)
        self.offsets.view[self.size] = end
        self.weights.view[self.size - 1] = weight
        self.totals.view[self.size] = self.totals.view[self.size - 1] + weight
        return 0

    def seed(self, tokens: U32s, firsts: U32s, by_label: U32s, visits: F64s) -> None:
        """Add a one-state path for each state whose label is one of `tokens`.

        The states of token t are by_label[firsts[t] : firsts[t + 1]], and `visits` has their
        weights at the same positions.
        """
        choice: i64
        at: i64
        for choice in range(len(tokens)):
            for at in range(firsts[tokens[choice]], firsts[tokens[choice] + 1]):
                self.add_state(by_label[at], visits[at])

    def add_state(self, state: i64, weight: f64) -> int:
        """Add a path of one state. All the paths before it must have one state too."""
        if self.size >= len(self.states.view):
            self.states.reserve(self.size + 1)
        self.states.view[self.size] = state
        return self._close(self.size + 1, weight)

    def extend(self, source: Paths, graph: Graph, tokens: U32s, forward: flag) -> None:
        """Add each way of lengthening a path of `source` by one of the sorted tokens."""
        path: i64
        edge: i64
        for path in range(source.size):
            # Each read depends on the one before, so they are staggered.
            if path + 24 < source.size:
                prefetch(graph.states, 2 * source._tip(path + 24, forward))
                prefetch(graph.targets, graph.states[2 * source._tip(path + 16, forward)])
                tip: i64 = source._tip(path + 8, forward)
                lo: i64 = graph.states[2 * tip]
                prefetch(graph.totals, lo)
                for edge in range(lo, min(lo + 16, graph.states[2 * tip + 2])):
                    prefetch(graph.states, 2 * graph.targets[edge] + 1)
            self._extend_one(source, path, 0, source.weights.view[path], graph, tokens, forward)

    def rescale(self) -> None:
        """Make the weights sum to one, so that those of a long phrase do not underflow."""
        total: f64 = self.totals.view[self.size]
        path: i64
        for path in range(self.size):
            self.weights.view[path] /= total

    def thin(self, source: Paths, most: i64) -> None:
        """Add a systematic sample of about `most` paths of `source`, keeping the total weight."""
        stride: f64 = source.totals.view[source.size] / most
        taken: i64 = 0
        path: i64
        for path in range(source.size):
            due: i64 = cython.cast(cython.Py_ssize_t, source.totals.view[path + 1] / stride + 0.5)
            if due > taken:
                self._add_longer(source, path, 0, -1, (due - taken) * stride, True)
                taken = due

    def _extend_one(
        self,
        source: Paths,
        path: i64,
        silent: i64,
        weight: f64,
        graph: Graph,
        tokens: U32s,
        forward: flag,
    ) -> int:
        """Add each way of extending one path of `source` by one of `tokens`.

        An UNKNOWN state outputs nothing, so the method calls itself to look past it, with that
        state as `silent`. Otherwise `silent` is 0.
        """
        tip: i64 = silent if silent else source._tip(path, forward)
        lo: i64 = graph.states[2 * tip]
        hi: i64 = graph.states[2 * tip + 2]
        by_search: flag = forward and hi - lo > 8 * len(tokens)
        at: i64
        for at in range(len(tokens) if by_search else hi - lo):
            if not by_search and lo + at + 16 < hi:
                prefetch(graph.states, 2 * graph.targets[lo + at + 16] + 1)
            edge: i64 = graph.find(tip, tokens[at]) if by_search else lo + at
            if edge < 0:
                continue
            state: i64 = graph.targets[edge]
            if graph.label(state) == UNKNOWN and not silent:
                onward: f64 = weight * graph.probability(tip, edge)
                self._extend_one(source, path, state, onward, graph, tokens, forward)
            elif holds(tokens, 0, len(tokens), graph.label(state)):
                onward = weight * graph.probability(tip, edge)
                self._add_longer(source, path, silent, state, onward, forward)
        return 0

    def _add_longer(
        self, source: Paths, path: i64, silent: i64, state: i64, weight: f64, forward: flag
    ) -> int:
        """Add a copy of a path of `source`, extended by the states `silent` and then `state`.

        They go at its end if `forward`, or else at its start. A `silent` of 0, or a `state` of -1,
        is left out.
        """
        lo: i64 = source.offsets.view[path]
        size: i64 = source.offsets.view[path + 1] - lo
        added: i64 = (silent != 0) + (state >= 0)
        start: i64 = self.offsets.view[self.size]
        end: i64 = start + size + added
        self.states.reserve(end)
        at: i64
        for at in range(size):
            self.states.view[start + at + (0 if forward else added)] = source.states.view[lo + at]
        if silent:
            self.states.view[end - 2 if forward else start + 1] = silent
        if state >= 0:
            self.states.view[end - 1 if forward else start] = state
        return self._close(end, weight)


class Waypoint:
    """A phrase that a walk must pass through, with the paths of states that generate it.

    `place` is AT_START, ANYWHERE or AT_END, and `phrase` is its index in `Phrases`.

    If `mid_sentence` is true, the output begins with the phrase although no sentence does.
    """

    def __init__(self, paths: Paths, place: i64, phrase: i64, mid_sentence: flag) -> None:
        self.paths = paths
        self.place = place
        self.phrase = phrase
        self.mid_sentence = mid_sentence


class ChoiceSource:
    """Makes a walk's choices: at random or, while `enumerating`, in every possible way in turn.

    `choices_made` holds a (choice, number of options) pair for each choice of the current walk.
    It advances like an odometer.
    """

    def __init__(self) -> None:
        self.counter = 0
        self.enumerating = False
        self.choices_made = U32Buffer(64)
        self.position = 0
        self.recorded = 0
        self.probability = 1.0

    def uniform(self) -> f64:
        self.counter = advance(self.counter)
        return chance_of(self.counter)

    def _next_choice(self, options: i64) -> i64:
        if self.position == self.recorded:
            self.recorded += 1
            self.choices_made.reserve(2 * self.recorded)
            self.choices_made.view[2 * self.position] = 0
            self.choices_made.view[2 * self.position + 1] = options
        self.position += 1
        return self.choices_made.view[2 * self.position - 2]

    def next_outcome(self) -> int:
        """Move on to the next untried sequence of choices. Return 1, or 0 if none is left."""
        self.position = 0
        self.probability = 1.0
        while self.recorded > 0:
            last: i64 = 2 * self.recorded - 2
            self.choices_made.view[last] += 1
            if self.choices_made.view[last] < self.choices_made.view[last + 1]:
                return 1
            self.recorded -= 1
        return 0

    def step(self, graph: Graph, state: i64) -> i64:
        """Choose the state that follows `state`."""
        if not self.enumerating:
            return graph.targets[graph.draw(state, self.uniform())]
        lo: i64 = graph.states[2 * state]
        edge: i64 = lo + self._next_choice(graph.degree(state))
        self.probability *= graph.probability(state, edge)
        return graph.targets[edge]

    def pick(self, paths: Paths) -> i64:
        """Choose a path by its weight."""
        if self.enumerating:
            path: i64 = self._next_choice(paths.size)
            self.probability *= paths.weights.view[path]
            return path
        mark: f64 = self.uniform() * paths.totals.view[paths.size]
        return first_above(paths.totals.view, 1, paths.size, mark) - 1
