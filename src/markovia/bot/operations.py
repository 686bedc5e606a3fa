"""Carry out the bot's commands. A lock lets only one at a time work on a bot.

A post is generated (`drafts.py`) from the model (`learning.py`) and recorded (`log.py`). It then
gets its page (`site.py`), and is sent (`delivery.py`) to each target (`targets/`).
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from filelock import FileLock, Timeout

from markovia import MarkoviaError
from markovia.bot import backlog, delivery, drafts, forgetting, learning, old_posts, site
from markovia.bot import log as logs
from markovia.bot.config import Config
from markovia.bot.migration import upgrade
from markovia.views.wording import counted

_CLOCK_ERROR = 60  # seconds; a post from further in the future was made under a wrong clock


class Report(NamedTuple):
    """What a command did."""

    post: logs.Post | None = None  # the one that it made or finished
    notes: Sequence[str] = ()
    problems: Sequence[str] = ()
    last_posted: float | None = None


@contextmanager
def _locked(config: Config, wait: bool = True) -> Iterator[logs.Log]:
    """Lock the bot and yield its log, after any upgrade or clean-up that is outstanding.

    If `wait` is false and another process holds the lock, it raises `Timeout`.
    """
    config.cache.mkdir(parents=True, exist_ok=True)
    (config.cache / ".gitignore").write_text("*\n")  # the model holds the sources' text
    with (
        FileLock(config.cache / "lock", timeout=-1 if wait else 0),
        logs.opened(config.log) as log,
    ):
        site.check(config, log)
        upgrade(config, log)
        old_posts.hide_private(config, log)
        forgetting.follow_saved_models(config, log)
        backlog.follow_renamed_targets(config, log)
        _clean(config, log)
        yield log


def _clean(config: Config, log: logs.Log) -> None:
    """If text was erased from the log, purge it from the cached model, site and database file."""
    if log.note("cleaning due"):
        learning.clear_cache(config)
        site.clean(config, log)
        log.run("vacuum")
        log.remove_note("cleaning due")


def post(config: Config, unless_since: float) -> Report:
    """Make and send a new post, or finish the last one if it was interrupted.

    No post is made if another run holds the lock, or has posted after the Unix time `unless_since`.
    """
    with suppress(Timeout), _locked(config, wait=False) as log:
        if _is_due(log, unless_since):
            return _post(config, log)
    return Report(notes=["Another run is posting, or just has, so this one did not."])


def post_on_schedule(config: Config) -> Report:
    """Make a post if one is due. Either way, send any posts that are still waiting."""
    with _locked(config) as log:
        if _is_due(log, time.time() - config.every):
            return _post(config, log)
        return _publish(config, log)


def _is_due(log: logs.Log, unless_since: float) -> bool:
    last = log.last()
    if last is None or not last.finished:
        return True
    return not unless_since < last.created <= time.time() + _CLOCK_ERROR


def _post(config: Config, log: logs.Log) -> Report:
    last = log.last()
    if last and not last.finished:
        site.clear_partial_files(config.site)
    else:
        try:
            log.record(*drafts.compose(config, learning.current_model(config, log), log))
        except MarkoviaError as error:
            if not last:
                raise
            report = _publish(config, log)  # the waiting posts go out all the same
            return report._replace(problems=[str(error), *report.problems])
    report = _publish(config, log)
    log.run("update posts set finished = 1 where number = ?", log.size())
    return report._replace(post=log.last())


def _publish(config: Config, log: logs.Log, forced: int | None = None) -> Report:
    """Update the site and send the waiting posts.

    The post numbered `forced` is sent even if it may have gone out already.
    """
    site.update(config, log)  # first, so that a post's link leads somewhere
    tried = delivery.deliver(config, log, forced)
    site.update(config, log)
    report = _report(log, *backlog.successes(tried))
    return report._replace(problems=backlog.problems(config, log, tried))


def _report(log: logs.Log, *notes: str) -> Report:
    last = log.last()
    every_note = [*log.take_notices(), *notes, *backlog.summary(log)]
    return Report(notes=every_note, last_posted=last.created if last else None)


def retry(config: Config, number: int | None = None, target: str | None = None) -> Report:
    """Send the posts that wait. Post `number` is sent too, even if it was refused or dropped."""
    with _locked(config) as log:
        if number is not None:
            backlog.retry(config, log, number, target)
        report = _publish(config, log, number)
        return report if report.notes or report.problems else Report(notes=["No post is waiting."])


def drop(config: Config, number: int, target: str | None = None) -> Report:
    """Stop trying to send a post, to one target or to all."""
    with _locked(config) as log:
        names = " or ".join(backlog.drop(log, number, target))
        return _report(log, f"Post {number} will not be sent to {names}.")


def dry_run(config: Config) -> drafts.Draft:
    """Make a post without recording or sending it. No file is changed."""
    with logs.opened(config.log, as_copy=True) as log:
        upgrade(config, log)
        return drafts.compose(config, learning.current_model(config, log, save=False), log)


def rebuild(config: Config) -> Report:
    """Write the whole site again from the log."""
    with _locked(config) as log:
        site.update(config, log, everything=True)
        [[pages]] = log.run("select count(*) from posts where shown")
        return _report(log, f"Wrote {config.site}, with {counted(pages, 'post')}.")


def forget(config: Config, fields: forgetting.Fields) -> Report:
    """Take the documents that `fields` select out of the model, the log and the site."""
    with _locked(config) as log:
        forgetting.forget(config, log, fields)
        _clean(config, log)
        return _report(log, "Publish the site again, and delete the pages that it no longer has.")
