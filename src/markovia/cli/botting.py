"""`markovia bot`."""

from __future__ import annotations

import time
from pathlib import Path

import click

from markovia import MarkoviaError, OptionError
from markovia.cli import models, reading
from markovia.cli.console import emit, note, write_result
from markovia.storage.formats import is_model
from markovia.views.plain import counted

_STARTED = time.time()
_RETRY_EVERY = 300  # seconds

_config = click.option(
    "-c", "--config", "path", default="bot.toml", show_default=True, help="The bot's file."
)


@click.group()
def bot() -> None:
    """Post on a schedule, with a page for every post."""


@bot.command()
@click.argument("sources", nargs=-1, required=True)
@_config
def init(sources: tuple[str, ...], path: str) -> None:
    """Write a commented bot.toml for some SOURCES: archives, texts, tables or saved models."""
    from markovia.bot import config

    if Path(path).exists() or "-" in sources:
        raise OptionError(
            "A bot needs files to read." if "-" in sources else f"{path} exists already. Edit it."
        )
    texts = [source for source in sources if not is_model(source)]
    if sum(getattr(one, "private", False) for one in reading.documents(texts, {})):
        note(f"Some sources are private, so the bot will not post until {path} allows it.")
    for source in sources:
        if source.encode(errors="replace").decode() != source:
            raise OptionError(f"The name {source!r} is not UTF-8, as {path} must be. Rename it.")
    write_result(config.template(Path(path), sources), path)
    note("Try it with: markovia bot post --dry-run")


@bot.command()
@click.option("--dry-run", is_flag=True, help="Show a post, and change nothing.")
@_config
def post(dry_run: bool, path: str) -> None:
    """Make one post, and send any that are waiting. If the last was interrupted, finish it."""
    from markovia.bot import config, running

    settings = config.load(path)
    if dry_run:
        draft = running.dry_run(settings)
        emit([draft.text])
        for target, body in draft.bodies.items():
            note(f"To {target}: {' '.join(body.split())}")
        return
    report = running.post(settings, _STARTED)
    if report.number is None:
        note("Another run is posting, or just has, so this one did not.")
        return
    emit([report.text])
    note(f"Post {report.number} is at {settings.site / 'posts' / str(report.number)}.html.")
    if report.problems:
        raise MarkoviaError("\n".join(report.problems))


@bot.command()
@_config
def run(path: str) -> None:
    """Post on the file's schedule until stopped. Restart it to change the file."""
    from markovia.bot import config, running

    settings = config.load(path)
    if not settings.log.exists():
        running.dry_run(settings)  # so that a mistake stops a new bot now, not in the night
    while True:
        try:
            if time.time() >= running.next_time(settings):
                report = running.post(settings, time.time() - settings.every)
                emit([report.text] * (report.number is not None))
                problems = report.problems
            else:
                problems = running.retry(settings)
            wait = running.next_time(settings) - time.time()
        except (MarkoviaError, OSError) as error:
            problems, wait = [str(error)], settings.every
        for problem in problems:
            note(f"Error: {problem}")
        time.sleep(min(max(wait, 0.05), _RETRY_EVERY))


@bot.command()
@_config
def site(path: str) -> None:
    """Write the whole site again from the log."""
    from markovia.bot import config, running

    settings = config.load(path)
    note(f"Wrote {settings.site}, with {counted(running.rebuild(settings), 'post')}.")


@bot.command()
@models.id_option
@models.author_option
@models.source_option
@_config
def forget(path: str, **fields: tuple[str, ...]) -> None:
    """Take documents out of the bot's model, pages and log, for good."""
    from markovia.bot import config, running

    running.forget(config.load(path), models.given(fields))
    note("Forgotten. Publish the site again.")


COMMANDS = (bot,)
