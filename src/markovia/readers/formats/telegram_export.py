"""Telegram Desktop's `result.json`: one chat, or a whole account."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from markovia.readers.job import Job
from markovia.readers.tables import dates
from markovia.readers.tables.table_rows import mended, new_document
from markovia.text.document import Document

KIND = "Telegram messages"


def documents(export: dict[str, Any], job: Job) -> Iterator[Document]:
    chats = [export] if "messages" in export else []
    for key in ("chats", "left_chats"):
        chats += export.get(key, {}).get("list", [])
    name, skipped = job.name, job.tally.skipped
    for chat in chats:
        has_links = chat.get("type", "").endswith(("channel", "supergroup")) and "id" in chat
        links = f"https://t.me/c/{chat['id']}/" if has_links else None
        for message in chat.get("messages", []):
            if message.get("type", "message") != "message":
                skipped["system messages"] += 1
            elif "forwarded_from" in message:
                skipped["reposts"] += 1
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
                link, author = links and f"{links}{number}", message.get("from")
                yield new_document(
                    (mended(text), number, name, link, author, date, None, True, "document", None)
                )


def _inline_text(node: Any) -> str:
    """Formatted text is a string, a list of pieces, or an object around more of it."""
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
