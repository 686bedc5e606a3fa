"""Fixtures and checks that the bot's tests share."""

import math
import os
import re
import threading

import feedparser
import pytest
from services import SECRET, Services

from markovia.bot import config, delivery, operations
from markovia.bot import log as logs
from markovia.bot.targets.target import Target

NAMES = ["mastodon", "bluesky", "x", "discord"]
COPIES = "[generate]\nallow_copies = true\n"
every_service = pytest.mark.parametrize("service", NAMES)
# The services' clients leave sockets open, and call what is deprecated.
quiet_clients = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


@pytest.fixture
def services(monkeypatch):
    server = Services()
    for name in (
        "MASTODON_TOKEN",
        "BLUESKY_PASSWORD",
        "X_API_KEY",
        "X_API_SECRET",
        "X_ACCESS_TOKEN",
        "X_ACCESS_SECRET",
    ):
        monkeypatch.setenv(name, SECRET)
    monkeypatch.setenv("DISCORD_WEBHOOK", f"{server.url}/api/webhooks/1/{SECRET}")
    monkeypatch.setattr(delivery, "_WAITS", (0, 0))
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def bot(tmp_path, examples, services):
    """Write and load a bot.toml. `rest` follows the source, and `target` each target."""

    def make(*names, top="", source=examples[0], rest="", target=""):
        lines = [top, f"[[sources]]\npath = '{source}'", rest]
        for name in names:
            lines += ["[[targets]]", f"service = '{name}'", "timeout = 1", target]
            if name != "discord":
                lines.append(f"url = '{services.url}'")
            if name == "bluesky":
                lines.append("handle = 'bot.example'")
        (tmp_path / "bot.toml").write_text("\n".join(lines), "utf-8")
        return config.load(tmp_path / "bot.toml")

    return make


def post(settings):
    return operations.post(settings, math.inf)


def say(settings, start, end=None):
    """Post the text that begins and ends so."""
    rules = {"start": start, "end": end, "allow_copies": True}
    return post(settings._replace(generate=rules)).post.text


def states(settings):
    with logs.opened(settings.log) as log:
        return [one.state for one in log.deliveries("1")]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def files_with(pattern, settings):
    """The bot's own files in which a pattern is found."""
    home = settings.path.parent
    files = contents(settings.site) | contents(home / ".markovia")
    files |= {path: path.read_bytes() for path in home.glob("bot.sqlite*")}
    return [path.name for path, data in files.items() if re.search(pattern.encode(), data)]


def assert_whole(site, count):
    """Every link leads somewhere, every post is reached from the index, and the feed parses."""
    seen, waiting = set(), [site / "index.html"]
    while waiting:
        if (page := waiting.pop().resolve()) not in seen:
            seen.add(page)
            text = page.read_text()
            assert text.rstrip().endswith(("</html>", "</feed>"))
            links = re.findall(r'href="([^"]*)"', text) if page.suffix == ".html" else []
            assert all(f'id="{link[1:]}"' in text for link in links if link[0] == "#")
            waiting += [page.parent / link for link in links if not re.match(r"#|\w+:", link)]
    assert sum(page.parent.name == "posts" for page in seen) == count
    assert len(list(site.glob("posts/*"))) == count
    feed = feedparser.parse(site / "feed.xml")
    assert not feed.bozo and len({entry.id for entry in feed.entries}) == min(count, 20)
    assert not list(site.rglob("*.tmp"))


def is_killed(work, moment):
    """Do some work in a child process, which dies without cleaning up at one of its moments.

    There is a moment before and after each write to the log or the disk, and each request.
    """
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        return status == 9
    moments, lock = iter(range(moment - 1)), threading.Lock()

    def tick():
        with lock:
            if next(moments, None) is None:
                os._exit(9)

    def mortal(call):
        def wrapped(*arguments, **keywords):
            tick()
            result = call(*arguments, **keywords)
            tick()
            return result

        return wrapped

    for name in ("record", "update", "withdraw", "set_note", "remove_note"):
        setattr(logs.Log, name, mortal(getattr(logs.Log, name)))
    Target.attempt, os.fsync = mortal(Target.attempt), mortal(os.fsync)
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)
