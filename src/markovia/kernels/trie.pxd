cimport cython
from markovia.kernels.types cimport *

@cython.final
cdef class Trie:
    cdef U32s words
    cdef F32s probabilities
    cdef U32s firsts
    cdef F32s backoffs
    cdef U32s slots
    cdef i64 order
    cdef f64 weight
    cdef Trie older
    cdef i64 known(self, i64 word) except -1 nogil
    cdef inline i64 _scan(self, i64 context, i64 word) except -1 nogil
    cdef inline i64 _probe(self, i64 context, i64 word, i64 slot) except -1 nogil
    cdef i64 find(self, i64 context, i64 word) except -1 nogil
    cdef int find_each(self, MutableU32s nodes, MutableU32s words, i64 size, MutableU32s spare) except -1 nogil

cdef i64 _home(i64 context, i64 word, i64 slots) noexcept nogil
