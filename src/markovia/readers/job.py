"""What can be asked of `read`, and its account of what it did."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple, TypedDict

if TYPE_CHECKING:
    import datetime

FORMATS = ("text", "csv", "json", "jsonl")
DATE_ORDERS = ("day-first", "month-first")
ROLES = ("text", "id", "link", "author", "date", "label", "state", "group", "time")


class ReadOptions(TypedDict, total=False):
    """`docs/reading.md` explains each."""

    encoding: str | None
    format: str | None
    header: bool | None
    separator: str | None
    text_column: str | None
    id_column: str | None
    link_column: str | None
    author_column: str | None
    date_column: str | None
    label_column: str | None
    state_column: str | None
    group_column: str | list[str] | tuple[str, ...] | None
    time_column: str | None
    missing: str | list[str] | tuple[str, ...] | None
    date_order: str | None
    author: str | list[str] | tuple[str, ...] | None
    since: datetime.date | str | None
    until: datetime.date | str | None
    strip_links: bool
    strip_mentions: bool
    strip_hashtags: bool
    include_private: bool
    include_warned: bool
    private: bool | None


class Tally:
    """Pass one to `read` to learn what it did.

    `read` counts what was read, by kind, and `skipped` what was left out, by reason. `private`
    gives the reason for each file that was taken as private.
    """

    def __init__(self) -> None:
        self.read: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.private: dict[str, str] = {}

    def __str__(self) -> str:
        read = ", ".join(f"{kind}: {n:,}" for kind, n in self.read.items() if n) or "nothing"
        sentences = [f"Read {read}."]
        if skipped := ", ".join(f"{reason}: {n:,}" for reason, n in self.skipped.items() if n):
            sentences.append(f"Skipped {skipped}.")
        for reason, count in Counter(self.private.values()).items():
            name = next(name for name in self.private if self.private[name] == reason)
            others = f" (and {count - 1:,} more)" if count > 1 else ""
            sentences.append(f"Took {name}{others} as private, since {reason}.")
        if self.private:
            sentences.append("For what is public, pass --no-private.")
        return " ".join(sentences)


class Job(NamedTuple):
    """One file's reading."""

    name: str
    options: ReadOptions
    tally: Tally
    is_private: bool = False  # whether the whole file is

    def note_private(self, reason: str) -> None:
        """Say in the summary why the file is private, unless the user has said either way."""
        if self.options.get("private") is None:
            self.tally.private.setdefault(self.name, reason)

    def private_because(self, reason: str | None) -> Job:
        """The same job, for a file that is private if there is a reason."""
        if reason is None:
            return self
        self.note_private(reason)
        return self._replace(is_private=True)

    def columns(self, role: str) -> list[str]:
        """The columns that are named for a role. Only an event log's groups may take several."""
        given = self.options.get(f"{role}_column")
        if role == "group" and isinstance(given, list | tuple):
            return list(map(str, given))
        return [] if given is None else [str(given)]

    def column(self, role: str) -> str | None:
        """The first of those, if any."""
        return next(iter(self.columns(role)), None)

    def admits_private(self) -> bool:
        """Whether a private post is to be read. If not, it is counted as skipped."""
        admitted = bool(self.options.get("include_private"))
        self.tally.skipped["private posts (see --include-private)"] += not admitted
        return admitted

    def admits_warned(self) -> bool:
        """Whether a post under a content warning is to be read. If not, it is counted."""
        if self.options.get("include_warned"):
            return True
        self.tally.skipped["posts under a content warning (see --include-warned)"] += 1
        return False
