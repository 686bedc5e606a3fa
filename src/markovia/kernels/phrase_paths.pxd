cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport F64Buffer, U32Buffer
from markovia.kernels.random_walks cimport Graph, advance, chance_of, first_above
from markovia.kernels.phrase_matching cimport holds

@cython.final
cdef class Paths:
    cdef readonly i64 size
    cdef U32Buffer states
    cdef U32Buffer offsets
    cdef F64Buffer weights
    cdef F64Buffer totals
    cpdef int add_state(self, i64 state, f64 weight) except -1
    cdef i64 _tip(self, i64 path, bint forward) except -1
    cdef int _close(self, i64 end, f64 weight) except -1
    cdef int _add_longer(
        self, Paths source, i64 path, i64 silent, i64 state, f64 weight, bint forward
    ) except -1
    cdef int _extend_one(
        self, Paths source, i64 path, i64 silent, f64 weight, Graph graph, U32s tokens, bint forward
    ) except -1
    cdef i64 first(self, i64 path) except -1

@cython.final
cdef class Waypoint:
    cdef readonly Paths paths
    cdef readonly i64 place, phrase
    cdef readonly bint mid_sentence

@cython.final
cdef class ChoiceSource:
    cdef u64 counter
    cdef bint enumerating
    cdef U32Buffer choices_made
    cdef i64 position, recorded
    cdef f64 probability
    cdef f64 uniform(self) noexcept
    cdef i64 _next_choice(self, i64 options) except -1
    cdef i64 step(self, Graph graph, i64 state) except -1
    cdef i64 pick(self, Paths paths) except -1
    cdef int next_outcome(self) except -1
