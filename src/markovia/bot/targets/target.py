"""The base class of each service's adapter, and the settings of one of the `[[targets]]`."""

import os
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from hashlib import sha256
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, get_args
from urllib.parse import urlsplit

from markovia.bot.log import Delivery, Post
from markovia.bot.targets import responses
from markovia.bot.targets.responses import Outcome, Result
from markovia.common.errors import OptionError, needing_extra
from markovia.options import Option
from markovia.views.wording import harmless

Visibility = Literal["public", "unlisted", "private", "direct"]
VISIBILITIES = get_args(Visibility)  # from the widest audience to the narrowest
PUBLIC = ("public", "unlisted")

# A client's own timeout restarts with each byte received, so a whole `send` or `find` is also
# limited to this many times the timeout, plus `_SPARE_SECONDS`.
_MOST_TIMEOUTS = 3
_SPARE_SECONDS = 15  # allows for a client's lazy imports


class TargetSettings(NamedTuple):
    """The settings of one `[[targets]]` table.

    Every service accepts the first four, and any others that its `Target.defaults` lists.
    """

    service: Annotated[str, Option("The kind of service.")] = ""
    name: Annotated[str, Option("Its name in messages and variables. By default, the service.")] = (
        ""
    )
    link: Annotated[bool, Option("End each post with a link to its page.")] = True
    timeout: Annotated[float, Option("The seconds to wait for an answer.", 0.001, 3600)] = 30
    limit: Annotated[int, Option("The greatest length, as the service counts.", 1, 1_000_000)] = 1
    url: Annotated[str, Option("The server's address.")] = ""
    handle: Annotated[str, Option("The account's name.")] = ""
    visibility: Annotated[Visibility, Option("Who may see the posts.")] = "public"


def in_background[T](work: Callable[[], T]) -> Future[T]:
    """Start work on a thread that, unlike an executor's, does not keep the process from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def is_safe_address(url: str) -> bool:
    """Whether secrets may be sent to an address: it must use TLS, unless it is this machine."""
    try:
        parts = urlsplit(url)
        is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
        return bool(parts.hostname) and parts.port != 0 and (parts.scheme == "https" or is_local)
    except ValueError:
        return False


class Target(ABC):
    """One account that the bot posts to. Each service has a subclass, listed in `SERVICES`."""

    service: ClassVar[str]
    defaults: ClassVar[dict[str, Any]]  # the service's own settings; None where one must be given
    secret_names: ClassVar[tuple[str, ...]]
    can_find: ClassVar[bool] = False  # whether `find` can tell if a post arrived
    is_idempotent: ClassVar[bool] = False  # whether sending again can never post twice

    def __init__(self, settings: TargetSettings) -> None:
        self.settings, self.name, self.visibility = settings, settings.name, settings.visibility
        self.is_public = self.visibility in PUBLIC
        # A target named "second" has its secrets in SECOND_TOKEN, and so on.
        self.variable_prefix = re.sub(r"\W", "_", self.name).upper()
        self.variables = [f"{self.variable_prefix}_{name}" for name in self.secret_names]
        self.client: Any = None
        self._attempt = threading.local()  # a request that was given up may still get its answer

    @abstractmethod
    def connect(self) -> Any:
        """Make the service's client. Nothing is sent yet."""

    @abstractmethod
    def send(self, post: Post, delivery: Delivery) -> Result:
        """Send `delivery.body` once. A failure of the connection is raised."""

    def find(self, post: Post, delivery: Delivery, taken: Container[str]) -> Result:
        """Find out whether a post arrived. The links in `taken` are those of other posts."""
        return Result(Outcome.UNSURE, "the service cannot be asked whether it arrived")

    def length(self, body: str, warning: str) -> int:
        """The length of a post as the service counts it."""
        return len(body)

    def formatted(self, text: str, warning: str) -> str:
        """A post's text with its content warning, in the service's markup."""
        return f"CW: {warning}\n\n{text}" if warning else text

    def is_costly(self, text: str) -> bool:
        """Whether the service would charge more for this text than the owner has agreed to."""
        return False

    def body(self, text: str, warning: str, link: str) -> str:
        """Return the full text to send: the post, with its content warning and its page's link."""
        text = self.formatted(text, warning)
        return f"{text}\n\n{link}" if link and self.settings.link else text

    def room(self, warning: str, link: str) -> int:
        """Return the length left for a post's text, after its content warning and link."""
        return self.settings.limit - self.length(self.body("", warning, link), warning)

    def fits(self, body: str, warning: str) -> bool:
        return self.length(body, warning) <= self.settings.limit

    def secrets(self) -> list[str]:
        return [os.environ.get(variable, "").strip() for variable in self.variables]

    def pause_note(self) -> str:
        """Return the key of the log's note that says how long this account must wait, and why."""
        return f"pause {self.service} {sha256(repr(self.secrets()).encode()).hexdigest()[:8]}"

    def without_secrets(self, message: str) -> str:
        """Make a service's or a client's message safe to print and to keep in the log."""
        for secret in filter(None, self.secrets()):
            webhook_token = secret.partition("?")[0].rstrip("/").rpartition("/")[2]
            for part in filter(None, (secret, webhook_token)):
                message = message.replace(part, "…")
        return harmless(message)[:400]

    def prepare(self) -> None:
        """Check that the secrets are set, and make the client if there is none yet."""
        for variable, secret in zip(self.variables, self.secrets(), strict=True):
            if not secret or not (secret.isascii() and secret.isprintable()):
                raise OptionError(f"Set {variable} in the environment, as one line of ASCII.")
        with needing_extra(self.service):
            self.client = self.client or self.connect()

    def attempt(self, request: Callable[[], Result]) -> Result:
        """Run `send` or `find` with a time limit, and turn any exception into a result."""
        limit = _MOST_TIMEOUTS * self.settings.timeout + _SPARE_SECONDS
        try:
            result = in_background(request).result(limit)
        except Exception as error:  # each client has its own
            result = responses.of_error(error)
        return result._replace(problem=self.without_secrets(result.problem))

    def failure(self, response: Any, detail: object) -> Result:
        """Return the result for a failed HTTP response. `detail` is the service's error message."""
        url = "the target's url, " if self.settings.url else ""
        remedy = f"check {url}{', '.join(self.variables)} and the account"
        return responses.of_failure(response, str(detail or ""), remedy)

    # Some clients hide the status and the headers. These three get at the response itself.

    def watch(self, session: Any) -> None:
        """Make `self.response` hold the latest response that a `requests` session has got."""

        def keep(response: Any, **_: object) -> None:
            self._attempt.response = response

        session.hooks["response"].append(keep)

    @property
    def response(self) -> Any:
        return getattr(self._attempt, "response", None)

    @contextmanager
    def ignoring_if_answered(self, *errors: type[Exception]) -> Iterator[None]:
        """Suppress `errors` if a response arrived, so the caller can inspect `self.response`."""
        try:
            yield
        except errors:
            if self.response is None:
                raise
