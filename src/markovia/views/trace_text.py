"""Show a trace in a terminal. Each source line stands under the text, aligned on the shared words.

       The cat sat on the moon.
    1 [The cat sat on the] mat.
    2 …hat landed [on the moon.]

A span is a phrase of the text that occurs in the corpus. A long text is wrapped into "bands": one
line of the text with its sources under it. A span may continue in the next band. Widths are in
"cells", which are terminal columns.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import PurePath
from typing import Any, NamedTuple

from rich.cells import cell_len, chop_cells
from rich.table import Table
from rich.text import Text

from markovia.text.document import Document
from markovia.views.passages import Passage
from markovia.views.terminal_table import plain_table
from markovia.views.wording import counted, harmless, one_line

_COLOURS = ("cyan", "yellow", "magenta", "green", "bright_blue", "bright_red")
_CONTEXT = 40  # cells on each side of the borrowed words, at most


Offsets = list[tuple[int, int]]


class Borrowing(NamedTuple):
    """A span of the traced text, with those of its sources that are to be shown."""

    offsets: Offsets  # where each of its tokens is in the traced text
    occurrences: int
    passages: list[Passage]
    lines: list[int]  # the line number of each passage


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def trace_lines(text: str, offsets: Offsets, spans: list[Borrowing], width: int) -> Iterator[Text]:
    """Yield the lines of a trace: the text with sources aligned under it, and then references.

    `offsets` has the (start, end) of each token in `text`, and `width` is the terminal's width.
    """
    starts, ends = [span.offsets[0][0] for span in spans], [span.offsets[-1][1] for span in spans]
    digits = len(str(len(spans)))
    room = max(width - digits - 2, 20)
    for lo, hi in _bands(text, offsets, room - 1):
        within = range(bisect_left(ends, lo + 1), bisect_left(starts, hi))
        headline = Text(harmless(text[lo:hi]), style="bold")
        for number in within:
            headline.stylize(_colour(number), max(0, starts[number] - lo), ends[number] - lo)
        yield Text(" " * (digits + 2)) + headline
        for number in within:
            colour = _colour(number)
            for passage in spans[number].passages:
                row = _aligned(text, spans[number].offsets, passage, (lo, hi), room, colour)
                yield Text.assemble((f"{number + 1:>{digits}} ", colour), row)
        yield Text()
    credited: set[str] = set()
    for number, span in enumerate(spans):
        for line in _references(span, credited):
            yield Text.assemble((f"{number + 1:>{digits}}  ", _colour(number)), line)
    if not spans:
        yield Text("No part of this text was learned.")


def _references(span: Borrowing, credited: set[str]) -> list[Text]:
    """Return a line for each document that a span is quoted from, with its file and line numbers.

    A document's id, author, date and link are added only the first time. `credited` records the
    documents that have had them, and is updated.
    """
    references = []
    numbered = zip(span.passages, span.lines, strict=True)
    for (corpus, details), group in groupby(numbered, lambda one: (one[0].corpus, one[0].details)):
        first, *others = (line for _, line in group)
        place = _place(details.source, details.id, first)
        if details.id is None:
            place = ", ".join([place, *map(str, others)])
        reference = Text(f"({harmless(corpus)}) {place}" if corpus else place)
        if repr(details) not in credited and (credit := _credit(details)):
            credited.add(repr(details))
            reference.append(f"  {credit}", "dim")
        references.append(reference)
    if more := span.occurrences - len(span.passages):
        references[-1].append(f"  and {counted(more, 'more place')}", "dim")
    return references


def _place(file: str | None, id: object, line: int) -> str:
    """Return "file:line" for a source, or just the file if the document has an id."""
    if not file:
        return f"line {line}"
    return harmless(f"{file}:{line}" if id is None else file)


def _credit(details: Document) -> str:
    """List a document's id, author, date and link, as far as they are known."""
    known = [None if details.id is None else f"id {details.id}", details.author, details.date]
    return harmless(", ".join(str(part) for part in [*known, details.url] if part))


def _bands(text: str, offsets: Offsets, room: int) -> Iterator[tuple[int, int]]:
    """Wrap the text to `room` terminal columns, and yield the (start, end) of each line.

    `offsets` are the tokens' positions. Lines break between tokens, at a space if possible.
    """
    offsets = [(start, end) for start, end in offsets if text[start:end].strip()]
    first = 0
    while first < len(offsets):
        lo = offsets[first][0]
        last = first
        for at in range(first + 1, len(offsets)):
            if cell_len(harmless(text[lo : offsets[at][1]])) > room:
                later_half = range(last, (first + last) // 2, -1)
                last = next((n for n in later_half if offsets[n][1] < offsets[n + 1][0]), last)
                break
            last = at
        yield lo, offsets[last][1]
        first = last + 1


def _aligned(
    text: str, offsets: Offsets, passage: Passage, band: tuple[int, int], room: int, colour: str
) -> Text:
    """Return a source passage as a line, indented so its phrase is under the same words of `text`.

    `offsets` locates the phrase's tokens in `text`. `band` is the (start, end) of the wrapped line
    to align with, and `room` is the width available.
    """
    lo, hi = band
    first = bisect_left(offsets, lo, key=itemgetter(0))
    stop = bisect_left(offsets, hi + 1, key=itemgetter(1))
    if first >= stop:  # the span has only a space here, which fell between two bands
        return Text()
    column = cell_len(harmless(text[lo : offsets[first][0]]))
    in_band = passage._replace(offsets=passage.offsets[first:stop])
    before, words, after = map(one_line, in_band.split(4 * _CONTEXT))
    before, words = (before.lstrip(), f"[{words}") if first == 0 else ("", f" {words}")
    words, after = (f"{words}]", after.rstrip()) if stop == len(offsets) else (words, "")
    before = _clipped(before, -1, min(column, _CONTEXT))
    after = _clipped(after, 1, min(room + 1 - column - cell_len(words), _CONTEXT))
    padding = " " * (column - cell_len(before))
    return Text.assemble(padding, (before, "dim"), (words, colour), (after, "dim"))


def _clipped(text: str, direction: int, cells: int) -> str:
    """Shorten the text after a phrase (`direction` 1), or before it (-1), to `cells` columns.

    The part nearest to the phrase is kept, and it is cut at a space if it has one.
    """
    if cell_len(text) <= cells:
        return text
    if cells < 3:
        return ""
    kept = chop_cells(text[::direction], cells - 1)[0]
    while cell_len(kept[::direction]) >= cells:  # reversing can change joined characters' width
        kept = kept[:-1]
    if " " in kept[1:]:
        kept = kept[: kept.rindex(" ")]
    return f"{kept}…"[::direction]


def steps_table(trace: dict[str, Any]) -> Table:
    """List the steps of `Trace.to_dict`, each with its first source."""
    headings = ["context", "token", "count", "probability", "first taught by"]
    table = plain_table(headings, figures=[2, 3])
    for step in trace["steps"]:
        places = [_place(one["source"], one["id"], one["line"]) for one in step["sources"]]
        remark = " (backed off)" if step["backed_off"] else ""
        table.add_row(
            Text(harmless(" ".join(map(str, step["context"])))),
            Text.assemble((harmless(str(step["token"])), "bold"), remark),
            f"{step['count']:,}",
            f"{step['probability']:.3g}",
            Text(PurePath(places[0]).name if places else "never learned", "dim"),
        )
    return table
