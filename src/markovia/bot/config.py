"""Write a commented `bot.toml`, and load one. Every setting is checked before anything is done.

The bot's own settings are declared here, in the form of `options.py`. `[model]`, `[generate]` and
the `[[sources]]` take the options that are declared there.
"""

import json
import os
import re
import sys
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import markovia
from markovia import OptionError, options
from markovia.bot import moderation
from markovia.bot.targets import SERVICES
from markovia.bot.targets.target import Target, TargetSettings, is_safe_address
from markovia.options import Declaration, Option, declarations
from markovia.validation import checked
from markovia.views.story import web_link

Table = dict[str, Any]  # the settings under one heading, exactly as the file has them

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_LONGEST_INTERVAL = 3660 * _SECONDS["d"]
_INTERVAL = r"\s*(\d+(?:\.\d+)?)\s*(s|seconds?|m|mins?|minutes?|h|hours?|d|days?)\s*"
# A blank banned word, for one, would be found in every post.
_NEVER_BLANK = {"title", "banned", "path", "author", "language", "contains", "exclude", "folder"}
_NEVER_BLANK |= {"name", "handle"}


class _SiteSettings(NamedTuple):
    """What `[site]` takes."""

    folder: Annotated[str, Option("Where the pages are written.")] = "site"
    address: Annotated[str, Option("Where that folder is published.")] = ""


class _SourceSettings(NamedTuple):
    """What each of the `[[sources]]` takes besides the options for reading."""

    path: Annotated[str, Option("A file, a folder, a glob or a saved model.")] = ""
    weight: Annotated[float, Option("Its share of the posts.", most=sys.float_info.max)] = 1


class Config(NamedTuple):
    """A loaded `bot.toml`. Where a field has another type in the file, `written` gives that."""

    title: Annotated[str, Option("The site's title.")] = "Markovia"
    every: Annotated[float, Option("The seconds between posts.", written=str | Any)] = 6 * 3600
    banned: Annotated[Sequence[str], Option("Words that no post or page may show.")] = ()
    content_warning: Annotated[str, Option("The warning on every post.")] = ""
    allow_private: Annotated[bool, Option("Post from private documents too.")] = False
    show_private: Annotated[bool, Option("Quote private documents on the pages.")] = False
    sources: Annotated[Sequence[Table], Option("The files to learn.", written=list[dict])] = ()
    model: Annotated[Table, Option("For `train`.", written=dict)] = {}  # noqa: RUF012
    generate: Annotated[Table, Option("For `generate`.", written=dict)] = {}  # noqa: RUF012
    site: Annotated[Path, Option("The site's folder.", written=dict)] = Path()
    targets: Annotated[Sequence[Target], Option("Where posts go.", written=list[dict])] = ()
    # These two are not settings of the file's top level.
    address: Annotated[str, Option("The site's address, ending in a slash.")] = ""
    path: Annotated[Path, Option("The file itself.")] = Path()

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
        return [*self.banned, *_as_list(self.generate.get("exclude", []))]

    def link(self, number: int) -> str:
        """The address of a post's page. It is empty while the site has no address."""
        return f"{self.address}posts/{number}.html" if self.address else ""


_TOP = {name: one for name, one in declarations(Config).items() if name not in ("address", "path")}
_SOURCE = declarations(_SourceSettings, options.ReadOptions, options.PrivacyOptions)
_GENERATE = declarations(options.GenerateOptions)
# A file may give `start` and `end` as lists of tokens, so they take what `contains` takes.
_GENERATE = _GENERATE | dict.fromkeys(["start", "end"], _GENERATE["contains"])


def template(path: Path, sources: Sequence[str]) -> str:
    """The text of a new `bot.toml`, to be saved at `path`, for a bot that learns `sources`."""
    entries = []
    for source in sources:
        place = source if Path(source).is_absolute() else os.path.relpath(source, path.parent)
        quoted = json.dumps(Path(place).as_posix(), ensure_ascii=False)
        strips = "" if markovia.is_model(source) else "strip_mentions = true\nstrip_links = true\n"
        entries.append(f"[[sources]]\npath = {quoted}\n{strips}# weight = 1\n")
    text = files("markovia.bot").joinpath("bot.toml").read_text("utf-8")
    return text.format(sources="\n".join(entries))


def reading_options(source: Table) -> Table:
    """The settings of one of the `[[sources]]` that are passed to `markovia.read`."""
    return {name: value for name, value in source.items() if name not in _SourceSettings._fields}


