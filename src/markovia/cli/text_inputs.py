"""Feed texts to `score` and `classifier predict`: lines of files, records, or arguments."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import click

from markovia import Tally, TextBatch, read_lines
from markovia.cli.console import print_note
from markovia.cli.file_or_text import files_among
from markovia.cli.flags import flags
from markovia.common.threads import in_parallel
from markovia.options import ScaleOptions

LINE_READING = ("encoding", "format", "header", "separator", "text_column")

_arguments = click.argument("arguments", metavar="[FILE|TEXT]...", nargs=-1)
_text_flag = click.option("--text", multiple=True, help="A text, even if it looks like a file.")
_field_flag = click.option("--field", help="The text's field in JSON Lines, or column in a table.")


def takes_texts(command: Callable[..., None]) -> Callable[..., None]:
    """Add the FILE|TEXT arguments, `--text`, `--field` and `--cluster` to a click command."""
    return _arguments(_text_flag(_field_flag(flags(ScaleOptions, only=["cluster"])(command))))


class Texts(NamedTuple):
    """The command-line arguments that say which texts to process, and on which cluster, if any."""

    arguments: Sequence[str]
    text: Sequence[str]
    field: str | None
    cluster: str | None = None

    def batches(
        self, reading: dict[str, Any], is_known: Callable[[str], bool]
    ) -> Iterator[TextBatch]:
        """Yield the texts from `--text`, the arguments or standard input, in batches.

        An argument that looks like a mistyped file name raises an error before anything is yielded;
        `is_known`, which tells whether the model has learned a word, helps to decide that.
        `reading` holds options for `read_lines`. At the end, a note counts what was read and
        skipped.
        """
        arguments = self.arguments if self.arguments or self.text else ["-"]
        files, tally = files_among(arguments, is_known), Tally()
        if self.text:
            yield _batch_of(*self.text)
        for argument in arguments:
            if argument == "-" and sys.stdin.isatty():
                yield from (_batch_of(line.rstrip("\n")) for line in sys.stdin)
            elif argument in files:
                yield from read_lines(argument, field=self.field, tally=tally, **reading)
            else:
                yield _batch_of(argument)
        if any(tally.read.values()) or any(tally.skipped.values()):
            print_note(str(tally))

    def map[Result](
        self, stage: str, job: Callable[[TextBatch], Result], batches: Iterator[TextBatch]
    ) -> Iterator[Result]:
        """Run `job` on each batch, on threads or on the cluster, and yield the results in order.

        `stage` is the label for the progress bar.
        """
        if self.cluster is not None:
            from markovia.common.workers import map_on_cluster

            return map_on_cluster(stage, job, batches, self.cluster)
        is_typed = not self.arguments and sys.stdin.isatty()  # threads would wait for more lines
        return in_parallel(stage, job, batches, 1 if is_typed else None)


def _batch_of(*texts: str) -> TextBatch:
    return TextBatch(list(texts), list(texts))
