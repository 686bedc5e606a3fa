"""Write the static site. All its links are relative, and a new post rewrites only a few files.

Index pages are numbered from the oldest, so their addresses and contents do not change. A post that
is withdrawn, is not public or contains a banned word has no page, and is in no index or feed.
"""

from __future__ import annotations

import html
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from feedgenerator import Atom1Feed

import markovia
from markovia.bot import moderation
from markovia.bot.config import Config
from markovia.bot.log import FORMAT, Log, Post
from markovia.bot.tombstones import checksum
from markovia.common.atomic import replacing
from markovia.common.errors import OptionError
from markovia.views.story import web_link
from markovia.views.templating import render
from markovia.views.wording import harmless

_PER_PAGE = 20
_STAMP_FILE = ".markovia-site"  # holds the bot's id and a checksum of the site's settings


def _page_of(number: int) -> int:
    return (number - 1) // _PER_PAGE + 1


def _bot_id(log: Log) -> str:
    """Return the UUID of the bot's first post, which identifies the bot, or "" if it has none."""
    return "".join(uuid for (uuid,) in log.run("select uuid from posts where number = 1"))


def _bot_id_in(folder: Path) -> str | None:
    stamp_file = folder / _STAMP_FILE
    return stamp_file.read_text("utf-8").partition(" ")[0] if stamp_file.is_file() else None


def check(config: Config, log: Log) -> None:
    """Raise an error if the site's folder is not writable, or holds someone else's site."""
    folder = config.site
    if folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise OptionError(f"Cannot write the site in {folder}. Name another in {config.path}.")
    is_taken = any((folder / name).exists() for name in ("index.html", "feed.xml"))
    if is_taken and _bot_id_in(folder) not in ("", _bot_id(log)):
        remedy = f"Name another folder in {config.path}."
        if not log.size():
            remedy += f" If it is this bot's own, its log is missing: put {config.log} back."
        raise OptionError(f"{folder} holds another site. {remedy}")


def update(config: Config, log: Log, everything: bool = False) -> None:
    """Write the pages of new and changed posts, and update the index pages and the feed.

    All pages are rewritten if `everything` is true, or if the site's settings or folder changed.
    """
    check(config, log)
    settings = config.title, config.address, config.content_warning, config.banned
    stamp = f"{_bot_id(log)} {checksum(markovia.__version__, FORMAT, *settings)}"
    for folder in ("posts", "pages"):
        (config.site / folder).mkdir(parents=True, exist_ok=True)
    stamp_file = config.site / _STAMP_FILE
    stamp_file.touch()
    place, places = os.path.relpath(config.site, config.path.parent), log.note("sites", [])
    if everything or stamp_file.read_text("utf-8") != stamp or places[-1:] != [place]:
        log.run("update posts set paged = 0")
        log.set_note("sites", [*(other for other in places if other != place), place])
        _write(config, _STAMP_FILE, stamp)
    elif not log.run("select 1 from posts where not paged limit 1"):
        return
    numbers = [number for (number,) in log.run("select number from posts where not paged")]
    with log.transaction():
        for number in numbers:
            _write_post(config, log, number)
    neighbours = {other for number in numbers for other in (number, *_neighbours(log, number))}
    for page in {_page_of(number) for number in neighbours if number}:
        _write_older_index(config, log, page)
    newest = log.posts("shown", limit=_PER_PAGE)
    _write(config, "feed.xml", _feed(config, log, newest))
    _write(config, "index.html", _index(config, log, "", newest, None))
    log.run("update posts set paged = 1 where not paged")


def clean(config: Config, log: Log) -> None:
    """Rewrite the site and any copies of it, so that no page still has forgotten text.

    Copies are looked for in the site's earlier folders, and up to three levels below `bot.toml`.
    """
    home = config.path.parent
    folders = [home / place for place in log.note("sites", [])]
    for depth in range(4):
        folders += [file.parent for file in home.glob("*/" * depth + _STAMP_FILE)]
    others = {folder.resolve() for folder in folders} - {config.site.resolve()}
    for folder in sorted(others):
        if _bot_id_in(folder) == _bot_id(log) != "":
            clear_partial_files(folder)
            update(config._replace(site=folder), log, everything=True)
            log.notify(f"Also wrote {folder} again, which holds a copy of the site.")
    clear_partial_files(config.site)
    update(config, log, everything=True)


