"""The constraints that a request can put on a sentence, besides its limits on length.

To add one, write a module here and name it in `_MODULES`. It needs one function,
`build(setting)`, which gives a new constraint if the request asks for it and None if not.
`PythonConstraint`, in `kernels/constraints.py`, is the base class for one that is not compiled.
Every way of sampling then keeps the constraint, and a failure names it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import NamedTuple

from markovia.corpus.corpus import Corpus
from markovia.generation.phrases import RequestedPhrases
from markovia.generation.request import Rules
from markovia.kernels.constraints import Constraint

_MODULES = [
    "required",
    "excluded",
    "copy_guard",
    "blend",
    "balance",
]


class Setting(NamedTuple):
    """The inputs to each constraint's `build` function. `rules.options` has the user's options."""

    rules: Rules
    corpus: Corpus
    phrases: RequestedPhrases


@cache
def _builder(module: str) -> Callable[[Setting], Constraint | None]:
    return import_module(f"{__name__}.{module}").build


def build_all(setting: Setting) -> list[Constraint]:
    """Build the constraints that the request needs, in the order in which they are checked.

    They hold state, so each thread must build its own.
    """
    built = (_builder(module)(setting) for module in _MODULES)
    return sorted(filter(None, built), key=lambda constraint: constraint.verdict)
