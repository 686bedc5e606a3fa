"""Finish the migration of a log of format 1, which takes the settings and the sources.

That format kept each `bot forget` as a rule: the fields as they were typed and, for an id,
checksums of the texts that had it. The rules become marks, and the old pages are told again.
"""

from __future__ import annotations

import json
from contextlib import chdir
from typing import Any

import markovia
from markovia import Document
from markovia.bot import forgetting, learning, old_posts
from markovia.bot.config import Config, reading_options
from markovia.bot.log import Log
from markovia.bot.tombstones import Tombstones, author_mark, checksum, file_mark
from markovia.corpus.selection import Selection
from markovia.storage.formats import is_model


def upgrade(config: Config, log: Log) -> None:
    if not log.note("upgrade due"):
        return
    with log.transaction():
        _note_quoted_documents(log)
        _note_audiences(config, log)
        rules = log.note("rules of format 1", [])
        blanked = log.run("select 1 from posts, json_tree(story) where key = 'forgotten' limit 1")
        if rules or blanked:
            tombstones = Tombstones(log)
            with chdir(config.path.parent):
                _convert(config, rules, tombstones)
            tombstones.save(log)
            old_posts.retell(config, log, learning.learn(config, tombstones, log))
        for name in ("rules of format 1", "scrubbed", "upgrade due"):
            log.remove_note(name)


def _note_audiences(config: Config, log: Log) -> None:
    """A delivery had only its target's name, so the settings must tell who could see it."""
    for target in config.targets:
        log.run("update deliveries set service = ? where target = ?", target.service, target.name)
        if not target.is_public:
            for delivery in log.deliveries("target = ?", target.name):
                log.update(delivery._replace(visibility=target.visibility))
                log.keep_off_the_site(delivery.post)


def _note_quoted_documents(log: Log) -> None:
    """Each quotation named its document, so those can be forgotten though they have gone."""
    keys = log.run("select distinct atom from posts, json_tree(story) where key = 'key'")
    quoted = (Document("", *json.loads(key)) for (key,) in keys)
    rows = [
        (one.source or "", one.id if isinstance(one.id, str) else "", author_mark(one.author))
        for one in quoted
    ]
    log.run_for_each("insert or ignore into learned values (?, ?, ?, '')", rows)


def _convert(config: Config, rules: list[dict[str, Any]], tombstones: Tombstones) -> None:
    for rule in rules:
        if rule.keys() == {"source"}:
            tombstones.marks.update(map(file_mark, rule["source"]))
    documents, _ = forgetting.read_all(config, tombstones)
    rows = _row_checksums(config)
    for rule in rules:
        texts = set(rule.pop("texts", ()))
        selection = Selection(**rule)
        gone = [one for one in documents if rows.get((one.source, one.id)) in texts]
        # The id still counted where the texts were not found, and in saved models.
        is_settled = bool(texts) and texts <= set(rows.values())
        gone += [
            one
            for one in filter(selection.matches, documents)
            if not is_settled or (one.source, one.id) not in rows
        ]
        tombstones.marks |= texts | forgetting.lasting_marks(rule, gone)
        tombstones.add(gone, documents)


def _row_checksums(config: Config) -> dict[tuple[object, object], str]:
    """Format 1's checksum of each numbered row, which was taken with nothing stripped."""
    checksums: dict[tuple[object, object], str] = {}
    for source in config.sources:
        if not learning.is_missing(source) and not is_model(source["path"]):
            options = reading_options(source)
            options = {name: options[name] for name in options if not name.startswith("strip_")}
            for one in markovia.read(source["path"], **options):
                if type(one.id) is int:
                    checksums[one.source, one.id] = checksum(one.source, one.text)
    return checksums
