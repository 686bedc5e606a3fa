"""Post to Bluesky. A post always has the same record key, so a retry never makes a second one."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Container
from datetime import UTC, datetime
from typing import Any, ClassVar

import regex

from markovia.bot.log import Delivery, Post
from markovia.bot.targets.links import links_in
from markovia.bot.targets.responses import Outcome, Result
from markovia.bot.targets.target import Target

_POSTS = "app.bsky.feed.post"
_MOST_BYTES = 3000
_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"


def _record_key(post: Post) -> str:
    """Return the post's record key, a Bluesky timestamp identifier (TID).

    It has 53 bits for the creation time in microseconds, and 10 bits from the post's UUID.
    """
    bits = int(post.created * 1e6) << 10 | uuid.UUID(post.uuid).int & 1023
    return "".join(_DIGITS[bits >> shift & 31] for shift in range(60, -1, -5))


def _record(post: Post, body: str) -> dict[str, Any]:
    """The post in Bluesky's form, where "facets" say which of its bytes are links."""

    def offset(at: int) -> int:
        return len(body[:at].encode())

    # We find the links ourselves, as the client would include a closing quote or bracket in them.
    facets = [
        {
            "index": {"byteStart": offset(start), "byteEnd": offset(end)},
            "features": [{"$type": "app.bsky.richtext.facet#link", "uri": body[start:end]}],
        }
        for start, end in links_in(body)
    ]
    created = datetime.fromtimestamp(post.created, UTC).isoformat(timespec="milliseconds")
    return {
        "$type": _POSTS,
        "text": body,
        "createdAt": created.replace("+00:00", "Z"),
        "facets": facets,
    }


class Bluesky(Target):
    service = "bluesky"
    defaults: ClassVar = {"handle": None, "url": "https://bsky.social", "limit": 300}
    secret_names = ("PASSWORD",)
    can_find = True
    is_idempotent = True

    _did: str | None = None  # once logged in; the session is kept in memory only

    def length(self, body: str, warning: str) -> int:
        return len(regex.findall(r"\X", body))

    def fits(self, body: str, warning: str) -> bool:
        return super().fits(body, warning) and len(body.encode()) <= _MOST_BYTES

    def connect(self) -> Any:
        from atproto_client import Client
        from atproto_client.request import Request

        def remember(_: object, session: Any) -> None:
            self._did = session.did

        client = Client(self.settings.url, Request(timeout=self.settings.timeout))
        client.on_session_change(remember)
        return client

    def send(self, post: Post, delivery: Delivery) -> Result:
        record = _record(post, delivery.body)
        return self._request(self.client.com.atproto.repo.put_record, post, record=record)

    def find(self, post: Post, delivery: Delivery, taken: Container[str]) -> Result:
        return self._request(self.client.com.atproto.repo.get_record, post)

    def _request(self, call: Callable[..., object], post: Post, **fields: Any) -> Result:
        """Log in if necessary, and run `call` (`put_record` or `get_record`) for a post.

        Bluesky limits logins, so the session is reused.
        """
        from atproto_client.exceptions import RequestErrorBase

        key, had_session = _record_key(post), self._did is not None
        try:
            if not had_session:  # later the client refreshes the session as it nears its end
                handle = self.settings.handle.removeprefix("@")
                self.client.login(handle, self.secrets()[0], fetch_bsky_profile=False)
            call({"repo": self._did, "collection": _POSTS, "rkey": key, **fields})
        except RequestErrorBase as error:
            if error.response is None:
                raise
            name = str(getattr(error.response.content, "error", None) or "")
            if had_session and name in ("ExpiredToken", "InvalidToken"):
                self._did = None
                return self._request(call, post, **fields)
            return self._failure(error.response, name)
        return Result(Outcome.SENT, link=f"https://bsky.app/profile/{self._did}/post/{key}")

    def _failure(self, response: Any, name: str) -> Result:
        if name == "RecordNotFound":
            return Result(Outcome.ABSENT)
        message = getattr(response.content, "message", None)
        result = self.failure(response, ": ".join(filter(None, [name, message])))
        is_about_account = self._did is None or name.startswith("Account") or name.endswith("Token")
        if result.outcome is Outcome.REJECTED and is_about_account:
            problem = f"{result.problem}; check the handle, {self.variables[0]} and the account"
            return result._replace(outcome=Outcome.BLOCKED, problem=problem)
        return result
