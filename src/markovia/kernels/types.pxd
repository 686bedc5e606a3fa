cimport cython
from libc.string cimport memcmp, memcpy

ctypedef unsigned char u8
ctypedef unsigned int u32
ctypedef unsigned long long u64
ctypedef Py_ssize_t i64
ctypedef float f32
ctypedef double f64
ctypedef bint flag
ctypedef Py_UCS4 Char

ctypedef const unsigned char* Text
ctypedef const unsigned char[::1] Bytes
ctypedef const unsigned int[::1] U32s
ctypedef const unsigned long long[::1] U64s
ctypedef const float[::1] F32s
ctypedef const double[::1] F64s
ctypedef unsigned char[::1] MutableBytes
ctypedef unsigned int[::1] MutableU32s
ctypedef unsigned long long[::1] MutableU64s
ctypedef float[::1] MutableF32s
ctypedef double[::1] MutableF64s

cdef enum:
    END, START, UNKNOWN, FIRST_WORD

cdef enum:
    GLUE_LEFT = 1, GLUE_RIGHT = 2, QUOTE = 4, PUNCTUATION = 8, HALF_WORD = 16, NO_WORD = 32
    LETTER = 64

cdef enum:
    TOO_LONG, TOO_SHORT, EXCLUDED, UNMET, PHRASE_MISSING, COPY, NOT_BLENDED, UNBALANCED, ACCEPTED
cdef enum:
    BROKEN = -1, BANNED = 1, ENDS_BANNED_PHRASE = 2

cdef enum:
    AT_START, ANYWHERE, AT_END

cdef enum:
    PLAIN, GROWN, JOINED, STEERED

cdef enum:
    CLASSES = 64, PAUSE_BIT = 6, RARITY_BIT = 8, HALF_WORDS_BIT = 12, NESTING_BIT = 14
    WIDTH_BIT = 24, STRAY_FIRST = 1 << 17, STRAY_LAST = 1 << 18, ONLY_QUOTES = 1 << 19
    ABBREVIATION = 1 << 20, SINGLE_QUOTES_BIT = 21, POOL_RARITY = 10

cdef enum:
    NO_PAUSE, COMMA, STOP, QUESTION

cdef enum:
    MOST_COPIED = 30

cdef enum:
    SHORT_RUN = 6, GLANCE = 4, BURST = 128

ctypedef fused number:
    unsigned char
    unsigned int
    unsigned long long
    float
    double

cdef extern from *:
    void fetch "MARKOVIA_PREFETCH"(const void*) noexcept nogil

cdef inline void prefetch(const number[::1] values, i64 at) noexcept nogil:
    with cython.boundscheck(False), cython.wraparound(False):
        fetch(&values[at])

cdef inline void prefetch_each(
    const number[::1] values, U32s places, i64 lo, i64 hi, i64 run
) noexcept nogil:
    cdef i64 at
    with cython.boundscheck(False), cython.wraparound(False):
        for at in range(lo, hi):
            fetch(&values[places[at]])
            if run > 1:
                fetch(&values[places[at] + run - 1])

cdef inline Char character(i64 code) noexcept nogil:
    return <Char>code

cdef inline i64 code_point(Char mark) noexcept nogil:
    return <i64>mark

cdef inline void copy_bytes(
    MutableBytes target, i64 at, Bytes source, i64 start, i64 size
) noexcept nogil:
    with cython.boundscheck(False), cython.wraparound(False):
        if size <= 16 and start + 16 <= source.shape[0]:
            memcpy(&target[at], &source[start], 16)  # one instruction, where a true size branches
        else:
            memcpy(&target[at], &source[start], size)

cdef inline u64 first_bytes(Text text, i64 start, i64 size, i64 limit) noexcept nogil:
    cdef u64 bits = 0
    if start + 8 <= limit:
        memcpy(&bits, text + start, 8)
        return bits & ((<u64>1 << 4 * size << 4 * size) - 1)
    while size > 0:
        size -= 1
        bits = bits << 8 | text[start + size]
    return bits

cdef inline bint same_bytes(MutableBytes stored, i64 at, Text text, i64 start, i64 size) noexcept nogil:
    with cython.boundscheck(False), cython.wraparound(False):
        return memcmp(&stored[at], text + start, size) == 0
