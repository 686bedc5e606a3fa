"""Select documents by author and date, and strip links, mentions and hashtags from them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from itertools import chain, groupby
from typing import Any

import regex

from markovia.common.errors import OptionError
from markovia.common.words import author_key
from markovia.readers.job import Job
from markovia.readers.tables import dates
from markovia.text.document import Document
from markovia.text.stretches import StreamedDocument

_LINK = r"""(?i:https?://|(?<![\w@.])www\.)(?:\(\S*?\)|[^\s<>"()。、」])+(?<![.,;:!?'’”\]])"""
_HANDLE = r"[@＠]\w+(?:[.-]\w+)*"
_MENTIONS = (
    r"<@[!&]?\d+>",  # Discord's
    rf"(?=[@＠])(?<!\w|\w\.\w\S{{0,200}}/)(?:{_HANDLE})+",  # but not medium.com/@ann
    # After "RT" or a script without spaces, unless a domain makes it an e-mail address.
    rf"(?=[@＠](?![\w-]+\.\w))(?<=\b(?i:rt|mt|ht|cc|via)|[^\W\p{{Latin}}\d_])(?:{_HANDLE})+",
)
_STRIPPED = {
    "strip_links": _LINK,
    "strip_mentions": "|".join(_MENTIONS),
    "strip_hashtags": r"(?<![\w/&])[#＃](?!\d+\b)\w+",
}


def filtered(batches: Iterable[list[Any]], job: Job) -> Iterator[list[Document]]:
    """Filter batches of documents by date and author, and strip their texts, as the options ask.

    The documents that are dropped are counted in `job.tally`.
    """
    options = job.options
    if job.column("state"):
        raise OptionError("Filters and stripping apply to texts, not to an event log.")
    if options.since or options.until:
        batches = _by_date(batches, job)
    if wanted := options.author:
        names = set(map(author_key, wanted if isinstance(wanted, tuple) else [wanted]))
        batches = (_by_author(batch, names, job) for batch in batches)
    if patterns := [pattern for name, pattern in _STRIPPED.items() if getattr(options, name)]:
        unwanted = regex.compile(rf"(?m)[ \t]?(?:{'|'.join(patterns)})")
        batches = (_stripped(batch, unwanted, job) for batch in batches)
    return iter(batches)


def _kept(batch: list[Document], kept: list[Document], reason: str, job: Job) -> list[Document]:
    """Return `kept`, and count the rest of the batch as skipped for this reason."""
    job.tally.skipped[reason] += len(batch) - len(kept)
    return kept


def _by_author(batch: list[Document], names: set[str], job: Job) -> list[Document]:
    return _kept(batch, [one for one in batch if author_key(one.author) in names], "by others", job)


def _stripped(batch: list[Document], unwanted: Any, job: Job) -> list[Document]:
    if batch and isinstance(streamed := batch[0], StreamedDocument):
        streamed.blocks = (unwanted.sub("", block) for block in streamed.blocks)
        return batch
    texts = (unwanted.sub("", one.text).strip(" \t") for one in batch)
    kept = [one._replace(text=text) for one, text in zip(batch, texts, strict=True) if text.strip()]
    return _kept(batch, kept, "empty once stripped", job)


def _by_date(batches: Iterable[list[Document]], job: Job) -> Iterator[list[Document]]:
    since, until = _bound("since", job.options.since), _bound("until", job.options.until)

    def comparable(moment: datetime, bound: date) -> date:
        """Return `moment` as a plain date if `bound` is one, so that the two can be compared."""
        return moment if isinstance(bound, datetime) else moment.date()

    for source, group in groupby(chain.from_iterable(batches), lambda document: document.source):
        whole = list(group)
        dated = _kept(whole, [one for one in whole if one.date], "without a date", job)
        order = job.options.date_order
        times = dates.parse_all([one.date for one in dated], order, str(source))
        kept = [
            one
            for one, moment in zip(dated, times, strict=True)
            if (not since or since <= comparable(moment, since))
            and (not until or comparable(moment, until) <= until)
        ]
        yield _kept(dated, kept, "outside the dates", job)


def _bound(name: str, value: object) -> date | None:
    """Parse the value of the option `since` or `until`; `name` says which of the two it is.

    A bare year means 1 January for `since`, and 31 December for `until`.
    """
    if isinstance(value, str | int) and re.fullmatch(r"\d{4}", str(value)):
        value = f"{value}-01-01" if name == "since" else f"{value}-12-31"
    [bound] = dates.if_iso([value])
    if bound is not None and not isinstance(bound, date):
        raise OptionError(f"{name} must be a date such as 2027-01-31, or a year, not {value!r}.")
    return dates.parse_all([bound], None, name)[0] if isinstance(bound, datetime) else bound
