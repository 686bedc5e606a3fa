"""Mastodon keeps an idempotency key for an hour. After that, the account's posts must tell."""

from __future__ import annotations

import re
import time
from typing import Any, ClassVar

from markovia.bot.targets.target import URL, Outcome, Parcel, Reply, Target, graphemes, json_of
from markovia.readers.mastodon import text_of

_KEY_LASTS = 50 * 60  # seconds, with some to spare
_CLOCK_ERROR = 600
_URL_LENGTH = 23


class Mastodon(Target):
    service = "mastodon"
    own_settings: ClassVar = {"url": "", "visibility": "unlisted", "limit": 500}
    secret_names = ("TOKEN",)
    can_retry = True

    def dressed(self, text: str, warning: str) -> str:
        return text  # the warning has a field of its own

    def length(self, body: str, warning: str) -> int:
        counted = re.sub(r"(@\w+)@[\w.-]+\w", r"\1", URL.sub("x" * _URL_LENGTH, body))
        return graphemes(counted) + graphemes(warning)

    def connect(self) -> Any:
        import mastodon

        client = mastodon.Mastodon(
            access_token=self.secrets()[0],
            api_base_url=self.settings["url"],
            ratelimit_method="throw",
            request_timeout=self.settings["timeout"],
        )
        self.watch(client.session)
        return client

    def send(self, parcel: Parcel) -> Reply:
        import mastodon

        self.responses.clear()
        is_posting = False
        try:
            if (
                parcel.tried
                and time.time() - parcel.tried > _KEY_LASTS
                and (found := self._find(parcel))
            ):
                return Reply(Outcome.SENT, link=found["url"])
            is_posting = True
            posted = self.client.status_post(
                parcel.body,
                visibility=self.settings["visibility"],
                spoiler_text=parcel.warning or None,
                idempotency_key=parcel.uuid,
            )
        except (mastodon.MastodonAPIError, mastodon.MastodonRatelimitError):
            if not self.responses or self.responses[0].ok:
                raise
            detail = str(json_of(self.responses[0]).get("error", ""))
            reply = self.judge_last(detail)
            is_final = reply.outcome is Outcome.REFUSED
            return reply._replace(outcome=Outcome.LATER) if is_final and not is_posting else reply
        return self.judge_last(link=posted["url"])

    def _find(self, parcel: Parcel) -> Any:
        """The account's copy of a post, if it has one."""
        assert parcel.tried
        account, before = self.client.account_verify_credentials()["id"], None
        while posts := self.client.account_statuses(account, max_id=before, limit=40):
            for post in posts:
                if text_of(post["content"]).split() == parcel.body.split():
                    return post
            if posts[-1]["created_at"].timestamp() < parcel.tried - _CLOCK_ERROR:
                break
            before = posts[-1]["id"]
        return None
