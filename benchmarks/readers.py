"""Each reader on a large file, beside the bare parser on the same file."""

import csv
import json
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

import markovia
from benchmarks import corpora
from benchmarks.measure import heading, in_turn, row
from markovia.common.html_text import html_to_text

_POSTS = 100_000
_WHEN = "2024-05-06T07:08:09+00:00"


def _tweet(number: int, text: str) -> dict:
    link = {"url": "https://t.co/a", "expanded_url": "https://a.example/", "indices": ["0", "9"]}
    edits = {"editTweetIds": [str(number)], "editableUntil": _WHEN, "editsRemaining": "5"}
    entities = {
        "hashtags": [],
        "symbols": [],
        "user_mentions": [],
        "urls": [link] * (number % 4 == 0),
    }
    return {
        "tweet": {
            "edit_info": {"initial": edits | {"isEditEligible": True}},
            "retweeted": False,
            "source": '<a href="https://twitter.com" rel="nofollow">Twitter Web App</a>',
            "entities": entities,
            "display_text_range": ["0", str(len(text))],
            **dict.fromkeys(("favorite_count", "retweet_count"), "0"),
            **dict.fromkeys(("id_str", "id"), str(number)),
            **dict.fromkeys(("truncated", "favorited"), False),
            "created_at": "Wed Oct 11 22:18:59 +0000 2017",
            "full_text": text,
            "lang": "en",
        }
    }


def _toot(number: int, text: str) -> dict:
    actor = "https://town.example/users/kit"
    link = f"{actor}/statuses/{number}"
    shared = {"published": _WHEN, "to": ["as:Public"], "cc": [f"{actor}/followers"]}
    post = {"id": link, "type": "Note", "url": f"https://town.example/@kit/{number}", **shared}
    post |= {"attributedTo": actor, "content": f"<p>{text}</p>", "contentMap": {"en": text}}
    post |= {"summary": None, "inReplyTo": None, "sensitive": False, "attachment": [], "tag": []}
    return {"id": f"{link}/activity", "type": "Create", "actor": actor, "object": post, **shared}


def _telegram(number: int, text: str) -> dict:
    message = {"id": number, "type": "message", "date": _WHEN[:19], "date_unixtime": "1714979289"}
    entities = [{"type": "plain", "text": text}]
    return message | {"from": "Kit", "from_id": "user1", "text": text, "text_entities": entities}


def _discord(number: int, text: str) -> dict:
    author = {"id": "1", "name": "kit", "discriminator": "0000", "nickname": "Kit", "isBot": False}
    message = {"id": str(number), "type": "Default", "timestamp": _WHEN, "timestampEdited": None}
    empty = {key: [] for key in ("attachments", "embeds", "stickers", "reactions", "mentions")}
    return message | {"isPinned": False, "content": text, "author": author, **empty}


def run() -> None:
    texts = corpora.large().read_text("utf-8").split("\n")[:_POSTS]
    rows = [{"id": n, "author": "kit", "date": _WHEN, "text": t} for n, t in enumerate(texts)]

    def each(make) -> list[dict]:
        return [make(number, text) for number, text in enumerate(texts)]

    def whole(path: Path, skip: int = 0) -> object:
        return json.loads(path.read_text("utf-8")[skip:])

    def with_html(path: Path) -> object:
        return [html_to_text(item["object"]["content"]) for item in whole(path)["orderedItems"]]

    def by_line(parse, path: Path) -> None:
        with path.open(encoding="utf-8", newline="") as file:
            deque(parse(file), 0)

    dumps = partial(json.dumps, ensure_ascii=False)
    opening = "window.YTD.tweets.part0 = "
    chat = {"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": each(_discord)}
    files = {
        "CSV": ("a.csv", None, partial(by_line, csv.reader)),
        "JSON": ("a.json", dumps(rows), whole),
        "JSON Lines": (
            "a.jsonl",
            "\n".join(map(dumps, rows)),
            partial(by_line, partial(map, json.loads)),
        ),
        "X": (
            "tweets.js",
            opening + dumps(each(_tweet), indent=2),
            partial(whole, skip=len(opening)),
        ),
        "Mastodon, with HTML": ("outbox.json", dumps({"orderedItems": each(_toot)}), with_html),
        "Telegram": ("result.json", dumps({"messages": each(_telegram)}, indent=1), whole),
        "Discord": ("chat.json", dumps(chat, indent=2), whole),
    }
    heading(f"Reading {_POSTS:,} posts", "bare parser")
    with tempfile.TemporaryDirectory() as folder:
        for kind, (name, content, bare) in files.items():
            path = Path(folder, name)
            with path.open("w", encoding="utf-8", newline="") as file:
                if content is None:
                    csv.writer(file).writerows([rows[0], *map(dict.values, rows)])
                file.write(content or "")
            ours = partial(lambda path: deque(markovia.read(path), 0), path)
            row(kind, *in_turn(ours, partial(bare, path), rounds=5), 0.5)