def as_setting(message: str, path: Path) -> str:
    """Where a reader's message names an option such as `--text-column`, add the bot's setting."""
    named = (flag.replace("-", "_") for flag in re.findall(r"--(?:no-)?([a-z-]+)", message))
    if listed := " or ".join(name for name in dict.fromkeys(named) if name in _SOURCE):
        return f"{message} In {path}, that is the setting {listed}, under the source's path."
    return message


def load(path: str | os.PathLike[str]) -> Config:
    """Read and check a bot's file. Any mistake in it is an `OptionError` that names the file."""
    try:
        return _parse(Path(path), tomllib.loads(Path(path).read_text("utf-8-sig")))
    except FileNotFoundError:
        raise OptionError(f"There is no {path}. Make one with: markovia bot init SOURCES") from None
    except ValueError as error:
        raise OptionError(f"{path}: {error}") from None


def _parse(path: Path, table: Table) -> Config:
    config = Config(**_check(table, _TOP, "the file"), path=path)
    _check(config.model, declarations(options.TrainOptions), "[model]")
    _check(config.generate, _GENERATE, "[generate]")
    for least, most in (("min_tokens", "max_tokens"), ("min_chars", "max_chars")):
        if most in config.generate and config.generate.get(least, 0) > config.generate[most]:
            raise OptionError(f"{least} in [generate] is more than {most}.")
    site = _SiteSettings(**_check(table.get("site", {}), declarations(_SiteSettings), "[site]"))
    config = config._replace(
        every=_seconds(table["every"]) if "every" in table else config.every,
        content_warning=config.content_warning.strip(),
        site=path.parent / site.folder,
        address=_address(site.address),
        targets=list(map(make_target, table.get("targets", []))),
    )
    _check_sources(config.sources)
    if len({target.variable_prefix for target in config.targets}) < len(config.targets):
        raise OptionError("two [[targets]] have the same name. Give each a name of its own.")
    if reason := moderation.reason_to_block(config.content_warning, config.banned, config.targets):
        raise OptionError(f"content_warning {reason.problem}. Reword it.")
    return config


def _check(table: Table, declared: dict[str, Declaration], place: str) -> Table:
    """Refuse a wrong name or value, and return the table as it was written.

    The converted values are not used, because the cached model is named by a checksum of the
    settings. If `weight = 1` became 1.0, every existing bot would learn again.
    """
    checked(declared, table, "file", place)
    for name in _NEVER_BLANK & table.keys():
        if not all(str(value).strip() for value in _as_list(table[name])):
            raise OptionError(f"{name} in {place} must not be blank.")
    return table


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _seconds(every: object) -> float:
    found = re.fullmatch(_INTERVAL, str(every))
    seconds = float(found[1]) * _SECONDS[found[2][0]] if found else 0
    if not 0 < seconds <= _LONGEST_INTERVAL:
        raise OptionError(
            f'every must be like "30m", "6h" or "1d", and ten years at most, not {every!r}.'
        )
    return seconds


def _check_sources(sources: Sequence[Table]) -> None:
    for source in sources:
        _check(source, _SOURCE, "[[sources]]")
        list(markovia.read([], **reading_options(source)))  # this checks dates and the like
    if not sources or any(source.get("path", "-") == "-" for source in sources):
        raise OptionError("each of the [[sources]] needs a file's path, and there must be one.")
    if not any(source.get("weight", 1) for source in sources):
        raise OptionError("weight must be above 0 for at least one of the [[sources]].")


def _address(address: str) -> str:
    if address and (not web_link(address) or re.search("[?#]", address)):
        raise OptionError(
            f'address in [site] must be like "https://example.org/bot/", not {address!r}.'
        )
    return address.rstrip("/") + "/" if address else ""


def make_target(table: Table) -> Target:
    """Check one of the `[[targets]]`, and make the adapter for its service."""
    service = str(table.get("service"))
    if service not in SERVICES:
        raise OptionError(f"each of the [[targets]] needs a service: {', '.join(SERVICES)}.")
    defaults, place = SERVICES[service].defaults, f"the {service} target"
    names = ["service", "name", "link", "timeout", *defaults]
    _check(table, {name: declarations(TargetSettings)[name] for name in names}, place)
    settings: Table = {"name": service} | defaults | table
    if missing := [name for name, value in settings.items() if value is None]:
        raise OptionError(f"{place} needs its {missing[0]}.")
    if "url" in table and not is_safe_address(table["url"]):
        raise OptionError(f"url in {place} must be a valid https:// address, not {table['url']!r}.")
    return SERVICES[service](TargetSettings(**settings))
