cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.constraints cimport Constraint, Draft

cdef int holds(U32s tokens, i64 lo, i64 hi, i64 token) except -1 nogil

@cython.final
cdef class Phrases:
    cdef U32s firsts, slots, choices
    cdef i64 size(self, i64 phrase) except -1 nogil
    cdef int fits(self, i64 phrase, i64 word, i64 token) except -1 nogil
    cdef int stands_at(self, i64 phrase, U32Buffer tokens, i64 at, i64 count) except -1 nogil
    cdef i64 first_position(self, i64 phrase, U32Buffer tokens, i64 count) except -1 nogil

cdef class RequiredPhrases(Constraint):
    cdef Phrases phrases
    cdef Bytes places
    cdef int is_met(self, i64 state, Draft draft) except -1 nogil

cdef class ExcludedPhrases(Constraint):
    cdef Phrases phrases
    cdef Bytes bans
    cdef i64 advance(self, i64 state, i64 token, Draft draft) except -2 nogil
