"""Read a Mastodon archive's `outbox.json`, in which private posts lie among the public ones."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from markovia.common.html_text import html_to_text
from markovia.readers.job import Job
from markovia.readers.posts import new_post
from markovia.readers.reader import (
    Reader,
    Record,
)
from markovia.text.document import Document

_PUBLIC = frozenset(("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"))


class MastodonReader(Reader):
    """Reads a whole `outbox.json`, or its entries ("activities") given as separate records."""

    title, unit = "Mastodon", "posts"

    def recognises_records(self, records: list[Record]) -> bool:
        if len(records) == 1 and ("orderedItems" in records[0] or _is_archive_file(records[0])):
            return True
        return any(map(_is_activity, records))

    def read_records(self, records: list[Record], job: Job) -> Iterator[Document]:
        for record in records:
            if "orderedItems" not in record and _is_archive_file(record):
                job.tally.skipped["other files of a post archive"] += 1
            else:
                yield from _documents(record.get("orderedItems", [record]), job)


def _is_public(post: dict[str, Any]) -> bool:
    audiences = post.get("to") or (), post.get("cc") or ()
    return any(not _PUBLIC.isdisjoint([one] if type(one) is str else one) for one in audiences)


def _is_activity(record: Record) -> bool:
    return record.get("type") in ("Create", "Announce") and "object" in record


def _is_archive_file(record: Record) -> bool:
    """Whether a JSON object is a whole archive file, such as `actor.json`, and not one activity."""
    return "activitystreams" in str(record.get("@context")) and "object" not in record


def _documents(activities: list[Any], job: Job) -> Iterator[Document]:
    for activity in activities:
        if type(activity) is str:  # likes and bookmarks are bare links
            job.tally.skipped["likes and bookmarks"] += 1
            continue
        if activity["type"] != "Create":
            job.tally.skipped["reposts"] += 1
            continue
        post = activity["object"]
        private = not _is_public(post if "to" in post else activity)
        if private and not job.admits_private():
            continue
        if (post.get("summary") or "").strip() and not job.admits_warned():
            continue
        link = post.get("url") or post.get("id")
        actor = post.get("attributedTo") or activity.get("actor") or ""
        author = (link or "").partition("/@")[2].partition("/")[0] or actor.rpartition("/")[2]
        number = str(post.get("id") or link).rpartition("/")[2]
        text, date = html_to_text(post["content"] or ""), datetime.fromisoformat(post["published"])
        yield new_post(text, number, job.name, link, author or None, date, private)
