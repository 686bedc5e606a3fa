"""Putting the same record under the same key again changes nothing, so retries are safe."""

from __future__ import annotations

import uuid
from datetime import UTC, datetime
from typing import Any, ClassVar

from markovia.bot.targets.target import URL, Outcome, Parcel, Reply, Target, graphemes
from markovia.errors import OptionError

_POSTS = "app.bsky.feed.post"
_MOST_BYTES = 3000
_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"


def record_key(parcel: Parcel) -> str:
    """A TID: 53 bits of microseconds and 10 of a clock's id, all from what the log has saved."""
    bits = int(parcel.created * 1e6) << 10 | uuid.UUID(parcel.uuid).int & 1023
    return "".join(_DIGITS[bits >> shift & 31] for shift in range(60, -1, -5))


def record(parcel: Parcel) -> dict[str, Any]:
    def offset(at: int) -> int:
        return len(parcel.body[:at].encode())

    facets = [
        {
            "index": {"byteStart": offset(link.start()), "byteEnd": offset(link.end())},
            "features": [{"$type": "app.bsky.richtext.facet#link", "uri": link[0]}],
        }
        for link in URL.finditer(parcel.body)
    ]
    created = datetime.fromtimestamp(parcel.created, UTC).isoformat(timespec="milliseconds")
    return {
        "$type": _POSTS,
        "text": parcel.body,
        "createdAt": created.replace("+00:00", "Z"),
        "facets": facets,
    }


class Bluesky(Target):
    service = "bluesky"
    own_settings: ClassVar = {"handle": "", "url": "https://bsky.social", "limit": 300}
    secret_names = ("PASSWORD",)
    can_retry = True
    limit_headers = "ratelimit"

    _did: str | None = None  # once logged in; the session is kept in memory only

    def length(self, body: str, warning: str) -> int:
        return graphemes(body)

    def fits(self, body: str, warning: str) -> bool:
        return super().fits(body, warning) and len(body.encode()) <= _MOST_BYTES

    def connect(self) -> Any:
        from atproto_client import Client
        from atproto_client.request import Request

        if not self.settings["handle"]:
            raise OptionError("Give the bluesky target its handle.")
        client = Client(self.settings["url"], Request(timeout=self.settings["timeout"]))
        client.on_session_change(lambda _, session: vars(self).update(_did=session.did))
        return client

    def send(self, parcel: Parcel) -> Reply:
        from atproto_client.exceptions import RequestErrorBase

        key = record_key(parcel)
        try:
            if self._did is None:  # later the client refreshes the session as it nears its end
                handle = self.settings["handle"].removeprefix("@")
                self.client.login(handle, self.secrets()[0], fetch_bsky_profile=False)
            entry = {"repo": self._did, "collection": _POSTS, "rkey": key, "record": record(parcel)}
            self.client.com.atproto.repo.put_record(entry)
        except RequestErrorBase as error:
            if (response := error.response) is None:
                raise
            name = str(getattr(response.content, "error", ""))
            if self._did and (
                name in ("ExpiredToken", "InvalidToken") or response.status_code == 401
            ):
                self._did = None
                return Reply(Outcome.LATER, "the session has expired")
            is_login = self._did is None and response.status_code == 400
            return self.judge(401 if is_login else response.status_code, response.headers, name)
        return Reply(Outcome.SENT, link=f"https://bsky.app/profile/{self._did}/post/{key}")
