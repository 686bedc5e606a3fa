"""Write a commented `bot.toml`, and load one. Every setting is checked before anything is done.

The template, `bot.toml` in this folder, explains each setting. `[model]`, `[generate]` and the
`[[sources]]` take the options that `options.py` declares.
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


class _SourceSettings(NamedTuple):
    """What each of the `[[sources]]` takes besides the options for reading."""

    path: Annotated[str, Option("A file, a folder, a glob or a saved model.")] = ""
    weight: Annotated[float, Option("Its share of the posts.", most=sys.float_info.max)] = 1


class Config(NamedTuple):
    """A bot's settings, as `load` gives them. A default applies where the file says nothing."""

    path: Path  # of the file itself
    every: float  # seconds between posts
    sources: list[Table]
    model: Table
    generate: Table
    site: Path  # the site's folder
    address: str  # where the site is published, ending in a slash; or empty
    targets: list[Target]
    title: str = "Markovia"
    banned: Sequence[str] = ()
    content_warning: str = ""
    allow_private: bool = False
    show_private: bool = False

    @property
    def log(self) -> Path:
        return self.path.with_suffix(".sqlite")

    @property
    def cache(self) -> Path:
        """The folder for files that are safe to delete: the cached model and the lock."""
        return self.path.parent / ".markovia" / self.path.stem

    @property
    def excluded(self) -> list[str]:
        """The words and phrases that no post may contain."""
        return [*self.banned, *_as_list(self.generate.get("exclude", []))]

    def link(self, number: int) -> str:
        """The address of a post's page. It is empty while the site has no address."""
        return f"{self.address}posts/{number}.html" if self.address else ""


def _declared(**types: Any) -> dict[str, Declaration]:
    """Turn `name=type` arguments into option declarations that `checked` can validate against."""
    return {name: Declaration(kind, None, Option("")) for name, kind in types.items()}


_TOP_LEVEL = _declared(title=str, every=str, banned=list[str], content_warning=str)
_CONSENTS = _declared(allow_private=bool, show_private=bool)
_HEADINGS = _declared(sources=list[dict], model=dict, generate=dict, site=dict, targets=list[dict])  # type: ignore[type-arg]
_SOURCE = declarations(_SourceSettings, options.ReadOptions, options.PrivacyOptions)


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
    """If a message mentions a flag such as `--text-column`, append its name in `bot.toml`.

    `path` is that of `bot.toml`. A message that mentions no flag for sources is returned unchanged.
    """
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
    every = _seconds(table.get("every", "6h"))
    _check(table, _TOP_LEVEL | _CONSENTS | _HEADINGS, "the file")
    site = _check(table.get("site", {}), _declared(folder=str, address=str), "[site]")
    worked_out = {
        "every": every,
        "sources": _sources(table.get("sources", [])),
        "model": _check(table.get("model", {}), declarations(options.TrainOptions), "[model]"),
        "generate": _generate(table.get("generate", {})),
        "site": path.parent / site.get("folder", "site"),
        "address": _address(site.get("address", "")),
        "targets": list(map(make_target, table.get("targets", []))),
        "content_warning": table.get("content_warning", "").strip(),
    }
    config = Config(path, **(table | worked_out))
    if len({target.variable_prefix for target in config.targets}) < len(config.targets):
        raise OptionError("two [[targets]] have the same name. Give each a name of its own.")
    if reason := moderation.reason_to_block(config.content_warning, config.banned, config.targets):
        raise OptionError(f"content_warning {reason.problem}. Reword it.")
    return config


def _check(table: Table, declared: dict[str, Declaration], place: str) -> Table:
    """Validate a TOML table against the `declared` settings, and return it unchanged.

    `place` names the table in error messages, as in "[site]".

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


def _sources(sources: list[Table]) -> list[Table]:
    for source in sources:
        _check(source, _SOURCE, "[[sources]]")
        list(markovia.read([], **reading_options(source)))  # this checks dates and the like
    if not sources or any(source.get("path", "-") == "-" for source in sources):
        raise OptionError("each of the [[sources]] needs a file's path, and there must be one.")
    if not any(source.get("weight", 1) for source in sources):
        raise OptionError("weight must be above 0 for at least one of the [[sources]].")
    return sources


def _generate(table: Table) -> Table:
    _check(table, declarations(options.GenerateOptions), "[generate]")
    for least, most in (("min_tokens", "max_tokens"), ("min_chars", "max_chars")):
        if most in table and table.get(least, 0) > table[most]:
            raise OptionError(f"{least} in [generate] is more than {most}.")
    return table


def _address(address: str) -> str:
    if address and (not web_link(address) or re.search("[?#]", address)):
        raise OptionError(
            f'address in [site] must be like "https://example.org/bot/", not {address!r}.'
        )
    return address.rstrip("/") + "/" if address else ""


def make_target(table: Table) -> Target:
    """Validate one `[[targets]]` table, and return the `Target` for its service."""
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
