"""Check that a sentence's quotes and brackets pair up, with a stack of the marks that are open.

He said "go (now)."    balanced
now)." He said         not balanced: nothing is open
Good night :)          balanced: the bracket is an emoticon's mouth
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer
    from markovia.kernels.constraints import Constraint, Draft
    from markovia.kernels.sentence_breaks import is_space
    from markovia.kernels.types import UNBALANCED, flag, i64


def _closer(mark: i64) -> i64:
    """The bracket that closes this one, or 0."""
    if mark in (ord("("), ord("《"), ord("「"), ord("『"), ord("【"), ord("（")):
        return mark + 1
    return mark + 2 if mark in (ord("["), ord("{")) else 0


def _is_closer(mark: i64) -> flag:
    return _closer(mark - 1) == mark or _closer(mark - 2) == mark


def _is_quote(mark: i64) -> flag:
    return mark in (ord('"'), ord("«"), ord("»"), ord("“"), ord("”"), ord("„"))


def _quotes_pair(opener: i64, mark: i64) -> flag:
    if opener == ord("„"):
        return mark in (ord("“"), ord("”"))
    if opener == ord("“"):
        return mark == ord("”")
    return opener == mark == ord('"') or opener + mark == ord("«") + ord("»")


def _is_eyes(mark: i64) -> flag:
    return mark in (ord(":"), ord(";"), ord("="))


def _is_wordlike(mark: i64) -> flag:
    return (
        ord("0") <= mark <= ord("9") or ord("a") <= mark | 0x20 <= ord("z") or 0xC0 <= mark < 0x2000
    )


def _character(draft: Draft, at: i64) -> i64:
    """The code point that begins at a byte of the text; a space outside it."""
    if at < draft.text_start or at >= draft.text_end:
        return ord(" ")
    lead: i64 = draft.text.view[at]
    if lead < 0x80:
        return ord(" ") if is_space(lead) else lead
    if 0xC0 <= lead < 0xE0:
        return (lead & 0x1F) << 6 | draft.text.view[at + 1] & 0x3F
    if 0xE0 <= lead < 0xF0:
        tail: i64 = (draft.text.view[at + 1] & 0x3F) << 6 | draft.text.view[at + 2] & 0x3F
        return (lead & 0x0F) << 12 | tail
    return 0xFFFD  # no mark that pairs, and no space


def _is_emoticon(draft: Draft, at: i64, could_close: flag) -> int:
    """Whether a bracket is a mouth. In `(so:)` it is not, as it has something to close."""
    mark: i64 = _character(draft, at)
    if _is_eyes(_character(draft, at + 1)) and (
        _character(draft, at - 1) == _character(draft, at + 2) == ord(" ")
    ):
        return 1  # (:
    eyes: i64 = at - 1
    while not could_close and _character(draft, eyes) == mark and at - eyes < 16:  # :)))
        eyes -= 1
    if _character(draft, eyes) in (ord("-"), ord("'"), ord("^")):  # a nose or a tear
        eyes -= 1
    if not _is_eyes(_character(draft, eyes)) or _is_wordlike(_character(draft, at + 1)):
        return 0
    return not could_close or _character(draft, eyes - 1) == ord(" ")


class Balanced(Constraint):
    """It reads the finished text, because what a mark means depends on the characters around it."""

    def __init__(self) -> None:
        Constraint.__init__(self, UNBALANCED, False)
        self.open_marks = U32Buffer(8)

    def is_met(self, state: i64, draft: Draft) -> int:
        draft.spell()
        depth: i64 = 0
        at: i64
        for at in range(draft.text_start, draft.text_end):
            mark: i64 = draft.text.view[at]
            if mark >= 0xC0:
                mark = _character(draft, at)
            elif mark not in (ord('"'), ord("("), ord(")"), ord("["), ord("]"), ord("{"), ord("}")):
                continue
            innermost: i64 = self.open_marks.view[depth]
            if mark == ord("’"):  # ’ is an apostrophe, unless it closes ‘ or follows a stop
                if not _is_wordlike(_character(draft, at + 3)):
                    if innermost == ord("‘"):
                        depth -= 1
                    elif _character(draft, at - 1) in (
                        ord("!"),
                        ord(","),
                        ord("-"),
                        ord("."),
                        ord(";"),
                        ord("?"),
                    ):
                        return 0
                continue
            if mark == ord("‘"):
                if _character(draft, at - 1) not in (ord(" "), ord('"'), ord("("), ord("-")):
                    continue
            elif _is_quote(mark):
                space_before: flag = _character(draft, at - 1) == ord(" ")
                after: i64 = _character(
                    draft, at + (1 if mark < 0x80 else 2 if mark < 0x800 else 3)
                )
                if _quotes_pair(innermost, mark) and (after == ord(" ") or not space_before):
                    depth -= 1
                    continue
                if not space_before and after in (
                    ord(" "),
                    ord("!"),
                    ord(")"),
                    ord(","),
                    ord(";"),
                    ord("?"),
                ):
                    return 0  # it closes nothing
            elif _is_closer(mark):
                could_close: flag = _closer(innermost) == mark
                if not _is_emoticon(draft, at, could_close):
                    if not could_close:
                        return 0
                    depth -= 1
                continue
            elif not _closer(mark) or _is_emoticon(draft, at, False):
                continue
            depth += 1
            self.open_marks.reserve(depth + 1)
            self.open_marks.view[depth] = mark
        return depth == 0
