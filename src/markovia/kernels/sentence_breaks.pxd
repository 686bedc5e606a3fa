from markovia.kernels.types cimport *

cdef flag is_space(u8 byte) noexcept nogil
cdef flag may_divide(Text text, i64 lo, i64 hi, i64 split) noexcept nogil
