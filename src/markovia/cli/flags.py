"""Turn the declarations of `options.py` into flags, and define the flags that commands share.

    declared type           flag
    bool                    --blend
    bool | None             --balanced / --no-balanced
    Literal["exit", "cut"]  --ends [exit|cut]
    str | list[str]         --contains TEXT, which may be repeated
    int | Sequence[int]     --prune 1, or --prune 0,0,1

The library checks the values' ranges, so its messages are the same in Python and here.
"""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, get_args, get_origin

import click

from markovia.options import Declaration, declarations

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

json_flag = click.option("--json", "wants_json", is_flag=True, help="Print each result as JSON.")
html_flag = click.option("--html", metavar="FILE", help="Also write a page that explains it.")
output_flag = click.option(
    "-o", "--output", required=True, metavar="MODEL", help="The file to write."
)
allow_private_flag = click.option(
    "--allow-private", is_flag=True, help="Publish even what was learned from private messages."
)


def flags(
    *groups: Any,
    into: str | None = None,
    only: Collection[str] | None = None,
    without: Collection[str] = (),
    hidden: bool = False,
    show_default: bool = True,
) -> Decorator:
    """Return a decorator that adds a click flag for each option in `groups`, such as `ReadOptions`.

    `only` and `without` name the options to include or to leave out. The command receives just the
    values that the user gave. They come as keyword arguments, or together in one dict if `into`
    names a parameter for it.
    """

    def store(context: click.Context, flag: click.Parameter, value: Any) -> None:
        values = context.params.setdefault(into, {}) if into else context.params
        if value is not None and value != ():
            values[flag.name] = list(value) if flag.multiple else value

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for name, declared in reversed(declarations(*groups).items()):
            if name not in without and (only is None or name in only):
                flag, settings = _flag(name, declared)
                if show_default and declared.default:
                    settings["help"] += f"  [default: {str(declared.default).lower()}]"
                settings.update(expose_value=False, callback=store, hidden=hidden)
                command = click.option(flag, **settings)(command)
        return command

    return decorate


def flag_name(option: str) -> str:
    return "--" + option.replace("_", "-")


def _flag(name: str, declared: Declaration) -> tuple[str, dict[str, Any]]:
    """Return the flag for the option `name`, and the keyword arguments for its `click.option`."""
    flag, types = flag_name(name), declared.members(written=True)
    settings: dict[str, Any] = {"help": declared.option.help, "metavar": declared.option.metavar}
    if types == [bool]:
        settings.update(is_flag=True, default=None)
        if declared.default is not False:
            flag += "/" + flag_name(f"no_{name}")
    elif re.Pattern[str] in declared.members():
        settings["type"] = _name_or_pattern
    elif any(get_origin(one) in (list, Sequence) and get_args(one) != (int,) for one in types):
        settings.update(multiple=True, help=f"{declared.option.help} Repeatable.")
    elif len(types) == 1 and get_origin(types[0]) is Literal:
        settings["type"] = click.Choice(get_args(types[0]))
    elif str not in types:
        settings["type"] = types[0] if types in ([int], [float]) else _integers_or_word
    return flag, settings


def _name_or_pattern(text: str) -> str | re.Pattern[str]:
    """Return a value of only letters, such as `char`, unchanged. Compile any other as a regex."""
    try:
        return text if text.isalpha() else re.compile(text)
    except re.error as error:
        raise click.BadParameter(f"{text} is not a valid regular expression: {error}.") from None


def _integers_or_word(text: str) -> int | list[int] | str:
    """Read `3` as a number and `0,0,1` as a list. Anything else, such as `fit`, stays as it is."""
    try:
        numbers = [int(number) for number in re.split("[, ]+", text)]
    except ValueError:
        return text
    return numbers if len(numbers) > 1 else numbers[0]


def number_list(text: str) -> list[float]:
    """Read a flag's value such as `3,1` or `3:1`."""
    try:
        return [float(number) for number in re.split("[,:]", text)]
    except ValueError:
        raise click.BadParameter("give numbers with commas between them, such as 3,1") from None
