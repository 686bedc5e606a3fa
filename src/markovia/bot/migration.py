"""Finish upgrading a bot's log from format 1, with the steps that need its settings and sources.

Format 1 stored each `bot forget` as a rule: the options as they were typed and, for an id,
checksums of the texts that had that id. The rules are converted to checksums of the forgotten
documents (see `tombstones.py`), and the old posts are revised.
"""

from __future__ import annotations

import json
from contextlib import chdir

import markovia
from markovia import Document, Selection
from markovia.bot import forgetting, old_posts
from markovia.bot.config import Config
from markovia.bot.learning import Learner, Source, lasting_id
from markovia.bot.log import Log
from markovia.bot.tombstones import author_mark, checksum, file_mark


def upgrade(config: Config, log: Log) -> None:
    """Convert the data of a format 1 log, after `log.py` has upgraded its tables.

    It does nothing if the log is newer, or has been converted already.
    """
    if not log.note("upgrade due"):
        return
    with log.transaction(), chdir(config.path.parent):
        _record_quoted_documents(log)
        _record_visibilities(config, log)
        rules = log.note("rules of format 1", [])
        blanked = log.run("select 1 from posts, json_tree(story) where key = 'forgotten' limit 1")
        if rules or blanked:
            learner = Learner(config, log)
            _convert_rules(config, rules, learner)
            learner.tombstones.save(log)
            old_posts.revise(config, log, learner.learn())
        for name in ("rules of format 1", "scrubbed", "upgrade due"):
            log.remove_note(name)


def _record_visibilities(config: Config, log: Log) -> None:
    """Add to the log the service and the visibility with which each old post was sent.

    Format 1 kept neither, so they are taken from the targets in `bot.toml`.
    A post that went to a non-public target is taken off the site.
    """
    for target in config.targets:
        log.run("update deliveries set service = ? where target = ?", target.service, target.name)
        if not target.is_public:
            for delivery in log.deliveries("target = ?", target.name):
                log.update(delivery, visibility=target.visibility)
                log.keep_off_the_site(delivery.post)


def _record_quoted_documents(log: Log) -> None:
    """Add the documents that old pages quote to the log's `learned` table.

    `bot forget` can then find them even after they are removed from the sources.
    """
    keys = log.run("select distinct atom from posts, json_tree(story) where key = 'key'")
    quoted = (Document("", *json.loads(key)) for (key,) in keys)
    rows = [(one.source or "", lasting_id(one), author_mark(one.author)) for one in quoted]
    log.run_for_each("insert or ignore into learned values (?, ?, ?, '')", rows)


def _convert_rules(config: Config, rules: list[forgetting.Fields], learner: Learner) -> None:
    tombstones = learner.tombstones
    for rule in rules:
        if rule.keys() == {"source"}:
            tombstones.marks.update(map(file_mark, rule["source"]))
    documents = forgetting.read_all(config, learner)
    rows = _row_checksums(learner.present)
    for rule in rules:
        texts = set(rule.pop("texts", ()))
        gone = [one for one in documents if rows.get((one.source, one.id)) in texts]
        # Format 1 matched by id if the texts were not found, and always in saved models.
        has_all_texts = bool(texts) and texts <= set(rows.values())
        selected = filter(Selection(**rule).matches, documents)
        gone += [one for one in selected if not has_all_texts or (one.source, one.id) not in rows]
        tombstones.marks |= texts | forgetting.lasting_marks(rule, gone)
        tombstones.add(gone, documents)


def _row_checksums(sources: list[Source]) -> dict[tuple[object, object], str]:
    """Map (source, row number) to the checksum that format 1 used for that row.

    Format 1 hashed the raw text, so the `strip_*` reading options are ignored here.
    """
    checksums: dict[tuple[object, object], str] = {}
    for source in sources:
        options = {name: one for name, one in source.options.items() if "strip_" not in name}
        for row in () if source.model else markovia.read(source.path, **options):
            if type(row.id) is int:
                checksums[row.source, row.id] = checksum(row.source, row.text)
    return checksums
