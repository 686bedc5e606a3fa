"""The command line. Its commands mirror the library's methods, and use only the public API.

To add a command, write a function in one of these modules, and name it in `_MODULES`.
"""

import gc
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

import markovia
from markovia.cli.console import print_note, progress_bars

# Each command's module, in the order of `markovia --help`.
_MODULES = {
    "generate": "generate",
    "train": "train",
    **dict.fromkeys(["trace", "next", "stats"], "inspect"),
    "score": "score",
    **dict.fromkeys(["add", "forget", "derive", "mix", "export"], "train"),
    **dict.fromkeys(["graph", "analyze"], "analyze"),
    "classifier": "classify",
    "serve": "serve",
    "bot": "bot",
}
_KERNELS = "compiled" if markovia.COMPILED else "uncompiled, slow"


class OrderedGroup(click.Group):
    """A group whose help lists its commands in the order in which they are defined."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class _Commands(click.Group):
    """Imports only the command that is run, and prints each error or warning as one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name, click needs all the commands in order to suggest one.
        for name in [cmd_name] if cmd_name in _MODULES else _MODULES:
            self.add_command(getattr(import_module(f"markovia.cli.{_MODULES[name]}"), name))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with progress_bars(), warnings.catch_warnings():
                warnings.simplefilter("default", markovia.MarkoviaWarning)
                warnings.showwarning = lambda message, *_, **__: print_note(str(message))
                return super().invoke(ctx)
        except markovia.MarkoviaError as error:
            problem = str(error)
        except MemoryError:
            problem = "There is not enough memory. Use less text, or ask for less."
        except KeyboardInterrupt:
            print_note("Stopped.")
            ctx.exit(130)
        except (LookupError, ValueError, ArithmeticError, TypeError) as error:
            if os.environ.get("MARKOVIA_DEBUG"):
                raise
            problem = (
                f"{type(error).__name__}: {error}. Either a model file was not written by "
                "Markovia, or this is a fault in Markovia. MARKOVIA_DEBUG=1 shows where."
            )
        print_note(f"Error: {problem}")
        ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(markovia.__version__, message=f"markovia %(version)s ({_KERNELS} kernels)")
def commands() -> None:
    """Markov chains that show where every phrase came from.

    A command that takes a MODEL also takes text files, and learns them on the spot.
    """


def main() -> None:
    """Set up the process for a command, and run the one that `sys.argv` names."""
    if sys.getfilesystemencoding() == "ascii":  # Restart in UTF-8, so that any file name works.
        os.execv(sys.executable, [sys.executable, "-PXutf8", "-m", "markovia", *sys.argv[1:]])
    # Treat these signals like Ctrl-C, so that half-written files are removed.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if signal.getsignal(signal.Signals[name]) is signal.SIG_DFL:
            signal.signal(signal.Signals[name], signal.default_int_handler)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream: Any = getattr(sys, name) or open(os.devnull, mode)  # noqa: PTH123, SIM115
        setattr(sys, name, stream)
        if mode == "w" and hasattr(stream, "reconfigure"):
            # What goes to a file or a program is UTF-8, whatever the locale.
            is_legible = stream.isatty() and stream.encoding != "ascii"
            stream.reconfigure(encoding=None if is_legible else "utf-8", errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or its idle threads waste CPU time
    # Most of a short command's time goes on imports, so ours are put off until they are used.
    sys.set_lazy_imports_filter(lambda importer, *_: str(importer).startswith("markovia."))
    sys.set_lazy_imports("all")
    gc.set_threshold(200_000)  # collect rarely: we make many objects, but few cycles
    try:
        commands(sys.argv[1:], "markovia")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print_note(f"Error: {place}{error.strerror or error}.")
        os._exit(1)  # or Python would try the failed output again, and complain
    finally:
        gc.freeze()  # or Python would search all objects for garbage as it exits
