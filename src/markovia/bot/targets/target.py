"""What every service's adapter offers."""

from __future__ import annotations

import os
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Container
from concurrent.futures import Future
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple, TypeVar
from urllib.parse import urlsplit

from markovia.bot import config_checks
from markovia.bot.targets import responses
from markovia.bot.targets.responses import Outcome, Result
from markovia.common.errors import OptionError, needing_extra
from markovia.views.wording import harmless

T = TypeVar("T")

# A client's own timeout starts anew with each byte, so a whole `send` or `find` has a limit too.
_MOST_TIMEOUTS = 3
_SPARE_SECONDS = 15  # for a client to load the rest of itself


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start work on a thread that, unlike an executor's, does not keep the process from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Parcel(NamedTuple):
    """One post as one target is sent it."""

    body: str
    warning: str
    visibility: str
    uuid: str
    created: float
    tried: float | None  # when it may have gone out already


def is_safe_address(url: object) -> bool:
    """Secrets are sent to it, so only this machine may be reached without TLS."""
    try:
        parts = urlsplit(str(url))
        is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
        return bool(parts.hostname) and parts.port != 0 and (parts.scheme == "https" or is_local)
    except ValueError:
        return False


PUBLIC = ("public", "unlisted")
VISIBILITIES = (*PUBLIC, "private", "direct")  # from the widest audience to the narrowest
_KINDS = {
    "service": config_checks.TEXT,
    "name": config_checks.FILLED,
    "link": config_checks.FLAG,
    "timeout": config_checks.number(
        "seconds, above 0 and up to 3,600", lambda value: 0 < value <= 3600
    ),
    "limit": config_checks.whole(1, 1_000_000),
    "url": config_checks.Kind("a valid https:// address", is_safe_address),
    "handle": config_checks.FILLED,
    "visibility": config_checks.one_of(*VISIBILITIES),
}


class Target(ABC):
    service: ClassVar[str]
    defaults: ClassVar[dict[str, Any]]  # the service's own settings; None where one must be given
    secret_names: ClassVar[tuple[str, ...]]
    can_find: ClassVar[bool] = False  # whether `find` can tell if a post arrived
    is_idempotent: ClassVar[bool] = False  # whether sending again can never post twice

    def __init__(self, table: dict[str, Any]) -> None:
        shared: dict[str, Any] = {"service": self.service, "name": self.service}
        defaults = shared | {"link": True, "timeout": 30} | self.defaults
        place = f"the {self.service} target"
        kinds = {name: _KINDS[name] for name in defaults}
        self.settings: dict[str, Any] = defaults | config_checks.checked(table, kinds, place)
        for name, value in self.settings.items():
            if value is None:
                raise OptionError(f"{place} needs its {name}.")
        self.name: str = self.settings["name"]
        self.visibility: str = self.settings.get("visibility", "public")
        self.is_public = self.visibility in PUBLIC
        # A target named "second" has its secrets in SECOND_TOKEN, and so on.
        self.variable_prefix = re.sub(r"\W", "_", self.name).upper()
        self.client: Any = None
        self._attempt = threading.local()  # a request that was given up may still get its answer

    @property
    def response(self) -> Any:
        """The last response of this attempt, where a client hides the status and headers."""
        return getattr(self._attempt, "response", None)

    def variables(self) -> list[str]:
        return [f"{self.variable_prefix}_{name}" for name in self.secret_names]

    def secrets(self) -> list[str]:
        return [os.environ.get(variable, "").strip() for variable in self.variables()]

    def account(self) -> str:
        """A name for the account that gives no secret away. Pauses are kept under it."""
        return f"{self.service} {sha256(repr(self.secrets()).encode()).hexdigest()[:8]}"

    def without_secrets(self, message: str) -> str:
        for secret in filter(None, self.secrets()):
            webhook_token = secret.partition("?")[0].rstrip("/").rpartition("/")[2]
            for part in filter(None, (secret, webhook_token)):
                message = message.replace(part, "…")
        return harmless(message)[:400]

    def body(self, text: str, warning: str, link: str) -> str:
        """All that is sent as the post's text: its words, its warning and its page's link."""
        text = self.formatted(text, warning)
        return f"{text}\n\n{link}" if link and self.settings["link"] else text

    def formatted(self, text: str, warning: str) -> str:
        return f"CW: {warning}\n\n{text}" if warning else text

    def room(self, warning: str, link: str) -> int:
        """The length that is left for a post's own words."""
        return int(self.settings["limit"]) - self.length(self.body("", warning, link), warning)

    def fits(self, body: str, warning: str) -> bool:
        return self.length(body, warning) <= self.settings["limit"]

    def is_costly(self, text: str) -> bool:
        return False

    @abstractmethod
    def length(self, body: str, warning: str) -> int:
        """The length as the service counts it."""

    @abstractmethod
    def connect(self) -> Any:
        """Make the service's client. Nothing is sent yet."""

    @abstractmethod
    def send(self, parcel: Parcel) -> Result:
        """Post once. A failure of the connection is raised."""

    def find(self, parcel: Parcel, taken: Container[str]) -> Result:
        """Find out whether a post arrived. The links in `taken` are those of other posts."""
        return Result(Outcome.UNSURE, "the service cannot be asked whether it arrived")

    def prepare(self) -> None:
        for variable, secret in zip(self.variables(), self.secrets(), strict=True):
            if not secret or not (secret.isascii() and secret.isprintable()):
                raise OptionError(f"Set {variable} in the environment, as one line of ASCII.")
        with needing_extra(self.service):
            self.client = self.client or self.connect()

    def watch(self, session: Any) -> None:
        """Keep each response that a `requests` session gets."""

        def keep(response: Any, **_: object) -> None:
            self._attempt.response = response

        session.hooks["response"].append(keep)

    def judge(self, response: Any, detail: object) -> Result:
        """The meaning of a response that holds no post."""
        url = "the target's url, " if "url" in self.settings else ""
        remedy = f"check {url}{', '.join(self.variables())} and the account"
        return responses.of_status(
            response.status_code, response.headers, str(detail or ""), remedy
        )

    def sent(self, response: Any, link: str | None) -> Result:
        until = responses.pause_until(response.status_code, response.headers)
        return Result(Outcome.SENT, link=link, pause_until=until)

    def attempt(self, request: Callable[[], Result]) -> Result:
        """Run `send` or `find`, and turn whatever happens into a reply."""
        limit = _MOST_TIMEOUTS * self.settings["timeout"] + _SPARE_SECONDS
        try:
            result = in_background(request).result(limit)
        except Exception as error:  # each client has its own
            result = responses.of_error(error)
        return result._replace(problem=self.without_secrets(result.problem))
