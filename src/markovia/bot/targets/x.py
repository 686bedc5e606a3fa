"""X's API v2, with OAuth 1.0a tokens, which do not expire. It cannot recognise a retry."""

from __future__ import annotations

import re
import unicodedata
from functools import partial
from typing import Any, ClassVar

import regex

from markovia.bot.targets.target import URL, Outcome, Parcel, Reply, Target, json_of

_LINK = re.compile(rf"{URL.pattern}|(?<![\w@])(?:[A-Za-z0-9-]+\.)+[a-z]{{2,}}\b(?:/\S*)?")
_LINK_LENGTH = 23
_EMOJI = regex.compile(r"\p{Emoji_Presentation}|\p{Emoji}\ufe0f|\u20e3")
_LIGHT = re.compile("[\0-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")


class X(Target):
    service = "x"
    own_settings: ClassVar = {"url": "https://api.x.com", "link": False, "limit": 280}
    secret_names = ("API_KEY", "API_SECRET", "ACCESS_TOKEN", "ACCESS_SECRET")
    limit_headers = "x-rate-limit"

    def length(self, body: str, warning: str) -> int:
        def as_link(match: re.Match[str]) -> str:  # a bare name may turn out to be no domain
            return "x" * (_LINK_LENGTH if "://" in match[0] else max(_LINK_LENGTH, len(match[0])))

        text = _LINK.sub(as_link, unicodedata.normalize("NFC", body))
        return sum(
            2 if _EMOJI.search(one) else 2 * len(one) - len(_LIGHT.findall(one))
            for one in regex.findall(r"\X", text)
        )

    def is_costly(self, text: str) -> bool:
        return not self.settings["link"] and bool(_LINK.search(text))

    def connect(self) -> Any:
        import xdk
        from xdk.oauth1_auth import OAuth1

        key, secret, token, token_secret = self.secrets()
        client = xdk.Client(
            self.settings["url"], auth=OAuth1(key, secret, "oob", token, token_secret)
        )
        client.session.request = partial(client.session.request, timeout=self.settings["timeout"])
        self.watch(client.session)
        return client

    def send(self, parcel: Parcel) -> Reply:
        import requests

        self.responses.clear()
        try:
            self.client.posts.create({"text": parcel.body})
        except requests.HTTPError:
            answer = json_of(self.responses[0])
            detail = str(answer.get("detail") or answer.get("title", ""))
            reply = self.judge_last(detail)
            return (
                reply._replace(outcome=Outcome.REFUSED) if "duplicate" in detail.lower() else reply
            )
        number = json_of(self.responses[0])["data"]["id"]
        return self.judge_last(link=f"https://x.com/i/web/status/{number}")
