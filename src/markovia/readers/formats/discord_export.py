"""Read DiscordChatExporter's JSON. Its CSV is read as a table, by `tables/table_rows.py`."""

from collections.abc import Iterator
from datetime import datetime

from markovia.readers.job import Job
from markovia.readers.posts import new_post
from markovia.readers.reader import Reader, Record
from markovia.text.document import Document


class DiscordReader(Reader):
    title, unit, is_private = "Discord", "messages", True

    def recognises_records(self, records: list[Record]) -> bool:
        return len(records) == 1 and {"guild", "channel", "messages"} <= records[0].keys()

    def read_records(self, records: list[Record], job: Job) -> Iterator[Document]:
        for export in records:
            guild, channel = str(export["guild"]["id"]), export["channel"]["id"]
            links = f"https://discord.com/channels/{'@me' if guild == '0' else guild}/{channel}"
            for message in export["messages"]:
                if message["type"] not in ("Default", "Reply"):
                    job.tally.skipped["system messages"] += 1
                    continue
                text, number, author = message["content"], message["id"], message["author"]["name"]
                date = datetime.fromisoformat(message["timestamp"])
                yield new_post(text, number, job.name, f"{links}/{number}", author, date, True)
