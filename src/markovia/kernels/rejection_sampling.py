"""Rejection sampling: for each output of a batch, walk until a walk meets the constraints.

Plain walks advance side by side in lanes, so that their waits for memory overlap. A walk with
required phrases is made by `guided_search.py`.
"""

from __future__ import annotations

from typing import Any

import cython

from markovia.kernels.random_walks import LANES

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer
    from markovia.kernels.constraints import ConstraintChecker, Draft, Length
    from markovia.kernels.guided_search import GuidedSearch
    from markovia.kernels.random_walks import Lanes, derive_seed
    from markovia.kernels.types import (
        ACCEPTED,
        END,
        GROWN,
        JOINED,
        PHRASE_MISSING,
        PLAIN,
        START,
        TOO_LONG,
        UNBALANCED,
        UNKNOWN,
        MutableU32s,
        flag,
        i64,
        u64,
    )

# An output's row: where its text and ids lie, and what it has cost so far.
_TEXT_START = cython.declare(cython.int, 0)
_TEXT_END = cython.declare(cython.int, 1)
_IDS_START = cython.declare(cython.int, 2)
_IDS_END = cython.declare(cython.int, 3)
_STEPS = cython.declare(cython.int, 4)
_UNBALANCED_WALKS = cython.declare(cython.int, 5)
_ROW = cython.declare(cython.int, 6)

# An unbalanced sentence is accepted after this many unbalanced walks, or this many steps.
_MOST_UNBALANCED = cython.declare(cython.int, 500)
_BALANCING_STEPS = cython.declare(cython.int, 2_000_000)

_ROOM = cython.declare(cython.int, 6_400_000)  # tokens, in all the lanes


@cython.cclass
class Output:
    """A generated text and its token ids, which include START and END.

    The ids are a slice of a buffer that all the outputs of a batch share.
    """

    text = cython.declare(str, visibility="readonly")
    _origin = cython.declare(object, visibility="readonly")
    _keyword = cython.declare(object, visibility="public")
    _batch: bytes
    _start: i64
    _end: i64

    def __init__(self, text: str, ids: bytes, origin: object) -> None:
        self.text = text
        self._origin = origin
        self._batch = ids
        self._start = 0
        self._end = len(ids) // 4

    def _ids(self) -> list[int]:
        return memoryview(self._batch).cast("I")[self._start : self._end].tolist()


