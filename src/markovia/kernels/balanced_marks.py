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
    from markovia.kernels.types import UNBALANCED, Char, character, code_point, flag, i64


def _closer(mark: Char) -> Char:
    """The bracket that closes this one, or a space if it is not an opening bracket."""
    if mark in "(《「『【（":
        return character(code_point(mark) + 1)
    return character(code_point(mark) + 2) if mark in "[{" else " "


def _quotes_pair(opener: Char, mark: Char) -> flag:
    if opener == "„":
        return mark in "“”"
    if opener == "“":
        return mark == "”"
    return opener == mark == '"' or (opener != mark and opener in "«»" and mark in "«»")


def _is_wordlike(mark: Char) -> flag:
    return "0" <= mark <= "9" or "a" <= mark <= "z" or "A" <= mark <= "Z" or "À" <= mark < "\u2000"


def _character(draft: Draft, at: i64) -> Char:
    """The character that begins at a byte of the text; a space outside it."""
    if at < draft.text_start or at >= draft.text_end:
        return " "
    lead: i64 = draft.text.view[at]
    if lead < 0x80:
        return character(0x20 if is_space(lead) else lead)
    if 0xC0 <= lead < 0xE0:
        return character((lead & 0x1F) << 6 | draft.text.view[at + 1] & 0x3F)
    if 0xE0 <= lead < 0xF0:
        tail: i64 = (draft.text.view[at + 1] & 0x3F) << 6 | draft.text.view[at + 2] & 0x3F
        return character((lead & 0x0F) << 12 | tail)
    return "\ufffd"  # no mark that pairs, and no space


def _is_emoticon(draft: Draft, at: i64, could_close: flag) -> int:
    """Whether the bracket at byte `at` of the text is part of an emoticon, such as `:)` or `(:`.

    `could_close` says that a matching bracket is open. Then `(so:)` is not taken for an emoticon.
    """
    mark: Char = _character(draft, at)
    stands_alone: flag = _character(draft, at - 1) == _character(draft, at + 2) == " "
    if stands_alone and _character(draft, at + 1) in ":;=":
        return 1  # (:
    eyes: i64 = at - 1
    while not could_close and _character(draft, eyes) == mark and at - eyes < 16:  # :)))
        eyes -= 1
    if _character(draft, eyes) in "-'^":  # a nose or a tear
        eyes -= 1
    if _character(draft, eyes) not in ":;=" or _is_wordlike(_character(draft, at + 1)):
        return 0
    return not could_close or _character(draft, eyes - 1) == " "


class Balanced(Constraint):
    """The constraint that a sentence's quotes and brackets pair up.

    It checks the finished text, not tokens, because a mark's meaning depends on its neighbours.
    """

    def __init__(self) -> None:
        Constraint.__init__(self, UNBALANCED, False)
        self.open_marks = U32Buffer(8)

    def is_met(self, state: i64, draft: Draft) -> int:
        draft.spell()
        depth: i64 = 0
        at: i64
        for at in range(draft.text_start, draft.text_end):
            mark: Char = character(draft.text.view[at])
            if draft.text.view[at] >= 0xC0:  # the first of a character's several bytes
                mark = _character(draft, at)
            elif mark not in '"()[]{}':
                continue
            innermost: Char = character(self.open_marks.view[depth])
            if mark == "’":  # ’ is an apostrophe, unless it closes ‘ or follows a stop
                if not _is_wordlike(_character(draft, at + 3)):
                    if innermost == "‘":
                        depth -= 1
                    elif _character(draft, at - 1) in "!,-.;?":
                        return 0
                continue
            if mark == "‘":
                if _character(draft, at - 1) not in ' "(-':
                    continue
            elif mark in '"«»“”„':
                space_before: flag = _character(draft, at - 1) == " "
                size: i64 = 1 if mark == '"' else 2 if mark in "«»" else 3  # in bytes
                after: Char = _character(draft, at + size)
                if _quotes_pair(innermost, mark) and (after == " " or not space_before):
                    depth -= 1
                    continue
                if not space_before and after in " !),;?":
                    return 0  # it closes nothing
            elif mark in ")]}》」』】）":
                could_close: flag = _closer(innermost) == mark
                if not _is_emoticon(draft, at, could_close):
                    if not could_close:
                        return 0
                    depth -= 1
                continue
            elif _closer(mark) == " " or _is_emoticon(draft, at, False):
                continue
            depth += 1
            self.open_marks.reserve(depth + 1)
            self.open_marks.view[depth] = code_point(mark)
        return depth == 0
