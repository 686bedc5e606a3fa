"""Work out what a service's HTTP response, or the lack of one, means for a post."""

from __future__ import annotations

import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

_USUAL_PAUSE = 60  # seconds, where a service does not say
_LONGEST_PAUSE = 7 * 86_400
_LIMIT_HEADERS = (
    "x-ratelimit",  # Mastodon and Discord
    "ratelimit",  # Bluesky
    "x-rate-limit",  # X, with the next two
    "x-user-limit-24hour",
    "x-app-limit-24hour",
)


class Outcome(Enum):
    """What became of one request to send or to find a post."""

    SENT = auto()  # The service has the post.
    ABSENT = auto()  # We looked, and the service does not have it.
    UNSURE = auto()  # It may have arrived.
    SLOW = auto()  # It may have arrived, or the service may still be working on it.
    LATER = auto()  # It did not arrive, and the service may soon be ready.
    BLOCKED = auto()  # No post will be taken until the owner mends the account or the set-up.
    REJECTED = auto()  # It was turned down, either for its text or for the set-up.
    REFUSED = auto()  # It was turned down for its text.


class Result(NamedTuple):
    """The `Outcome` of a request, with any error message, link and rate limit."""

    outcome: Outcome
    problem: str = ""
    link: str | None = None  # the post's address on the service
    pause_until: float = 0  # the time before which the service wants no more requests


def of_success(response: Any, link: str | None) -> Result:
    """Return the `SENT` result for a successful response. `link` is the new post's address."""
    until = pause_until(response.status_code, response.headers)
    return Result(Outcome.SENT, link=link, pause_until=until)


def of_failure(response: Any, detail: str, remedy: str) -> Result:
    """Return the result for a response that does not confirm the post, by its HTTP status.

    `detail` is the service's error message. `remedy` is advice to add if the outcome is `BLOCKED`.
    """
    status = response.status_code
    until = pause_until(status, response.headers)
    answer = f"{status}, {detail.rstrip('.')}" if detail else str(status)
    if status == 429:
        return Result(Outcome.LATER, "the rate limit was reached", pause_until=until)
    if status < 300:
        return Result(Outcome.UNSURE, f"the answer ({answer}) held no post", pause_until=until)
    if status >= 500 or status == 408:
        outcome = Outcome.SLOW if status in (504, 524) else Outcome.UNSURE
        return Result(outcome, f"the service failed ({answer})", pause_until=until)
    if status in (400, 403, 409, 413, 422):
        return Result(Outcome.REJECTED, f"the service said no ({answer})", pause_until=until)
    problem = f"the service refused the bot ({answer}); {remedy}"
    return Result(Outcome.BLOCKED, problem, pause_until=until)


def pause_until(status: int, headers: Mapping[str, str]) -> float:
    """Return the Unix time until which the service wants no more requests, or 0 for no pause.

    `headers` must support lookup by lower-case names.
    """
    times = [_parse_time(headers.get("retry-after"), is_delay=True)] if status >= 400 else []
    for limit in _LIMIT_HEADERS:
        remaining = headers.get(f"{limit}-remaining")
        if remaining == "0" or (status == 429 and remaining is None):
            times.append(_parse_time(headers.get(f"{limit}-reset"), is_delay=False))
    until = max(times, default=0)
    if status == 429 and not until:
        return time.time() + _USUAL_PAUSE
    return min(until, time.time() + _LONGEST_PAUSE)


def _parse_time(written: str | None, is_delay: bool) -> float:
    """Convert a header's number, ISO 8601 time or HTTP date to a Unix time, or 0 if invalid.

    A number is seconds from now if `is_delay`, and otherwise is a Unix time already.
    """
    from email.utils import parsedate_to_datetime

    if not written:
        return 0
    with suppress(ValueError):
        return float(written) + (time.time() if is_delay else 0)
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError):
            return parse(written).timestamp()
    return 0


def of_error(error: BaseException) -> Result:
    """The result for a client's exception. Its text is left out, since it may hold a secret."""
    causes = list(_causes(error))
    name = type(causes[-1]).__name__
    if any(map(_came_before_sending, causes)):
        return Result(Outcome.LATER, f"the service cannot be reached ({name})")
    is_slow = any("Timeout" in type(cause).__name__ for cause in causes)
    outcome = Outcome.SLOW if is_slow else Outcome.UNSURE
    return Result(outcome, f"there was no clear answer ({name})")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _came_before_sending(error: BaseException) -> bool:
    """Whether an error came before any of the request was sent, judged by where it was raised.

    Its class would not tell, since a TLS error can come in the handshake or in the answer.
    urllib3 resolves, connects and shakes hands in `connect`, and httpcore in
    `_connect`; a bad address or proxy fails earlier still.
    """
    places = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
    return not places.isdisjoint(("connect", "_connect", "prepare_request", "get_adapter"))


def json_of(response: Any) -> dict[str, Any]:
    """A response's JSON object, or an empty one if it holds anything else."""
    try:
        content = response.json()
    except ValueError:
        return {}
    return content if isinstance(content, dict) else {}
