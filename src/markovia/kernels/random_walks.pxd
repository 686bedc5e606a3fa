cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer, numbers

@cython.final
cdef class Graph:
    cdef U32s states
    cdef U32s targets
    cdef F64s totals
    cdef U32s guide
    cdef i64 label(self, i64 state) except -1 nogil
    cdef i64 degree(self, i64 state) except -1 nogil
    cdef inline i64 _guide_entry(self, i64 lo, i64 hi, f64 chance) noexcept nogil
    cdef i64 _scan_edges(self, i64 edge, i64 hi, f64 chance) except -1 nogil
    cdef i64 draw(self, i64 state, f64 chance) except -1 nogil
    cpdef i64 find(self, i64 state, i64 token) except -2 nogil
    cpdef f64 probability(self, i64 state, i64 edge) except -1 nogil

@cython.final
cdef class Lanes:
    cdef Graph graph
    cdef U32Buffer labels
    cdef MutableU64s counters
    cdef MutableU32s lengths, live, places, edges, lasts
    cdef MutableF64s chances
    cdef int walk(self, i64 width, i64 most_steps) except -1 nogil
    cdef i64 _begin_step(self, i64 active, i64 step, i64 width) except -1 nogil

cdef u64 scramble(u64 value) noexcept nogil
cdef u64 advance(u64 counter) noexcept nogil
cdef i64 first_above(F64s totals, i64 lo, i64 last, f64 mark) except -1 nogil
cpdef f64 chance_of(u64 counter) noexcept nogil
cpdef u64 derive_seed(u64 seed, u64 number) noexcept nogil
