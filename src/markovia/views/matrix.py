"""A chain's transition table: for the terminal, as CSV, and as a heat map."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from markovia.chains import excerpts
from markovia.chains.states import spoken
from markovia.common.privacy import need_consent
from markovia.views.templating import render
from markovia.views.wording import label, odds

if TYPE_CHECKING:
    from markovia.chains.chain import Chain

_WIDEST_CSV = 1000  # states; a larger chain is written as a list of edges


def table(chain: Chain, around: Any, max_states: int, allow_private: bool = False) -> Table:
    need_consent(chain.is_private, allow_private, "export")
    states, probabilities, note = excerpts.of_states(chain, around, max_states)
    names = [Text(label(chain.states[number], 16)) for number in states]
    shown = Table(
        "from \\ to", box=None, pad_edge=False, caption=note or None, caption_justify="left"
    )
    for name in names:
        shown.add_column(name, justify="right", overflow="fold")
    for name, row in zip(names, probabilities.tolist(), strict=True):
        shown.add_row(name, *(odds(one) if one else Text("·", "dim") for one in row))
    return shown


def heatmap(chain: Chain, around: Any, max_states: int) -> str:
    states, probabilities, note = excerpts.of_states(chain, around, max_states)
    names = [label(chain.states[number], 20) for number in states]
    margin = 7.5 * max(map(cell_len, names), default=0)
    rows, most = probabilities.tolist(), probabilities.max(initial=0) or 1
    return render("heatmap.svg", names=names, rows=rows, most=most, margin=margin, note=note)


def cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return (
        "'" + text
        if re.match(r"\s*[=+@-]", text) and not re.fullmatch(r"[-+]?[\d.]+", text)
        else text
    )


def _distinct(names: Iterable[str]) -> Iterable[str]:
    """The word END is printed like the marker, and must not become one state with it."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name = f"“{name}”"
        taken[name] = None
    return taken


def csv_text(chain: Chain) -> str:
    file = io.StringIO()
    names = list(map(cell, _distinct(map(spoken, chain.states))))
    writer, matrix = csv.writer(file, lineterminator="\n"), chain.to_scipy()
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
