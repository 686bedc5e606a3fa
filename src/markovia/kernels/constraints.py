"""Check a sentence against the constraints of a request, while it is walked and once it has ended.

A constraint has a state, a number that starts at 0 and advances with each token. For
`max_chars=9`, the state is the number of characters so far:

    token         The   cat   sleeps
    state     0   3     7     BROKEN

The state after every token is kept, so a search can back up simply by lowering `draft.count`.
"""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from markovia.kernels.buffers import ByteBuffer, U32Buffer
    from markovia.kernels.detokenizing import Lexicon
    from markovia.kernels.types import ACCEPTED, BROKEN, END, TOO_LONG, TOO_SHORT, UNMET, flag, i64

NO_LIMIT = 2**31


class Draft:
    """The sentence that is being generated, token by token.

    Its tokens are tokens[1 : count + 1], with END on both sides, as the corpus's index needs them.
    After `spell`, its UTF-8 is text[text_start : text_end]. Before that lie the earlier outputs.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.tokens = U32Buffer(128)
        self.count = 0
        self.text = ByteBuffer(1024)
        self.text_start = 0
        self.text_end = 0
        self.is_spelled = False
        self.opens = True  # whether the walk began at START
        self.closes = True  # whether it reached END

    def spell(self) -> int:
        """Write the text of the finished sentence, unless that has been done."""
        if not self.is_spelled:
            self.text_end = self.lexicon.write(
                self.tokens, 1, self.count + 1, self.text, self.text_start
            )
            self.is_spelled = True
        return 0


class Constraint:
    """A rule that a sentence must meet. A compiled subclass overrides `advance`, `is_met` or both.

    `verdict` is what a sentence that breaks the rule gets; `types.py` lists the verdicts.
    `advance` is called only if `watches_tokens` is true, since it runs at every step.
    """

    def __init__(self, verdict: i64, watches_tokens: flag) -> None:
        self.verdict = verdict
        self.watches_tokens = watches_tokens
        if watches_tokens:
            self.states = U32Buffer(1)
        self.next_watcher: Constraint | None = None
        self.next_constraint: Constraint | None = None

    def advance(self, state: i64, token: i64, draft: Draft) -> i64:
        """The state after the draft's newest token, or BROKEN if the rule can no longer be met."""
        return state

    def is_met(self, state: i64, draft: Draft) -> int:
        """Whether a finished sentence, which has led to this state, meets the rule."""
        return 1

    def state_of(self, draft: Draft) -> i64:
        """This constraint's state after the draft's last token, or 0 if it keeps no state."""
        return self.states.view[draft.count] if self.watches_tokens else 0

    # The constraints form linked lists, because a Python list cannot be read without the GIL.

    def _check_token(self, token: i64, draft: Draft) -> int:
        state: i64 = self.advance(self.states.view[draft.count - 1], token, draft)
        if state == BROKEN:
            return self.verdict
        if draft.count >= len(self.states.view):
            self.states.reserve(draft.count + 1)
        self.states.view[draft.count] = state
        if self.next_watcher is None:
            return ACCEPTED
        return self.next_watcher._check_token(token, draft)

    def _check_end(self, draft: Draft) -> int:
        if not self.is_met(self.state_of(draft), draft):
            return self.verdict
        if self.next_constraint is None:
            return ACCEPTED
        return self.next_constraint._check_end(draft)


class PythonConstraint(Constraint):
    """The base of a constraint that is written in ordinary Python, as a finite automaton.

    A subclass defines two methods. `next_state(state, token)` gives the state after a token's id,
    as a number below 2**32, or None if the rule can no longer be met. `accepts(state)` says whether
    a sentence may end there. `description` names the rule in errors, as in "syllables=5".
    """

    def __init__(self, description: str) -> None:
        Constraint.__init__(self, UNMET, True)
        self.description = description

    def advance(self, state: i64, token: i64, draft: Draft) -> i64:
        with cython.gil:
            return _next_state(self, state, token)

    def is_met(self, state: i64, draft: Draft) -> int:
        with cython.gil:
            return _accepts(self, state)


