"""What the bot's commands do. Only one at a time works on a bot."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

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
def _turn(config: Config, wait: bool = True) -> Iterator[logs.Log]:
    """Take the lock, and finish whatever an upgrade, a kill or stricter settings left to do."""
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
    """Once text has left the log's tables, take it out of every file."""
    if log.note("cleaning due"):
        learning.clear_cache(config)
        site.clean(config, log)
        log.run("vacuum")
        log.remove_note("cleaning due")


def post(config: Config, unless_since: float) -> Report:
    """Finish an interrupted post; or else make one, unless one was made since that time."""
    try:
        with _turn(config, wait=False) as log:
            if _is_due(log, unless_since):
                return _post(config, log)
    except Timeout:
        pass
    return Report(notes=["Another run is posting, or just has, so this one did not."])


def post_on_schedule(config: Config) -> Report:
    """Make a post if one is due. Either way, send those that wait."""
    with _turn(config) as log:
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
        site.clear_drafts(config.site)
    else:
        try:
            log.record(*drafts.compose(config, learning.current(config, log), log))
        except MarkoviaError as error:
            if not last:
                raise
            report = _publish(config, log)  # those that wait need not wait for a new one
            return report._replace(problems=[str(error), *report.problems])
    report = _publish(config, log)
    log.run("update posts set finished = 1 where number = ?", log.size())
    return report._replace(post=log.last())


def _publish(config: Config, log: logs.Log, forced: int | None = None) -> Report:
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
    """Send the posts that wait. The one with that number goes too, whatever became of it."""
    with _turn(config) as log:
        if number is not None:
            backlog.retry(config, log, number, target)
        report = _publish(config, log, number)
        return report if report.notes or report.problems else Report(notes=["No post is waiting."])


def drop(config: Config, number: int, target: str | None = None) -> Report:
    with _turn(config) as log:
        names = " or ".join(backlog.drop(log, number, target))
        return _report(log, f"Post {number} will not be sent to {names}.")


def dry_run(config: Config) -> drafts.Draft:
    with logs.opened(config.log, as_copy=True) as log:
        upgrade(config, log)
        return drafts.compose(config, learning.current(config, log, keep=False), log)


def rebuild(config: Config) -> Report:
    with _turn(config) as log:
        site.update(config, log, everything=True)
        [[pages]] = log.run("select count(*) from posts where shown")
        return _report(log, f"Wrote {config.site}, with {counted(pages, 'post')}.")


def forget(config: Config, fields: dict[str, Any]) -> Report:
    with _turn(config) as log:
        forgetting.forget(config, log, fields)
        _clean(config, log)
        return _report(log, "Publish the site again, and delete the pages that it no longer has.")
