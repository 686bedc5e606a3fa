"""`markovia bot`."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from markovia import InputError, MarkoviaError, OptionError
from markovia.cli import model_inputs, reading
from markovia.cli.console import print_lines, print_note, write_result
from markovia.storage.formats import is_model

if TYPE_CHECKING:
    from markovia.bot.config import Config
    from markovia.bot.operations import Report

_STARTED = time.time()

_target = click.option("--target", metavar="NAME", help="Only for the target with this name.")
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
    for source in sources:
        if source.encode(errors="replace").decode() != source:
            raise OptionError(f"The name {source!r} is not UTF-8, as {path} must be. Rename it.")
    texts = [source for source in sources if not is_model(source)]
    try:
        if texts and sum(document.private for document in reading.documents(texts, {})):
            print_note(
                f"Some sources are private, so the bot will not post until {path} allows it."
            )
    except InputError as error:
        if (advice := config.as_setting(str(error), Path(path))) == str(error):
            raise
        print_note(advice)  # the file is written all the same, since the answer belongs in it
    write_result(config.template(Path(path), sources), path)
    print_note("Try it with: markovia bot post --dry-run")


def _show(config: Config, report: Report) -> None:
    """Print all of a report but its problems."""
    if report.post:
        print_lines([report.post.text])
        if (page := config.site / "posts" / f"{report.post.number}.html").exists():
            print_note(f"Post {report.post.number} is at {page}.")
        else:
            print_note(f"Post {report.post.number} is not public, so it has no page.")
    for line in report.notes:
        print_note(line)


def _finish(config: Config, report: Report) -> None:
    _show(config, report)
    if report.problems:
        raise MarkoviaError("\n".join(report.problems))


@bot.command()
@click.option("--dry-run", is_flag=True, help="Show a post, and change nothing.")
@_config
def post(dry_run: bool, path: str) -> None:
    """Make one post, and send any that are waiting. If the last was interrupted, finish it."""
    from markovia.bot import config, operations

    settings = config.load(path)
    if dry_run:
        draft = operations.dry_run(settings)
        print_lines([draft.post.text])
        for delivery in draft.deliveries:
            print_note(f"To {delivery.target}: {' '.join(delivery.body.split())}")
    else:
        _finish(settings, operations.post(settings, _STARTED))


@bot.command()
@_config
def run(path: str) -> None:
    """Post now if a post is due, and then on the file's schedule until stopped."""
    from markovia.bot import schedule

    for config, report in schedule.run(Path(path)):
        _show(config, report)
        for problem in report.problems:
            print_note(f"Error: {problem}")


@bot.command()
@click.argument("number", type=int, required=False)
@_target
@_config
def retry(number: int | None, target: str | None, path: str) -> None:
    """Send the posts that wait, without making a new one.

    Post NUMBER is sent even if it was refused or dropped, or if it may have gone out already.
    """
    from markovia.bot import config, operations

    if target and number is None:
        raise OptionError("--target needs the number of a post.")
    settings = config.load(path)
    _finish(settings, operations.retry(settings, number, target))


@bot.command()
@click.argument("number", type=int)
@_target
@_config
def drop(number: int, target: str | None, path: str) -> None:
    """Stop trying to send post NUMBER."""
    from markovia.bot import config, operations

    settings = config.load(path)
    _finish(settings, operations.drop(settings, number, target))


@bot.command()
@_config
def site(path: str) -> None:
    """Write the whole site again from the log."""
    from markovia.bot import config, operations

    settings = config.load(path)
    _finish(settings, operations.rebuild(settings))


@bot.command()
@model_inputs.id_option
@model_inputs.author_option
@model_inputs.source_option
@model_inputs.text_option
@_config
def forget(path: str, **fields: tuple[str, ...]) -> None:
    """Take documents out of the bot's model, pages and log, for good.

    Posts that have their words are withdrawn, and the places where they were published are listed.
    """
    from markovia.bot import config, operations

    settings = config.load(path)
    _finish(settings, operations.forget(settings, model_inputs.given(fields)))


COMMANDS = (bot,)
