"""The errors that Markovia raises on purpose. Each message names the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class MarkoviaError(Exception):
    """The base class of every error that Markovia raises on purpose."""


class OptionError(MarkoviaError, ValueError):
    """An option has a value that makes no sense."""


class UnknownOption(OptionError, TypeError):
    """An option does not exist. This is also the error that Python raises for a wrong keyword."""


class InputError(MarkoviaError, ValueError):
    """The data cannot be read or learned."""


class ModelFileError(MarkoviaError):
    """A model file cannot be opened or written."""


class GenerationError(MarkoviaError):
    """No output meets all the constraints of a request."""


class AnalysisError(MarkoviaError):
    """A chain has no single answer to a question, or none that can be computed."""


class MarkoviaWarning(UserWarning):
    """The work was done, but not quite as asked."""


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """Return `value` as an int, or raise `OptionError` unless it is one from `least` to `most`.

    This is for values that `options.py` does not declare. The error calls the value `name`.
    """
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise OptionError(f"{name} must be a whole number, not {value!r}.")
    number: int = value.__index__()
    if not least <= number <= most:
        raise OptionError(f"{name} must be from {least:,} to {most:,}, not {number:,}.")
    return number


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into an error that says how to install the optional `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MarkoviaError(
            f"This needs {error.name}, which comes with the {extra} extra. "
            f'In Markovia\'s folder, run: pip install ".[{extra}]"'
        ) from error
