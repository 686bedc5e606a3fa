"""The command line. Commands mirror the library's methods."""

from __future__ import annotations

import gc
import os
import signal
import sys
import warnings
from collections.abc import Iterable
from importlib import import_module
from typing import Any

import click

import markovia
from markovia.cli.console import print_note, progress_bars
from markovia.kernels.buffers import COMPILED

# Each command's module. Only the one that is run is imported, to keep start-up short.
_MODULES = {
    "train": "train",
    "add": "train",
    "forget": "train",
    "derive": "train",
    "mix": "train",
    "export": "train",
    "generate": "generate",
    "trace": "inspect",
    "next": "inspect",
    "stats": "inspect",
    "score": "score",
    "graph": "analyze",
    "analyze": "analyze",
    "classifier": "classify",
    "serve": "serve",
    "bot": "bot",
}


class _Commands(click.Group):
    """Loads the commands, and turns what the library raises and warns into one message each."""

    def _load(self, names: Iterable[str]) -> None:
        for name in names:
            for command in import_module(f"markovia.cli.{_MODULES[name]}").COMMANDS:
                self.add_command(command)

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._load(_MODULES)
        return super().list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        self._load([cmd_name] if cmd_name in _MODULES else _MODULES)  # all, to suggest one
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with progress_bars(), warnings.catch_warnings():
                warnings.simplefilter("default", markovia.MarkoviaWarning)
                warnings.showwarning = lambda message, *_, **__: print_note(str(message))
                return super().invoke(ctx)
        except markovia.MarkoviaError as error:
            print_note(f"Error: {error}")
            ctx.exit(1)
        except MemoryError:
            print_note("Error: There is not enough memory. Use less text, or ask for less.")
            ctx.exit(1)
        except KeyboardInterrupt:
            print_note("Stopped.")
            ctx.exit(130)
        except (LookupError, ValueError, ArithmeticError, TypeError) as error:
            if os.environ.get("MARKOVIA_DEBUG"):
                raise
            print_note(
                f"Error: {type(error).__name__}: {error}. Either a model file was not written by "
                "Markovia, or this is a fault in Markovia. MARKOVIA_DEBUG=1 shows where."
            )
            ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(
    markovia.__version__,
    message=f"markovia %(version)s ({'compiled' if COMPILED else 'uncompiled, slow'} kernels)",
)
def commands() -> None:
    """Markov chains that show where every phrase came from.

    A command that takes a MODEL also takes text files, and learns them on the spot.
    """


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":  # in which no other name could be read or opened
        os.execv(sys.executable, [sys.executable, "-PXutf8", "-m", "markovia", *sys.argv[1:]])
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if signal.getsignal(signal.Signals[name]) is signal.SIG_DFL:  # so that drafts are cleared
            signal.signal(signal.Signals[name], signal.default_int_handler)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream: Any = getattr(sys, name) or open(os.devnull, mode)  # noqa: PTH123, SIM115
        setattr(sys, name, stream)
        if mode == "w" and hasattr(stream, "reconfigure"):
            # What goes to a file or a program is UTF-8, whatever the locale.
            is_legible = stream.isatty() and stream.encoding != "ascii"
            stream.reconfigure(encoding=None if is_legible else "utf-8", errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or its idle threads spin beside ours
    gc.set_threshold(200_000)  # imports and batches make many objects, and no garbage
    try:
        commands(sys.argv[1:], "markovia")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print_note(f"Error: {place}{error.strerror or error}.")
        os._exit(1)  # or Python would try the failed output again, and complain
    finally:
        gc.freeze()  # or exiting would search them all once more
