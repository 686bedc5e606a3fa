"""Turn the chosen columns of any table into documents, or an event log's into sequences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import Any

from markovia.readers import columns, events, moments
from markovia.readers.options import ROLES, Job
from markovia.text.document import Document

Columns = dict[str, list[Any]]  # some rows' values, by role

new_document = partial(tuple.__new__, Document)  # from all the fields, three times as fast
# DiscordChatExporter's CSV, and the files of Discord's own data package.
_CHATS = (
    {"author", "date", "content", "attachments"},
    {"id", "timestamp", "contents", "attachments"},
)
# The exporter's CSV has no message type, only its own wording for these.
_DISCORD_NOTICE = re.compile(
    r"(Pinned a message|Joined the server|Left the group|Started a thread|Changed the channel icon"
    r"|Started a call that lasted .+|Added .+ to the group|Removed .+ from the group"
    r"|(Added|Removed) a recipient)\.|Changed the channel name(: .+|\.)"
)
_NOTICE_OPENINGS = ("Pinned", "Joined", "Left", "Started", "Changed", "Added", "Removed")


def read(
    names: Sequence[str], chosen: dict[str, int], blocks: Iterable[Columns], job: Job
) -> Iterator[list[Any]]:
    is_chat = any(chat <= set(map(columns.plain, names)) for chat in _CHATS)
    if "state" in chosen:
        yield events.sequences(_event_log(names, chosen, blocks, is_chat), job)
        return
    kind = "Discord messages" if is_chat else f"rows (column {names[chosen['text']].strip()!r})"
    done = 0
    for block in blocks:
        texts = block["text"]
        details: list[Iterable[Any]] = [
            _cells(block["id"]) if "id" in block else range(done + 1, done + len(texts) + 1),
            repeat(job.name),
            *(
                _cells(block[role]) if role in block else repeat(None)
                for role in ("link", "author")
            ),
            moments.if_iso(block["date"]) if block.get("date") else repeat(None),
            _cells(block["label"]) if "label" in block else repeat(None),
            repeat(is_chat),
            repeat("document" if is_chat else None),
        ]
        done += len(texts)
        documents = list(map(new_document, zip(texts, *details, strict=False)))
        if is_chat:
            before = len(documents)
            documents = [one for one in documents if not _is_notice(one.text)]
            job.tally.skipped["system messages"] += before - len(documents)
        yield counted(documents, kind, job)


def _is_notice(text: str) -> bool:
    return text.startswith(_NOTICE_OPENINGS) and bool(_DISCORD_NOTICE.fullmatch(text))


def _cells(values: list[Any]) -> list[Any]:
    try:
        values = list(map(str.strip, values))
    except TypeError:  # JSON has other values too
        return [str(value) if isinstance(value, list | dict) else value for value in values]
    return values if all(values) else [value or None for value in values]


def counted(documents: list[Document], kind: str, job: Job) -> list[Document]:
    """The documents that have any text, entered in the tally."""
    filled = [one for one in documents if one[0] and not one[0].isspace()]
    job.tally.read[kind] += len(filled)
    job.tally.skipped["without text"] += len(documents) - len(filled)
    return filled


def mended(text: str) -> str:
    """JSON can hold half an emoji, where a service has cut a post short."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _event_log(
    names: Sequence[str], chosen: dict[str, int], blocks: Iterable[Columns], is_private: bool
) -> events.Log:
    cells: list[list[Any]] = [[] for _ in names]
    for block in blocks:
        for number, column in enumerate(cells):
            column.extend(_cells(block[str(number)]))
    asked = {role: number for role, number in chosen.items() if role in ROLES}
    return events.Log(names, cells, asked, is_private)
