"""Send recorded posts, so that none is lost and none is doubled.

`tried` is saved before each sending, and taken back only by an answer that proves nothing was
posted. A delivery that still has it may have gone out, so the service is asked before it is sent
again. Where it cannot be asked, the owner decides.

Services use the same status for a bad post as for a bad set-up. So a post that is turned down
waits, and counts as refused only once a later post gets through.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from markovia.bot import moderation
from markovia.bot.config import Config
from markovia.bot.log import Delivery, Log, Post
from markovia.bot.targets.responses import Outcome, Result
from markovia.bot.targets.target import PUBLIC, VISIBILITIES, Parcel, Target, in_background
from markovia.common.errors import MarkoviaError

_BACKLOG = 3  # older posts for a target in one run, so that catching up floods nobody
_WAITS = (1, 3)  # seconds between tries
_PATIENCE = 10  # A late post is awaited for so many times the timeout.
_LONGEST_WAIT = 15  # for a rate limit; a longer one is left to a later run
_WITHOUT_ANSWER = (Outcome.UNSURE, Outcome.SLOW)


def deliver(config: Config, log: Log, forced: int | None = None) -> list[Delivery]:
    """Give each target its turn, side by side. Gives the deliveries that were tried.

    The post whose number is `forced` is sent even if nobody can tell whether it went out before.
    """
    turns = [_Sender(config, log, target, forced) for target in config.targets]
    results = [in_background(turn.take) for turn in turns]
    return [delivery for result in results for delivery in result.result()]


def pause_note(target: Target) -> str:
    """The name of the log's note that says until when, and why, a target is left alone."""
    return f"pause {target.account()}"


