"""A Discord webhook. It cannot recognise a retry."""

from __future__ import annotations

import math
import re
import time
from functools import partial
from typing import Any, ClassVar

from markovia.bot.targets.target import URL, Parcel, Reply, Target, check_address, json_of

_MARKUP = re.compile(rf"({URL.pattern})|[\\*_~`|<>#\[\]-]")


class Discord(Target):
    service = "discord"
    own_settings: ClassVar = {"limit": 2000}
    secret_names = ("WEBHOOK",)

    def dressed(self, text: str, warning: str) -> str:
        text = _MARKUP.sub(lambda match: match[1] or f"\\{match[0]}", text)
        return f"CW: {warning}\n||{text}||" if warning else text

    def length(self, body: str, warning: str) -> int:
        return len(body)

    def connect(self) -> Any:
        from discord_webhook import DiscordWebhook

        [url] = self.secrets()
        check_address(url, self.variables()[0])
        return partial(
            DiscordWebhook, url, allowed_mentions={"parse": []}, timeout=self.settings["timeout"]
        )

    def send(self, parcel: Parcel) -> Reply:
        response = self.client(content=parcel.body, wait=True).api_post_request()
        answer = json_of(response)
        reply = self.judge(response.status_code, response.headers, str(answer.get("message", "")))
        if response.status_code == 404:  # Discord asks that a dead webhook be left alone
            return reply._replace(pause_until=math.inf)
        if "retry_after" in answer:
            return reply._replace(pause_until=time.time() + float(answer["retry_after"]))
        return reply
