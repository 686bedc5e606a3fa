"""The services that a bot can post to. Each imports its client only when it needs it."""

from markovia.bot.targets.bluesky import Bluesky
from markovia.bot.targets.discord import Discord
from markovia.bot.targets.mastodon import Mastodon
from markovia.bot.targets.target import Target
from markovia.bot.targets.x import X
from markovia.common.errors import OptionError

__all__ = ["Target", "kind_of"]

_KINDS: tuple[type[Target], ...] = (Mastodon, Bluesky, X, Discord)


def kind_of(service: object) -> type[Target]:
    for kind in _KINDS:
        if kind.service == service:
            return kind
    services = ", ".join(kind.service for kind in _KINDS)
    raise OptionError(f"each of the [[targets]] needs a service: {services}.")
