"""Tell whether each argument of `score` or `classifier predict` is a file or a text.

The name of a file that exists is a file, and a phrase is a text. Whatever might be a mistyped
file name is refused, because a score for the name itself would look like the file's score.
"""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from markovia import InputError
from markovia.cli.console import print_note
from markovia.common.words import has_unspaced

_LIKE_A_PATH = r"(?is)(~|\.\.?|[a-z]:)?[/\\]\S.*|.*\S\.(te?xt|md|[ct]sv|(nd)?jsonl?|gz|bz2|xz|zip)"
_PATH_MARKS = r"[/\\_*]|\w\.[A-Za-z]"


def files_among(arguments: Sequence[str], is_known: Callable[[str], bool]) -> set[str]:
    """Return the arguments that are files, counting `-` as one. All the others are texts.

    Raises `InputError` for a folder, or for what may be a mistyped file name. A single word counts
    as a text only if no argument is a file and `is_known` says that the model has learned it.
    """
    files = {given for given in arguments if given == "-" or os.path.lexists(given)}
    for given in arguments:
        if given in files:
            if given != "-" and Path(given).is_dir():
                raise _refusal(given, "it is a folder. Name the files in it")
        elif not _is_phrase(given):
            if files or not _is_learned_word(given, is_known):
                raise _refusal(given, "there is no such file")
            print_note(f"Took {given} as --text: the model knows it, and there is no such file.")
    return files


def _refusal(given: str, reason: str) -> InputError:
    return InputError(
        f"Cannot read {given}: {reason}. If that is the text itself, pass it as "
        f"--text {shlex.quote(given)}"
    )


def _is_phrase(given: str) -> bool:
    """Return whether an argument is clearly text, such as "the cat" or "Hi!", and not a path."""
    folder, slash, _ = given.rpartition("/")
    if re.fullmatch(_LIKE_A_PATH, given) or (slash and os.path.lexists(folder)):
        return False
    if len(given.split()) > 1:
        return True
    if re.search(_PATH_MARKS, given):
        return False
    return has_unspaced(given) or not given[-1:].isalnum()  # a Japanese sentence; "Great!"


def _is_learned_word(given: str, is_known: Callable[[str], bool]) -> bool:
    """Return whether the model knows this word, and no file here has it as its stem.

    For example, `notes` fails if `notes.txt` exists, since the user probably meant that file.
    """
    if re.search(_PATH_MARKS, given) or not is_known(given):
        return False
    return not any(path.stem == given for path in Path().iterdir())