class _Sender:
    """One target's share of one run."""

    def __init__(self, config: Config, log: Log, target: Target, forced: int | None) -> None:
        self._config = config
        self._log = log
        self._target = target
        self._forced = forced

    def take(self) -> list[Delivery]:
        waiting = [
            delivery
            for delivery in self._log.unsettled()
            if delivery.state == "pending" and delivery.target == self._target.name
        ]
        waiting.sort(key=lambda delivery: delivery.post != self._forced)
        tried: dict[int, Delivery] = {}
        rejected: list[Delivery] = []
        sendings = 0
        for delivery in waiting:
            if sendings >= _BACKLOG and delivery is not waiting[-1]:
                continue
            delivery, outcome = self._deliver(delivery)
            if outcome is not None:
                sendings += 1
            if outcome is not None and delivery.state == "sent":
                while rejected:  # the set-up is sound, so the fault was their own
                    refused = self._log.update(rejected.pop()._replace(state="refused"))
                    tried[refused.post] = refused
            if outcome is Outcome.REJECTED:
                rejected.append(delivery)
            tried[delivery.post] = delivery
            # Each post sent to a failing service that cannot be asked would end as unknown.
            is_failing = outcome in _WITHOUT_ANSWER and not self._target.can_find
            if is_failing or outcome in (Outcome.LATER, Outcome.BLOCKED):
                break
        return list(tried.values())

    def _deliver(self, delivery: Delivery) -> tuple[Delivery, Outcome | None]:
        """Try a few times. The outcome is None if the post was settled or held without sending."""
        post = self._log.post(delivery.post)
        assert post is not None
        try:
            self._target.prepare()
        except MarkoviaError as error:
            problem = self._target.without_secrets(str(error).rstrip("."))
            return self._log.update(delivery._replace(problem=problem)), Outcome.BLOCKED

        outcome: Outcome | None = None
        for wait in (0, *_WAITS):
            time.sleep(wait)
            if delivery.tried:
                is_forced = delivery.post == self._forced and outcome is None
                delivery, may_send = self._look(delivery, post, is_forced)
                if not may_send:
                    return delivery, outcome
            delivery, outcome = self._send(delivery, post)
            if outcome not in (Outcome.UNSURE, Outcome.LATER) or self._pause() > _LONGEST_WAIT:
                break
        if outcome in _WITHOUT_ANSWER:
            delivery, _ = self._look(delivery, post, is_forced=False)
        return delivery, outcome

    def _look(self, delivery: Delivery, post: Post, is_forced: bool) -> tuple[Delivery, bool]:
        """Find out whether an earlier try arrived. Gives the delivery, and whether to send it."""
        target, log = self._target, self._log
        if not target.can_find:
            if is_forced:
                return delivery, True
            problem = delivery.problem or "the bot was stopped while sending"
            return log.update(delivery._replace(state="unknown", problem=problem)), False
        taken = {link for (link,) in log.run("select link from deliveries where link is not null")}
        parcel = self._parcel(delivery, post)
        result = self._sit_out_pause() or self._request(lambda: target.find(parcel, taken))
        if result.outcome is Outcome.SENT:
            return log.update(
                delivery._replace(state="sent", link=result.link, problem=None)
            ), False
        is_safe = target.is_idempotent and result.outcome is not Outcome.LATER
        is_absent = result.outcome is Outcome.ABSENT
        if (is_absent and time.time() >= delivery.not_before) or is_safe or is_forced:
            return delivery, True
        if is_absent:
            problem = "the service gave no answer in time, and may still be working on it"
        else:
            problem = (
                f"it may have gone out already, and looking for it failed: {result.problem}. "
                f"Mend that, or look yourself and run markovia bot retry {post.number} --target "
                f"{target.name} if it is missing, or the same with drop if it is not"
            )
        return log.update(delivery._replace(problem=problem)), False

    def _send(self, delivery: Delivery, post: Post) -> tuple[Delivery, Outcome | None]:
        """Send once, under the stricter of the post's own settings and today's."""
        config, log, target = self._config, self._log, self._target
        visibility = max(delivery.visibility, target.visibility, key=VISIBILITIES.index)
        if visibility not in PUBLIC:
            log.keep_off_the_site(post.number)
        link = config.link(post.number) if post.public and visibility in PUBLIC else ""
        body = target.body(post.text, self._warning(post), link)
        if objection := self._objection(post, body):
            return log.update(delivery._replace(state="refused", problem=objection)), None
        if paused := self._sit_out_pause():
            return log.update(delivery._replace(problem=paused.problem)), paused.outcome

        delivery = delivery._replace(body=body, visibility=visibility, problem=None)
        sending = log.update(delivery._replace(tried=delivery.tried or time.time()))
        result = self._request(lambda: target.send(self._parcel(delivery, post)))
        if result.outcome is Outcome.SENT:
            delivery = sending._replace(state="sent", link=result.link)
        elif result.outcome is Outcome.REFUSED:
            delivery = delivery._replace(state="refused", problem=result.problem)
        elif result.outcome in _WITHOUT_ANSWER:
            delivery = sending._replace(problem=result.problem)
            if result.outcome is Outcome.SLOW:
                patience = _PATIENCE * target.settings["timeout"]
                delivery = delivery._replace(not_before=time.time() + patience)
        else:
            delivery = delivery._replace(problem=result.problem)
        return log.update(delivery), result.outcome

    def _objection(self, post: Post, body: str) -> str | None:
        """Why today's settings do not allow a post that has waited."""
        config = self._config
        if fault := moderation.reason_to_block(post.text, config.excluded, [self._target]):
            return f"it {fault}"
        if post.story.get("of_private") and not config.allow_private:
            return "it comes from private messages, and allow_private is off"
        if not self._target.fits(body, self._warning(post)):
            return "with today's warning and link it is too long"
        return None

    def _warning(self, post: Post) -> str:
        return self._config.content_warning or post.warning

    def _parcel(self, delivery: Delivery, post: Post) -> Parcel:
        details = delivery.visibility, post.uuid, post.created, delivery.tried
        return Parcel(delivery.body, self._warning(post), *details)

    def _pause(self) -> float:
        """The seconds for which the service wants to be left alone."""
        until, _ = self._log.note(pause_note(self._target), [0, ""])
        return max(0, until - time.time())

    def _sit_out_pause(self) -> Result | None:
        """Sleep through a short pause. For a long one, give the reply that stands for it."""
        if (pause := self._pause()) > _LONGEST_WAIT:
            return Result(Outcome.LATER, _paused(*self._log.note(pause_note(self._target))))
        time.sleep(pause)
        return None

    def _request(self, request: Callable[[], Result]) -> Result:
        """Make a request, and remember any pause that the service asks for."""
        result = self._target.attempt(request)
        if not result.pause_until:
            return result
        self._log.set_note(pause_note(self._target), [result.pause_until, result.problem])
        if result.outcome in (Outcome.LATER, Outcome.BLOCKED):
            return result._replace(problem=_paused(result.pause_until, result.problem))
        return result


def _paused(until: float, problem: str) -> str:
    if until == math.inf:
        return f"{problem}. It is not tried again until that secret changes, or you run bot retry"
    return time.strftime("the rate limit lasts until %Y-%m-%d %H:%M UTC", time.gmtime(until))
