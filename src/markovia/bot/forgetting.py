"""Take forgotten documents' text out of the stories in the log."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from xxhash import xxh3_64_hexdigest

from markovia import Document, Model
from markovia.bot import sources
from markovia.bot.config import Config
from markovia.bot.log import Log
from markovia.corpus.selection import Selection
from markovia.loading import load_model
from markovia.storage.formats import is_model
from markovia.views.story import key_of

_AT_ONCE = 500  # posts


def catch_up(config: Config, model: Model, log: Log) -> None:
    """Forgotten means by `bot forget`, or gone from a saved model that is a source.

    A text file that changes forgets nothing: old pages tell how things were.
    """
    rules = log.note("forgotten", [])
    stamp = sources.stamp(config, rules, models_only=True)
    if log.note("scrubbed") == stamp:
        return
    paths = [str(config.path.parent / source["path"]) for source in config.sources]
    saved = {
        _digest(key_of(one))
        for path in filter(is_model, paths)
        for one in load_model(path)._corpus.labels()
    }
    gone = set(log.note("saved documents", [])) - saved
    matchers = [Selection(**sources.fields_of(rule)).matches for rule in rules]

    def is_forgotten(key: str) -> bool:
        document = Document("", *json.loads(key))
        return _digest(key) in gone or any(matches(document) for matches in matchers)

    for first in range(0, log.size() if gone or rules else 0, _AT_ONCE):
        for post in log.posts("number > ? and number <= ?", first, first + _AT_ONCE):
            before = json.dumps(post.story)
            for span in post.story["spans"]:
                span["sources"] = _without(span["sources"], is_forgotten)
            for step in post.story["steps"] if model._corpus.has_text else ():
                step["others"] = [
                    other
                    for other in step["others"]
                    if other["marker"]
                    or other["text"] == step["text"]
                    or model.count([*step["context"], other["text"].replace("␣", " ")])
                ]
            if json.dumps(post.story) != before:
                log.retell(post.number, post.story)
    log.set_note("saved documents", sorted(saved))
    log.set_note("scrubbed", stamp)


def hide_private(config: Config, log: Log) -> None:
    """Once `show_private` is turned off, old pages stop showing private text too."""
    if log.note("shows private", False) == config.show_private:
        return
    for post in () if config.show_private else log.posts("json_extract(story, '$.shows_private')"):
        for span in post.story["spans"]:
            public = [one for one in span["sources"] if not one.get("of_private")]
            span["sources"] = public or [{"private": True}]
        for step in post.story["steps"]:
            step["others"] = [other for other in step["others"] if other["text"] == step["text"]]
        log.retell(post.number, post.story | {"shows_private": False})
    log.set_note("shows private", config.show_private)


def _digest(key: str) -> str:
    """The log must not list the authors of private documents. A file's folder may change."""
    number, source, _, author = json.loads(key)
    return xxh3_64_hexdigest(repr((number, PureWindowsPath(source or "").name, author)).encode())


def quoted(log: Log) -> Iterator[Document]:
    """The documents that the log quotes, without their text."""
    rows = log.run("select distinct atom from posts, json_tree(story) where key = 'key'")
    return (Document("", *json.loads(key)) for (key,) in rows)


def _without(passages: list[dict[str, Any]], is_forgotten: Any) -> list[dict[str, Any]]:
    kept = [one for one in passages if "key" not in one or not is_forgotten(one["key"])]
    return kept or [{"private": False, "forgotten": True}]
