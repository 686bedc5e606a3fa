"""Put declared options into a function's docstring and signature, for `help()` and the stub."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from markovia.options import Declaration, declarations

_HAS_VAR_KEYWORDS = 0x08  # inspect.CO_VARKEYWORDS


def takes[Function: Callable[..., Any]](*groups: Any) -> Callable[[Function], Function]:
    """Make a decorator that documents a function's options, from classes like `GenerateOptions`.

    The line `{options}` in the function's docstring is replaced by a line for each option in
    `groups`. If the function has no `**options`, only those named in its signature are listed.
    """

    def decorate(function: Any) -> Any:
        declared = declarations(*groups)
        function.option_groups = groups
        code = function.__code__
        if code.co_flags & _HAS_VAR_KEYWORDS:
            function.__text_signature__ = _signature(function)
        else:
            named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            declared = {name: one for name, one in declared.items() if name in named}
        if function.__doc__:  # python -OO removes docstrings
            before, _, after = function.__doc__.partition("{options}")
            lines = [_line(name, one) for name, one in declared.items()]
            new_line = before[before.rindex("\n") :]
            function.__doc__ = before + new_line.join(lines) + after
        return function

    return decorate


def _line(name: str, declared: Declaration) -> str:
    line = f"{name} (default {declared.default!r}): {declared.option.help}"
    first, *others = declared.members()
    if get_origin(first) is Literal and not others:
        line += f" The choices are {', '.join(map(repr, get_args(first)))}."
    return line


def _signature(function: Any) -> str:
    """Return a function's signature as text, with `**options` expanded into keywords and defaults.

    It is built by hand because importing `inspect` would slow down every start of the program.
    """
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    defaults = {name: one.default for name, one in declarations(*function.option_groups).items()}
    keywords = (function.__kwdefaults__ or {}) | defaults
    return f"({', '.join([*positional, '*', *(f'{n}={v!r}' for n, v in keywords.items())])})"
