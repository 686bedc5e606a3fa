"""Post through a Discord webhook, which cannot recognise a retry or list what it has posted."""

from __future__ import annotations

import math
import re
import time
from functools import partial
from typing import Any, ClassVar

from markovia.bot.log import Delivery, Post
from markovia.bot.targets.links import links_in
from markovia.bot.targets.responses import Result, json_of, of_success
from markovia.bot.targets.target import Target, is_safe_address
from markovia.common.errors import OptionError

_MARKUP = re.compile(r"[\\*_~`|<>#\[\]-]")
_UNKNOWN_WEBHOOK = 10015


def _escaped(text: str) -> str:
    """Escape Discord's markup, except within links, which a backslash would break."""
    links = list(links_in(text))

    def escape(mark: re.Match[str]) -> str:
        is_in_link = any(start <= mark.start() < end for start, end in links)
        return mark[0] if is_in_link else f"\\{mark[0]}"

    return _MARKUP.sub(escape, text)


class Discord(Target):
    service = "discord"
    defaults: ClassVar = {"limit": 2000}
    secret_names = ("WEBHOOK",)

    def formatted(self, text: str, warning: str) -> str:
        return f"CW: {_escaped(warning)}\n||{_escaped(text)}||" if warning else _escaped(text)

    def connect(self) -> Any:
        from discord_webhook import DiscordWebhook

        [url] = self.secrets()
        if not is_safe_address(url):
            raise OptionError(f"{self.variables[0]} must be the webhook's https:// address.")
        return partial(
            DiscordWebhook, url, allowed_mentions={"parse": []}, timeout=self.settings.timeout
        )

    def send(self, post: Post, delivery: Delivery) -> Result:
        response = self.client(content=delivery.body, wait=True).api_post_request()
        answer = json_of(response)
        # A redirect turns the POST into a GET, whose answer is the webhook, which has an id too.
        if response.ok and answer.get("id") and response.request.method == "POST":
            return of_success(response, None)
        result = self.failure(response, answer.get("message"))
        if answer.get("code") == _UNKNOWN_WEBHOOK:  # Discord asks that it not be tried again
            return result._replace(pause_until=math.inf)
        if isinstance(delay := answer.get("retry_after"), int | float):
            return result._replace(pause_until=time.time() + delay)
        return result
