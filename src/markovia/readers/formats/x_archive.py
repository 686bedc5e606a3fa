"""An X (Twitter) archive. Only the files named here are ever opened."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from markovia.common.errors import InputError
from markovia.readers import archives, streams
from markovia.readers.job import Job
from markovia.readers.tables import json_records
from markovia.readers.tables.table_rows import counted, mended, new_document
from markovia.text.document import Document

Beside = Callable[
    [str], Any
]  # the entries of the archive's file of that name; none if it is absent

_KIND = "X posts"
_MONTHS = {"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * n :][:3]: f"{n + 1:02}" for n in range(12)}
_MESSAGES = ("direct-messages", "direct-messages-group")
_SAME_OPENING = 30  # characters; with the time, they join a long post to its cut-off copy
_SAME_SECONDS = 2


def _entries(text: str, name: str) -> Any:
    start = text.find("=") + 1
    return json_records.parse(text[start:].rstrip("; \r\n"), name, text.count("\n", 0, start))


def _reader(bundle: archives.Archive, folder: PurePosixPath) -> Beside:
    members = {PurePosixPath(name): name for name in bundle.names}

    def entries(stem: str) -> Any:
        found = []
        for path, member in members.items():
            if path.parent == folder and re.fullmatch(rf"{stem}(-part\d+)?\.js", path.name):
                with bundle.open(member) as stream:
                    label = bundle.label(member)
                    part = _entries(streams.decode(stream.read(), "utf-8", label), label)
                found += part if isinstance(part, list) else [part]
        return found

    return entries


def of_folder(
    bundle: archives.Archive, folder: PurePosixPath, job: Job
) -> Iterator[list[Document]]:
    beside = _reader(bundle, folder)
    job = job._replace(name=bundle.path)
    messages = [c for stem in _MESSAGES if job.options.get("include_private") for c in beside(stem)]
    yield _documents(beside("tweets?"), messages, beside, job)


def of_file(text: str, folder: Path | None, job: Job) -> Iterator[list[Document]]:
    kind = (re.match(r"\s*window\.YTD\.(\w+)", text) or ["", ""])[1]
    is_messages = kind.replace("_", "-") in _MESSAGES
    if kind not in ("tweet", "tweets") and not (is_messages and job.options.get("include_private")):
        reason = "files of direct messages (see --include-private)"
        job.tally.skipped[reason if is_messages else "other files of a post archive"] += 1
        return
    beside: Beside = lambda _: []  # noqa: E731
    if folder:
        beside = _reader(archives.folder(str(folder), deep=False), PurePosixPath())
    entries = _entries(text, job.name)
    yield _documents([] if is_messages else entries, entries if is_messages else [], beside, job)


def _documents(posts: Any, conversations: Any, beside: Beside, job: Job) -> list[Document]:
    try:
        user, account = _account(beside)
        found = counted(list(_posts(posts, user, beside, job)), _KIND, job)
        return found + counted(
            list(_messages(conversations, user, account, job)), "X messages", job
        )
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise json_records.unexpected(job, "X", error) from error


def _account(beside: Beside) -> tuple[str | None, str | None]:
    for manifest in beside("manifest"):
        return manifest["userInfo"]["userName"], manifest["userInfo"].get("accountId")
    for entry in beside("account"):
        return entry["account"]["username"], entry["account"].get("accountId")
    return None, None


def _link(user: str | None, number: str) -> str:
    return f"https://twitter.com/{user or 'i/web'}/status/{number}"


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _expanded(text: str, links: Iterable[tuple[str, str]]) -> str:
    for short, full in links:
        text = text.replace(short, full)
    return mended(text.strip())


def _posts(entries: Any, user: str | None, beside: Beside, job: Job) -> Iterator[Document]:
    posts = [entry.get("tweet", entry) for entry in entries]
    circle = {entry.get("tweet", entry)["id_str"] for entry in beside("twitter-circle-tweet")}
    notes: dict[str, list[Any]] = {}
    for entry in beside("note-tweet"):
        notes.setdefault(entry["noteTweet"]["core"]["text"][:_SAME_OPENING], []).append(
            entry["noteTweet"]
        )
    replaced = set()
    for post in posts:
        if edits := post.get("edit_info"):
            control = edits.get("initial") or edits.get("edit", {}).get("editControlInitial", {})
            replaced.update(control.get("editTweetIds", [])[:-1])

    for post in posts:
        number, text = post["id_str"], _unescaped(post["full_text"])
        if re.match(r"RT @\w+: ", text):
            job.tally.skipped["reposts"] += 1
        elif number in replaced:
            job.tally.skipped["old edits"] += 1
        elif number not in circle or job.admits_private():
            at = post["created_at"]  # Wed Oct 11 22:18:59 +0000 2017
            date = datetime.fromisoformat(f"{at[26:]}-{_MONTHS[at[4:7]]}-{at[8:19]}{at[20:25]}")
            entities = post.get("entities", {})
            links = [
                (u["url"], u.get("expanded_url") or u["url"]) for u in entities.get("urls", ())
            ]
            links += [(medium["url"], "") for medium in entities.get("media", ())]
            for note in notes.get(text[:_SAME_OPENING], ()):
                if (
                    abs(datetime.fromisoformat(note["createdAt"]) - date).total_seconds()
                    <= _SAME_SECONDS
                ):
                    text = note["core"]["text"]
                    links += [
                        (u["shortUrl"], u["expandedUrl"]) for u in note["core"].get("urls", ())
                    ]
            details = number, job.name, _link(user, number), user, date, None, number in circle
            yield new_document((_expanded(text, links), *details, "document", None))


def _messages(entries: Any, user: str | None, account: str | None, job: Job) -> Iterator[Document]:
    for entry in entries:
        for event in entry["dmConversation"]["messages"]:
            if message := event.get("messageCreate"):
                links = [(link["url"], link["expanded"]) for link in message.get("urls", ())]
                yield Document(
                    _expanded(_unescaped(message["text"]), links),
                    id=message.get("id"),
                    source=job.name,
                    author=user
                    if account and message.get("senderId") == account
                    else message.get("senderId"),
                    date=datetime.fromisoformat(message["createdAt"])
                    if "createdAt" in message
                    else None,
                    private=True,
                    split="document",
                )


def of_table(rows: Iterable[dict[str, str]], job: Job) -> list[Document]:
    """The `tweets.csv` of old archives."""
    found = []
    try:
        for row in rows:
            if row["retweetedstatusid"] or re.match(r"RT @\w+: ", row["text"]):
                job.tally.skipped["reposts"] += 1
                continue
            short, full = (
                re.findall(r"https?://t\.co/\w+", row["text"]),
                row.get("expandedurls", "").split(","),
            )
            links = zip(short, full, strict=True) if len(short) == len(full) and all(full) else ()
            number, date = (
                row["tweetid"],
                datetime.fromisoformat(row["timestamp"].replace(" +", "+")),
            )
            text = _expanded(_unescaped(row["text"]), links)
            found.append(
                Document(text, number, job.name, _link(None, number), date=date, split="document")
            )
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise json_records.unexpected(job, "X", error) from error
    return counted(found, _KIND, job)
