"""A Mastodon archive's `outbox.json`, in which private posts lie among the public ones."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from markovia.common.html_text import html_to_text
from markovia.readers.job import Job
from markovia.readers.tables.table_rows import mended, new_document
from markovia.text.document import Document

KIND = "Mastodon posts"

_PUBLIC = frozenset(("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"))


def _is_public(post: dict[str, Any]) -> bool:
    audiences = post.get("to") or (), post.get("cc") or ()
    return any(not _PUBLIC.isdisjoint([one] if type(one) is str else one) for one in audiences)


def documents(outbox: dict[str, Any], job: Job) -> Iterator[Document]:
    for activity in outbox["orderedItems"]:
        if type(activity) is str:  # likes and bookmarks are bare links
            job.tally.skipped["likes and bookmarks"] += 1
        elif activity["type"] != "Create":
            job.tally.skipped["reposts"] += 1
        else:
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
            text, date = (
                mended(html_to_text(post["content"] or "")),
                datetime.fromisoformat(post["published"]),
            )
            yield new_document(
                (
                    text,
                    number,
                    job.name,
                    link,
                    author or None,
                    date,
                    None,
                    private,
                    "document",
                    None,
                )
            )