def clear_partial_files(folder: Path) -> None:
    """Delete the half-written pages that a killed run left."""
    for name in ("posts/*.html", "pages/*.html", "*index.html", "*feed.xml", f".{_STAMP_FILE}"):
        for partial in folder.glob(f"{name}*.tmp"):
            partial.unlink()


def _write(config: Config, name: str, text: str) -> None:
    with replacing(config.site / name) as file:
        file.write(text.encode())


def _write_post(config: Config, log: Log, number: int) -> None:
    post, name = log.post(number), f"posts/{number}.html"
    is_shown = bool(post.public) and moderation.is_clean(post.text, config.banned)
    log.run("update posts set shown = ?1 where number = ?2 and shown != ?1", is_shown, number)
    if not is_shown:
        (config.site / name).unlink(missing_ok=True)
        return
    deliveries = log.deliveries("post = ?", number)
    warning = config.content_warning or post.warning
    page = render(
        "post.html",
        title=warning or post.story["text"][:80],
        name=config.title,
        warning=warning,
        root="../",
        stories=[moderation.redacted(post.story, config.banned)],
        post=_entry(config, post),
        sent=[(one.target, link) for one in deliveries if (link := web_link(one.link))],
    )
    _write(config, name, page)


def _neighbours(log: Log, number: int) -> tuple[int | None, int | None]:
    """Return the numbers of the nearest older and newer posts that have pages, or None for each."""
    older = "select number from posts where shown and number < ?1 order by number desc limit 1"
    newer = "select number from posts where shown and number > ?1 order by number limit 1"
    return log.run(f"select ({older}), ({newer})", number)[0]


def _write_older_index(config: Config, log: Log, page: int) -> None:
    """Write one numbered page of the index, or delete it if none of its posts is shown."""
    name, last = f"pages/{page}.html", page * _PER_PAGE
    if posts := log.posts("shown and number > ? and number <= ?", last - _PER_PAGE, last):
        _, newer = _neighbours(log, last)
        link = f"pages/{_page_of(newer)}.html" if newer else "index.html"
        _write(config, name, _index(config, log, "../", posts, link))
    else:
        (config.site / name).unlink(missing_ok=True)


def _entry(config: Config, post: Post) -> dict[str, Any]:
    """Return the fields of a post that the templates and the feed display."""
    return {
        "number": post.number,
        "text": post.story["text"],
        "time": datetime.fromtimestamp(int(post.created), UTC),
        "warning": harmless(config.content_warning or post.warning),
    }


def _index(config: Config, log: Log, root: str, posts: list[Post], newer: str | None) -> str:
    older = _neighbours(log, posts[-1].number)[0] if posts else None
    return render(
        "index.html",
        title=config.title,
        name=config.title,
        warning=config.content_warning,
        root=root,
        posts=[_entry(config, post) for post in posts],
        newer=newer,
        older=older and f"pages/{_page_of(older)}.html",
    )


def _feed(config: Config, log: Log, posts: list[Post]) -> str:
    title, home = harmless(config.title), config.address or "index.html"
    guid = f"urn:markovia:{_bot_id(log)}"
    feed = Atom1Feed(
        title, home, "", author_name=title, feed_url=f"{config.address}feed.xml", feed_guid=guid
    )
    for post in posts:
        entry = _entry(config, post)
        feed.add_item(
            entry["warning"] or entry["text"],
            f"{config.address}posts/{post.number}.html",
            html.escape(entry["text"]),
            pubdate=entry["time"],
            updateddate=entry["time"],
            unique_id=f"urn:uuid:{post.uuid}",
        )
    return str(feed.writeString("utf-8"))
