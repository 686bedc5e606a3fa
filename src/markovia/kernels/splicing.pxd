cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer, numbers
from markovia.kernels.seam_fit cimport ShapedStream
from markovia.kernels.suffix_search cimport Index

@cython.final
cdef class Source:
    cdef Index index
    cdef ShapedStream stream
    cdef U32s sentence_starts, model_ids
    cdef f64 scale
    cdef U32Buffer picks
    cdef i64 first_position, first_sentence, part_sentences, sentences, part_bit
    cdef i64 first_slot, count, picked
    cdef inline i64 token_at(self, i64 position) except -1 nogil
    cdef i64 look_up(self, U32Buffer phrase, i64 size) except -1
    cdef i64 count_token(self, i64 token) except -1 nogil
    cdef int in_one_sentence(self, i64 position, i64 other) except -1 nogil
    cdef i64 pick(self, f64 share, u64 salt) except -1

@cython.final
@cython.no_gc
cdef class Splice:
    cdef Splice parent
    cdef Source source
    cdef i64 step, at, position, shared, kept_tokens, parts
    cdef f64 cost, noise, seams_needed
    cdef bint is_drawn

@cython.final
cdef class Patchwork:
    cdef MutableU32s ids, overlaps
    cdef ShapedStream stream
    cdef i64 first, last, first_kept, last_kept
    cdef int build(self, Splice splice) except -1
    cdef i64 _copy(self, Source source, i64 position, i64 at, i64 step, i64 most) except -1
    cdef int cut_beginning(self) except -1
    cdef i64 half_words(self, i64 first, i64 last) except -1 nogil
    cdef inline i64 _half_words_at(self, i64 at) except -1 nogil
    cdef i64 longest_run(self, i64 first, i64 last) except -1 nogil
    cdef i64 shared_with(self, i64 at, Source source, i64 position) except -1 nogil
