cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport numbers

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
    cdef int keep_known(self, MutableU32s words, i64 size) except -1 nogil
    cdef i64 find(self, i64 context, i64 word) except -1 nogil

@cython.final
cdef class LookupBatch:
    cdef MutableU32s contexts, words, nodes, scanned, hashed, runs, slots
    cdef int find(self, Trie trie, i64 size) except -1 nogil
    cdef int _guess(self, Trie trie, i64 hashed) except -1 nogil
    cdef int _scan(self, Trie trie, i64 scanned) except -1 nogil

cdef i64 _home(i64 context, i64 word, i64 slots) noexcept nogil
