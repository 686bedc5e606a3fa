cimport cython
from markovia.kernels.types cimport *

cdef i64 _class_of(i64 shape) noexcept nogil
cdef i64 _pause_of(i64 shape) noexcept nogil
cdef i64 _rarity_of(i64 shape) noexcept nogil
cdef i64 _half_words_of(i64 shape) noexcept nogil
cdef i64 _nesting_of(i64 shape) noexcept nogil
cdef i64 _single_quotes_of(i64 shape) noexcept nogil
cdef i64 _count_bits(u64 bits) noexcept nogil
cdef f64 _cost(f64 log_odds) noexcept nogil
cdef f64 _difference(u64 one, u64 other) noexcept nogil

@cython.final
cdef class Weights:
    cdef public f64 any_seam, few_shared, rare_shared_word, pause_at_seam
    cdef public f64 pause_among_shared, alike_before, clauses_differ, statements_differ
    cdef public f64 one_had_comma, long_tail_before, near, alike_after
    cdef public f64 alike_next_clause, head_classes_missing, tail_has_next_clause, one_is_question
    cdef public f64 rare_in_beginning, rare_in_ending, both_long

@cython.final
cdef class ShapedStream:
    cdef U32s ids, shapes
    cdef inline i64 shape_at(self, i64 at) except -1 nogil

cpdef int has_tidy_edge(ShapedStream stream, i64 at, i64 step) except -1
cpdef int closes_its_quotes(ShapedStream stream, i64 first, i64 last) except -1

@cython.final
cdef class Extent:
    cdef i64 tokens, chars, half_words, nesting, rare_words
    cdef bint is_whole
    cpdef int measure(self, ShapedStream stream, i64 at, i64 step, i64 most_half_words) except -1

@cython.final
cdef class Side:
    cdef i64 size, clause_size, next_opening
    cdef u64 classes, clause_classes
    cdef bint is_question
    cdef inline int read(self, ShapedStream stream, i64 at, i64 step) except -1 nogil

@cython.final
cdef class Place:
    cdef ShapedStream stream
    cdef i64 at
    cdef Side before, after
    cdef readonly Extent kept
    cpdef int move_to(self, ShapedStream stream, i64 at) except -1
    cpdef int read_on(self) except -1
    cdef inline i64 shape(self, i64 offset) except -1 nogil

@cython.final
cdef class SeamFit:
    cdef Bytes likeness
    cdef F64s roots
    cdef readonly Weights weights
    cdef readonly f64 log_odds
    cdef i64 shared_half_words
    cpdef f64 judge_before(self, Place head, Place tail, i64 shared, i64 distance) except -1
    cpdef f64 judge_after(self, Place head, Place tail) except -1
    cdef inline f64 _root(self, i64 count) except -1 nogil
    cdef inline f64 _alike(self, i64 one, i64 other) except -1 nogil
    cdef inline f64 _agreement(
        self, Place head, i64 head_words, Place tail, i64 tail_words, i64 offset
    ) except -1 nogil