@cython.final
@cython.cclass
class RejectionSampler:
    """Generates the outputs of one request. Each thread needs its own.

    Outputs are instances of `output_class`. Each keeps `origin`, the corpus in which to trace it.
    """

    checker: ConstraintChecker
    draft: Draft
    length: Length
    search: GuidedSearch
    lanes: Lanes
    lane_outputs: MutableU32s
    rows: U32Buffer
    ids: U32Buffer
    ids_size: i64
    limits: object
    output_class: Any
    origin: object
    furthest = cython.declare(cython.int, visibility="readonly")  # the best verdict of a batch
    steps = cython.declare(cython.longlong, visibility="readonly")

    def __init__(self, search: GuidedSearch, output_class: Any, origin: object) -> None:
        self.checker = search.checker
        self.draft = search.draft
        self.length = search.length
        self.search = search
        if search.anchor is None:  # only then are walks plain
            self.lanes = Lanes(search.forward)
            self.lane_outputs = memoryview(bytearray(4 * LANES)).cast("I")
        self.rows = U32Buffer(_ROW)
        self.ids = U32Buffer(128)
        self.limits = None
        self.output_class = output_class
        self.origin = origin

    def run(
        self, seed: u64, first: i64, count: i64, limits: Any, mode: i64, budget: i64
    ) -> list[Any]:
        """Generate the outputs numbered `first` to `first + count - 1` for this seed.

        An output is None if it was not found in `budget` steps. `mode` is PLAIN, GROWN, JOINED or
        STEERED, which `types.py` explains.
        """
        self._reset(count, limits)
        output: i64
        if mode != PLAIN:
            for output in range(count):
                self._search(derive_seed(seed, first + output), output, mode, budget)
        elif count == 1:
            self._walk(seed, first, count, budget)
        else:
            with cython.nogil:
                self._walk(seed, first, count, budget)
        return self._outputs(count)

    def enumerate(
        self, limits: Any, budget: i64
    ) -> tuple[list[Any], list[float], list[bool], flag]:
        """List the sentences that meet the constraints, by trying every walk for `budget` steps.

        Return the outputs, their weights, whether each is balanced, and whether the list is
        complete.
        """
        self._reset(0, limits)
        weights: list[float] = []
        balanced = []
        more: flag = True
        self.search.choices.enumerating = True
        self.search.choices.recorded = 0
        self.search.choices.next_outcome()
        while more and self.steps < budget:
            verdict: i64 = self.search.attempt(GROWN, budget)
            if (self.steps + self.search.steps) >> 14 != self.steps >> 14:
                with cython.nogil:  # so that a long search leaves other threads their turns
                    pass
            self.steps += self.search.steps
            if self.search.choices.probability > 0:
                self.furthest = max(self.furthest, verdict)
                if verdict >= UNBALANCED:
                    self.rows.reserve(_ROW * (len(weights) + 1))
                    self._keep(len(weights))
                    weights.append(self.search.choices.probability)
                    balanced.append(verdict == ACCEPTED)
            more = self.search.choices.next_outcome() != 0
        self.search.choices.enumerating = False
        return self._outputs(len(weights)), weights, balanced, not more

    @cython.cfunc
    def _reset(self, count: i64, limits: Any) -> cython.int:
        if limits is not self.limits:
            self.length.set_limits(*limits)
            self.limits = limits
        self.rows.reserve(_ROW * count)
        at: i64
        for at in range(_ROW * count):
            self.rows.view[at] = 0
        self.ids_size = 0
        self.draft.text_start = 0
        self.furthest = TOO_LONG
        self.steps = 0
        return 0

    @cython.cfunc
    def _search(self, seed: u64, output: i64, mode: i64, budget: i64) -> cython.int:
        self.search.choices.counter = seed
        attempts: i64 = 0
        grown: flag = False
        while True:
            verdict: i64 = self.search.attempt(GROWN if grown else mode, budget)
            # Phrases that overlap cannot be joined, so a failed join is followed by growing.
            grown = mode == JOINED and not grown and verdict == PHRASE_MISSING
            attempts += 1
            if attempts & 63 == 0:
                with cython.nogil:  # so that a long search leaves other threads their turns
                    pass
            if self._record(output, verdict, self.search.steps, budget):
                return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _walk(self, seed: u64, first: i64, count: i64, budget: i64) -> cython.int:
        # Long walks fill the cache on their own, and would need room in every lane.
        most_lanes: i64 = min(len(self.lane_outputs), 1 + _ROOM // (1 + self.length.max_tokens))
        started: i64 = 0
        width: i64 = 0
        lane: i64
        while started < count or width > 0:
            while started < count and width < most_lanes:
                self.lane_outputs[width] = started
                self.lanes.counters[width] = derive_seed(seed, first + started)
                started += 1
                width += 1
            # Twice, because an UNKNOWN state takes a step and prints nothing.
            self.lanes.walk(width, 2 * self.length.max_tokens + 1)
            kept: i64 = 0
            for lane in range(width):
                output: i64 = self.lane_outputs[lane]
                verdict: i64 = self._check_lane(lane, width)
                if not self._record(output, verdict, self.lanes.lengths[lane], budget):
                    self.lane_outputs[kept] = output
                    self.lanes.counters[kept] = self.lanes.counters[lane]
                    kept += 1
            width = kept
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _check_lane(self, lane: i64, width: i64) -> cython.int:
        length: i64 = self.lanes.lengths[lane]
        if self.lanes.labels.view[length * width + lane] != END:
            return TOO_LONG
        self.draft.count = 0
        self.draft.closes = True
        step: i64
        for step in range(1, length):
            token: i64 = self.lanes.labels.view[step * width + lane]
            if token != UNKNOWN:
                verdict: i64 = self.checker.append(token)
                if verdict != ACCEPTED:
                    return verdict
        return self.checker.finish()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _record(self, output: i64, verdict: i64, steps: i64, budget: i64) -> cython.int:
        """Record one walk for output number `output`, and store its sentence if that is usable.

        Return 1 if no more walks should be tried for it: one was accepted, or its budget is used.
        """
        row: i64 = _ROW * output
        self.furthest = max(self.furthest, verdict)
        self.steps += steps
        self.rows.view[row + _STEPS] += steps
        if verdict == UNBALANCED:
            self.rows.view[row + _UNBALANCED_WALKS] += 1
        unbalanced: i64 = self.rows.view[row + _UNBALANCED_WALKS]
        if verdict == ACCEPTED or (verdict == UNBALANCED and unbalanced == 1):
            self._keep(output)
        if verdict == ACCEPTED or unbalanced >= _MOST_UNBALANCED:
            return 1
        return self.rows.view[row + _STEPS] >= (_BALANCING_STEPS if unbalanced else budget)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _keep(self, output: i64) -> cython.int:
        """Save the current sentence's text and ids as output number `output`."""
        self.draft.spell()
        row: i64 = _ROW * output
        start: i64 = self.ids_size
        self.ids_size += self.draft.count + 2
        self.ids.reserve(self.ids_size)
        self.ids.view[start] = START
        at: i64
        for at in range(1, self.draft.count + 2):
            self.ids.view[start + at] = self.draft.tokens.view[at]
        self.rows.view[row + _IDS_START] = start + (not self.draft.opens)
        self.rows.view[row + _IDS_END] = self.ids_size - (not self.draft.closes)
        self.rows.view[row + _TEXT_START] = self.draft.text_start
        self.rows.view[row + _TEXT_END] = self.draft.text_end
        self.draft.text_start = self.draft.text_end
        return 0

    @cython.cfunc
    def _outputs(self, count: i64) -> list[Any]:
        batch: bytes = self.ids.head(self.ids_size)
        text: bytearray = self.draft.text.store
        create = self.output_class.__new__
        outputs: list[Any] = [None] * count
        number: i64
        for number in range(count):
            row: i64 = _ROW * number
            if self.rows.view[row + _IDS_END] > 0:
                start: i64 = self.rows.view[row + _TEXT_START]
                end: i64 = self.rows.view[row + _TEXT_END]
                output: Output = create(self.output_class)
                output.text = text[start:end].decode("utf-8")
                output._origin = self.origin
                output._batch = batch
                output._start = self.rows.view[row + _IDS_START]
                output._end = self.rows.view[row + _IDS_END]
                outputs[number] = output
        return outputs
