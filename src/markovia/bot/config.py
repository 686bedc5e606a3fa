"""`bot.toml`: written with comments, and checked whole before anything is done."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import markovia
from markovia.bot import config_checks, moderation, targets
from markovia.common.errors import OptionError
from markovia.storage.formats import is_model
from markovia.views.story import web_link

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_LONGEST_INTERVAL = 3660 * _SECONDS["d"]
_INTERVAL = r"\s*(\d+(?:\.\d+)?)\s*(s|seconds?|m|mins?|minutes?|h|hours?|d|days?)\s*"


class Config(NamedTuple):
    path: Path
    title: str
    every: float  # seconds
    banned: list[str]
    content_warning: str
    allow_private: bool
    show_private: bool
    sources: list[dict[str, Any]]
    model: dict[str, Any]
    generate: dict[str, Any]
    site: Path
    address: str
    targets: list[targets.Target]

    @property
    def log(self) -> Path:
        return self.path.with_suffix(".sqlite")

    @property
    def cache(self) -> Path:
        """The folder for what can be made again: the model and the lock."""
        return self.path.parent / ".markovia" / self.path.stem

    @property
    def excluded(self) -> list[str]:
        """The words and phrases that no post may say."""
        exclude = self.generate.get("exclude", [])
        return [*self.banned, *([exclude] if isinstance(exclude, str) else exclude)]

    @property
    def is_public(self) -> bool:
        """Whether anyone may see a new post. If not, it gets no page."""
        return all(target.is_public for target in self.targets)

    def link(self, number: int) -> str:
        """The address of a post's page, or nothing while the site has no address."""
        return f"{self.address}posts/{number}.html" if self.address else ""


def template(path: Path, sources: Sequence[str]) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    def entry(source: str) -> str:
        place = source if Path(source).is_absolute() else os.path.relpath(source, path.parent)
        strips = "" if is_model(source) else "strip_mentions = true\nstrip_links = true\n"
        return f"[[sources]]\npath = {quoted(Path(place).as_posix())}\n{strips}# weight = 1\n"

    text = files("markovia.bot").joinpath("bot.toml").read_text("utf-8")
    return text.format(title=quoted("My Markov bot"), sources="\n".join(map(entry, sources)))


def reading_options(source: dict[str, Any]) -> dict[str, Any]:
    """The settings of one of the sources that say how to read it."""
    return {name: value for name, value in source.items() if name not in ("path", "weight")}


def as_setting(message: str, path: Path) -> str:
    """A reader's message may name an option of the command line. Add how a bot is given it."""
    options = re.findall(r"--(?:no-)?([a-z-]+)", message)
    names = [
        name for option in options if (name := option.replace("-", "_")) in config_checks.SOURCE
    ]
    if not names:
        return message
    listed = " or ".join(dict.fromkeys(names))
    return f"{message} In {path}, that is the setting {listed}, under the source's path."


def load(path: str | os.PathLike[str]) -> Config:
    try:
        return _parse(Path(path), tomllib.loads(Path(path).read_text("utf-8-sig")))
    except FileNotFoundError:
        raise OptionError(f"There is no {path}. Make one with: markovia bot init SOURCES") from None
    except ValueError as error:
        raise OptionError(f"{path}: {error}") from None


def _parse(path: Path, table: dict[str, Any]) -> Config:
    top = config_checks.checked(table, config_checks.TOP, "the file")
    site = config_checks.checked(top.get("site", {}), config_checks.SITE, "[site]")
    config = Config(
        path=path,
        title=top.get("title", "Markovia"),
        every=_seconds(top.get("every", "6h")),
        banned=top.get("banned", []),
        content_warning=top.get("content_warning", "").strip(),
        allow_private=top.get("allow_private", False),
        show_private=top.get("show_private", False),
        sources=_sources(top.get("sources", [])),
        model=config_checks.checked(top.get("model", {}), config_checks.MODEL, "[model]"),
        generate=_generate(top.get("generate", {})),
        site=path.parent / site.get("folder", "site"),
        address=_address(site.get("address", "")),
        targets=_targets(top.get("targets", [])),
    )
    if fault := moderation.reason_to_block(config.content_warning, config.banned, config.targets):
        raise OptionError(f"content_warning {fault}. Reword it.")
    return config


def _seconds(every: str) -> float:
    found = re.fullmatch(_INTERVAL, every)
    seconds = float(found[1]) * _SECONDS[found[2][0]] if found else 0
    if not 0 < seconds <= _LONGEST_INTERVAL:
        raise OptionError(
            f'every must be like "30m", "6h" or "1d", and ten years at most, not {every!r}.'
        )
    return seconds


def _sources(tables: list[dict[str, Any]]) -> list[dict[str, Any]]:
    sources = [
        config_checks.checked(table, config_checks.SOURCE, "[[sources]]") for table in tables
    ]
    if not sources or any(source.get("path", "-") == "-" for source in sources):
        raise OptionError("each of the [[sources]] needs a file's path, and there must be one.")
    if not any(source.get("weight", 1) for source in sources):
        raise OptionError("weight must be above 0 for at least one of the [[sources]].")
    for source in sources:
        list(markovia.read([], **reading_options(source)))  # it checks dates and the like
    return sources


def _generate(table: dict[str, Any]) -> dict[str, Any]:
    options = config_checks.checked(table, config_checks.GENERATE, "[generate]")
    for least, most in (("min_tokens", "max_tokens"), ("min_chars", "max_chars")):
        if most in options and options.get(least, 0) > options[most]:
            raise OptionError(f"{least} in [generate] is more than {most}.")
    return options


def _address(address: str) -> str:
    if not address:
        return ""
    if not web_link(address) or re.search("[?#]", address):
        raise OptionError(
            f'address in [site] must be like "https://example.org/bot/", not {address!r}.'
        )
    return address.rstrip("/") + "/"


def _targets(tables: list[dict[str, Any]]) -> list[targets.Target]:
    found = [targets.kind_of(table.get("service"))(table) for table in tables]
    if len({target.variable_prefix for target in found}) < len(found):
        raise OptionError("two [[targets]] have the same name. Give each a name of its own.")
    return found
