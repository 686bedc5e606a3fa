"""What every service's adapter offers, and what an answer from one means."""

from __future__ import annotations

import os
import re
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from datetime import datetime
from enum import Enum, auto
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

import regex

from markovia.errors import OptionError, needing_extra
from markovia.views.plain import harmless

URL = re.compile(r"https?://[^\s<>]*[^\s<>.,;:!?)'\"]")

_NEVER_CONNECTED = {"NewConnectionError", "ConnectTimeoutError", "ConnectError", "ConnectTimeout"}
_USUAL_PAUSE = 60  # seconds, where a service does not say


class Parcel(NamedTuple):
    body: str
    warning: str
    uuid: str
    created: float
    tried: float | None  # when it may have gone out already


class Outcome(Enum):
    SENT = auto()
    UNSURE = auto()
    LATER = auto()  # surely not posted
    BARRED = auto()  # nor will it be, until the owner mends something
    REFUSED = auto()  # this post never will be


class Reply(NamedTuple):
    outcome: Outcome
    problem: str = ""
    link: str | None = None
    pause_until: float = 0


def graphemes(text: str) -> int:
    return len(regex.findall(r"\X", text))


def check_address(url: str, name: str) -> None:
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not parts.hostname or not (parts.scheme == "https" or is_local):
        raise OptionError(f"{name} must be an https:// address, since secrets are sent to it.")


class Target(ABC):
    service: ClassVar[str]
    own_settings: ClassVar[dict[str, Any]]
    secret_names: ClassVar[tuple[str, ...]]
    can_retry: ClassVar[bool] = False  # whether sending again can never post twice
    limit_headers: ClassVar[str] = "x-ratelimit"

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.name: str = settings["name"]
        self.client: Any = None
        self.responses: deque[Any] = deque(maxlen=1)  # where a client hides the headers
        if "url" in settings:
            check_address(settings["url"], f"the {self.service} target's url")

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        shared = {"service": cls.service, "name": cls.service, "link": True, "timeout": 30.0}
        return shared | cls.own_settings

    def variables(self) -> list[str]:
        """A target named "second" has its secrets in SECOND_TOKEN, and so on."""
        prefix = re.sub(r"\W", "_", self.name).upper()
        return [f"{prefix}_{name}" for name in self.secret_names]

    def secrets(self) -> list[str]:
        return [os.environ.get(variable, "").strip() for variable in self.variables()]

    def fingerprint(self) -> str:
        return sha256(repr(self.secrets()).encode()).hexdigest()[:8]

    def censored(self, message: str) -> str:
        for secret in filter(None, self.secrets()):
            for part in (secret, secret.partition("?")[0].rstrip("/").rpartition("/")[2]):
                message = message.replace(part, "…") if part else message
        return harmless(message)[:300]

    def body(self, text: str, warning: str, link: str) -> str:
        text = self.dressed(text, warning)
        return f"{text}\n\n{link}" if link and self.settings["link"] else text

    def dressed(self, text: str, warning: str) -> str:
        return f"CW: {warning}\n\n{text}" if warning else text

    def room(self, warning: str, link: str) -> int:
        return int(self.settings["limit"]) - self.length(self.body("", warning, link), warning)

    def fits(self, body: str, warning: str) -> bool:
        return self.length(body, warning) <= self.settings["limit"]

    def is_costly(self, text: str) -> bool:
        return False

    @abstractmethod
    def length(self, body: str, warning: str) -> int:
        """As the service counts it."""

    @abstractmethod
    def connect(self) -> Any:
        """The service's client. Nothing is sent yet."""

    @abstractmethod
    def send(self, parcel: Parcel) -> Reply:
        """Post once. A failure of the connection is raised."""

    def prepare(self) -> None:
        for variable, secret in zip(self.variables(), self.secrets(), strict=True):
            if not secret or not (secret.isascii() and secret.isprintable()):
                raise OptionError(f"Set {variable} in the environment, as one line of ASCII.")
        with needing_extra(self.service):
            self.client = self.client or self.connect()

    def watch(self, session: Any) -> None:
        """Keep a `requests` session's last response."""
        session.hooks["response"].append(lambda response, **_: self.responses.append(response))

    def judge_last(self, detail: str = "", link: str | None = None) -> Reply:
        return self.judge(self.responses[0].status_code, self.responses[0].headers, detail, link)

    def attempt(self, parcel: Parcel) -> Reply:
        try:
            reply = self.send(parcel)
        except Exception as error:  # each client has its own, and their texts may hold secrets
            causes = _causes(error)
            if _NEVER_CONNECTED.intersection(causes):
                return Reply(Outcome.LATER, "the service cannot be reached")
            return Reply(Outcome.UNSURE, f"there was no clear answer ({causes[-1]})")
        return reply._replace(problem=self.censored(reply.problem))

    def judge(
        self, status: int, headers: Mapping[str, str], detail: str, link: str | None = None
    ) -> Reply:
        is_spent = status == 429 or headers.get(f"{self.limit_headers}-remaining") == "0"
        until = _moment(headers.get(f"{self.limit_headers}-reset")) if is_spent else 0
        answer = f"{status}, {detail}" if detail else str(status)
        if status < 300:
            return Reply(Outcome.SENT, link=link, pause_until=until)
        if status == 429:
            return Reply(Outcome.LATER, "the rate limit was reached", pause_until=until)
        if status >= 500 or status == 408:
            return Reply(Outcome.UNSURE, f"the service failed ({answer})")
        if status in (400, 413, 422):
            return Reply(Outcome.REFUSED, f"the service refused the post ({answer})")
        remedy = f"check {', '.join(self.variables())} and the account"
        return Reply(Outcome.BARRED, f"the service refused the bot ({answer}); {remedy}")


def _causes(error: BaseException | None) -> list[str]:
    names: list[str] = []
    while error is not None and len(names) < 20:
        names.append(type(error).__name__)
        error = error.__cause__ or error.__context__
    return names


def _moment(written: str | None) -> float:
    """Epoch seconds, or ISO 8601 as Mastodon has it."""
    for parse in (float, lambda text: datetime.fromisoformat(text).timestamp()):
        try:
            return min(parse(written or ""), time.time() + 86_400)
        except ValueError:
            continue
    return time.time() + _USUAL_PAUSE


def json_of(response: Any) -> dict[str, Any]:
    try:
        return dict(response.json())
    except (ValueError, TypeError):
        return {}
