"""Keep contact details, mentions and banned words out of posts, and off the pages.

A post that has one is not sent. A page prints `[…]` in its place.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from markovia.bot.targets.target import Target
from markovia.common.words import as_whole_words, has_unspaced
from markovia.views.story import Story


class Reason(NamedTuple):
    """Why a text may not be posted, and what the owner can do if that keeps happening."""

    problem: str
    remedy: str


HAS_CONTACT = Reason("has an e-mail address or a phone number", "Take those out of the sources.")
MENTIONS = Reason("mentions someone", "Set strip_mentions = true for the sources.")
IS_BANNED = Reason("says a banned word", "Add sources, or ban fewer words.")
COSTLY = Reason("has a link, for which X charges more", "Set strip_links = true for the sources.")

_INVISIBLE = r"[\xad\u200b-\u200d\u2060\ufeff]*"  # the soft hyphen, and characters without width
_QUOTATION = ["before", "words", "after"]
_GAP = "[…]"
_HIDDEN = "\0"  # no story holds this character

# Services disagree on what may come before a mention (X takes RT@bob), so none is allowed.
_MENTION = re.compile(r"[@＠]\w|<@")
# The top-level domain is optional, since a quotation can be cut anywhere.
_EMAIL = re.compile(
    r"(?i)(?<![\w.%+'-])[\w.%+'-]+(?:[@＠]|%40| ?[\[(]at[\])] ?)[\w-]+(?:\.[\w-]+)*"
)
_DIGIT_GROUPS = re.compile(r"[+(]{0,2}\d(?:[\s().‐‑–/-]{0,3}\d)*")
_DAY = r"(?:19|20)\d\d[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](?:19|20)\d\d"
_YEAR = r"(?:1[5-9]|20)\d\d"
_DATE = re.compile(rf"\(?(?:(?:{_DAY})(?: \d\d?)?|{_YEAR}(?:\D{{1,3}}{_YEAR})+)")
_FEWEST_DIGITS = 7


def _contacts(text: str) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) of each e-mail address and possible phone number in a text."""
    for address in _EMAIL.finditer(text):
        yield address.span()
    for groups in _DIGIT_GROUPS.finditer(text):
        is_long = sum(map(str.isdigit, groups[0])) >= _FEWEST_DIGITS
        is_cut = text[: groups.start()] in ("…", "… ") or text[groups.end() :] == "…"
        if (is_long and not _DATE.fullmatch(groups[0])) or (is_cut and len(groups[0]) > 2):
            yield groups.span()


def _pattern_of(phrase: str, between_words: str) -> str:
    """Return a regex for a phrase, with the regex `between_words` in place of its spaces.

    It matches composed or decomposed accents, straight or curly apostrophes, and zero-width
    characters between letters.
    """
    spellings = []
    for form in ("NFC", "NFD"):
        words = unicodedata.normalize(form, phrase).split()
        spellings.append(between_words.join(_INVISIBLE.join(map(re.escape, one)) for one in words))
    return "(?:" + re.sub("['’]", "['’]", "|".join(spellings)) + ")"


def _banned(text: str, phrases: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) of each of `phrases` found in a text as whole words, ignoring case."""
    for phrase in phrases:
        pattern = as_whole_words(_pattern_of(phrase, r"[\s_-]+"))
        if not has_unspaced(phrase):
            # A hashtag runs its words together: #ZebraCrossing.
            pattern += rf"|#(?:\w*?(?-i:(?=[A-Z])))?{_pattern_of(phrase, '')}(?-i:(?![a-z]))"
        for found in re.finditer(pattern, text, re.IGNORECASE):
            yield found.span()


def reason_to_block(text: str, banned: Sequence[str], targets: Sequence[Target]) -> Reason | None:
    """Why a text must not be sent, if there is a reason."""
    if any(_contacts(text)):
        return HAS_CONTACT
    if _MENTION.search(text):
        return MENTIONS
    if any(_banned(text, banned)):
        return IS_BANNED
    if any(target.is_costly(text) for target in targets):
        return COSTLY
    return None


def is_clean(text: str, banned: Sequence[str]) -> bool:
    """Return whether a text has no e-mail address, phone number or banned phrase."""
    return not any(_contacts(text)) and not any(_banned(text, banned))


def quotations(story: Story) -> Iterator[list[str]]:
    """Yield [text before, phrase, text after] for each source passage that a post's page quotes."""
    for span in story["spans"]:
        yield from ([one[key] for key in _QUOTATION] for one in span["sources"] if "words" in one)


def borrows_contact(story: Story) -> bool:
    """Return whether the post copies even part of an e-mail address or phone number."""
    masked = (_masked(pieces, banned=()) for pieces in quotations(story))
    return any(_HIDDEN in words for _, words, _ in masked)


def redacted(story: Story, banned: Sequence[str]) -> Story:
    """Return a copy of a page's data, with contact details and banned words hidden."""
    spans = [
        span | {"sources": [_redacted_source(source, banned) for source in span["sources"]]}
        for span in story["spans"]
    ]
    return story | {"spans": spans, "steps": [_redacted_step(s, banned) for s in story["steps"]]}


def _masked(pieces: list[str], banned: Sequence[str]) -> list[str]:
    """Replace each character of a contact detail or banned phrase in `pieces` with `_HIDDEN`.

    The pieces are searched as one joined text, so a match may span several of them.
    """
    text = "".join(pieces)
    for start, end in [*_contacts(text), *_banned(text, banned)]:
        text = text[:start] + _HIDDEN * (end - start) + text[end:]
    hidden = []
    for piece in pieces:
        hidden.append(text[: len(piece)])
        text = text[len(piece) :]
    return hidden


def _redacted_source(source: dict[str, Any], banned: Sequence[str]) -> dict[str, Any]:
    if "words" not in source:
        return source
    shown = dict(source)
    for fields in (_QUOTATION, ["author"], ["title"]):
        pieces = _masked([source[field] for field in fields], banned)
        for field, piece in zip(fields, pieces, strict=True):
            shown[field] = re.sub(f"{_HIDDEN}+", _GAP, piece)
    link = source["link"] or ""
    names_author = shown["author"] != source["author"] and source["author"].lstrip("+") in link
    # A post's link ends in a long number, so digits alone do not count against one.
    if names_author or _EMAIL.search(link) or any(_banned(link, banned)):
        shown["link"] = None
    return shown


def _redacted_step(step: dict[str, Any], banned: Sequence[str]) -> dict[str, Any]:
    """Copy a step, dropping alternative tokens that could reveal a contact or a banned phrase."""

    def may_show(other: dict[str, Any]) -> bool:
        if other["marker"] or other["text"] == step["text"]:
            return True
        may_begin_contact = re.search(r"[@＠]|%40|\+\d|\d{3}", other["text"])
        said = " ".join([*step["context"], other["text"]])
        return not may_begin_contact and not any(_banned(said, banned))

    others = list(filter(may_show, step["others"]))
    return step | {"others": others, "more": step["more"] + len(step["others"]) - len(others)}
