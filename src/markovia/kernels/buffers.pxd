cimport cython
from markovia.kernels.types cimport *

@cython.final
cdef class ByteBuffer:
    cdef bytearray store
    cdef MutableBytes view
    cdef int reserve(self, i64 size) except -1 nogil

@cython.final
cdef class U32Buffer:
    cdef bytearray store
    cdef MutableU32s view
    cdef int reserve(self, i64 size) except -1 nogil
    cdef bytes head(self, i64 size)

@cython.final
cdef class F64Buffer:
    cdef bytearray store
    cdef MutableF64s view
    cdef int reserve(self, i64 size) except -1 nogil

cdef MutableU32s numbers(i64 size)
