cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.constraints cimport Constraint, Draft
from markovia.kernels.suffix_search cimport CopyGuard, Index

cdef class NotACopy(Constraint):
    cdef CopyGuard guard
    cdef int is_met(self, i64 state, Draft draft) except -1 nogil

cdef class Blended(Constraint):
    cdef Index index
    cdef i64 all_parts, order
    cdef int is_met(self, i64 state, Draft draft) except -1 nogil
