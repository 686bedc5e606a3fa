"""`Job` holds the user's options for reading a file. `Tally` counts what is read and skipped."""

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
    """What a reader needs in order to read one file: its name, the options and the tally.

    Attributes:
        name: The file's name, as used in messages and in `Document.source`.
        columns: Maps each role in `ROLES`, such as "text", to the column names that the user gave
            for it. Only "group" may have several.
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
        """Record in the tally why the file counts as private, unless the user has set `private`."""
        if self.privacy.private is None:
            self.tally.private.setdefault(self.name, reason)

    def private_because(self, reason: str | None) -> Job:
        """Return a copy of the job with `is_private` set, and record the reason in the tally.

        If `reason` is None, the job is returned unchanged.
        """
        if reason is None:
            return self
        self.note_private(reason)
        return self._replace(is_private=True)

    def column(self, role: str) -> str | None:
        """Return the column name that the user gave for a role such as "text", or None.

        If several were given, this is the first. An empty string means "use no column for this".
        """
        return next(iter(self.columns[role]), None)

    def with_column(self, role: str, name: Any) -> Job:
        """Return a copy of the job that uses the column `name` for a role such as "text"."""
        return self._replace(columns=self.columns | {role: _names(name)})

    def asks_for_table(self) -> bool:
        """Whether the user gave a separator or a column name, which implies a table."""
        return bool(self.options.separator) or any(map(self.column, ROLES))

    def asks_for_filters(self) -> bool:
        """Whether the user gave an option that `filters.py` applies."""
        options = self.options
        strips = options.strip_links or options.strip_mentions or options.strip_hashtags
        return bool(strips or options.author or options.since or options.until)

    def admits_private(self) -> bool:
        """Return whether to include a private post. If not, count one skipped post in the tally."""
        if not self.options.include_private:
            self.tally.skipped["private posts (see --include-private)"] += 1
        return self.options.include_private

    def admits_warned(self) -> bool:
        """Return whether to include a post with a content warning. If not, count it as skipped."""
        if not self.options.include_warned:
            self.tally.skipped["posts under a content warning (see --include-warned)"] += 1
        return self.options.include_warned

    def counted(self, documents: list[Document], kind: str) -> list[Document]:
        """Return the documents that are not blank, and count them in the tally under `kind`."""
        filled = [one for one in documents if one.text and not one.text.isspace()]
        self.tally.read[kind] += len(filled)
        self.tally.skipped["without text"] += len(documents) - len(filled)
        return filled


def _names(given: Any) -> list[str]:
    """The value of an option such as `group_column`, as a list of names."""
    if isinstance(given, tuple):
        return list(map(str, given))
    return [] if given is None else [str(given)]
