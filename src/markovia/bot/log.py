"""The bot's memory, in SQLite. `docs/format.md` has the tables."""

from __future__ import annotations

import json
import sqlite3
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from markovia.errors import ModelFileError
from markovia.views.story import Story

FORMAT = 1

_TABLES = f"""
begin;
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
pragma user_version = {FORMAT};
commit;
"""


class Post(NamedTuple):
    number: int
    uuid: str
    created: float
    text: str
    story: Story
    finished: bool  # every target has had its turn


class Delivery(NamedTuple):
    """`tried` is when it was first sent without a sure answer."""

    post: int
    target: str
    body: str
    state: str  # pending, sent, refused or unknown
    tried: float | None
    link: str | None
    problem: str | None


def essence(text: str) -> str:
    return " ".join(text.casefold().split())


class Log:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()

    def run(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._connection:
            return self._connection.execute(statement, values).fetchall()

    def posts(self, condition: str, *values: object) -> list[Post]:
        """Newest first. `condition` is SQL, with any values apart."""
        columns = "number, uuid, created, text, story, finished"
        rows = self.run(
            f"select {columns} from posts where {condition} order by number desc", *values
        )
        return [post._replace(story=json.loads(post.story)) for post in map(Post._make, rows)]  # type: ignore[arg-type]

    def size(self) -> int:
        return int(self.run("select coalesce(max(number), 0) from posts")[0][0])

    def last(self) -> Post | None:
        return next(iter(self.posts("number = ?", self.size())), None)

    def holds(self, text: str) -> bool:
        return bool(self.run("select 1 from posts where essence = ?", essence(text)))

    def record(self, number: int, text: str, story: Story, bodies: Mapping[str, str]) -> None:
        post = number, str(uuid.uuid4()), time.time(), text, essence(text), json.dumps(story)
        with self._lock, self._connection as connection:
            connection.execute("insert into posts values (?, ?, ?, ?, ?, ?, 0, 0)", post)
            rows = [(number, *pair) for pair in bodies.items()]
            connection.executemany(
                "insert into deliveries (post, target, body) values (?, ?, ?)", rows
            )

    def retell(self, number: int, story: Story) -> None:
        """Replace a post's story, so that its page is written again."""
        self.run(
            "update posts set story = ?, paged = 0 where number = ?", json.dumps(story), number
        )

    def deliveries(self, condition: str, *values: object) -> list[Delivery]:
        return list(
            map(Delivery._make, self.run(f"select * from deliveries where {condition}", *values))
        )

    def update(self, delivery: Delivery) -> Delivery:
        with self._lock, self._connection as connection:
            connection.execute("replace into deliveries values (?, ?, ?, ?, ?, ?, ?)", delivery)
            if delivery.link:
                connection.execute("update posts set paged = 0 where number = ?", [delivery.post])
        return delivery

    def note(self, name: str, default: Any = None) -> Any:
        rows = self.run("select value from notes where name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def set_note(self, name: str, value: object) -> None:
        self.run("replace into notes values (?, ?)", name, json.dumps(value))


@contextmanager
def opened(path: Path, read_only: bool = False) -> Iterator[Log]:
    is_absent = read_only and not (path.exists() and path.stat().st_size)
    address = ":memory:" if is_absent else path.resolve().as_uri() + "?mode=ro" * read_only
    connection = None
    try:
        connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        connection.execute("pragma secure_delete = on")  # forgotten text must not linger
        [version] = connection.execute("pragma user_version").fetchone()
        if version > FORMAT:
            raise ModelFileError(f"{path} has format {version}. Upgrade Markovia to open it.")
        if version == 0:
            connection.executescript(_TABLES)
        yield Log(connection)
    except sqlite3.Error as error:
        raise ModelFileError(f"Cannot use the bot's log, {path}: {error}.") from error
    finally:
        if connection:
            connection.close()
