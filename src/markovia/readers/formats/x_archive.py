"""Read an X (Twitter) archive: the whole of it, its `tweets.js`, or the old `tweets.csv`.

The archive also contains private data, so only the files that this module names are ever opened.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from markovia.readers import archives, streams
from markovia.readers.archives import Archive
from markovia.readers.input_file import InputFile
from markovia.readers.job import Job
from markovia.readers.posts import new_post
from markovia.readers.reader import Batches, Reader, Record, reporting_bad_entries
from markovia.readers.tables import json_records
from markovia.text.document import Document

_MONTHS = {"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * n :][:3]: f"{n + 1:02}" for n in range(12)}
_MESSAGES = ("direct-messages", "direct-messages-group")
_OTHER_FILES = "other files of a post archive"
_REPOST = re.compile(r"RT @\w+: ")
# A long post is stored twice: cut off among the posts, and whole among the "notes".
# The two are matched by how they begin and by their times.
_SAME_OPENING = 30  # characters
_SAME_SECONDS = 2


class _DataFolder(NamedTuple):
    """The folder of an archive that holds `tweets.js` and the other `.js` files."""

    archive: Archive | None  # None where there is only the one file, as on standard input
    path: PurePosixPath = PurePosixPath()

    def entries(self, stem: str) -> Iterator[Any]:
        """Yield the JSON entries in `<stem>.js`, `<stem>-part1.js` and so on, if they exist.

        `stem` is a regular expression, such as "tweets?".
        """
        if self.archive is None:
            return
        for name in filter(re.compile(rf"(^|/){stem}(-part\d+)?\.js$").search, self.archive.names):
            if PurePosixPath(name).parent == self.path:
                label = self.archive.label(name)
                with self.archive.open(name) as stream:
                    part = _parse(streams.decode(stream.read(), "utf-8", label), label)
                yield from part if isinstance(part, list) else [part]


class XReader(Reader):
    title, unit = "X", None

    def read(self, file: InputFile, job: Job) -> Batches:
        match = re.match(r"\s*window\.YTD\.(\w+)", file.opening)
        kind = match[1].replace("_", "-") if match else ""
        if kind in _MESSAGES and not job.options.include_private:
            job.tally.skipped["files of direct messages (see --include-private)"] += 1
        elif kind not in ("tweet", "tweets", *_MESSAGES):
            job.tally.skipped[_OTHER_FILES] += 1
        else:
            beside = archives.folder(str(file.folder), deep=False) if file.folder else None
            entries = _parse(file.text(), job.name)
            posts = [] if kind in _MESSAGES else entries
            messages = entries if kind in _MESSAGES else []
            yield self._documents(posts, messages, _DataFolder(beside), job)

    def claims(self, archive: Archive) -> set[str]:
        """Return the names of the files that belong to an X archive.

        For a full archive, which has `manifest.js` or `account.js`, that is every file in it.
        Otherwise it is only the `.js` files beside `tweets.js`, so that other texts are still read.
        """
        folders = _data_folders(archive)
        paths = {name: PurePosixPath(name) for name in archive.names}
        whole = {one.parent for one in paths.values() if one.name in ("manifest.js", "account.js")}
        roots = {one.parent if one.name == "data" else one for one in whole & folders}
        return {
            name
            for name, path in paths.items()
            if _is_data(path, folders) or not roots.isdisjoint(path.parents)
        }

    def read_archive(self, archive: Archive, job: Job) -> Batches:
        folders = _data_folders(archive)
        stems = _MESSAGES if job.options.include_private else ()
        for path in sorted(folders):
            folder = _DataFolder(archive, path)
            messages = [entry for stem in stems for entry in folder.entries(stem)]
            yield self._documents(list(folder.entries("tweets?")), messages, folder, job)
        job.tally.skipped[_OTHER_FILES] += sum(
            not _is_data(PurePosixPath(name), folders) for name in archive.names
        )

    def read_records(self, records: list[Record], job: Job) -> list[Document]:
        """Read rows of the `tweets.csv` that old archives have."""
        found = []
        for row in records:
            if row["retweetedstatusid"] or _REPOST.match(row["text"]):
                job.tally.skipped["reposts"] += 1
                continue
            short = re.findall(r"https?://t\.co/\w+", row["text"])
            full = row.get("expandedurls", "").split(",")
            links = zip(short, full, strict=True) if len(short) == len(full) and all(full) else ()
            text, number = _expanded(_unescaped(row["text"]), links), row["tweetid"]
            date = datetime.fromisoformat(row["timestamp"].replace(" +", "+"))
            found.append(new_post(text, number, job.name, _link(None, number), None, date, False))
        return job.counted(found, "X posts")

    def _documents(
        self, posts: Any, messages: Any, folder: _DataFolder, job: Job
    ) -> list[Document]:
        with reporting_bad_entries(self, job):
            user, account = _account(folder)
            found = job.counted(list(_posts(posts, user, folder, job)), "X posts")
            return found + job.counted(list(_messages(messages, user, account, job)), "X messages")


def _data_folders(archive: Archive) -> set[PurePosixPath]:
    posts = filter(re.compile(r"(^|/)tweets?(-part\d+)?\.js$").search, archive.names)
    return {PurePosixPath(name).parent for name in posts}


def _is_data(path: PurePosixPath, folders: set[PurePosixPath]) -> bool:
    return path.suffix == ".js" and path.parent in folders


def _parse(text: str, name: str) -> Any:
    """Parse the JSON in `window.YTD.tweets.part0 = [...];`."""
    start = text.find("=") + 1
    return json_records.parse(text[start:].rstrip("; \r\n"), name, text.count("\n", 0, start))


def _account(folder: _DataFolder) -> tuple[str | None, str | None]:
    """The user name and the account id of the archive's owner, if the archive has them."""
    if manifest := next(folder.entries("manifest"), None):
        return manifest["userInfo"]["userName"], manifest["userInfo"].get("accountId")
    if entry := next(folder.entries("account"), None):
        return entry["account"]["username"], entry["account"].get("accountId")
    return None, None


