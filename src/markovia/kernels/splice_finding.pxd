cimport cython
from markovia.kernels.types cimport *
from markovia.kernels.buffers cimport U32Buffer
from markovia.kernels.constraints cimport Length
from markovia.kernels.phrase_paths cimport ChoiceSource
from markovia.kernels.random_walks cimport advance, scramble
from markovia.kernels.seam_fit cimport Place, SeamFit
from markovia.kernels.splicing cimport Patchwork, Source, Splice
from markovia.kernels.suffix_search cimport allowed_run

@cython.final
cdef class Shortlist:
    cdef list splices
    cdef f64 guess, price_to_beat
    cdef i64 dearest
    cdef inline f64 _price(self, Splice splice) noexcept
    cdef Splice take(self, f64 price)
    cdef int add(self, Splice splice) except -1
    cdef int review(self) except -1

@cython.final
cdef class SpliceFinder:
    cdef list sources
    cdef Patchwork patchwork
    cdef SeamFit fit
    cdef Length length
    cdef Shortlist shortlist
    cdef ChoiceSource choices
    cdef F64s gumbel
    cdef U32Buffer phrase
    cdef Place here, there, head, tail
    cdef Splice parent
    cdef bint pairs_quotes
    cdef i64 order, parts_wanted, least_tokens, most_tokens, run_tokens, kept_run
    cdef f64 partners, noise, least_half_words, longest_run, fewest_seams
    cdef i64 below(self, i64 count) noexcept
    cdef f64 seams_needed(self, i64 half_words) noexcept
    cdef int begin(self, Splice parent) except -1
    cdef int try_beginnings(self) except -1
    cdef int try_endings(self, i64 usable) except -1
    cdef i64 count_phrase(self, i64 size, i64 skipped_parts) except -1
    cdef i64 pick(self, f64 wanted, i64 rivals) except -1
    cdef i64 _count(self, i64 first, i64 last, i64 skipped_parts) except -1
    cdef i64 _pick_partners(self, i64 at) except -1
    cdef int _try_place(self, i64 at, i64 step) except -1
    cdef int _try_partner(self, Source source, i64 position, i64 step) except -1
    cdef int _is_finished(self, i64 step) except -1
