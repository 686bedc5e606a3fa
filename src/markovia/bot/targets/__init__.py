"""The services that a bot can post to. Each imports its client only when it needs it."""

from markovia.bot.targets.bluesky import Bluesky
from markovia.bot.targets.discord import Discord
from markovia.bot.targets.mastodon import Mastodon
from markovia.bot.targets.x import X

SERVICES = {adapter.service: adapter for adapter in (Mastodon, Bluesky, X, Discord)}
