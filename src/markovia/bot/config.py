"""`bot.toml`: written with comments, and read strictly."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from markovia.bot import targets
from markovia.errors import OptionError, whole_number
from markovia.generation.options import Options
from markovia.readers.options import ReadOptions
from markovia.views.story import web_link

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_TOP = {
    "title": "Markovia",
    "every": "6h",
    "banned": [],
    "content_warning": "",
    "allow_private": False,
    "show_private": False,
    "sources": [],
    "model": {},
    "generate": {},
    "site": {},
    "targets": [],
}
_MODEL = ("order", "tokens", "split", "lowercase", "min_count", "language")
_KINDS = {str: "text in quotes", bool: "true or false", list: "a list", dict: "a table"}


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
    def workshop(self) -> Path:
        """For what can be made again: the model and the lock."""
        return self.path.parent / ".markovia" / self.path.stem

    def link(self, number: int) -> str:
        return f"{self.address}posts/{number}.html"


def template(path: Path, sources: Sequence[str]) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    def entry(source: str) -> str:
        place = source if Path(source).is_absolute() else os.path.relpath(source, path.parent)
        strips = "strip_mentions = true\nstrip_links = true\n" * (not source.endswith(".markov"))
        return f"[[sources]]\npath = {quoted(Path(place).as_posix())}\n{strips}# weight = 1\n"

    text = files("markovia.bot").joinpath("bot.toml").read_text("utf-8")
    return text.format(title=quoted("My Markov bot"), sources="\n".join(map(entry, sources)))


def _known(table: object, names: Any, place: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise OptionError(f"{place} must be a table of settings.")
    for name in sorted(table.keys() - set(names)):
        raise OptionError(f"{place} has no setting {name!r}. Try: {', '.join(names)}.")
    return table


def filled_in(table: object, defaults: Mapping[str, Any], place: str) -> dict[str, Any]:
    given = _known(table, defaults, place)
    for name, value in given.items():
        kind = type(defaults[name])
        if type(value) is not kind and not (kind is float and type(value) is int):
            raise OptionError(f"{name} must be {_KINDS.get(kind, 'a number')}, not {value!r}.")
    return {**defaults, **given}


def load(path: str | os.PathLike[str]) -> Config:
    try:
        return _parse(Path(path), tomllib.loads(Path(path).read_text("utf-8-sig")))
    except FileNotFoundError:
        raise OptionError(f"There is no {path}. Make one with: markovia bot init SOURCES") from None
    except ValueError as error:
        raise OptionError(f"{path}: {error}") from None


def _parse(path: Path, table: dict[str, Any]) -> Config:
    top = filled_in(table, _TOP, "the file")
    site = filled_in(top.pop("site"), {"folder": "site", "address": ""}, "[site]")
    if site["address"] and not web_link(site["address"]):
        raise OptionError("address must begin with https:// or http://.")
    every = re.fullmatch(
        r"\s*(\d+(?:\.\d+)?)\s*(?=(s|m|h|d))(s|seconds?|m|mins?|minutes?|h|hours?|d|days?)\s*",
        top["every"],
    )
    if not every or not float(every[1]):
        raise OptionError(f'every must be like "30m", "6h" or "1d", not {top["every"]!r}.')
    for source in top["sources"] or [{}]:
        _known(source, ["path", "weight", *ReadOptions.__annotations__], "[[sources]]")
        if not isinstance(source.get("path"), str) or source["path"] == "-":
            raise OptionError("each of the [[sources]] needs a path, and there must be one.")
    _known(top["model"], _MODEL, "[model]")
    _known(top["generate"], Options.__annotations__, "[generate]")
    whole_number("max_chars", top["generate"].get("max_chars", 1), 1, 2**31)
    excluded = top["generate"].get("exclude", [])
    top["banned"] = [*top["banned"], *(excluded if isinstance(excluded, list) else [excluded])]
    if not all(isinstance(word, str) and word.strip() for word in top["banned"]):
        raise OptionError("banned and exclude must list words or phrases, in quotes.")
    found = []
    for target in top["targets"]:
        kind = targets.kind_of(target.get("service") if isinstance(target, dict) else None)
        found.append(kind(filled_in(target, kind.defaults(), f"the {kind.service} target")))
    if len({target.name for target in found}) < len(found):
        raise OptionError("two targets on one service each need a name of their own.")
    top |= {"every": float(every[1]) * _SECONDS[every[2]], "targets": found}
    address = site["address"] and site["address"].rstrip("/") + "/"
    return Config(path=path, site=path.parent / site["folder"], address=address, **top)
