"""DiscordChatExporter's JSON. Its CSV is read as a table."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from markovia.readers.job import Job
from markovia.readers.tables.table_rows import mended, new_document
from markovia.text.document import Document

KIND = "Discord messages"


def documents(export: dict[str, Any], job: Job) -> Iterator[Document]:
    guild = str(export["guild"]["id"])
    links = (
        f"https://discord.com/channels/{'@me' if guild == '0' else guild}/{export['channel']['id']}"
    )
    for message in export["messages"]:
        if message["type"] not in ("Default", "Reply"):
            job.tally.skipped["system messages"] += 1
            continue
        text, number, author = mended(message["content"]), message["id"], message["author"]["name"]
        link, date = f"{links}/{number}", datetime.fromisoformat(message["timestamp"])
        yield new_document(
            (text, number, job.name, link, author, date, None, True, "document", None)
        )
