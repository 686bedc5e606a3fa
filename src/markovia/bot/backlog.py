"""Report the posts that have not gone out, and let the owner retry or drop them."""

from __future__ import annotations

import math
from collections import defaultdict

from markovia.bot.config import Config
from markovia.bot.log import Delivery, Log
from markovia.common.errors import OptionError
from markovia.common.words import listed

_MOST_LISTED = 12


def follow_renamed_targets(config: Config, log: Log) -> None:
    """Move waiting posts to a target's new name, if it was renamed in `bot.toml`.

    A rename is assumed if, for one service, exactly one name has gone and exactly one is new.
    """
    names = {target.name for target in config.targets}
    orphans = [delivery for delivery in log.unsettled() if delivery.target not in names]
    for delivery in orphans:
        others = log.deliveries("post = ?", delivery.post)
        known = {other.target for other in others}
        gone = {other.target for other in others if other.service == delivery.service} - names
        alike = {target.name for target in config.targets if target.service == delivery.service}
        new = alike - known
        if len(gone) == len(new) == 1:
            _rename(log, delivery, new.pop())


def _rename(log: Log, delivery: Delivery, name: str) -> None:
    statement = "update deliveries set target = ? where post = ? and target = ?"
    log.run(statement, name, delivery.post, delivery.target)


def retry(config: Config, log: Log, number: int, name: str | None) -> None:
    """Queue post `number` again for each target that has not received it, or for target `name`."""
    targets = {target.name: target for target in config.targets}
    if name is not None and name not in targets:
        raise OptionError(
            f"{config.path} has no target {name!r}. It has: {', '.join(targets) or 'none'}."
        )
    deliveries = _deliveries(log, number)
    if name is not None and name not in {delivery.target for delivery in deliveries}:
        orphans = [one for one in deliveries if one.target not in targets and one.state != "sent"]
        if len(orphans) == 1:
            _rename(log, orphans[0], name)
            deliveries = _deliveries(log, number)
    unsent = [one for one in deliveries if one.state != "sent" and name in (None, one.target)]
    if not unsent:
        raise OptionError(f"Post {number} has gone to every target that it was made for.")
    if not (unsent := [delivery for delivery in unsent if delivery.target in targets]):
        raise OptionError(
            f"Post {number} waits for a target that {config.path} no longer has. "
            "Name the one that takes its place with --target."
        )
    if len(unsent) > 1 and any(delivery.tried for delivery in unsent):
        names = " or ".join(delivery.target for delivery in unsent)
        raise OptionError(
            f"Post {number} may have reached one of its targets already. "
            f"Name the one that lacks it with --target: {names}."
        )
    for delivery in unsent:
        log.update(delivery, state="pending")
        pause = targets[delivery.target].pause_note()
        if log.note(pause, [0])[0] == math.inf:
            log.remove_note(pause)


def drop(log: Log, number: int, name: str | None) -> list[str]:
    """Cancel sending post `number` to the target `name`, or to all. Return the targets' names."""
    unsettled = [
        delivery
        for delivery in _deliveries(log, number)
        if delivery.state in ("pending", "unknown", "refused") and name in (None, delivery.target)
    ]
    if not unsettled:
        raise OptionError(f"Post {number} is not waiting for {name or 'any target'}.")
    for delivery in unsettled:
        log.update(delivery, state="dropped")
    return [delivery.target for delivery in unsettled]


def _deliveries(log: Log, number: int) -> list[Delivery]:
    if not 0 < number <= log.size():
        raise OptionError(f"There is no post {number}. The bot has made {log.size():,}.")
    if not log.post(number).text:
        raise OptionError(f"Post {number} was withdrawn, since it had forgotten words.")
    return log.deliveries("post = ?", number)


def successes(tried: list[Delivery]) -> list[str]:
    """Return a message for each of the deliveries in `tried` that succeeded."""
    return [
        f"Post {one.post} is on {one.target}" + (f": {one.link}" if one.link else ".")
        for one in tried
        if one.state == "sent"
    ]


def problems(config: Config, log: Log, tried: list[Delivery]) -> list[str]:
    """Return a message for each failed delivery in `tried`, saying what will happen to it.

    Posts that wait for a target which is no longer in `bot.toml` are reported too.
    """
    lines = []
    for delivery in tried:
        next_steps = {
            "pending": "It waits.",
            "refused": "It is given up. If you mend the cause, send it with: "
            f"markovia bot retry {delivery.post} --target {delivery.target}",
            "unknown": "It may or may not have been posted.",
        }
        if next_step := next_steps.get(delivery.state):
            lines.append(
                f"{delivery.target}, post {delivery.post}: {delivery.problem}. {next_step}"
            )
    names = {target.name for target in config.targets}
    for (name, state), numbers in _unsettled_by_target(log).items():
        if state == "pending" and name not in names:
            lines.append(
                f"{config.path} no longer has the target {name!r}. To send post {numbers[0]} to "
                f"another, run: markovia bot retry {numbers[0]} --target NAME. "
                f"To give it up, run: markovia bot drop {numbers[0]} --target {name}"
            )
    return lines


def summary(log: Log) -> list[str]:
    """Return messages that list the posts still to be sent, and those that may not have arrived."""
    lines = []
    for (name, state), numbers in _unsettled_by_target(log).items():
        if state == "pending":
            lines.append(f"Still waiting for {name}: {_posts(numbers)}.")
            continue
        lines.append(f"Nobody can tell whether {_posts(numbers)} reached {name}. Look there for:")
        posts = map(log.post, numbers[:_MOST_LISTED])
        lines += (f"  {post.number}: {post.text:.80}" for post in posts)
        lines.append(
            f"If one is missing, run: markovia bot retry {numbers[0]} --target {name} (with its "
            f"number). If it is there, run: markovia bot drop {numbers[0]} --target {name}"
        )
    return lines


def _unsettled_by_target(log: Log) -> dict[tuple[str, str], list[int]]:
    numbers = defaultdict(list)
    for delivery in log.unsettled():
        numbers[delivery.target, delivery.state].append(delivery.post)
    return numbers


def _posts(numbers: list[int]) -> str:
    listing = listed(numbers, _MOST_LISTED)
    return f"posts {listing}" if len(numbers) > 1 else f"post {listing}"
