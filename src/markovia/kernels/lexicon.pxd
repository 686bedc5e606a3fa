cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport ByteBuffer, U32Buffer

@cython.final
cdef class Interner:
    cdef readonly i64 size
    cdef ByteBuffer blob
    cdef U32Buffer offsets
    cdef MutableU64s slots
    cdef i64 shift
    cdef inline i64 _home(self, u64 key) noexcept nogil
    cdef i64 _slot(self, Text text, i64 start, i64 end, u64 key) noexcept nogil
    cdef int _rehash(self) except -1
    cdef i64 find(self, Text text, i64 start, i64 end) noexcept nogil
    cdef i64 find_words(self, Text text, i64 at, i64 end, U32Buffer ids, i64 size, MutableU64s spare) except -1 nogil
    cdef i64 _add(self, Text text, i64 start, i64 end) except -1 nogil
    cdef bint _precedes(self, i64 first, i64 second) noexcept nogil

cdef i64 _word_end(Text text, i64 at, i64 end) noexcept nogil
cdef u64 _key(Text text, i64 start, i64 end) noexcept nogil
cdef bint is_space(u8 byte) noexcept nogil
cdef flag may_divide(Text text, i64 lo, i64 hi, i64 split) noexcept nogil
cdef flag is_plain(Text text, i64 lo, i64 hi, i64 split) noexcept nogil
cdef flag _is_mark(u8 byte) noexcept nogil
cdef i64 _piece_end(Text text, i64 at, i64 end) noexcept nogil
