"""One more post, with a long log and with a short one."""

import math
import tempfile
import uuid
from functools import partial
from pathlib import Path

from benchmarks import corpora
from benchmarks.measure import MARKOVIA, heading, in_turn, process, row
from markovia.bot import config, log, operations


def _bot(folder: Path, posts: int) -> config.Config:
    folder.mkdir()
    path = folder / "bot.toml"
    path.write_text(config.template(path, [str(corpora.small())]))
    settings = config.load(path)
    operations.post(settings, math.inf)
    with log.opened(settings.log) as opened:
        opened.run("pragma synchronous = off")
        first = opened.last()
        for number in range(2, posts + 1):
            changes = {
                "number": number,
                "uuid": str(uuid.uuid4()),
                "text": f"{first.text} {number}",
            }
            opened.record(first._replace(**changes), [])
    operations.post(settings, math.inf)
    return settings


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bots = [_bot(Path(folder, str(posts)), posts) for posts in (10_000, 10)]
        heading("One more post, after 10,000", "after 10")
        row(
            "in Python",
            *in_turn(*(partial(operations.post, bot, math.inf) for bot in bots), rounds=9),
            0.5,
        )
        commands = (process(MARKOVIA, "bot", "post", "-c", bot.path) for bot in bots)
        row("`markovia bot post`", *in_turn(*commands, rounds=5), 0.5)
