cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.token_ids cimport Scanner
from markovia.kernels.detokenizing cimport Lexicon

cdef i64 allowed_run(i64 half_words) noexcept nogil

@cython.final
cdef class Index:
    cdef U32s stream
    cdef U32s suffixes
    cdef U32s buckets
    cdef U32s own_ids
    cdef i64 part
    cdef Index older
    cdef i64 _own(self, i64 token) except -1 nogil
    cdef i64 _compare(self, i64 slot, U32Buffer phrase, i64 lo, i64 hi) except? 0 nogil
    cdef i64 _reach_here(self, U32Buffer phrase, i64 lo, i64 hi) except -1 nogil
    cdef i64 reach(self, U32Buffer phrase, i64 lo, i64 hi) except -1 nogil
    cdef i64 parts_holding(self, U32Buffer phrase, i64 lo, i64 hi) except -1 nogil
    cdef (i64, i64) _interval(self, U32Buffer phrase, i64 size) except *
    cdef i64 _first_above(self, i64 left, i64 right, U32Buffer phrase, i64 size, i64 bar) except -1
    cdef i64 _probe(self, i64 left, i64 right) except -1 nogil

@cython.final
cdef class CopyGuard:
    cdef Index index
    cdef Bytes traits
    cdef i64 order
    cdef i64 _weight(self, U32Buffer tokens, i64 at) except -1 nogil
    cdef i64 _run_start(self, U32Buffer tokens, i64 end, i64 allowed) except -1 nogil
    cdef int is_copy(self, U32Buffer tokens, i64 count) except -1 nogil
    cdef int ends_in_copy(self, U32Buffer tokens, i64 count) except -1 nogil