def _link(user: str | None, number: str) -> str:
    return f"https://twitter.com/{user or 'i/web'}/status/{number}"


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _expanded(text: str, links: Iterable[tuple[str, str]]) -> str:
    """Replace each shortened link in the text by its full form."""
    for short, full in links:
        text = text.replace(short, full)
    return text.strip()


def _posts(entries: Any, user: str | None, folder: _DataFolder, job: Job) -> Iterator[Document]:
    posts = [entry.get("tweet", entry) for entry in entries]
    circle = {one.get("tweet", one)["id_str"] for one in folder.entries("twitter-circle-tweet")}
    notes: dict[str, list[Any]] = {}
    for note in (entry["noteTweet"] for entry in folder.entries("note-tweet")):
        notes.setdefault(note["core"]["text"][:_SAME_OPENING], []).append(note)
    replaced = set()  # the ids of posts that a later edit has replaced
    for post in posts:
        if edits := post.get("edit_info"):
            control = edits.get("initial") or edits.get("edit", {}).get("editControlInitial", {})
            replaced.update(control.get("editTweetIds", [])[:-1])

    for post in posts:
        number, text = post["id_str"], _unescaped(post["full_text"])
        if _REPOST.match(text):
            job.tally.skipped["reposts"] += 1
        elif number in replaced:
            job.tally.skipped["old edits"] += 1
        elif number not in circle or job.admits_private():
            at = post["created_at"]  # Wed Oct 11 22:18:59 +0000 2017; strptime would be slow
            date = datetime.fromisoformat(f"{at[26:]}-{_MONTHS[at[4:7]]}-{at[8:19]}{at[20:25]}")
            entities = post.get("entities", {})
            urls = entities.get("urls", ())
            links = [(url["url"], url.get("expanded_url") or url["url"]) for url in urls]
            links += [(medium["url"], "") for medium in entities.get("media", ())]
            for note in notes.get(text[:_SAME_OPENING], ()):
                apart = datetime.fromisoformat(note["createdAt"]) - date
                if abs(apart.total_seconds()) <= _SAME_SECONDS:
                    text, urls = note["core"]["text"], note["core"].get("urls", ())
                    links += [(url["shortUrl"], url["expandedUrl"]) for url in urls]
            text, link = _expanded(text, links), _link(user, number)
            yield new_post(text, number, job.name, link, user, date, number in circle)


def _messages(entries: Any, user: str | None, account: str | None, job: Job) -> Iterator[Document]:
    for entry in entries:
        for event in entry["dmConversation"]["messages"]:
            if message := event.get("messageCreate"):
                links = [(link["url"], link["expanded"]) for link in message.get("urls", ())]
                text = _expanded(_unescaped(message["text"]), links)
                sender, sent = message.get("senderId"), message.get("createdAt")
                author = user if account and sender == account else sender
                date = sent and datetime.fromisoformat(sent)
                yield new_post(text, message.get("id"), job.name, None, author, date, True)
