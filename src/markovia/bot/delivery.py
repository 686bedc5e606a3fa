"""Send the posts in the log to their targets, so that none is lost or posted twice.

The time `tried` is saved before each attempt, and is cleared only by a response that proves nothing
was posted. A delivery that still has it may have gone out, so the bot looks for the post on the
service before sending it again. If the service cannot be searched, the owner decides.

Services use the same HTTP status for a bad post as for a bad configuration. So a rejected post
stays in the queue, and is marked as refused only once a later post gets through.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from markovia import MarkoviaError
from markovia.bot import moderation
from markovia.bot.config import Config
from markovia.bot.log import Delivery, Log, Post
from markovia.bot.targets.responses import Outcome, Result
from markovia.bot.targets.target import PUBLIC, VISIBILITIES, Target, in_background

_BACKLOG = 3  # older posts for a target in one run, so that catching up floods nobody
_WAITS = (1, 3)  # seconds between tries
_SLOW_TIMEOUTS = 10  # After a timeout, the service gets this many times as long to finish.
_LONGEST_WAIT = 15  # seconds for a rate limit; a longer one is left to a later run
_WITHOUT_ANSWER = (Outcome.UNSURE, Outcome.SLOW)
_UNAVAILABLE = (Outcome.LATER, Outcome.BLOCKED)


def deliver(config: Config, log: Log, forced: int | None = None) -> list[Delivery]:
    """Send the waiting posts to all the targets at once. Returns the deliveries that were tried.

    The post whose number is `forced` is sent even if nobody can tell whether it went out before.
    """
    senders = [_Sender(config, log, target, forced) for target in config.targets]
    futures = [in_background(sender.send_waiting) for sender in senders]
    return [delivery for future in futures for delivery in future.result()]


class _Sender(NamedTuple):
    """Sends the posts that wait for one target."""

    config: Config
    log: Log
    target: Target
    forced: int | None

    def send_waiting(self) -> list[Delivery]:
        """Send up to `_BACKLOG` waiting posts, and the newest. Return the deliveries tried."""
        pending = (one for one in self.log.unsettled() if one.state == "pending")
        waiting = [delivery for delivery in pending if delivery.target == self.target.name]
        waiting.sort(key=lambda delivery: delivery.post != self.forced)
        tried: dict[int, Delivery] = {}
        rejected: list[int] = []
        sendings = 0
        for delivery in waiting:
            if sendings >= _BACKLOG and delivery is not waiting[-1]:
                continue
            tried[delivery.post], outcome = self._deliver(delivery)
            if outcome is None:
                continue
            sendings += 1
            if tried[delivery.post].state == "sent":
                while rejected:  # The set-up is sound, so those posts themselves were at fault.
                    number = rejected.pop()
                    tried[number] = self.log.update(tried[number], state="refused")
            if outcome is Outcome.REJECTED:
                rejected.append(delivery.post)
            # Each post sent to a failing service that cannot be searched would end as unknown.
            if outcome in _UNAVAILABLE or (outcome in _WITHOUT_ANSWER and not self.target.can_find):
                break
        return list(tried.values())

    def _deliver(self, delivery: Delivery) -> tuple[Delivery, Outcome | None]:
        """Send one post, with retries. Return the updated delivery and the last attempt's outcome.

        The outcome is None if no attempt was needed or allowed, as when the post had already
        arrived.
        """
        post = self.log.post(delivery.post)
        post = post._replace(warning=self.config.content_warning or post.warning)
        try:
            self.target.prepare()
        except MarkoviaError as error:
            problem = self.target.without_secrets(str(error).rstrip("."))
            return self.log.update(delivery, problem=problem), Outcome.BLOCKED

        outcome: Outcome | None = None
        for wait in (0, *_WAITS):
            time.sleep(wait)
            if delivery.tried:
                is_forced = delivery.post == self.forced and outcome is None
                if held := self._check_earlier_try(delivery, post, is_forced):
                    return held, outcome
            delivery, outcome = self._send(delivery, post)
            if outcome not in (Outcome.UNSURE, Outcome.LATER) or self._pause() > _LONGEST_WAIT:
                break
        if outcome in _WITHOUT_ANSWER:
            delivery = self._check_earlier_try(delivery, post, is_forced=False) or delivery
        return delivery, outcome

    def _check_earlier_try(
        self, delivery: Delivery, post: Post, is_forced: bool
    ) -> Delivery | None:
        """Find out whether an earlier attempt, which got no clear answer, published the post.

        Returns None if the post may be sent again, or else the updated delivery. `is_forced` means
        that the owner asked for a retry, so it may be sent unless it is found on the service.
        """
        target, log = self.target, self.log
        if not target.can_find:
            problem = delivery.problem or "the bot was stopped while sending"
            return None if is_forced else log.update(delivery, state="unknown", problem=problem)
        taken = {link for (link,) in log.run("select link from deliveries where link is not null")}
        result = self._wait_for_pause() or self._request(lambda: target.find(post, delivery, taken))
        if result.outcome is Outcome.SENT:
            return log.update(delivery, state="sent", link=result.link, problem=None)
        is_safe = target.is_idempotent and result.outcome is not Outcome.LATER
        is_absent = result.outcome is Outcome.ABSENT
        if (is_absent and time.time() >= delivery.not_before) or is_safe or is_forced:
            return None
        if is_absent:
            problem = "the service gave no answer in time, and may still be working on it"
        else:
            problem = (
                f"it may have gone out already, and looking for it failed: {result.problem}. "
                f"Mend that, or look yourself and run markovia bot retry {post.number} --target "
                f"{target.name} if it is missing, or the same with drop if it is not"
            )
        return log.update(delivery, problem=problem)

    def _send(self, delivery: Delivery, post: Post) -> tuple[Delivery, Outcome | None]:
        """Make one attempt to send a post. Return the updated delivery and the outcome.

        It uses the narrower of the delivery's saved visibility and the target's current one. The
        outcome is None if the current settings forbid the post.
        """
        log, target = self.log, self.target
        visibility = max(delivery.visibility, target.visibility, key=VISIBILITIES.index)
        if visibility not in PUBLIC:
            log.keep_off_the_site(post.number)
        link = self.config.link(post.number) if post.public and visibility in PUBLIC else ""
        body = target.body(post.text, post.warning, link)
        if problem := self._reason_to_refuse(post, body):
            return log.update(delivery, state="refused", problem=problem), None
        if paused := self._wait_for_pause():
            return log.update(delivery, problem=paused.problem), paused.outcome

        delivery = delivery._replace(body=body, visibility=visibility, problem=None)
        sending = log.update(delivery, tried=delivery.tried or time.time())
        outcome, problem, url, _ = self._request(lambda: target.send(post, delivery))
        if outcome is Outcome.SENT:
            return log.update(sending, state="sent", link=url), outcome
        if outcome is Outcome.SLOW:
            not_before = time.time() + _SLOW_TIMEOUTS * target.settings.timeout
            return log.update(sending, problem=problem, not_before=not_before), outcome
        if outcome is Outcome.UNSURE:
            return log.update(sending, problem=problem), outcome
        # Nothing was posted, so `tried` goes back to what it was.
        state = "refused" if outcome is Outcome.REFUSED else delivery.state
        return log.update(delivery, state=state, problem=problem), outcome

    def _reason_to_refuse(self, post: Post, body: str) -> str | None:
        """Return why the current settings forbid a queued post, or None if they allow it."""
        if reason := moderation.reason_to_block(post.text, self.config.excluded, [self.target]):
            return f"it {reason.problem}"
        if post.story.get("of_private") and not self.config.allow_private:
            return "it comes from private messages, and allow_private is off"
        if not self.target.fits(body, post.warning):
            return "with today's warning and link it is too long"
        return None

    def _pause(self) -> float:
        """Return how many seconds remain before the service will accept requests again."""
        until, _ = self.log.note(self.target.pause_note(), [0, ""])
        return max(0, until - time.time())

    def _wait_for_pause(self) -> Result | None:
        """Sleep until a short rate limit ends. For a long one, return a `LATER` result at once."""
        if (pause := self._pause()) > _LONGEST_WAIT:
            return Result(Outcome.LATER, _describe_pause(*self.log.note(self.target.pause_note())))
        time.sleep(pause)
        return None

    def _request(self, request: Callable[[], Result]) -> Result:
        """Make a request, and remember any pause that the service asks for."""
        result = self.target.attempt(request)
        if result.pause_until:
            self.log.set_note(self.target.pause_note(), [result.pause_until, result.problem])
            if result.outcome in _UNAVAILABLE:
                return result._replace(problem=_describe_pause(result.pause_until, result.problem))
        return result


def _describe_pause(until: float, problem: str) -> str:
    if until == math.inf:
        return f"{problem}. It is not tried again until that secret changes, or you run bot retry"
    return time.strftime("the rate limit lasts until %Y-%m-%d %H:%M UTC", time.gmtime(until))
