"""Store the bot's posts, deliveries and notes in SQLite. `docs/format.md` has the tables."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from markovia.common.errors import ModelFileError
from markovia.views.story import Story

# Each script upgrades the database by one format version. A new database runs them all.
_MIGRATIONS = (
    """
    create table posts (
        number integer primary key, uuid text not null, created real not null,
        text text not null, essence text not null unique, story text not null,
        paged integer not null default 0, finished integer not null default 0
    );
    create index unpaged on posts (number) where not paged;
    create table deliveries (
        post integer not null references posts, target text not null, body text not null,
        state text not null default 'pending', tried real, link text, problem text,
        primary key (post, target)
    );
    create index waiting on deliveries (target, post) where state = 'pending';
    create table notes (name text primary key, value text not null);
    """,
    """
    alter table posts add warning text not null default '';
    alter table posts add public integer not null default 1;
    alter table posts add shown integer not null default 1;
    alter table deliveries add not_before real not null default 0;
    alter table deliveries add service text not null default '';
    alter table deliveries add visibility text not null default 'public';
    update deliveries set service = target where target in ('mastodon', 'bluesky', 'x', 'discord');
    drop index waiting;
    create index unsettled on deliveries (post) where state in ('pending', 'unknown');
    create table learned (
        source text not null, id text not null, author text not null, text text not null,
        primary key (source, id, author, text)
    ) without rowid;
    update notes set name = 'rules of format 1' where name = 'forgotten';
    insert into notes select 'upgrade due', 'true' where exists (select 1 from posts)
        or exists (select 1 from notes where name = 'rules of format 1');
    """,
)
FORMAT = len(_MIGRATIONS)


class Post(NamedTuple):
    """One text that the bot has made. Posts are numbered from 1."""

    number: int
    uuid: str
    created: float
    text: str  # empty once it is withdrawn
    story: Story  # what its page shows
    warning: str  # the content warning that it was made under
    public: bool  # whether it may have a page
    finished: bool = False  # whether sending it has been tried for every target


class Delivery(NamedTuple):
    """The state of sending one post to one target."""

    post: int
    target: str
    body: str  # as it was last sent
    service: str
    visibility: str
    state: str = "pending"  # or sent, refused, unknown or dropped
    tried: float | None = None  # the time of the first attempt that may have posted it
    link: str | None = None
    problem: str | None = None
    not_before: float = 0  # until when a slow service may still be working on the last try


def _essence(text: str) -> str:
    """Lower-case a text and collapse its whitespace, so that repeated posts can be detected."""
    return " ".join(text.casefold().split())


def _essence_checksum(text: str) -> str:
    """Return the checksum that is kept of a withdrawn post, so that it is never posted again."""
    return xxh3_64_hexdigest(_essence(text).encode(errors="replace"))


class Log:
    """An open log, which threads may share. Get one from `opened`.

    A post's page is written again whenever its column `paged` is set to 0.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.RLock()

    def run(self, statement: str, *values: object) -> list[Any]:
        """Run a statement in SQL, and return its rows."""
        with self._lock:
            return self._connection.execute(statement, values).fetchall()

    def run_for_each(self, statement: str, rows: Iterable[Any]) -> None:
        with self.transaction():
            self._connection.executemany(statement, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run a `with` block as one transaction. A nested block joins the outer transaction."""
        with self._lock:
            if self._connection.in_transaction:
                yield
            else:
                self.run("begin immediate")
                with self._connection:
                    yield

    def posts(self, condition: str, *values: object, limit: int = -1) -> list[Post]:
        """The posts that meet a condition in SQL, newest first."""
        query = f"select {', '.join(Post._fields)} from posts where {condition}"
        rows = self.run(f"{query} order by number desc limit ?", *values, limit)
        return [post._replace(story=json.loads(post.story)) for post in map(Post._make, rows)]  # type: ignore[arg-type]

    def post(self, number: int) -> Post:
        [post] = self.posts("number = ?", number)
        return post

    def every_post(self) -> Iterator[Post]:
        """The posts that are not withdrawn, oldest first, with one in memory at a time."""
        numbers = self.run("select number from posts where text != '' order by number")
        return (self.post(number) for (number,) in numbers)

    def size(self) -> int:
        """The number of posts, including those that were withdrawn."""
        return self.run("select coalesce(max(number), 0) from posts")[0][0]

    def last(self) -> Post | None:
        return self.post(size) if (size := self.size()) else None

    def has_posted(self, text: str) -> bool:
        query = "select 1 from posts where essence in (?, ?)"
        return bool(self.run(query, _essence(text), _essence_checksum(text)))

    def record(self, post: Post, deliveries: list[Delivery]) -> None:
        """Add a new post and its deliveries."""
        row = post._asdict() | {"story": json.dumps(post.story), "essence": _essence(post.text)}
        with self.transaction():
            self._write("insert into posts", row)
            for delivery in deliveries:
                self.update(delivery)

    def _write(self, command: str, row: dict[str, Any]) -> None:
        self.run(
            f"{command} ({', '.join(row)}) values ({', '.join('?' * len(row))})", *row.values()
        )

    def set_story(self, post: Post, story: Story) -> None:
        """Replace a post's story, so that its page is written again."""
        statement = "update posts set story = ?, paged = 0 where number = ?"
        self.run(statement, json.dumps(story), post.number)

    def keep_off_the_site(self, number: int) -> None:
        self.run("update posts set public = 0, paged = 0 where number = ? and public", number)

    def withdraw(self, post: Post) -> None:
        """Erase a post's words. Its number and its links stay, so the number is never reused."""
        with self.transaction():
            self.run(
                "update posts set text = '', essence = ?, story = '{}', public = 0, paged = 0, "
                "finished = 1 where number = ?",
                _essence_checksum(post.text),
                post.number,
            )
            self.run(
                "update deliveries set body = '', problem = null, "
                "state = iif(state = 'sent', state, 'dropped') where post = ?",
                post.number,
            )

    def deliveries(self, condition: str, *values: object) -> list[Delivery]:
        """The deliveries that meet a condition in SQL, oldest first."""
        query = f"select {', '.join(Delivery._fields)} from deliveries where {condition}"
        return list(map(Delivery._make, self.run(f"{query} order by post, target", *values)))

    def unsettled(self) -> list[Delivery]:
        """Return the deliveries that are still to be sent, and those whose outcome is unknown."""
        return self.deliveries("state in ('pending', 'unknown')")

    def update(self, delivery: Delivery, **changes: Any) -> Delivery:
        """Save a delivery with some of its fields changed, and return it as it was saved."""
        delivery = delivery._replace(**changes)
        with self.transaction():
            self._write("replace into deliveries", delivery._asdict())
            if delivery.link:
                self.run("update posts set paged = 0 where number = ?", delivery.post)
        return delivery

    def note(self, name: str, default: Any = None) -> Any:
        """The value that `set_note` saved under a name. It may be anything that JSON holds."""
        rows = self.run("select value from notes where name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def set_note(self, name: str, value: object) -> None:
        self.run("replace into notes values (?, ?)", name, json.dumps(value))

    def remove_note(self, name: str) -> None:
        self.run("delete from notes where name = ?", name)

    def notify(self, *lines: str) -> None:
        """Queue messages for the owner. They are stored in the log, so they survive a crash."""
        if lines:
            self.set_note("news", [*self.note("news", []), *lines])

    def take_notices(self) -> list[str]:
        """Remove and return the messages that `notify` has saved."""
        news: list[str] = self.note("news", [])
        if news:
            self.remove_note("news")
        return news


@contextmanager
def opened(path: Path, as_copy: bool = False) -> Iterator[Log]:
    """Open the log at `path`, creating it or upgrading its format if necessary.

    With `as_copy`, work on a copy in memory, so that no change is saved.
    """
    try:
        if not as_copy:
            _make_private(path)
        with _connect(":memory:" if as_copy else path.resolve()) as connection:
            if as_copy and path.exists():
                with _connect(path.resolve()) as original:
                    original.backup(connection)
            connection.execute("pragma secure_delete = on")  # forgotten text must not linger
            _migrate(connection, path)
            yield Log(connection)
    except sqlite3.Error as error:
        raise ModelFileError(f"Cannot use the bot's log, {path}: {error}.") from error


def _connect(path: Path | str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, check_same_thread=False, isolation_level=None))


def _make_private(path: Path) -> None:
    """Let only its owner read the log, since it may hold private posts and messages."""
    if not path.exists():
        path.touch(0o600)
    elif path.stat().st_mode & 0o077:
        path.chmod(0o600)


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    [version] = connection.execute("pragma user_version").fetchone()
    if version > FORMAT:
        raise ModelFileError(f"{path} has format {version}. Upgrade Markovia to open it.")
    if version == 0 and connection.execute("select 1 from sqlite_master").fetchone():
        raise ModelFileError(f"{path} is a database, but not a bot's log. Rename the bot's file.")
    if scripts := "".join(_MIGRATIONS[version:]):
        connection.executescript(f"begin; {scripts} pragma user_version = {FORMAT}; commit;")
