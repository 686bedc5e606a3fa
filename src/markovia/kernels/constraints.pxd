cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport ByteBuffer, U32Buffer
from markovia.kernels.detokenizing cimport Lexicon

@cython.final
cdef class Draft:
    cdef Lexicon lexicon
    cdef U32Buffer tokens
    cdef i64 count
    cdef ByteBuffer text
    cdef i64 text_start, text_end
    cdef bint is_spelled, opens, closes
    cdef int spell(self) except -1 nogil

cdef class Constraint:
    cdef readonly i64 verdict
    cdef bint watches_tokens
    cdef U32Buffer states
    cdef Constraint next_watcher, next_constraint
    cdef i64 advance(self, i64 state, i64 token, Draft draft) except -2 nogil
    cdef int is_met(self, i64 state, Draft draft) except -1 nogil
    @cython.final
    cdef i64 state_of(self, Draft draft) except -1 nogil
    @cython.final
    cdef int _check_token(self, i64 token, Draft draft) except -1 nogil
    @cython.final
    cdef int _check_end(self, Draft draft) except -1 nogil

cdef class PythonConstraint(Constraint):
    cdef readonly str description
    cdef i64 advance(self, i64 state, i64 token, Draft draft) except -2 nogil
    cdef int is_met(self, i64 state, Draft draft) except -1 nogil

cdef i64 _next_state(object automaton, i64 state, i64 token) except -2
cdef int _accepts(object automaton, i64 state) except -1

cdef class Length(Constraint):
    cdef i64 min_tokens, max_tokens, min_chars, max_chars, cut
    cdef i64 advance(self, i64 state, i64 token, Draft draft) except -2 nogil
    cdef int is_met(self, i64 state, Draft draft) except -1 nogil
    cdef int is_short(self, Draft draft) except -1

@cython.final
cdef class ConstraintChecker:
    cdef Draft draft
    cdef readonly Length length
    cdef int append(self, i64 token) except -1 nogil
    cdef int finish(self) except -1 nogil
