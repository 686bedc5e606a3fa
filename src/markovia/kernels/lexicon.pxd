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

@cython.final
cdef class Lexicon:
    cdef Bytes blob
    cdef U32s offsets
    cdef Bytes traits
    cdef i64 width(self, i64 token) except -1 nogil
    cdef i64 gap(self, i64 left, i64 right) except -1 nogil
    cdef i64 write(self, U32Buffer tokens, i64 lo, i64 hi, ByteBuffer out, i64 at) except -1 nogil
    cdef i64 _starts_in_quote(self, U32Buffer tokens, i64 lo, i64 hi) except -1 nogil

cdef i64 _word_end(Text text, i64 at, i64 end) noexcept nogil
cdef u64 _key(Text text, i64 start, i64 end) noexcept nogil
cdef bint is_space(u8 byte) noexcept nogil
cdef flag may_divide(Text text, i64 lo, i64 hi, i64 split) noexcept nogil
cdef flag is_plain(Text text, i64 lo, i64 hi, i64 split) noexcept nogil
cdef flag _is_mark(u8 byte) noexcept nogil
cdef i64 _piece_end(Text text, i64 at, i64 end) noexcept nogil
