"""Find the links in a text, for services where the sender must mark them or avoid escaping them."""

from __future__ import annotations

import re
from collections.abc import Iterator

# Brackets belong to a link only in pairs, as in /wiki/Tea_(meal).
_CHARACTER = r"[\w\-.~:/?#@!$&'*+,;=%]"
_LINK = re.compile(rf"(?i)https?://(?:{_CHARACTER}|\({_CHARACTER}*\)|\[{_CHARACTER}*\])+")
_TRAILING = ".,;:!?'*"


def links_in(text: str) -> Iterator[tuple[int, int]]:
    """Where each link starts and ends, without the punctuation that follows it."""
    for link in _LINK.finditer(text):
        yield link.start(), link.start() + len(link[0].rstrip(_TRAILING))
