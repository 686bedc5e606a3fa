"""Search for a sentence that has required phrases, or constraints that few random walks meet.

GROWN    Pick a place where the rarest phrase is said, and grow the sentence both ways. Exact.
JOINED   Walk forward from one phrase and backward from the next until the two walks share a state.
STEERED  As JOINED, but back up a few steps whenever a constraint breaks, instead of starting over.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer
    from markovia.kernels.constraints import ConstraintChecker
    from markovia.kernels.phrase_matching import Phrases
    from markovia.kernels.phrase_paths import ChoiceSource, Paths, Waypoint
    from markovia.kernels.random_walks import Graph
    from markovia.kernels.suffix_search import CopyGuard
    from markovia.kernels.types import (
        ACCEPTED,
        ANYWHERE,
        AT_END,
        AT_START,
        COPY,
        END,
        FIRST_WORD,
        GROWN,
        PHRASE_MISSING,
        START,
        STEERED,
        TOO_LONG,
        UNBALANCED,
        UNKNOWN,
        f64,
        flag,
        i64,
    )

_TRAIL = cython.declare(cython.int, 16384)  # backward steps that a bridge remembers
_MARKS = cython.declare(cython.int, 4096)
_LONGEST_FORCED = cython.declare(cython.int, 200)
_ENDING_TRIES = cython.declare(cython.int, 20)
_RETREAT = cython.declare(cython.int, 40)
_PATIENCE = cython.declare(cython.int, 300)  # dead ends in a row before steering starts over


def anchor_rank(waypoint: Waypoint) -> tuple[bool, float]:
    """The sort key for choosing the phrase to grow a sentence from: the rarest comes first.

    A `mid_sentence` phrase comes before all others, since the output has to begin with it.
    """
    return not waypoint.mid_sentence, waypoint.paths.total()


class GuidedSearch:
    """Builds candidate sentences for one request, a state at a time. Each thread needs its own.

    `walk` holds a (state, tokens so far) pair for each of its `depth` steps. `trail` holds states
    that were walked backward. Most methods give a verdict, which is ACCEPTED while all is well.
    """

    def __init__(
        self,
        forward: Graph,
        backward: Graph,
        checker: ConstraintChecker,
        waypoints: list[Waypoint],
        phrases: Phrases,
        guard: CopyGuard | None,
        order: i64,
    ) -> None:
        self.phrases = phrases
        self.guard = guard
        self.order = order
        self.forward = forward
        self.backward = backward
        self.checker = checker
        self.draft = checker.draft
        self.length = checker.length
        self.waypoints = waypoints
        self.anchor = min(waypoints, key=anchor_rank) if waypoints else None
        self.choices = ChoiceSource()
        self.walk = U32Buffer(256)
        self.trail = U32Buffer(64)
        self.origins = U32Buffer(64)
        self.marks = U32Buffer(1)
        self.depth = 0
        self.steps = 0
        self.steering = False

    def attempt(self, mode: i64, budget: i64) -> int:
        """Generate one candidate sentence in `self.draft`, and return its verdict.

        `mode` is GROWN, JOINED or STEERED. Steering stops after `budget` steps, and `self.steps` is
        left with the number of steps taken.
        """
        self.steps = 1
        self.steering = mode == STEERED
        self._back_to(0)
        verdict: i64 = self._open(self.anchor) if mode == GROWN else self._visit_all(budget)
        if verdict != ACCEPTED:
            return verdict
        if self.steering and self._last_state() != END:
            return self._steer(False, budget)
        return self._finish()

    def _last_state(self) -> i64:
        return self.walk.view[2 * self.depth - 2]

    def _back_to(self, depth: i64) -> int:
        self.depth = depth
        self.draft.count = self.walk.view[2 * depth - 1] if depth else 0
        return 0

    def _push(self, state: i64) -> int:
        """Add a state to the walk, check its token against the constraints, and give a verdict."""
        verdict: i64 = ACCEPTED
        token: i64 = self.forward.label(state)
        if token >= FIRST_WORD and self.draft.count < self.length.cut:
            verdict = self.checker.append(token)
            checks_early: flag = self.steering or self.choices.enumerating
            if checks_early and verdict == ACCEPTED and self.guard is not None:
                self.steps += 4  # a search of the index costs several steps
                if self.guard.ends_in_copy(self.draft.tokens, self.draft.count):
                    verdict = COPY
        elif token != END and self.depth > 2 * self.length.max_tokens + 1000:
            verdict = TOO_LONG  # a wrong file can have a loop that prints nothing
        if 2 * self.depth + 2 > len(self.walk.view):
            self.walk.reserve(2 * self.depth + 2)
        self.walk.view[2 * self.depth] = state
        self.walk.view[2 * self.depth + 1] = self.draft.count
        self.depth += 1
        self.steps += 1
        return verdict

    def _push_path(self, paths: Paths, path: i64, skip: i64) -> int:
        at: i64
        for at in range(paths.offsets.view[path] + skip, paths.offsets.view[path + 1]):
            verdict: i64 = self._push(paths.states.view[at])
            if verdict != ACCEPTED:
                return verdict
        return ACCEPTED

    def _push_forced(self, paths: Paths, path: i64) -> int:
        """Check a path along with the tokens that must come before and after it.

        If those already break a constraint, so does every sentence that takes the path.
        """
        state: i64 = paths.first(path)
        size: i64 = 0
        shared: i64 = 0  # steps past a fork: all ways into a state end with its context
        while state != START and size < _LONGEST_FORCED:
            shared += shared > 0 or self.backward.degree(state) > 1
            if shared >= self.order or (shared and self.forward.label(state) == UNKNOWN):
                break
            state = self.backward.targets[self.backward.draw(state, 0)]
            self.trail.reserve(size + 1)
            self.trail.view[size] = state
            size += 1
        verdict: i64 = self._push_trail(size, paths, path)
        size = self.depth + _LONGEST_FORCED
        while (
            verdict == ACCEPTED
            and self.depth < size
            and self.forward.degree(self._last_state()) == 1
        ):
            verdict = self._push(self.forward.targets[self.forward.draw(self._last_state(), 0)])
        return verdict

    def _push_trail(self, size: i64, paths: Paths, path: i64) -> int:
        """Restart the walk with the first `size` states of `trail`, reversed, and then the path."""
        self._back_to(0)
        while size > 0:
            size -= 1
            verdict: i64 = self._push(self.trail.view[size])
            if verdict != ACCEPTED:
                return verdict
        return self._push_path(paths, path, 0)

    def _open(self, waypoint: Waypoint | None) -> int:
        """Generate the sentence up to the end of the waypoint's phrase, and return the verdict.

        It picks one of the phrase's paths, and walks backward from there to START unless the phrase
        begins the output. Without a waypoint, it only enters START.
        """
        self.draft.opens = waypoint is None or not waypoint.mid_sentence
        if waypoint is None:
            return self._push(START)
        path: i64 = self.choices.pick(waypoint.paths)
        verdict: i64 = ACCEPTED
        if self.choices.enumerating and not waypoint.mid_sentence:
            verdict = self._push_forced(waypoint.paths, path)
            self._back_to(0)
        if verdict == ACCEPTED:
            verdict = self._push_path(waypoint.paths, path, 0)
        state: i64 = waypoint.paths.first(path)
        if verdict != ACCEPTED or state == START or waypoint.mid_sentence:
            return verdict

        phrase_tokens: i64 = self.draft.count
        tokens: i64 = self.draft.count
        chars: i64 = self.length.state_of(self.draft)
        right: i64 = self.draft.tokens.view[1]
        size: i64 = 0
        checks_early: flag = self.choices.enumerating and self.guard is not None
        while state != START:
            if checks_early and self.backward.degree(state) > 1:
                verdict = self._push_trail(size, waypoint.paths, path)  # check before branching
                if verdict != ACCEPTED:
                    return verdict
            state = self.choices.step(self.backward, state)
            self.trail.reserve(size + 1)
            self.trail.view[size] = state
            size += 1
            self.steps += 1
            token: i64 = self.forward.label(state)
            if token >= FIRST_WORD:
                tokens += 1
                if self.length.watches_tokens:
                    chars += self.draft.lexicon.width(token) + self.draft.lexicon.gap(token, right)
                right = token
                if waypoint.place == ANYWHERE and self._trail_says(waypoint.phrase, size):
                    return PHRASE_MISSING  # as below, but before the rest of a long walk
            # At most every other state prints nothing, unless the file is wrong.
            if max(tokens, size // 2 - 1) > self.length.max_tokens or chars > self.length.max_chars:
                return TOO_LONG

        verdict = self._push_trail(size, waypoint.paths, path)
        # A sentence that has the phrase twice can be grown from either: only the first counts.
        if (
            verdict == ACCEPTED
            and waypoint.place == ANYWHERE
            and self.phrases.first_position(waypoint.phrase, self.draft.tokens, tokens)
            <= tokens - phrase_tokens
        ):
            return PHRASE_MISSING
        return verdict

    def _trail_says(self, phrase: i64, size: i64) -> int:
        """Whether the backward walk in `trail[:size]` has just generated the given phrase."""
        if self.phrases.size(phrase) > size:
            return 0
        word: i64
        for word in range(self.phrases.size(phrase)):
            token: i64 = self.forward.label(self.trail.view[size - 1 - word])
            if not self.phrases.fits(phrase, word, token):
                return 0
        return 1

    def _finish(self) -> int:
        """Walk on at random to END, and give the verdict on the whole sentence."""
        while self._last_state() != END and self.draft.count < self.length.cut:
            verdict: i64 = self._push(self.choices.step(self.forward, self._last_state()))
            if verdict != ACCEPTED:
                return verdict
        self.draft.closes = self._last_state() == END
        return self.checker.finish()

    def _visit_all(self, budget: i64) -> int:
        """Generate the sentence as far as the end of its last required phrase; return the verdict.

        The `contains` phrases are visited in random order, between `start` and `end`.
        """
        route: list[Waypoint] = []
        waypoint: Waypoint | None
        for waypoint in self.waypoints:
            lo: i64 = 1 if route and route[0].place == AT_START else 0
            if waypoint.place == ANYWHERE:
                route.insert(lo + int(self.choices.uniform() * (len(route) - lo + 1)), waypoint)
            else:
                route.append(waypoint)
        waypoint = None
        if route and not (self.steering and route[0].place == AT_END):
            waypoint = route.pop(0)
        verdict: i64 = self._open(waypoint)
        for waypoint in route:
            if verdict != ACCEPTED:
                break
            if self.steering and waypoint.place == AT_END:
                return self._steer_to_ending(waypoint.paths, budget)
            if waypoint.place == AT_END or not self.phrases.first_position(
                waypoint.phrase, self.draft.tokens, self.draft.count
            ):
                verdict = self._bridge(waypoint.paths)
        return verdict

    def _bridge(self, goal: Paths) -> int:
        """Extend the walk to the end of one of the paths in `goal`, and return the verdict.

        It walks backward from the goal and forward from the current state until the two meet.

        `trail` holds backward walks from the goal, each after an END whose entry in `origins` is
        the path that it set out from. `marks` finds a state in the trail by its low bits, and
        then by those of its label.
        """
        self.marks.reserve(2 * _MARKS)
        base: i64 = self.depth
        size: i64 = 0
        forced_walks: i64 = 0  # forward walks that had no choice, and so would only repeat
        while size < _TRAIL and forced_walks < 4:
            path: i64 = self.choices.pick(goal)
            state: i64 = goal.first(path)
            stop: i64 = size + min(self.length.max_tokens, 100) + 2
            self.trail.reserve(stop)
            self.origins.reserve(stop)
            self.trail.view[size] = END
            self.origins.view[size] = path
            size += 1
            while size < stop:
                self.trail.view[size] = state
                self.marks.view[state & (_MARKS - 1)] = size
                self.marks.view[_MARKS + (self.forward.label(state) & (_MARKS - 1))] = size
                size += 1
                self.steps += 1
                if state == START:
                    break
                state = self.choices.step(self.backward, state)

            self._back_to(base)
            state = self._last_state()
            verdict: i64 = ACCEPTED
            forced: flag = True
            while state != END and verdict == ACCEPTED and self.depth < base + 100:
                at: i64 = self._meeting(state, size)
                if at:
                    at -= 1
                    while self.trail.view[at] != END and verdict == ACCEPTED:
                        verdict = self._push(self.trail.view[at])
                        at -= 1
                    if verdict != ACCEPTED:
                        return verdict
                    return self._push_path(goal, self.origins.view[at], 1)
                forced &= self.forward.degree(state) == 1
                state = self.choices.step(self.forward, state)
                verdict = self._push(state)
            forced_walks += forced
        return PHRASE_MISSING

    def _meeting(self, state: i64, size: i64) -> i64:
        """Where a forward walk at `state` can join the trail, or 0 if it cannot.

        It can join at the same state, or at another from which it can take the same next step.
        """
        at: i64 = self.marks.view[state & (_MARKS - 1)]
        if at < size and self.trail.view[at] == state:
            return at
        label: i64 = self.forward.label(state)
        at = self.marks.view[_MARKS + (label & (_MARKS - 1))]
        if not 0 < at < size or self.forward.label(self.trail.view[at]) != label:
            return 0
        onward: i64 = self.trail.view[at - 1]
        edge: i64 = -1 if onward == END else self.forward.find(state, self.forward.label(onward))
        return at if edge >= 0 and self.forward.targets[edge] == onward else 0

    def _steer_to_ending(self, goal: Paths, budget: i64) -> int:
        """Walk to about the minimum length, then connect to one of the ending's paths in `goal`.

        If that fails, back up a few steps and try again, within `budget` steps. Return the verdict.
        """
        floor: i64 = self.depth
        verdict: i64 = TOO_LONG
        tries: i64 = 0
        while tries < _ENDING_TRIES and self.steps < budget:
            tries += 1
            verdict = self._steer(True, budget)
            if verdict != ACCEPTED:
                break
            base: i64 = self.depth - int(min(self.depth - floor + 1, 40) * self.choices.uniform())
            self._back_to(base)
            verdict = self._bridge(goal)
            if verdict == ACCEPTED:
                verdict = self._finish()
            if verdict >= UNBALANCED:
                return ACCEPTED
            self._back_to(base)
        return verdict

    def _steer(self, stop_early: flag, budget: i64) -> int:
        """Walk on to the end of a sentence, backing up whenever a constraint breaks.

        With `stop_early`, stop at the minimum length instead. Return the verdict, which is that of
        the last failure if it gives up, as it does after `budget` steps.
        """
        floor: i64 = self.depth
        furthest: i64 = self.depth
        dead_ends: i64 = 0
        stumbled: flag = False
        verdict: i64 = TOO_LONG
        while self.steps < budget and dead_ends < _PATIENCE:
            state: i64 = self._last_state()
            if stop_early and not self.length.is_short(self.draft):
                return ACCEPTED
            lo: i64 = self.forward.states[2 * state]
            edges: i64 = self.forward.degree(state)
            chance: f64 = self.choices.uniform()
            if self.forward.targets[lo] == END and edges > 1 and self.length.is_short(self.draft):
                chance += (1 - chance) * self.forward.probability(state, lo)  # any edge but END
            edge: i64 = self.forward.draw(state, min(chance, 1 - 1e-12))
            if stumbled and edges > 1:
                stumbled = False
                if self.choices.uniform() < 0.3:  # the way out may be a very rare edge
                    edge = lo + int(self.choices.uniform() * edges)
            state = self.forward.targets[edge]
            found: i64 = self._push(state)
            if found == ACCEPTED and state != END and self.draft.count < self.length.cut:
                if self.depth > furthest:
                    furthest = self.depth
                    dead_ends = 0
                continue
            if found == ACCEPTED:
                found = PHRASE_MISSING if stop_early else self._finish()
                self.steps += self.draft.count // 8
                if found >= UNBALANCED:
                    return found
            verdict = found
            dead_ends += 1
            stumbled = True
            self._back_to(max(floor, self.depth - int(1 / (self.choices.uniform() + 0.02)) - 1))
            if dead_ends == _PATIENCE and furthest - _RETREAT > floor:  # a trap, late in a walk
                furthest = min(self.depth, furthest - _RETREAT)
                dead_ends = 0
                self._back_to(furthest)
        return verdict
