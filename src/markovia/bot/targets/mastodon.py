"""Post to Mastodon, and to the servers that speak its API.

Some servers ignore the idempotency key, so the bot searches the account to see if a post arrived.
"""

from __future__ import annotations

from collections.abc import Container
from typing import Any, ClassVar

from markovia.bot.log import Delivery, Post
from markovia.bot.targets.responses import Outcome, Result, json_of, of_success
from markovia.bot.targets.target import Target
from markovia.common.errors import needing_extra
from markovia.common.html_text import html_to_text

_CLOCK_ERROR = 600  # seconds by which the server's clock may be behind ours
_PAGE = 40  # posts
_SHORTEST_FULL_PAGE = 20  # the API's default, for a server that ignores the limit too
_MOST_PAGES = 50


def _letters(text: str) -> str:
    """Reduce a text to its letters and digits, to compare a post with the server's copy of it.

    Links, emoticons and markup are dropped, since a server rewrites them.
    """
    words = [word for word in text.split() if "://" not in word and word[0] not in ":;<"]
    return "".join(filter(str.isalnum, "".join(words))) or "".join(text.split())


class Mastodon(Target):
    service = "mastodon"
    defaults: ClassVar = {"url": None, "visibility": "unlisted", "limit": 500}
    secret_names = ("TOKEN",)
    can_find = True

    def formatted(self, text: str, warning: str) -> str:
        return text  # the warning has a field of its own

    def length(self, body: str, warning: str) -> int:
        with needing_extra(self.service):
            import grapheme  # noqa: F401  (the client counts with it, if it is there)
            import mastodon
        return mastodon.Mastodon.get_status_length(body, warning)

    def connect(self) -> Any:
        import mastodon

        self._errors = mastodon.MastodonAPIError, mastodon.MastodonRatelimitError
        client = mastodon.Mastodon(
            access_token=self.secrets()[0],
            api_base_url=self.settings.url,
            ratelimit_method="throw",
            request_timeout=self.settings.timeout,
        )
        self.watch(client.session)
        return client

    def send(self, post: Post, delivery: Delivery) -> Result:
        with self.ignoring_if_answered(*self._errors):
            self.client.status_post(
                delivery.body,
                visibility=delivery.visibility,
                spoiler_text=post.warning or None,
                idempotency_key=post.uuid,
            )
        answer = json_of(self.response)
        if self.response.ok and answer.get("id"):
            return of_success(self.response, answer.get("url"))
        return self._failure("the scope write:statuses")

    def find(self, post: Post, delivery: Delivery, taken: Container[str]) -> Result:
        with self.ignoring_if_answered(*self._errors):
            return self._search_account(post, delivery, taken)
        return self._failure("the scopes read:accounts and read:statuses")

    def _failure(self, scopes: str) -> Result:
        result = self.failure(self.response, json_of(self.response).get("error"))
        if self.response.status_code not in (401, 403):
            return result
        return result._replace(problem=f"{result.problem}; {self.variables[0]} needs {scopes}")

    def _search_account(self, post: Post, delivery: Delivery, taken: Container[str]) -> Result:
        """Look for a post among the account's statuses, back to the time it was first sent.

        The result says whether it was found, with its URL. `taken` has the URLs of the statuses
        that are known to be other posts.
        """
        earliest = (delivery.tried or post.created) - _CLOCK_ERROR
        letters = _letters(delivery.body)
        account = self.client.account_verify_credentials()
        seen: set[str] = set()
        before = None
        for _ in range(_MOST_PAGES):
            page = self.client.account_statuses(account["id"], max_id=before, limit=_PAGE)
            for status in page:
                is_alike = _letters(html_to_text(status["content"] or "")) == letters
                if is_alike and status["url"] not in taken:
                    return Result(Outcome.SENT, link=status["url"])
            if not page or page[-1]["created_at"].timestamp() < earliest:
                return Result(Outcome.ABSENT)
            ids = {str(status["id"]) for status in page}
            if ids <= seen:  # The server ignores max_id, so this page is all that it will show.
                count = account.get("statuses_count") or 0
                if count <= len(seen) and (count or len(page) < _SHORTEST_FULL_PAGE):
                    return Result(Outcome.ABSENT)
                break
            seen |= ids
            before = page[-1]["id"]
        problem = "the server does not list the account's posts far enough back"
        return Result(Outcome.UNSURE, problem)
