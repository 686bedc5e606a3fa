"""A Mastodon archive's `outbox.json`, in which private posts lie among the public ones."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from html.parser import HTMLParser
from typing import Any

from markovia.readers.job import Job
from markovia.readers.tables.table_rows import mended, new_document
from markovia.text.document import Document

KIND = "Mastodon posts"

_PUBLIC = frozenset(("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"))
_BREAKS = {"p": "\n\n", "br": "\n", "li": "\n", "blockquote": "\n\n", "pre": "\n\n"}


class _Text(HTMLParser):
    """Inline pieces join without spaces, since a link or a mention is split over several."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden: list[str] = []  # the tag that quotes another post, once for each nesting

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden:
            self._hidden += [tag] * (tag == self._hidden[0])
        elif "quote-inline" in (dict(attrs).get("class") or "").split():
            self._hidden.append(tag)
        else:
            self.pieces.append(_BREAKS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if self._hidden[-1:] == [tag]:
            self._hidden.pop()

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)


def text_of(html: str) -> str:
    parser = _Text()
    parser.feed(html)
    parser.close()
    return "".join(parser.pieces).strip()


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
                mended(text_of(post["content"] or "")),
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
