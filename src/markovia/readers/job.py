"""What a reader is given besides its file: the user's options, and the tally to count in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from markovia.common.errors import OptionError
from markovia.options import EventLogOptions, PrivacyOptions, ReadOptions, declarations
from markovia.readers.streams import check_encoding
from markovia.text.document import Document
from markovia.validation import checked, pick

# What a table's column may hold. Each role has an option that names it, such as `text_column`.
ROLES = ("text", "id", "link", "author", "date", "label", "state", "group", "time")


class Tally:
    """A count of what `read` has done. Pass one as `tally`, and print it for a summary.

    Attributes:
        read: How many things were read, by kind, such as "text files".
        skipped: How many things were left out, by reason, such as "reposts".
        private: For each file that was taken as private, the reason why.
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
    """The reading of one file.

    Attributes:
        name: What messages and documents call the file.
        columns: For each role, the columns that the user named. Only "group" may have several.
        is_private: Whether the whole file has been found to be private.
    """

    name: str
    options: ReadOptions
    event_log: EventLogOptions
    privacy: PrivacyOptions
    columns: dict[str, list[str]]
    tally: Tally
    is_private: bool = False

    @classmethod
    def from_options(cls, name: str, given: Mapping[str, Any], tally: Tally | None) -> Job:
        """Check the options that were given to `read`, and make a job of them."""
        from markovia.readers.registry import FORMATS

        values = checked(declarations(ReadOptions, EventLogOptions, PrivacyOptions), given)
        options, event_log = pick(ReadOptions, values), pick(EventLogOptions, values)
        if options.format not in (None, *FORMATS):
            raise OptionError(f"format must be one of {', '.join(sorted(FORMATS))}.")
        check_encoding(options.encoding or "utf-8")
        columns = {role: _names(values.get(f"{role}_column")) for role in ROLES}
        privacy = pick(PrivacyOptions, values)
        return cls(name, options, event_log, privacy, columns, tally or Tally())

    def note_private(self, reason: str) -> None:
        """Say in the summary why the file is private, unless the user has set `private`."""
        if self.privacy.private is None:
            self.tally.private.setdefault(self.name, reason)

    def private_because(self, reason: str | None) -> Job:
        """A copy of the job whose file is private, or the job itself if the reason is None."""
        if reason is None:
            return self
        self.note_private(reason)
        return self._replace(is_private=True)

    def column(self, role: str) -> str | None:
        """The first column that the user named for a role. An empty name asks for no column."""
        return next(iter(self.columns[role]), None)

    def with_column(self, role: str, name: Any) -> Job:
        """A copy of the job in which another column is named for a role."""
        return self._replace(columns=self.columns | {role: _names(name)})

    def asks_for_table(self) -> bool:
        """Whether the user gave an option that only a table has."""
        return bool(self.options.separator) or any(map(self.column, ROLES))

    def asks_for_filters(self) -> bool:
        """Whether the user gave an option that `filters.py` applies."""
        options = self.options
        strips = options.strip_links or options.strip_mentions or options.strip_hashtags
        return bool(strips or options.author or options.since or options.until)

    def admits_private(self) -> bool:
        """Whether a private post is to be read. If not, it is counted as skipped."""
        if not self.options.include_private:
            self.tally.skipped["private posts (see --include-private)"] += 1
        return self.options.include_private

    def admits_warned(self) -> bool:
        """Whether a post under a content warning is to be read. If not, it counts as skipped."""
        if not self.options.include_warned:
            self.tally.skipped["posts under a content warning (see --include-warned)"] += 1
        return self.options.include_warned

    def counted(self, documents: list[Document], kind: str) -> list[Document]:
        """Drop the documents that have no text, and count the rest in the tally as `kind`."""
        filled = [one for one in documents if one.text and not one.text.isspace()]
        self.tally.read[kind] += len(filled)
        self.tally.skipped["without text"] += len(documents) - len(filled)
        return filled


def _names(given: Any) -> list[str]:
    """The value of an option such as `group_column`, as a list of names."""
    if isinstance(given, tuple):
        return list(map(str, given))
    return [] if given is None else [str(given)]
