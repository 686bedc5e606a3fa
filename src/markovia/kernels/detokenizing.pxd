cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport ByteBuffer, U32Buffer

@cython.final
cdef class Lexicon:
    cdef Bytes blob
    cdef U32s offsets
    cdef Bytes traits
    cdef i64 width(self, i64 token) except -1 nogil
    cdef i64 gap(self, i64 left, i64 right) except -1 nogil
    cdef i64 write(self, U32Buffer tokens, i64 lo, i64 hi, ByteBuffer out, i64 at) except -1 nogil
    cdef i64 _starts_in_quote(self, U32Buffer tokens, i64 lo, i64 hi) except -1 nogil
