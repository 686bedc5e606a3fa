"""`bot run`: post whenever a post is due, and in between try again to send those that wait."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

from markovia import MarkoviaError
from markovia.bot.config import Config, load
from markovia.bot.operations import Report, post_on_schedule

_BETWEEN_CHECKS = 300  # seconds, at most, while all is well
# After trouble the wait is short, and doubles while the trouble lasts, since services limit logins.
_FIRST_RETRY = 30
_LAST_RETRY = 1800
_LONGEST_SLEEP = 60  # seconds; sleeps are short since they do not count time spent suspended


def run(path: Path) -> Iterator[tuple[Config, Report]]:
    """Run the bot for ever, and yield a report whenever there is something new to say.

    An error in the first round is raised, since the owner is watching. Later ones go in a report.
    """
    config, loaded = load(path), path.read_bytes()
    retry_after = _FIRST_RETRY
    previous: Report | None = None
    while True:
        try:
            if (written := path.read_bytes()) != loaded:
                config, loaded = load(path), written
            report = post_on_schedule(config)
        except (MarkoviaError, OSError) as error:
            if previous is None:
                raise
            report = Report(problems=[str(error)])

        now = time.time()
        due = (report.last_posted or 0) + config.every
        is_overdue = due <= now and bool(report.problems) and not report.post
        if is_overdue:  # no post could be made
            due = now + config.every
        if report != previous:
            line = time.strftime("The next post is due at %Y-%m-%d %H:%M:%S.", time.localtime(due))
            yield config, report if is_overdue else report._replace(notes=[*report.notes, line])
        previous = report._replace(post=None)

        if report.problems:
            _sleep_until(min(due, now + retry_after))
            retry_after = min(2 * retry_after, _LAST_RETRY)
        else:
            _sleep_until(min(due, now + _BETWEEN_CHECKS))
            retry_after = _FIRST_RETRY


def _sleep_until(moment: float) -> None:
    while (left := moment - time.time()) > 0:
        time.sleep(min(left, _LONGEST_SLEEP))
