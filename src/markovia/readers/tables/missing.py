"""Recognise missing values such as `NA` among states, and split sequences where they occur."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Set
from typing import Any

from markovia.common.errors import InputError
from markovia.text.series import Series

# How spreadsheets, databases, pandas, R, SAS, SPSS and Stata write that there is no value.
_MISSING = re.compile(
    r"NA|NaN|nan|NAN|-nan|NaT|NA_\w+_|\.|\\N|Err:\d{3}"
    r"|(?i:n/a|n\.a\.|<na>|null|[(<\[](null|blank|empty|missing)[)>\]])"
    r"|#(N/A( N/A)?|NA|NV|N/B|N/D|Н/Д|[A-ZÀ-ÖА-Я¡¿/0]+[!?])|-?1\.#(IND|QNAN)"
)
# These often mean the same, but "None" is also a kind of rain, and "-" a direction.
_PERHAPS_MISSING = re.compile(
    r"None|NONE|[-–—?]+|\.{2,}|\.[a-zA-Z_]|…|-9{2,}(\.0+)?"
    r"|(?i:na|nan|nil|missing|undefined|no data|n\.d\.)"
)
_SHORT_CODE = re.compile(r"[A-Z]{2}|[^\w\s]+")
_MOST_CATEGORIES = 100


def is_absent(value: Any) -> bool:
    """Whether a Python value means "no value": None, an empty string, NaN, NaT or pandas's NA."""
    try:
        return value is None or bool(value != value) or value == ""
    except TypeError:  # pandas's NA is neither equal nor unequal to anything
        return True


def is_missing_mark(value: Any) -> bool:
    """Whether a cell is empty or holds a standard missing-value marker, such as `NA` or `null`."""
    return is_absent(value) or (isinstance(value, str) and bool(_MISSING.fullmatch(value)))


def may_be_missing(cell: str) -> bool:
    """Whether a cell could stand for a missing value, as `NA`, `none` and `unknown` could."""
    is_mark = is_missing_mark(cell) or bool(_PERHAPS_MISSING.fullmatch(cell))
    return is_mark or cell.lower() in ("none", "unknown")


def missing_among(values: Collection[Any], told: object, source: str) -> set[Any]:
    """Return those of the distinct `values` that mean "missing", such as None and `NA`.

    An ambiguous value such as `-`, which may be a real state, raises an `InputError` that begins
    with `source`. `told` is the user's option `missing`: further values to treat as missing. If it
    includes an empty string, only the listed values and empty ones are missing.
    """
    if not isinstance(told, list | tuple):
        told = [] if told is None else [told]
    named = {str(one).strip() for one in told}
    missing = {value for value in values if is_absent(value) or str(value) in named}
    if "" in named:
        return missing
    others = [value for value in values if value not in missing]
    marks = {value for value in others if is_missing_mark(value)}
    states = [str(value) for value in others if value not in marks]
    doubtful = list(filter(_PERHAPS_MISSING.fullmatch, states))
    if "+" in states and "-" in doubtful:
        doubtful.remove("-")
    # NA is North America beside EU, and a full stop is a token among words or their tags.
    if any(_SHORT_CODE.fullmatch(state) for state in states if state not in doubtful):
        doubtful += sorted(marks & {"NA", "."})
    elif len(states) > _MOST_CATEGORIES:
        doubtful += sorted(marks & {"."})
    if doubtful:
        sure = sorted(str(one) for one in (marks | missing) - set(doubtful) if not is_absent(one))
        others_missing = "".join(f" --missing={one!r}" for one in sure)
        raise InputError(
            f"{source}: {doubtful[0]!r} may be a state or a missing value. If it is missing, pass "
            f"--missing={doubtful[0]!r}. If it is a state, pass --missing=''{others_missing}. "
            "In Python, the option of read is missing=[...]."
        )
    return missing | marks


def split_at_gaps(states: Iterable[Any], missing: Set[Any]) -> list[Series]:
    """Split a sequence at the values in `missing`: `a NA b c` gives `[a]` and `[b, c]`.

    This keeps a transition from being counted across a missing value.
    """
    whole = Series.copy_of(states)
    if not missing or missing.isdisjoint(whole):
        return [whole] if whole else []
    gaps = [place for place, state in enumerate(whole) if state in missing]
    runs: list[Series] = []
    for before, after in zip([-1, *gaps], [*gaps, len(whole)], strict=True):
        if run := Series(whole[before + 1 : after]):
            run.starts_at_gap = bool(runs) or whole.starts_at_gap
            run.ends_at_gap = after < len(whole) or whole.ends_at_gap
            runs.append(run)
    return runs
