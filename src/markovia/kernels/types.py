"""The types and constants that kernels use when uncompiled. `types.pxd` has them for Cython."""

from typing import Any

type u8 = int
type u32 = int
type u64 = int
type i64 = int
type f64 = float
type f32 = float
type flag = bool
type Char = str  # one character

type Text = bytes  # unchecked, so never indexed by a number from a file
type Bytes = memoryview
type U32s = memoryview
type U64s = memoryview
type F32s = memoryview[Any]
type F64s = memoryview[Any]
type MutableBytes = memoryview
type MutableU32s = memoryview
type MutableU64s = memoryview
type MutableF32s = memoryview[Any]
type MutableF64s = memoryview[Any]

# Reserved token ids. END and START are also the ids of their states.
END = 0
START = 1
UNKNOWN = 2
FIRST_WORD = 3

# Traits of a token, as bits.
GLUE_LEFT = 1  # no space before it
GLUE_RIGHT = 2  # no space after it
QUOTE = 4  # a straight double quote: glued right when it opens, left when it closes
PUNCTUATION = 8
HALF_WORD = 16  # a character of an unspaced script
NO_WORD = 32  # adds nothing to a length in words
LETTER = 64  # one word together with its LETTER neighbours

# Verdicts on a walk, in the order in which the constraints are checked. A higher one got further.
TOO_LONG = 0
TOO_SHORT = 1
EXCLUDED = 2
UNMET = 3  # any constraint that has no verdict of its own
PHRASE_MISSING = 4
COPY = 5
NOT_BLENDED = 6
UNBALANCED = 7  # from here up a sentence is usable: unbalanced ones are a last resort
ACCEPTED = 8

BROKEN = -1  # the state of a constraint that can no longer be met

# What `exclude` says about a token.
BANNED = 1
ENDS_BANNED_PHRASE = 2

# Where a required phrase must stand.
AT_START = 0
ANYWHERE = 1
AT_END = 2

# How a walk is made.
PLAIN = 0  # from START to END, many at a time
GROWN = 1  # both ways from a required phrase
JOINED = 2  # from one required phrase to the next
STEERED = 3  # backing up from whatever breaks a rule

# A token's shape is all that is known of it when seams are judged. These are its fields' lowest
# bits. The word's class is below the first.
CLASSES = 64
PAUSE_BIT = 6  # two bits, for the pause that the token's last marks make: one of those below
RARITY_BIT = 8  # four bits; each step up halves the word's frequency
HALF_WORDS_BIT = 12  # two bits, for its length as the copy guard measures it
NESTING_BIT = 14  # three bits: 3, plus the quotes and brackets that it opens, less those it closes
SINGLE_QUOTES_BIT = 21  # three bits, likewise for single quotes, which are counted apart
WIDTH_BIT = 24  # eight bits, for its characters and the space before it
STRAY_FIRST = 1 << 17  # It would be untidy at the start of a sentence.
STRAY_LAST = 1 << 18
ONLY_QUOTES = 1 << 19  # It is only quotes or the like, so the token inside it must be tidy too.
ABBREVIATION = 1 << 20  # only in a word's code: a dot after it, as in "Mr.", is no stop
POOL_RARITY = 10  # the rarity of a word that is too rare to be clustered on its own

# Pauses. A comma ends a clause, and a stop, such as a full stop or a semicolon, ends a statement.
NO_PAUSE = 0
COMMA = 1
STOP = 2
QUESTION = 3

MOST_COPIED = 30  # half-words in a row from one sentence that the copy guard ever allows

SHORT_RUN = 6  # followers that a trie scans rather than hashes
GLANCE = 4  # hash slots that a trie reads at once, enough for nearly every lookup
BURST = 128  # places that are fetched together


def prefetch(values: memoryview[Any], at: i64) -> None:
    """Ask the processor to bring values[at] into its cache. Uncompiled, this does nothing."""


def prefetch_each(values: memoryview[Any], places: U32s, lo: i64, hi: i64, run: i64) -> None:
    """Prefetch values[p : p + run] for each p in places[lo:hi], so that cache misses overlap."""


# When compiled, these two need no GIL, as `chr` and `ord` would.
character = chr
code_point = ord


def copy_bytes(target: MutableBytes, at: i64, source: Bytes, start: i64, size: i64) -> None:
    """Copy source[start : start + size] into `target` at `at`.

    The caller must check the bounds, and leave 16 spare bytes in the target.
    """
    target[at : at + size] = source[start : start + size]


def first_bytes(text: Text, start: i64, size: i64, limit: i64) -> u64:
    """Read text[start : start + size], at most eight bytes, as a little-endian integer.

    `limit` is the text's length. It tells the compiled version when it can load all eight at once.
    """
    return int.from_bytes(text[start : start + size], "little")


def same_bytes(stored: MutableBytes, at: i64, text: Text, start: i64, size: i64) -> flag:
    return stored[at : at + size] == text[start : start + size]
