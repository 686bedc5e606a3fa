"""The static site. All its links are relative, and a new post rewrites only a few files.

Index pages are numbered from the oldest, so their addresses and contents stay put.
"""

from __future__ import annotations

import html
import json
from datetime import UTC, datetime
from typing import Any

from feedgenerator import Atom1Feed

import markovia
from markovia.bot.config import Config
from markovia.bot.log import Log, Post
from markovia.errors import OptionError
from markovia.storage.atomic import replacing
from markovia.views.plain import harmless
from markovia.views.story import web_link
from markovia.views.templating import render

_PER_PAGE = 20
_MARK = ".markovia-site"


def _page_of(number: int) -> int:
    return (number - 1) // _PER_PAGE + 1


def _owner(log: Log) -> str:
    """A bot is known by its first post."""
    return "".join(uuid for (uuid,) in log.run("select uuid from posts where number = 1"))


def check(config: Config, log: Log) -> None:
    mark = config.site / _MARK
    owner = mark.read_text("utf-8").partition(" ")[0] if mark.exists() else None
    if (config.site / "index.html").exists() and owner not in ("", _owner(log)):
        raise OptionError(
            f"{config.site} holds another site. Name another folder in {config.path}."
        )


def update(config: Config, log: Log, everything: bool = False) -> None:
    check(config, log)
    mark, size = config.site / _MARK, log.size()
    settings = json.dumps(
        [markovia.__version__, config.title, config.address, config.content_warning]
    )
    settings = f"{_owner(log)} {settings}"
    for folder in ("posts", "pages"):
        (config.site / folder).mkdir(parents=True, exist_ok=True)
    mark.touch()
    if everything or mark.read_text("utf-8") != settings:
        log.run("update posts set paged = 0")
        _write(config, _MARK, settings)
    elif not log.run("select 1 from posts where not paged limit 1"):
        return
    numbers = [number for (number,) in log.run("select number from posts where not paged")]
    for number in numbers:
        [post] = log.posts("number = ?", number)
        sent = [
            (one.target, link)
            for one in log.deliveries("post = ?", number)
            if (link := web_link(one.link))
        ]
        title = config.content_warning or post.story["text"][:80]
        values = {
            "stories": [post.story],
            "post": _entry(post),
            "sent": sent,
        }
        _write(config, f"posts/{number}.html", _render("post.html", config, "../", title, **values))
    for page in {_page_of(one) for number in numbers for one in (number, max(1, number - 1))}:
        posts = log.posts("number > ? and number <= ?", (page - 1) * _PER_PAGE, page * _PER_PAGE)
        newer = f"pages/{page + 1}.html" if page < _page_of(size) else "index.html"
        _write(config, f"pages/{page}.html", _index(config, "../", posts, newer))
    newest = log.posts("number > ?", size - _PER_PAGE)
    _write(config, "feed.xml", _feed(config, log, newest))
    _write(config, "index.html", _index(config, "", newest, None))
    log.run("update posts set paged = 1 where not paged")


def clear_drafts(config: Config) -> None:
    """Those that a killed run left."""
    for draft in config.site.rglob(".*.tmp"):
        if draft.name.startswith(f".{_MARK}.") or ".html." in draft.name or ".xml." in draft.name:
            draft.unlink()


def _write(config: Config, name: str, text: str) -> None:
    with replacing(config.site / name) as file:
        file.write(text.encode())


def _entry(post: Post) -> dict[str, Any]:
    return {
        "number": post.number,
        "text": post.story["text"],
        "time": datetime.fromtimestamp(int(post.created), UTC),
    }


def _render(template: str, config: Config, root: str, title: str, **values: Any) -> str:
    return render(
        template,
        title=title,
        name=config.title,
        warning=config.content_warning,
        root=root,
        **values,
    )


def _index(config: Config, root: str, posts: list[Post], newer: str | None) -> str:
    older = posts and posts[-1].number > 1 and f"pages/{_page_of(posts[-1].number - 1)}.html"
    return _render(
        "index.html",
        config,
        root,
        config.title,
        posts=list(map(_entry, posts)),
        newer=newer,
        older=older,
    )


def _feed(config: Config, log: Log, posts: list[Post]) -> str:
    title, home = harmless(config.title), config.address or "index.html"
    guid = f"urn:markovia:{_owner(log)}"
    feed = Atom1Feed(
        title, home, "", author_name=title, feed_url=f"{config.address}feed.xml", feed_guid=guid
    )
    for post in posts:
        entry = _entry(post)
        feed.add_item(
            harmless(config.content_warning) or entry["text"],
            config.link(post.number),
            html.escape(entry["text"]),
            pubdate=entry["time"],
            updateddate=entry["time"],
            unique_id=f"urn:uuid:{post.uuid}",
        )
    return str(feed.writeString("utf-8"))