def _next_state(automaton: Any, state: i64, token: i64) -> i64:
    following = automaton.next_state(state, token)
    return BROKEN if following is None else following


def _accepts(automaton: Any, state: i64) -> int:
    return 1 if automaton.accepts(state) else 0


class Length(Constraint):
    """The constraint on a sentence's length, in tokens and in characters.

    Its state is a lower bound on the characters so far. The exact number is known only at the end,
    since a straight quote may or may not need a space. Without a limit in characters there is no
    state, and only the tokens are counted.
    """

    def __init__(self) -> None:
        Constraint.__init__(self, TOO_LONG, True)

    def set_limits(
        self, min_tokens: i64, max_tokens: i64, min_chars: i64, max_chars: i64, cut: i64
    ) -> None:
        """Take the fields of a `Limits`. A walk that reaches `cut` tokens stops there."""
        self.min_tokens = min_tokens
        self.max_tokens = min(max_tokens, max_chars)
        self.min_chars = min_chars
        self.max_chars = max_chars
        self.cut = cut
        self.watches_tokens = min_chars > 0 or max_chars < NO_LIMIT

    def advance(self, state: i64, token: i64, draft: Draft) -> i64:
        state += draft.lexicon.width(token)
        if draft.count > 1:
            state += draft.lexicon.gap(draft.tokens.view[draft.count - 1], token)
        if state > self.max_chars:
            self.verdict = TOO_LONG
            return BROKEN
        return state

    def is_met(self, state: i64, draft: Draft) -> int:
        self.verdict = TOO_SHORT
        if draft.count < self.min_tokens:
            return 0
        if not self.watches_tokens:
            return 1
        draft.spell()
        chars: i64 = 0
        at: i64
        for at in range(draft.text_start, draft.text_end):
            chars += draft.text.view[at] & 0xC0 != 0x80  # the first byte of a character
        if chars > self.max_chars:
            self.verdict = TOO_LONG
            return 0
        return chars >= self.min_chars

    def is_short(self, draft: Draft) -> int:
        """Whether the draft has yet to reach the lower limits."""
        return draft.count < self.min_tokens or self.state_of(draft) < self.min_chars


class ConstraintChecker:
    """Holds a sentence in progress and checks it against the constraints. Each thread has one."""

    def __init__(self, lexicon: Lexicon, constraints: list[Constraint]) -> None:
        self.draft = Draft(lexicon)
        self.length = Length()
        last: Constraint = self.length
        last_watcher: Constraint = self.length
        constraint: Constraint
        for constraint in constraints:
            last.next_constraint = constraint
            last = constraint
            if constraint.watches_tokens:
                last_watcher.next_watcher = constraint
                last_watcher = constraint

    def append(self, token: i64) -> int:
        """Add a token to the draft. The verdict is ACCEPTED if all constraints can still be met."""
        self.draft.count += 1
        count: i64 = self.draft.count
        if count + 2 > len(self.draft.tokens.view):
            self.draft.tokens.reserve(count + 2)
        self.draft.tokens.view[count] = token
        self.draft.tokens.view[count + 1] = END
        if count > self.length.max_tokens:
            return TOO_LONG
        if self.length.watches_tokens:
            return self.length._check_token(token, self.draft)
        if self.length.next_watcher is not None:
            return self.length.next_watcher._check_token(token, self.draft)
        return ACCEPTED

    def finish(self) -> int:
        """End the draft, and give the verdict of the first constraint that it does not meet."""
        self.draft.tokens.view[self.draft.count + 1] = END
        self.draft.is_spelled = False
        return self.length._check_end(self.draft)

    def check(self, ids: list[int]) -> int:
        """Check a whole sentence. Return ACCEPTED, or the first broken constraint's verdict."""
        self.draft.count = 0
        for token in ids:
            verdict: i64 = self.append(token)
            if verdict != ACCEPTED:
                return verdict
        return self.finish()
