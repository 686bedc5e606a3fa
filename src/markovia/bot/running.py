"""What the bot's commands do. Only one at a time works on a bot."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from filelock import FileLock, Timeout

from markovia import Document, InputError, MarkoviaError, Model
from markovia.bot import composing, delivery, forgetting, site, sources
from markovia.bot import log as logs
from markovia.bot.config import Config
from markovia.corpus.selection import Selection


class Report(NamedTuple):
    number: int | None  # None if no post was made or finished
    text: str
    problems: list[str]


@contextmanager
def _turn(config: Config, wait: bool = True) -> Iterator[logs.Log]:
    config.workshop.mkdir(parents=True, exist_ok=True)
    (config.workshop / ".gitignore").write_text("*\n")  # the model holds the sources' text
    with (
        FileLock(config.workshop / "lock", timeout=-1 if wait else 0),
        logs.opened(config.log) as log,
    ):
        forgetting.hide_private(config, log)
        yield log


def _model(config: Config, log: logs.Log) -> Model:
    model = sources.current(config, log.note("forgotten", []))
    forgetting.catch_up(config, model, log)
    return model


def post(config: Config, unless_since: float) -> Report:
    """Finish an interrupted post; or else make one, unless one was made since that time."""
    try:
        with _turn(config, wait=False) as log:
            last = log.last()
            if last and not last.finished:
                site.clear_drafts(config)
            elif last and last.created >= unless_since:
                return Report(None, "", [])
            else:
                site.check(config, log)
                try:
                    log.record(*composing.compose(config, _model(config, log), log))
                except MarkoviaError:
                    if last:  # those that wait need not wait for a new one
                        _publish(config, log)
                    raise
            problems = _publish(config, log)
            last = log.last()
            assert last is not None
            log.run("update posts set finished = 1 where number = ?", last.number)
            return Report(last.number, last.text, problems)
    except Timeout:
        return Report(None, "", [])


def _publish(config: Config, log: logs.Log) -> list[str]:
    site.update(config, log)  # first, so that a post's link leads somewhere
    problems = delivery.deliver(config, log)
    site.update(config, log)
    return problems


def retry(config: Config) -> list[str]:
    with _turn(config) as log:
        return _publish(config, log)


def next_time(config: Config) -> float:
    with _turn(config) as log:
        last = log.last()
    return last.created + config.every if last and last.finished else time.time()


def dry_run(config: Config) -> composing.Draft:
    with logs.opened(config.log, read_only=True) as log:
        model = sources.current(config, log.note("forgotten", []), keep=False)
        return composing.compose(config, model, log)


def rebuild(config: Config) -> int:
    with _turn(config) as log:
        _model(config, log)
        site.update(config, log, everything=True)
        return log.size()


def forget(config: Config, rule: sources.Rule) -> None:
    with _turn(config) as log:
        matches, rules = Selection(**rule).matches, log.note("forgotten", [])
        if (noted := sources.with_texts(config, rule)) not in rules:
            corpus = _model(config, log)._corpus
            learned: Iterator[Document] = corpus.labels()
            if not any(map(matches, learned)) and not any(map(matches, forgetting.quoted(log))):
                raise InputError(
                    "The bot knows no such document. A source is named as in its file."
                )
            log.set_note("forgotten", [*rules, noted])
        _model(config, log)
        site.update(config, log)
