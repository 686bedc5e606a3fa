"""Telegram Desktop's `result.json`: one chat, or a whole account."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from markovia.readers.options import Job
from markovia.readers.tables import mended, new_document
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
            if message["type"] != "message":
                skipped["system messages"] += 1
            elif "forwarded_from" in message:
                skipped["reposts"] += 1
            else:
                text, number = message.get("text", ""), message.get("id")
                if type(text) is not str:
                    text = "".join([part if type(part) is str else part["text"] for part in text])
                if "date_unixtime" in message:
                    date = datetime.fromtimestamp(int(message["date_unixtime"]), UTC)
                else:
                    date = datetime.fromisoformat(message["date"])
                link, author = links and f"{links}{number}", message.get("from")
                yield new_document(
                    (mended(text), number, name, link, author, date, None, True, "document")
                )
