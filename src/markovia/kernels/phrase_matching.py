"""Check a sentence for the phrases that it must contain, and for those that it must not.

A phrase has a slot for each word, and any of several tokens may fill a slot:

    "white rabbit"    slot 0: White, white    slot 1: Rabbit, rabbit, "rabbit,"
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer
    from markovia.kernels.constraints import Constraint, Draft
    from markovia.kernels.types import (
        ANYWHERE,
        AT_START,
        BANNED,
        BROKEN,
        ENDS_BANNED_PHRASE,
        EXCLUDED,
        PHRASE_MISSING,
        PUNCTUATION,
        Bytes,
        U32s,
        i64,
    )


def holds(tokens: U32s, lo: i64, hi: i64, token: i64) -> int:
    """Whether a token is among tokens[lo:hi], which are sorted."""
    while lo < hi:
        middle: i64 = (lo + hi) >> 1
        if tokens[middle] == token:
            return 1
        if tokens[middle] < token:
            lo = middle + 1
        else:
            hi = middle
    return 0


class Phrases:
    """Some phrases, numbered from 0, as flat arrays.

    Phrase p has the slots from firsts[p] up to firsts[p + 1]. Slot s is filled by any of the sorted
    tokens choices[slots[s] : slots[s + 1]].
    """

    def __init__(self, firsts: U32s, slots: U32s, choices: U32s) -> None:
        self.firsts = firsts
        self.slots = slots
        self.choices = choices

    def size(self, phrase: i64) -> i64:
        return self.firsts[phrase + 1] - self.firsts[phrase]

    def fits(self, phrase: i64, word: i64, token: i64) -> int:
        """Whether a token may stand for one word of a phrase."""
        slot: i64 = self.firsts[phrase] + word
        return holds(self.choices, self.slots[slot], self.slots[slot + 1], token)

    def stands_at(self, phrase: i64, tokens: U32Buffer, at: i64, count: i64) -> int:
        """Whether a phrase begins at a position of tokens[1 : count + 1]."""
        size: i64 = self.size(phrase)
        if at < 1 or at + size > count + 1:
            return 0
        word: i64
        for word in range(size):
            if not self.fits(phrase, word, tokens.view[at + word]):
                return 0
        return 1

    def first_position(self, phrase: i64, tokens: U32Buffer, count: i64) -> i64:
        """Where a phrase first begins in tokens[1 : count + 1], or 0 if it is not there."""
        at: i64
        for at in range(1, count + 1):
            if self.stands_at(phrase, tokens, at, count):
                return at
        return 0


class RequiredPhrases(Constraint):
    """The constraint that a sentence has the phrases of the options `start`, `contains` and `end`.

    `places` has AT_START, ANYWHERE or AT_END for each phrase.
    """

    def __init__(self, phrases: Phrases, places: Bytes) -> None:
        Constraint.__init__(self, PHRASE_MISSING, False)
        self.phrases = phrases
        self.places = places

    def is_met(self, state: i64, draft: Draft) -> int:
        phrase: i64
        for phrase in range(len(self.places)):
            if self.places[phrase] == ANYWHERE:
                if not self.phrases.first_position(phrase, draft.tokens, draft.count):
                    return 0
                continue
            # Punctuation may stand between a phrase and the sentence's edge.
            edge: i64 = 1
            inward: i64 = 1
            words_before_edge: i64 = 0
            if self.places[phrase] != AT_START:
                edge, inward, words_before_edge = draft.count, -1, self.phrases.size(phrase) - 1
            while not self.phrases.stands_at(
                phrase, draft.tokens, edge - words_before_edge, draft.count
            ):
                if not draft.lexicon.traits[draft.tokens.view[edge]] & PUNCTUATION:
                    return 0
                edge += inward
        return 1


class ExcludedPhrases(Constraint):
    """The constraint that a sentence has no word or phrase from the option `exclude`.

    `bans` has BANNED, ENDS_BANNED_PHRASE or 0 for each token of the vocabulary. `phrases` holds the
    banned phrases of several words, which are checked only after an ENDS_BANNED_PHRASE token.
    """

    def __init__(self, phrases: Phrases, bans: Bytes) -> None:
        Constraint.__init__(self, EXCLUDED, True)
        self.phrases = phrases
        self.bans = bans

    def advance(self, state: i64, token: i64, draft: Draft) -> i64:
        if self.bans[token] == BANNED:
            return BROKEN
        phrase: i64
        if self.bans[token] == ENDS_BANNED_PHRASE:
            for phrase in range(len(self.phrases.firsts) - 1):
                start: i64 = draft.count + 1 - self.phrases.size(phrase)
                if self.phrases.stands_at(phrase, draft.tokens, start, draft.count):
                    return BROKEN
        return state
