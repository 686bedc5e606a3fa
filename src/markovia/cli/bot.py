"""`markovia bot`, whose commands call `bot.operations` and print its reports.

The bot is imported inside each command, so that `markovia --help` need not wait for it.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from markovia import FileKind, InputError, MarkoviaError, OptionError, is_model
from markovia.cli import OrderedGroup
from markovia.cli.console import print_lines, print_note
from markovia.cli.flags import flags
from markovia.cli.model_inputs import Inputs
from markovia.cli.output_files import write_result
from markovia.options import SelectionOptions

if TYPE_CHECKING:
    from markovia.bot.config import Config
    from markovia.bot.operations import Report

_STARTED = time.time()  # `post` makes no post if another command has made one since

_target = click.option("--target", metavar="NAME", help="Only for the target with this name.")
_config = click.option(
    "-c", "--config", "path", default="bot.toml", show_default=True, help="The bot's file."
)


@click.group(cls=OrderedGroup)
def bot() -> None:
    """Post on a schedule, with a page for every post."""


@bot.command()
@click.argument("sources", nargs=-1, required=True)
@_config
def init(sources: tuple[str, ...], path: str) -> None:
    """Write a commented bot.toml for some SOURCES: archives, texts, tables or saved models."""
    from markovia.bot import config

    if "-" in sources:
        raise OptionError("A bot needs files to read.")
    if Path(path).exists():
        raise OptionError(f"{path} exists already. Edit it.")
    for source in sources:
        if source.encode(errors="replace").decode() != source:
            raise OptionError(f"The name {source!r} is not UTF-8, as {path} must be. Rename it.")
    texts = [source for source in sources if not is_model(source)]
    try:
        if texts and sum(document.private for document in Inputs(texts, {}, {}).read()):
            print_note(
                f"Some sources are private, so the bot will not post until {path} allows it."
            )
    except InputError as error:
        if (advice := config.as_setting(str(error), Path(path))) == str(error):
            raise
        print_note(advice)  # still write the file, since the fix is a setting in it
    write_result(path, FileKind.OTHER, config.template(Path(path), sources))
    print_note("Try it with: markovia bot post --dry-run")


def _print_report(config: Config, report: Report) -> None:
    """Print a report's post and notes. The caller deals with its problems."""
    if report.post:
        print_lines([report.post.text])
        if (page := config.site / "posts" / f"{report.post.number}.html").exists():
            print_note(f"Post {report.post.number} is at {page}.")
        else:
            print_note(f"Post {report.post.number} is not public, so it has no page.")
    for line in report.notes:
        print_note(line)


def _perform(operation: Callable[..., Report], path: str, *arguments: Any) -> None:
    """Load the `bot.toml` at `path`, call `operation(config, *arguments)` and print its report.

    Raises `MarkoviaError` if the report lists any problems.
    """
    from markovia.bot.config import load

    config = load(path)
    report = operation(config, *arguments)
    _print_report(config, report)
    if report.problems:
        raise MarkoviaError("\n".join(report.problems))


@bot.command()
@click.option("--dry-run", is_flag=True, help="Show a post, and change nothing.")
@_config
def post(dry_run: bool, path: str) -> None:
    """Make one post, and send any that are waiting. If the last was interrupted, finish it."""
    from markovia.bot import config, operations

    if dry_run:
        draft = operations.dry_run(config.load(path))
        print_lines([draft.post.text])
        for delivery in draft.deliveries:
            print_note(f"To {delivery.target}: {' '.join(delivery.body.split())}")
    else:
        _perform(operations.post, path, _STARTED)


@bot.command()
@_config
def run(path: str) -> None:
    """Post now if a post is due, and then on the file's schedule until stopped."""
    from markovia.bot import schedule

    for config, report in schedule.run(Path(path)):
        _print_report(config, report)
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
    from markovia.bot import operations

    if target and number is None:
        raise OptionError("--target needs the number of a post.")
    _perform(operations.retry, path, number, target)


@bot.command()
@click.argument("number", type=int)
@_target
@_config
def drop(number: int, target: str | None, path: str) -> None:
    """Stop trying to send post NUMBER."""
    from markovia.bot import operations

    _perform(operations.drop, path, number, target)


@bot.command()
@_config
def site(path: str) -> None:
    """Write the whole site again from the log."""
    from markovia.bot import operations

    _perform(operations.rebuild, path)


@bot.command()
@flags(SelectionOptions)
@_config
def forget(path: str, **selection: Any) -> None:
    """Take documents out of the bot's model, pages and log, for good.

    Posts that have their words are withdrawn, and the places where they were published are listed.
    """
    from markovia.bot import operations

    _perform(operations.forget, path, selection)
