cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.random_walks cimport Graph
from markovia.kernels.constraints cimport ConstraintChecker, Draft, Length
from markovia.kernels.phrase_paths cimport ChoiceSource, Paths, Waypoint
from markovia.kernels.phrase_matching cimport Phrases
from markovia.kernels.suffix_search cimport CopyGuard

@cython.final
cdef class GuidedSearch:
    cdef Graph forward, backward
    cdef ConstraintChecker checker
    cdef Draft draft
    cdef Length length
    cdef Phrases phrases
    cdef CopyGuard guard
    cdef i64 order
    cdef list waypoints
    cdef Waypoint anchor
    cdef ChoiceSource choices
    cdef U32Buffer walk, trail, origins, marks
    cdef i64 depth, steps
    cdef bint steering
    cdef int attempt(self, i64 mode, i64 budget) except -1
    cdef int _push(self, i64 state) except -1
    cdef int _push_path(self, Paths paths, i64 path, i64 skip) except -1
    cdef i64 _last_state(self) except -1
    cdef int _back_to(self, i64 depth) except -1
    cdef int _push_forced(self, Paths paths, i64 path) except -1
    cdef int _push_trail(self, i64 size, Paths paths, i64 path) except -1
    cdef int _open(self, Waypoint waypoint) except -1
    cdef int _trail_says(self, i64 phrase, i64 size) except -1
    cdef int _finish(self) except -1
    cdef int _visit_all(self, i64 budget) except -1
    cdef int _bridge(self, Paths goal) except -1
    cdef i64 _meeting(self, i64 state, i64 size) except -1
    cdef int _steer_to_ending(self, Paths goal, i64 budget) except -1
    cdef int _steer(self, bint stop_early, i64 budget) except -1
