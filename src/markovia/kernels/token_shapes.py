"""Tell a token's word from its punctuation, and pack what is known of the token into its shape.

A token's outline has an `a` for each run of letters or digits. Few outlines differ, so
`text/token_marks.py` need judge each only once:

    token     “Well,    said--_you_    ...
    word      Well      said--_you     ...
    outline   “a,       a--_a_         ...
"""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from markovia.kernels.types import (
        ABBREVIATION,
        CLASSES,
        COMMA,
        FIRST_WORD,
        GLUE_LEFT,
        GLUE_RIGHT,
        HALF_WORD,
        HALF_WORDS_BIT,
        NO_WORD,
        PAUSE_BIT,
        POOL_RARITY,
        RARITY_BIT,
        STOP,
        STRAY_FIRST,
        WIDTH_BIT,
        Bytes,
        Char,
        MutableU32s,
        U32s,
        flag,
        i64,
    )

POOLED = " "  # It begins the name of a pool of rare words, and no word.


@cython.ccall
def word_and_outline(token: str) -> tuple[str, str]:
    """A token without the marks at its ends, and its outline. A bare mark is its own word."""
    outline: str = ""
    start: i64 = -1
    end: i64 = -1
    at: i64
    for at in range(len(token)):
        character: Char = token[at]
        if not character.isalnum():
            outline += character
            continue
        if end != at:
            outline += "a"
        if start < 0:
            start = at
        end = at + 1
    return (token if start < 0 else token[start:end]), outline


@cython.ccall
def pool_of(word: str) -> str:
    """The pool for a rare word: one for all that have a capital, or else one for each ending."""
    return POOLED if _begins_with(word, True) else POOLED + word[max(0, len(word) - 2) :]


@cython.cfunc
def _begins_with(word: str, capital: flag) -> flag:
    """Whether a word begins with a capital or, if `capital` is false, with a small letter."""
    if not word:
        return False
    first: Char = word[0]
    return first.isupper() if capital else first.islower()


def fill_shapes(
    blob: bytes,
    offsets: U32s,
    traits: Bytes,
    codes: dict[str, int],
    shape_of_marks: Any,
    opens_in_capitals: flag,
    shapes: MutableU32s,
) -> None:
    """Work out the shape of each token of a vocabulary. `types.py` lays out the fields.

    `codes` has the class and the rarity of each word or pool. `shape_of_marks` is a function that
    gives the fields which an outline decides.
    """
    number: i64
    for number in range(FIRST_WORD):
        shapes[number] = STOP << PAUSE_BIT
    for number in range(FIRST_WORD, len(shapes)):
        start: i64 = offsets[number]
        end: i64 = offsets[number + 1]
        token: str = blob[start:end].decode("utf-8")
        word: str
        outline: str
        word, outline = word_and_outline(token)
        code: i64 = codes.get(word.lower(), -1)
        if code < 0:
            code = codes.get(pool_of(word), CLASSES - 1 | POOL_RARITY << RARITY_BIT)
        if code & ABBREVIATION:
            outline = outline.replace("a.", "a")
        if len(outline) > 1 and word.endswith(("s", "in")):  # as in boys' and goin'
            outline = outline.replace("a'", "a").replace("a’", "a")
        shape: i64 = shape_of_marks(outline)
        pause: i64 = shape >> PAUSE_BIT & 3
        if pause and "a" not in outline:
            code = pause == COMMA  # Stops have the first class, and commas the second.
        shape |= code & ~ABBREVIATION
        if opens_in_capitals and _begins_with(word, False):
            shape |= STRAY_FIRST
        if not traits[number] & NO_WORD:
            shape |= (1 if traits[number] & HALF_WORD else 2) << HALF_WORDS_BIT
        width: i64 = len(token) + (traits[number] & (GLUE_LEFT | GLUE_RIGHT) == 0)
        shapes[number] = shape | min(width, 255) << WIDTH_BIT
