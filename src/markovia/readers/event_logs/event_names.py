"""Tell from a column's name whether it holds an event log's ids, times or durations."""

from __future__ import annotations

import re
import unicodedata


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words for something that is itself one sequence of events.
EPISODES = word_set("session case trace sequence episode journey visit trajectory")
# Things whose state is commonly followed over time.
SUBJECTS = word_set(
    """user username customer client visitor member account person patient subject participant
    individual respondent student employee player animal household ticket issue order loan borrower
    obligor issuer company firm entity device machine sensor vehicle station ticker game match run
    trial trip conversation thread group uid sid pid"""
)
ID_WORDS = word_set("id uuid guid key no nr num number ref code name")
# An id of one of these belongs to a single row.
ROWS = word_set("event row record log line entry")

MOMENTS = word_set("timestamp datetime time date ts when epoch")
# Extra words found in the names of time columns, as in `created_at` or `timestamp_utc`.
MOMENT_DETAILS = word_set(
    """utc gmt local iso unix s ms us ns sec secs seconds millis stamp at event log created
    occurred logged recorded"""
)
COUNTERS = word_set("step t seq period tick turn round wave frame")
POSITIONS = word_set("sequence order position pos index idx rank visit trial age")
CALENDAR = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")
DURATIONS = word_set(
    """spent duration elapsed response reaction load wait waiting dwell taken total avg mean per
    count length on in to zone since"""
)
TIME_UNITS = word_set(
    "ms millis milliseconds secs seconds mins minutes hours days weeks months years"
)
SEASONS = frozenset([*CALENDAR, "season", "weekday", "dow", "dayofweek", "weekend", "holiday"])

# Column names that show a row to be an event log's header.
HEADINGS = word_set(
    "group session sessionid userid user caseid case sequence timestamp datetime time date step"
)

_HAPPENED = word_set("created occurred logged recorded updated modified changed observed stamp")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


def words_of(name: object) -> list[str]:
    """Split a name into lowercase words: `SessionID` and `sessionid` give `["session", "id"]`."""
    words = [word.casefold() for word in _WORD.findall(unicodedata.normalize("NFKC", str(name)))]
    if len(words) == 1 and words[0].endswith("id") and words[0][:-2] in EPISODES | SUBJECTS | ROWS:
        return [words[0][:-2], "id"]
    return words


def thing_named(name: object) -> str:
    """What a column identifies: `ticket` for `ticket`, `ticket_id` or `support_ticket_no`."""
    words = words_of(name)
    if words[:1] == ["case"] and "concept" in words:  # as process-mining tools write it
        return "case"
    things = [word for word in words if word not in ID_WORDS]
    if len(things) == 1 or (things and len(things) < len(words)):
        return things[-1]
    return ""


def is_id(name: object) -> bool:
    """Whether the name says that the column identifies something."""
    is_followed = thing_named(name) in EPISODES | SUBJECTS
    return is_followed or not {"id", "uuid", "guid"}.isdisjoint(words_of(name))


def is_time_passed(name: object) -> bool:
    """Whether the name suggests the time since a start, as `elapsed` and `minutes` do."""
    words = set(words_of(name))
    return bool(words & {"elapsed", "since", "offset"}) or (bool(words) and words <= TIME_UNITS)


def is_time(name: object) -> bool:
    """Whether a column's name suggests a point in time or a position, like `date` or `step`."""
    words = set(words_of(name))
    if words_of(name)[-1:] == ["at"] or not words.isdisjoint(_HAPPENED):
        return words.isdisjoint(DURATIONS - {"on"}) and "by" not in words
    is_moment = not words.isdisjoint(MOMENTS | COUNTERS | POSITIONS | set(CALENDAR))
    return is_moment and words.isdisjoint(DURATIONS)


def is_id_or_time(name: object) -> bool:
    return is_id(name) or is_time(name)
