"""Read Telegram Desktop's `result.json`, or any part of it."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from markovia.readers.job import Job
from markovia.readers.posts import new_post
from markovia.readers.reader import (
    Reader,
    Record,
)
from markovia.readers.tables import dates
from markovia.text.document import Document

_CHAT_LISTS = ("chats", "left_chats")


class TelegramReader(Reader):
    """Reads a whole account, a chat, a list of chats, or a list of messages."""

    title, unit, is_private = "Telegram", "messages", True

    def recognises_records(self, records: list[Record]) -> bool:
        is_account = len(records) == 1 and _is_account(records[0])
        return is_account or any(_is_message(one) or _is_chat(one) for one in records)

    def read_records(self, records: list[Record], job: Job) -> Iterator[Document]:
        if not _is_account(records[0]) and not any("messages" in one for one in records):
            records = [{"messages": records}]
        for record in records:
            yield from _documents(record, job)
            for key in _CHAT_LISTS:
                for chat in record.get(key, {}).get("list", []):
                    yield from _documents(chat, job)


def _is_account(record: Record) -> bool:
    return any(isinstance(record.get(key), dict) for key in (*_CHAT_LISTS, "personal_information"))


def _is_chat(record: Record) -> bool:
    messages = record.get("messages")
    return isinstance(messages, list) and any(map(_is_message, messages))


def _is_message(entry: object) -> bool:
    if not isinstance(entry, dict) or entry.get("type") not in ("message", "service"):
        return False
    has_sender = isinstance(entry.get("from", entry.get("actor")), str) or "from_id" in entry
    return "date_unixtime" in entry or (has_sender and ("text" in entry or "rich_message" in entry))


def _documents(chat: Record, job: Job) -> Iterator[Document]:
    has_links = chat.get("type", "").endswith(("channel", "supergroup")) and "id" in chat
    links = f"https://t.me/c/{chat['id']}/" if has_links else None
    for message in chat.get("messages", []):
        if message.get("type", "message") != "message":
            job.tally.skipped["system messages"] += 1
        elif "forwarded_from" in message:
            job.tally.skipped["reposts"] += 1
        else:
            text, number = message.get("text", ""), message.get("id")
            if type(text) is not str:
                text = _inline_text(text)
            if not text and "rich_message" in message:
                text = "\n".join(filter(None, _block_texts(message["rich_message"])))
            if "date_unixtime" in message:
                date = datetime.fromtimestamp(int(message["date_unixtime"]), UTC)
            else:
                [date] = dates.if_iso([message.get("date")])
            link = links and f"{links}{number}"
            yield new_post(text, number, job.name, link, message.get("from"), date, True)


def _inline_text(node: Any) -> str:
    """Flatten formatted text, which is a string, a list of pieces, or an object around either."""
    if isinstance(node, dict):
        return _inline_text(node.get("text"))
    return "".join(map(_inline_text, node)) if isinstance(node, list) else node or ""


def _block_texts(node: Any) -> Iterator[str]:
    """The text of each paragraph, heading, item or cell of a rich message, however deep."""
    if isinstance(node, list):
        for inner in node:
            yield from _block_texts(inner)
    elif isinstance(node, dict):
        for key, inner in node.items():
            if key == "text":
                yield _inline_text(inner)
            else:
                yield from _block_texts(inner)
