cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.constraints cimport Constraint, Draft
from markovia.kernels.sentence_breaks cimport is_space

cdef Char _closer(Char mark) noexcept nogil
cdef bint _quotes_pair(Char opener, Char mark) noexcept nogil
cdef bint _is_wordlike(Char mark) noexcept nogil
cdef Char _character(Draft draft, i64 at) except? 0 nogil
cdef int _is_emoticon(Draft draft, i64 at, bint could_close) except -1 nogil

cdef class Balanced(Constraint):
    cdef U32Buffer open_marks
    cdef int is_met(self, i64 state, Draft draft) except -1 nogil
