cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport ByteBuffer, U32Buffer, numbers

@cython.final
cdef class Interner:
    cdef readonly i64 size
    cdef ByteBuffer blob
    cdef U32Buffer offsets
    cdef MutableU64s slots
    cdef i64 shift
    cdef inline i64 _home(self, u64 head, u64 tail) noexcept nogil
    cdef inline i64 _slot(self, Text text, i64 start, i64 size, u64 head, u64 tail) noexcept nogil
    cdef int _make_room(self, i64 tokens) except -1
    cdef inline i64 _id(self, Text text, i64 start, i64 size, u64 head, u64 tail, flag learns) except -1 nogil
    cdef i64 _insert(self, i64 slot, Text text, i64 start, i64 size, u64 head, u64 tail) except -1 nogil
    cdef i64 id_of(self, Text text, i64 start, i64 size, i64 limit, flag learns) except -1 nogil

@cython.final
cdef class Scanner:
    cdef Interner interner
    cdef flag learns
    cdef readonly flag lowercase
    cdef Bytes kinds
    cdef MutableU32s starts, ends, homes, whole
    cdef MutableU64s keys
    cdef U32Buffer strangers
    cdef i64 noted
    cdef bytes prepare(self, object text)
    cdef i64 sentence(self, bytes data, U32Buffer ids, i64 size) except -1
    cdef i64 _scan(self, Text text, i64 limit, U32s spans, MutableU32s stream, i64 size) except -1 nogil
    cdef i64 _flush(self, Text text, i64 limit, i64 count, MutableU32s stream, i64 size) except -1 nogil
    cdef int _note(self, i64 place, Text text, i64 start, i64 end) except -1 nogil
