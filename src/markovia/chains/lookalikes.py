"""Warn of states that are probably the same state, spelled in two ways."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from markovia.chains.states import States
from markovia.common.errors import MarkoviaWarning

_MOST_SHOWN = 3
# Punctuation that is probably a typo. That in A+, A-, C#, -1 and 1.5 is meaningful, and stays.
_STRAY = re.compile(
    r"""[\u00ad\u200b-\u200f\u2060\ufeff"'`‘’“”]"""
    r"|^[\s,;:*_/(\[]+|^\.(?!\d)"
    r"""|[\s.,;:!?*_/\\)\]。、"'’”]+$|(?<=\d)\.0+$|(?<=[^\W\d]{4})-$"""
    r"|(?<=[^\W\d_])[\s._-]+(?=[^\W_])"
)


def warn_of_lookalikes(states: States) -> None:
    """Warn if some states differ only in case or in a stray mark, as `home`, `Home` and `home.`."""
    items: Iterable[Any] = states
    if states.order > 1:
        items = dict.fromkeys(item for one in states if isinstance(one, tuple) for item in one)
    if str not in set(map(type, items)):
        return
    spellings = defaultdict(list)
    for item in items:
        if isinstance(item, str | int) and (bare := _bare(str(item))):
            spellings[bare].append(item)
    alike = [found for found in spellings.values() if len(found) > 1]
    if not alike:
        return
    message = "Some states differ only in case or a stray mark, and are kept apart"
    if not states.is_private:
        shown = [" and ".join(f"{one!r:.40}" for one in found[:4]) for found in alike[:_MOST_SHOWN]]
        if len(alike) > _MOST_SHOWN:
            shown.append(f"and {len(alike) - _MOST_SHOWN:,} more")
        message += ": " + "; ".join(shown)
    warnings.warn(f"{message}. If they are one, spell them alike.", MarkoviaWarning, stacklevel=3)


def _bare(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return folded if folded.isalnum() else _STRAY.sub("", folded)
