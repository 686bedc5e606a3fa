"""Show a transition matrix as a table in a terminal, as a heat map, or as CSV.

Every `Chain` imports this module, so Rich and Jinja are imported only when they are used.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from markovia.views.wording import label, odds, state_name

if TYPE_CHECKING:
    from rich.table import Table

_WIDEST_CSV = 1000  # states; a larger chain is written as a list of edges


class Submatrix(NamedTuple):
    """The transition probabilities among some of a chain's states."""

    states: list[Any]
    rows: list[list[float]]
    note: str  # says what is left out


def table(part: Submatrix) -> Table:
    """Lay out the probabilities for a terminal, with a dot for zero."""
    from rich.text import Text

    from markovia.views.terminal_table import plain_table

    names = [Text(label(state, 16)) for state in part.states]
    shown = plain_table(["from \\ to", *names], figures=range(1, len(names) + 1))
    shown.caption = part.note
    for name, row in zip(names, part.rows, strict=True):
        shown.add_row(name, *(odds(one) if one else Text("·", "dim") for one in row))
    return shown


def heatmap(part: Submatrix) -> str:
    """Draw the probabilities as SVG, with darker cells for likelier moves."""
    from rich.cells import cell_len

    from markovia.views.templating import render

    names = [label(state, 20) for state in part.states]
    margin = 7.5 * max(map(cell_len, names), default=0)
    most = max(map(max, part.rows), default=0) or 1
    return render(
        "heatmap.svg", names=names, rows=part.rows, most=most, margin=margin, note=part.note
    )


def _csv_names(states: Iterable[Any]) -> list[str]:
    """Return a unique name for each state, escaped so that no spreadsheet runs it as a formula."""
    taken: dict[str, None] = {}
    for name in map(state_name, states):
        while name in taken:  # the word END is printed like the marker END, for example
            name = f"“{name}”"
        taken[name] = None
    is_formula = re.compile(r"(?![-+]?[\d.]+\Z)\s*[=+@-]").match
    return [f"'{name}" if is_formula(name) else name for name in taken]


def csv_text(states: Iterable[Any], matrix: Any) -> str:
    """Write a SciPy sparse matrix as a square table, or as a list of edges if it is large."""
    file, names = io.StringIO(), _csv_names(states)
    writer = csv.writer(file, lineterminator="\n")
    if len(names) <= _WIDEST_CSV:
        writer.writerow(["", *names])
        rows = zip(names, matrix.toarray().tolist(), strict=True)
        writer.writerows([name, *(one or 0 for one in row)] for name, row in rows)
    else:
        edges = matrix.tocoo()
        writer.writerow(["from", "to", "probability"])
        ends = (map(names.__getitem__, numbers.tolist()) for numbers in (edges.row, edges.col))
        writer.writerows(zip(*ends, edges.data.tolist(), strict=True))
    return file.getvalue()
