"""Send recorded posts, so that none is lost and none is doubled.

`tried` is saved before each sending, and cleared only by an answer that proves nothing was posted.
A delivery that still has it may have gone out. It is sent again only where the service can tell.
"""

from __future__ import annotations

import math
import re
import time
from concurrent.futures import ThreadPoolExecutor

from markovia.bot.config import Config
from markovia.bot.log import Delivery, Log
from markovia.bot.targets.target import Outcome, Parcel, Reply, Target
from markovia.errors import MarkoviaError

_BACKLOG = 3  # posts for a target in one run, so that catching up floods nobody
_WAITS = (1, 3)  # seconds between tries
_LONGEST_WAIT = 15  # for a rate limit; a longer one is left to a later run
_UNKNOWN = "it may or may not have been posted, and will not be sent again"


def deliver(config: Config, log: Log) -> list[str]:
    """Give each target its turn, side by side. Gives what went wrong."""

    def turn(target: Target) -> list[str]:
        problems = []
        condition = "target = ? and state = 'pending' order by post limit ?"
        for waiting in log.deliveries(condition, target.name, _BACKLOG):
            delivery = _deliver(config, log, target, waiting)
            if delivery.state != "sent":
                later = " It will be tried again." * (delivery.state == "pending")
                problems.append(f"{target.name}, post {delivery.post}: {delivery.problem}.{later}")
            if delivery.state == "pending":
                break
        return problems

    with ThreadPoolExecutor(len(config.targets) or 1) as pool:
        return [problem for problems in pool.map(turn, config.targets) for problem in problems]


def _deliver(config: Config, log: Log, target: Target, delivery: Delivery) -> Delivery:
    [post] = log.posts("number = ?", delivery.post)
    if delivery.tried and not target.can_retry:
        return _given_up(log, delivery)
    # The settings may have become stricter while it waited.
    says = (re.search(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", post.text) for word in config.banned)
    if any(says) or (post.story.get("of_private") and not config.allow_private):
        state = "unknown" if delivery.tried else "refused"
        return log.update(delivery._replace(state=state, problem="the settings no longer allow it"))
    for wait in (*_WAITS, None):
        try:
            target.prepare()
        except MarkoviaError as error:
            return log.update(delivery._replace(problem=target.censored(str(error).rstrip("."))))
        until, reason = log.note(pause := f"pause {target.name} {target.fingerprint()}", [0, ""])
        if until > time.time() + _LONGEST_WAIT:
            return log.update(delivery._replace(problem=reason))
        time.sleep(max(0, until - time.time()))

        parcel = Parcel(
            delivery.body, config.content_warning, post.uuid, post.created, delivery.tried
        )
        sending = log.update(delivery._replace(tried=delivery.tried or time.time(), problem=None))
        reply = target.attempt(parcel)
        if reply.pause_until:
            log.set_note(pause, [reply.pause_until, _paused(reply)])
        delivery = sending if reply.outcome is Outcome.UNSURE else delivery
        if reply.outcome is Outcome.SENT:
            return log.update(sending._replace(state="sent", link=reply.link))
        state = "refused" if reply.outcome is Outcome.REFUSED else "pending"
        delivery = log.update(delivery._replace(state=state, problem=reply.problem))
        if delivery.tried and not target.can_retry:
            return _given_up(log, delivery)
        if reply.outcome in (Outcome.REFUSED, Outcome.BARRED) or wait is None:
            break
        time.sleep(0 if reply.pause_until else wait)
    return delivery


def _given_up(log: Log, delivery: Delivery) -> Delivery:
    problem = f"{delivery.problem or 'the bot was stopped while sending'}; {_UNKNOWN}"
    return log.update(delivery._replace(state="unknown", problem=problem))


def _paused(reply: Reply) -> str:
    if reply.pause_until == math.inf:
        return reply.problem
    return time.strftime(
        "the rate limit lasts until %Y-%m-%d %H:%M UTC", time.gmtime(reply.pause_until)
    )
