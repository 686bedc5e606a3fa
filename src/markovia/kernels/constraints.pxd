cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport ByteBuffer, U32Buffer
from markovia.kernels.suffix_search cimport CopyGuard, Index
from markovia.kernels.sentence_breaks cimport is_space
from markovia.kernels.detokenizing cimport Lexicon

@cython.final
cdef class Phrases:
    cdef U32s rules
    cdef U32s slots
    cdef U32s choices
    cdef Bytes last_banned
    cdef i64 required
    cdef int _fits(self, i64 slot, i64 token) except -1 nogil
    cdef int stands_at(self, i64 rule, U32Buffer tokens, i64 at, i64 count) except -1 nogil
    cdef i64 first_place(self, i64 rule, U32Buffer tokens, i64 count) except -1 nogil
    cdef int ends_excluded(self, U32Buffer tokens, i64 count) except -1 nogil
    cdef int all_present(self, U32Buffer tokens, i64 count, Lexicon lexicon) except -1 nogil

@cython.final
cdef class ConstraintChecker:
    cdef Lexicon lexicon
    cdef Phrases phrases
    cdef CopyGuard guard
    cdef Index blend
    cdef i64 all_parts, order
    cdef bint balanced
    cdef i64 min_tokens, max_tokens, min_chars, max_chars, cut
    cdef bint counts_chars
    cdef U32Buffer tokens
    cdef i64 count, chars
    cdef ByteBuffer text
    cdef i64 text_start, text_end
    cdef U32Buffer open_marks
    cdef int append(self, i64 token) except -1 nogil
    cdef int verdict(self) except -1 nogil
    cdef int _is_blended(self) except -1 nogil
    cdef i64 _character(self, i64 at) except -1 nogil
    cdef int _is_emoticon(self, i64 at, bint could_close) except -1 nogil
    cdef int _is_balanced(self) except -1 nogil

cdef i64 _closer(i64 mark) noexcept nogil
cdef bint _is_closer(i64 mark) noexcept nogil
cdef bint _is_quote(i64 mark) noexcept nogil
cdef bint _quotes_pair(i64 opener, i64 mark) noexcept nogil
cdef bint _is_eyes(i64 mark) noexcept nogil
cdef bint _is_wordlike(i64 mark) noexcept nogil
