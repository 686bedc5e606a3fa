"""Make a model from the files that a command names: open saved models, and learn anything else."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

import markovia
from markovia import InputError, Model, OptionError, is_model
from markovia.cli.console import print_note
from markovia.cli.flags import Decorator, flag_name, flags
from markovia.options import EventLogOptions, PrivacyOptions, ReadOptions, TrainOptions

READING = (ReadOptions, EventLogOptions, PrivacyOptions)
DERIVABLE = ("order", "min_count", "prune")  # the settings that a saved model can still change


class Inputs(NamedTuple):
    """A command's input files, with the training and reading options that the user gave."""

    paths: Sequence[str]
    training: dict[str, Any]
    reading: dict[str, Any]

    def read(self, reader: Callable[..., Iterable[Any]] | None = None) -> Iterator[Any]:
        """Yield the files' documents, using `reader` in place of `markovia.read` if it is given.

        At the end, print a summary of what was read, unless it was all plain text, with nothing
        skipped or private.
        """
        if models := list(filter(is_model, self.paths)):
            raise InputError(f"{models[0]} is a model, not text. Use mix, add or derive with it.")
        tally = markovia.Tally()
        yield from (reader or markovia.read)(self.paths, tally=tally, **self.reading)
        is_plain = tally.read == {"text files": len(self.paths)}
        if any(tally.skipped.values()) or tally.private or not is_plain:
            print_note(str(tally))

    def train(self, **scale: Any) -> Model:
        return markovia.train(self.read(), **self.training, **scale)

    def model(self) -> Model:
        """Load the saved model, or train one model on all the text files.

        If there are several files and any is a saved model, they are mixed with equal weights.
        """
        if not any(map(is_model, self.paths)):
            return self.train()
        if len(self.paths) > 1:
            return self.mix()
        if fixed := sorted({*self.training, *self.reading} - {*DERIVABLE}):
            raise OptionError(
                f"{flag_name(fixed[0])} was settled when {self.paths[0]} was trained. "
                "Leave it out, or train again."
            )
        model = markovia.load(self.paths[0], Model)
        return model.derive(**self.training) if self.training else model

    def mix(self, weights: list[float] | None = None, names: list[str] | None = None) -> Model:
        """Make a model of each file, and mix them. By default, a part is named after its file."""
        models = [self._replace(paths=[path]).model() for path in self.paths]
        return markovia.mix(models, weights, names=names or [Path(one).stem for one in self.paths])


def takes_inputs(
    metavar: str = "MODEL...", listed: Sequence[Any] = (), without: Sequence[str] = ()
) -> Decorator:
    """Return a decorator that adds file arguments and training and reading flags to a command.

    The command receives them all as its first argument, an `Inputs`. There are many reading flags,
    so `--help` shows only those of the option groups in `listed`. Those named in `without` are left
    out, because the command has its own flag of that name.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.argument("paths", metavar=metavar, nargs=-1, required=True)
        @flags(TrainOptions, into="training")
        @flags(*listed, into="reading")
        @flags(
            *(one for one in READING if one not in listed),
            into="reading",
            without=without,
            hidden=True,
        )
        @functools.wraps(command)
        def run(paths: Sequence[str], training: Any, reading: Any, **others: Any) -> None:
            command(Inputs(paths, training, reading), **others)

        return run

    return decorate
