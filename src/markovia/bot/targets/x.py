"""Post to X, which cannot recognise a retry. The tokens are OAuth 1.0a, so they do not expire."""

from __future__ import annotations

import re
import unicodedata
from functools import partial
from typing import Any, ClassVar

import regex

from markovia.bot.log import Delivery, Post
from markovia.bot.targets.responses import Outcome, Result, json_of, of_success
from markovia.bot.targets.target import Target
from markovia.bot.targets.x_links import x_links_in

_LINK_LENGTH = 23
_EMOJI = regex.compile(r"\p{Emoji_Presentation}|\p{Emoji}\ufe0f|\u20e3")
_LIGHT = re.compile("[\0-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")


def _weight(grapheme: str) -> int:
    """Return how much a grapheme counts towards X's length limit.

    An emoji counts as 2. Otherwise each code point counts as 1 if it is in `_LIGHT`, and 2 if not.
    """
    if _EMOJI.search(grapheme):
        return 2
    return 2 * len(grapheme) - len(_LIGHT.findall(grapheme))


class X(Target):
    service = "x"
    defaults: ClassVar = {"url": "https://api.x.com", "link": False, "limit": 280}
    secret_names = ("API_KEY", "API_SECRET", "ACCESS_TOKEN", "ACCESS_SECRET")

    def length(self, body: str, warning: str) -> int:
        text = unicodedata.normalize("NFC", body)
        for start, end in reversed(x_links_in(text)):
            text = text[:start] + "x" * _LINK_LENGTH + text[end:]
        return sum(map(_weight, regex.findall(r"\X", text)))

    def is_costly(self, text: str) -> bool:
        return not self.settings.link and bool(x_links_in(text))

    def connect(self) -> Any:
        import xdk
        from xdk.oauth1_auth import OAuth1

        key, secret, token, token_secret = self.secrets()
        client = xdk.Client(self.settings.url, auth=OAuth1(key, secret, "oob", token, token_secret))
        client.session.request = partial(client.session.request, timeout=self.settings.timeout)
        self.watch(client.session)
        return client

    def send(self, post: Post, delivery: Delivery) -> Result:
        # These are an HTTP error, and an answer that the client cannot parse.
        with self.ignoring_if_answered(OSError, ValueError):
            self.client.posts.create({"text": delivery.body})
        answer = json_of(self.response)
        if self.response.ok and (number := (answer.get("data") or {}).get("id")):
            return of_success(self.response, f"https://x.com/i/web/status/{number}")
        detail = str(answer.get("detail") or answer.get("title") or "")
        result = self.failure(self.response, detail)
        if result.outcome is Outcome.REJECTED and "duplicate" in detail.lower():
            if delivery.tried:  # After a try that got no answer, the duplicate is this very post.
                return Result(Outcome.SENT)
            return result._replace(outcome=Outcome.REFUSED)
        return result
