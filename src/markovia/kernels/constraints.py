"""Hold one walk to the rules of a request, and write its text.

The walk's tokens are tokens[1 : count + 1], with END on both sides, as the index wants them.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import ByteBuffer, U32Buffer
    from markovia.kernels.detokenizing import Lexicon
    from markovia.kernels.sentence_breaks import is_space
    from markovia.kernels.suffix_search import CopyGuard, Index
    from markovia.kernels.types import (
        ACCEPTED,
        ANYWHERE,
        AT_START,
        COPY,
        END,
        EXCLUDED,
        NOT_BLENDED,
        PHRASE_MISSING,
        PUNCTUATION,
        TOO_LONG,
        TOO_SHORT,
        UNBALANCED,
        Bytes,
        U32s,
        flag,
        i64,
    )

NO_LIMIT = 2**31


class Phrases:
    """Phrases that must or must not appear. Each has a slot per word, filled by any of its choices.

    `rules` holds (place, first slot, slots) triples, the `required` ones first. Slot s has the
    sorted tokens choices[slots[s] : slots[s + 1]]. `last_banned`, if not empty, is 1 for a token
    that is banned and 2 for one that ends a banned phrase.
    """

    def __init__(
        self, rules: U32s, slots: U32s, choices: U32s, required: i64, last_banned: Bytes
    ) -> None:
        self.rules = rules
        self.slots = slots
        self.choices = choices
        self.required = required
        self.last_banned = last_banned

    def _fits(self, slot: i64, token: i64) -> int:
        lo: i64 = self.slots[slot]
        hi: i64 = self.slots[slot + 1]
        while lo < hi:
            middle: i64 = (lo + hi) >> 1
            if self.choices[middle] == token:
                return 1
            if self.choices[middle] < token:
                lo = middle + 1
            else:
                hi = middle
        return 0

    def stands_at(self, rule: i64, tokens: U32Buffer, at: i64, count: i64) -> int:
        size: i64 = self.rules[3 * rule + 2]
        if at < 1 or at + size > count + 1:
            return 0
        offset: i64
        for offset in range(size):
            if not self._fits(self.rules[3 * rule + 1] + offset, tokens.view[at + offset]):
                return 0
        return 1

    def first_place(self, rule: i64, tokens: U32Buffer, count: i64) -> i64:
        """Where a phrase first stands, or 0."""
        at: i64
        for at in range(1, count + 1):
            if self.stands_at(rule, tokens, at, count):
                return at
        return 0

    def ends_excluded(self, tokens: U32Buffer, count: i64) -> int:
        if len(self.last_banned) == 0:
            return 0
        if self.last_banned[tokens.view[count]] != 2:
            return self.last_banned[tokens.view[count]]
        rule: i64
        for rule in range(self.required, len(self.rules) // 3):
            if self.stands_at(rule, tokens, count + 1 - self.rules[3 * rule + 2], count):
                return 1
        return 0

    def all_present(self, tokens: U32Buffer, count: i64, lexicon: Lexicon) -> int:
        rule: i64
        for rule in range(self.required):
            if self.rules[3 * rule] == ANYWHERE:
                if not self.first_place(rule, tokens, count):
                    return 0
                continue
            # Punctuation may stand between a phrase and the sentence's edge.
            inward: i64 = 1 if self.rules[3 * rule] == AT_START else -1
            edge: i64 = 1 if inward == 1 else count
            reach: i64 = 0 if inward == 1 else self.rules[3 * rule + 2] - 1
            while not self.stands_at(rule, tokens, edge - reach, count):
                if not lexicon.traits[tokens.view[edge]] & PUNCTUATION:
                    return 0
                edge += inward
        return 1


def _closer(mark: i64) -> i64:
    """The bracket that closes this one, or 0."""
    if mark in (0x28, 0x300A, 0x300C, 0x300E, 0x3010, 0xFF08):  # ( 《 「 『 【 （
        return mark + 1
    return mark + 2 if mark in (0x5B, 0x7B) else 0  # [ {


def _is_closer(mark: i64) -> flag:
    return _closer(mark - 1) == mark or _closer(mark - 2) == mark


def _is_quote(mark: i64) -> flag:
    return mark in (0x22, 0xAB, 0xBB, 0x201C, 0x201D, 0x201E)  # " « » “ ” „


def _quotes_pair(opener: i64, mark: i64) -> flag:
    if opener == 0x201E:
        return mark in (0x201C, 0x201D)
    if opener == 0x201C:
        return mark == 0x201D
    return opener == mark == 0x22 or opener + mark == 0xAB + 0xBB


def _is_eyes(mark: i64) -> flag:
    return mark in (0x3A, 0x3B, 0x3D)  # : ; =


def _is_wordlike(mark: i64) -> flag:
    return 0x30 <= mark <= 0x39 or 0x61 <= mark | 0x20 <= 0x7A or 0xC0 <= mark < 0x2000


class ConstraintChecker:
    """`blend`, if given, is the index of a mix whose every part must give a phrase of its own."""

    def __init__(
        self,
        lexicon: Lexicon,
        phrases: Phrases | None,
        guard: CopyGuard | None,
        blend: Index | None,
        parts: i64,
        order: i64,
        balanced: flag,
    ) -> None:
        self.lexicon = lexicon
        self.phrases = phrases
        self.guard = guard
        self.blend = blend
        self.all_parts = (cython.cast(cython.Py_ssize_t, 1) << parts) - 1
        self.order = order
        self.balanced = balanced
        self.tokens = U32Buffer(128)
        self.count = 0
        self.chars = 0
        self.text = ByteBuffer(1024)  # earlier walks' texts, then this one's
        self.text_start = 0
        self.text_end = 0
        self.open_marks = U32Buffer(8)

    def limit(
        self, min_tokens: i64, max_tokens: i64, min_chars: i64, max_chars: i64, cut: i64
    ) -> None:
        """A walk that reaches `cut` tokens stops there."""
        self.min_tokens = min_tokens
        self.max_tokens = min(max_tokens, max_chars)
        self.min_chars = min_chars
        self.max_chars = max_chars
        self.cut = cut
        self.counts_chars = min_chars > 0 or max_chars < NO_LIMIT

    def append(self, token: i64) -> int:
        """Add a token. ACCEPTED means that it breaks no rule yet."""
        if self.counts_chars:
            self.chars += self.lexicon.width(token)
            if self.count > 0:
                self.chars += self.lexicon.gap(self.tokens.view[self.count], token)
        self.count += 1
        if self.count + 2 > len(self.tokens.view):
            self.tokens.reserve(self.count + 2)
        self.tokens.view[self.count] = token
        self.tokens.view[self.count + 1] = END
        if self.count > self.max_tokens or self.chars > self.max_chars:
            return TOO_LONG
        if self.phrases is not None and self.phrases.ends_excluded(self.tokens, self.count):
            return EXCLUDED
        return ACCEPTED

    def verdict(self) -> int:
        """Judge a finished walk whose every token `append` accepted."""
        self.tokens.view[self.count + 1] = END
        if self.count < self.min_tokens:
            return TOO_SHORT
        self.text_end = self.lexicon.write(
            self.tokens, 1, self.count + 1, self.text, self.text_start
        )
        if self.counts_chars:
            chars: i64 = 0
            at: i64
            for at in range(self.text_start, self.text_end):
                chars += self.text.view[at] & 0xC0 != 0x80
            if not self.min_chars <= chars <= self.max_chars:
                return TOO_SHORT if chars < self.min_chars else TOO_LONG
        if self.phrases is not None and not self.phrases.all_present(
            self.tokens, self.count, self.lexicon
        ):
            return PHRASE_MISSING
        if self.guard is not None and self.guard.is_copy(self.tokens, self.count):
            return COPY
        if self.blend is not None and not self._is_blended():
            return NOT_BLENDED
        if self.balanced and not self._is_balanced():
            return UNBALANCED
        return ACCEPTED

    def assess(self, ids: list[int]) -> int:
        """The verdict on a whole sentence."""
        self.count = 0
        self.chars = 0
        for token in ids:
            verdict: i64 = self.append(token)
            if verdict != ACCEPTED:
                return verdict
        return self.verdict()

    def _is_blended(self) -> int:
        sole_sources: i64 = 0
        at: i64
        for at in range(1, self.count + 1 - self.order):
            if self.blend is not None:
                parts: i64 = self.blend.parts_holding(self.tokens, at, at + self.order + 1)
                if parts & (parts - 1) == 0:
                    sole_sources |= parts
        return sole_sources == self.all_parts

    def _character(self, at: i64) -> i64:
        """The code point that begins at a byte of the text; a space outside it."""
        if at < self.text_start or at >= self.text_end:
            return 0x20
        lead: i64 = self.text.view[at]
        if lead < 0x80:
            return 0x20 if is_space(lead) else lead
        if 0xC0 <= lead < 0xE0:
            return (lead & 0x1F) << 6 | self.text.view[at + 1] & 0x3F
        if 0xE0 <= lead < 0xF0:
            tail: i64 = (self.text.view[at + 1] & 0x3F) << 6 | self.text.view[at + 2] & 0x3F
            return (lead & 0x0F) << 12 | tail
        return 0xFFFD  # no mark that pairs, and no space

    def _is_emoticon(self, at: i64, could_close: flag) -> int:
        """Whether a bracket is a mouth. In `(so:)` it is not, as it has something to close."""
        mark: i64 = self._character(at)
        if _is_eyes(self._character(at + 1)) and (
            self._character(at - 1) == self._character(at + 2) == 0x20
        ):
            return 1  # (:
        eyes: i64 = at - 1
        while not could_close and self._character(eyes) == mark and at - eyes < 16:  # :)))
            eyes -= 1
        if self._character(eyes) in (0x2D, 0x27, 0x5E):  # a nose or a tear
            eyes -= 1
        if not _is_eyes(self._character(eyes)) or _is_wordlike(self._character(at + 1)):
            return 0
        return not could_close or self._character(eyes - 1) == 0x20

    def _is_balanced(self) -> int:
        depth: i64 = 0
        at: i64
        for at in range(self.text_start, self.text_end):
            mark: i64 = self.text.view[at]
            if mark >= 0xC0:
                mark = self._character(at)
            elif mark not in (0x22, 0x28, 0x29, 0x5B, 0x5D, 0x7B, 0x7D):
                continue
            innermost: i64 = self.open_marks.view[depth]
            if mark == 0x2019:  # ’ is an apostrophe, unless it closes ‘ or follows a stop
                if not _is_wordlike(self._character(at + 3)):
                    if innermost == 0x2018:
                        depth -= 1
                    elif self._character(at - 1) in (0x21, 0x2C, 0x2D, 0x2E, 0x3B, 0x3F):
                        return 0
                continue
            if mark == 0x2018:
                if self._character(at - 1) not in (0x20, 0x22, 0x28, 0x2D):
                    continue
            elif _is_quote(mark):
                space_before: flag = self._character(at - 1) == 0x20
                after: i64 = self._character(at + (1 if mark < 0x80 else 2 if mark < 0x800 else 3))
                if _quotes_pair(innermost, mark) and (after == 0x20 or not space_before):
                    depth -= 1
                    continue
                if not space_before and after in (0x20, 0x21, 0x29, 0x2C, 0x3B, 0x3F):
                    return 0  # it closes nothing
            elif _is_closer(mark):
                could_close: flag = _closer(innermost) == mark
                if not self._is_emoticon(at, could_close):
                    if not could_close:
                        return 0
                    depth -= 1
                continue
            elif not _closer(mark) or self._is_emoticon(at, False):
                continue
            depth += 1
            self.open_marks.reserve(depth + 1)
            self.open_marks.view[depth] = mark
        return depth == 0
