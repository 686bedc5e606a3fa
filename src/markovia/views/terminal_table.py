"""Start a table for a terminal, in the one style that all of them have."""

from collections.abc import Container, Iterable

from rich.table import Table
from rich.text import Text


def plain_table(headings: Iterable[str | Text], figures: Container[int]) -> Table:
    """An empty table without borders. The columns numbered in `figures` are aligned right."""
    table = Table(box=None, pad_edge=False, caption_justify="left")
    for number, heading in enumerate(headings):
        table.add_column(heading, justify="right" if number in figures else "left", overflow="fold")
    return table
