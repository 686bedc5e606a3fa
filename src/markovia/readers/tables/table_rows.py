"""Turn the chosen columns of any table into documents, or an event log's into sequences."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count, repeat
from typing import Any

from markovia.readers import chats
from markovia.readers.job import Job
from markovia.readers.marking import marked
from markovia.readers.reader import Batches
from markovia.readers.tables import columns, dates
from markovia.readers.tables.column_names import plain
from markovia.text.document import Document

Columns = dict[str, list[Any]]  # maps a role, such as "text", to its column's values in some rows

_new_document = partial(tuple.__new__, Document)  # takes all the fields, and is three times as fast
# DiscordChatExporter's CSV, and the files of Discord's own data package.
_DISCORD = (
    {"author", "date", "content", "attachments"},
    {"author", "date", "content", "authorid"},
    {"id", "timestamp", "contents", "attachments"},
)
_HAS_PRIVATE_ROWS = "it has rows that are marked as not public"
# The exporter's CSV has no message type. Only its fixed wordings tell a notice from a message.
_EXPORTER_COLUMNS = ["AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"]
_EXPORTER_NOTICES = {"Pinned a message.", "Joined the server.", "Changed the channel icon."}


def read_texts(
    names: Sequence[str], chosen: dict[str, int], blocks: Iterable[Columns], job: Job
) -> Batches:
    """Yield a batch of documents for each block of a table's rows, one document per row.

    `names` are the column names, and `chosen` maps each role, such as "text", to a column's index.
    Both may grow between blocks, when a JSON field first appears late in the file.
    """
    is_discord = any(known <= set(map(plain, names)) for known in _DISCORD)
    kind = "Discord messages" if is_discord else f"rows (column {names[chosen['text']].strip()!r})"
    done = 0
    for block in blocks:
        texts = block["text"]
        if not done:
            job = job.private_because(chats.evidence_in_cells(texts))
        job = job.private_because(chats.evidence_in_names(tuple(names)))
        details: list[Iterable[Any]] = [
            _cells(block["id"]) if "id" in block else range(done + 1, done + len(texts) + 1),
            repeat(job.name),
            _cells(block["link"]) if "link" in block else repeat(None),
            _cells(block["author"]) if "author" in block else repeat(None),
            dates.if_iso(block["date"]) if block.get("date") else repeat(None),
            _cells(block["label"]) if "label" in block else repeat(None),
            _privacy(block, job),
            repeat("document" if is_discord else None),
            repeat(None),  # line
        ]
        done += len(texts)
        documents = list(map(_new_document, zip(texts, *details, strict=False)))
        if "warning" in block:
            pairs = zip(documents, _cells(block["warning"]), strict=True)
            documents = [one for one, said in pairs if not _is_warning(said) or job.admits_warned()]
        if names == _EXPORTER_COLUMNS:
            messages = [one for one in documents if one.text not in _EXPORTER_NOTICES]
            job.tally.skipped["system messages"] += len(documents) - len(messages)
            documents = messages
        yield job.counted(documents, kind)


def _privacy(block: Columns, job: Job) -> Iterable[bool]:
    """Whether each row is private."""
    if job.is_private or not (private := chats.private_rows(block)):
        return repeat(job.is_private)
    job.note_private(_HAS_PRIVATE_ROWS)
    return map(private.__contains__, count())


def _is_warning(cell: object) -> bool:
    return bool(cell) and str(cell).lower() not in ("false", "no", "0", "none", "null", "nan")


def _cells(values: Sequence[Any]) -> list[Any]:
    """The values without surrounding spaces, and with None for an empty one."""
    try:
        values = list(map(str.strip, values))
    except TypeError:  # JSON has other values too
        return [str(value) if isinstance(value, list | dict) else value for value in values]
    return values if all(values) else [value or None for value in values]


def read_events(
    names: Sequence[str], blocks: Iterable[Iterable[Sequence[Any]]], job: Job
) -> Batches:
    """Read a whole event log, and yield its sequences of states as a single batch.

    `names` are the column names. Each block holds some of the rows, as one list per column.
    """
    from markovia.readers.event_logs import event_sequences

    roles = columns.asked_for(names, job)
    table: list[list[Any]] = [[] for _ in names]
    for block in blocks:
        for cells, values in zip(table, block, strict=False):
            cells.extend(_cells(values))
    job = job.private_because(chats.evidence_in_names(tuple(names), are_texts=False))
    if chats.private_rows({role: table[at] for role, at in chats.marking_columns(names).items()}):
        job = job.private_because(_HAS_PRIVATE_ROWS)
    found = event_sequences.sequences(names, table, roles, job)
    yield [marked(sequence, True) for sequence in found] if job.is_private else found
