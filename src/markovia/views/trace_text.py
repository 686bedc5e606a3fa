"""A trace for the terminal: under the text, each source line, aligned on the borrowed words.

       The cat sat on the moon.
    1 [The cat sat on the] mat.
    2 …hat landed [on the moon.]

A text that is too wide is cut into bands, and a span that crosses a cut goes on in the next band.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import cycle, groupby
from operator import itemgetter
from pathlib import PurePath

from rich.cells import cell_len, chop_cells
from rich.table import Table
from rich.text import Text

from markovia.corpus.sources import Source
from markovia.corpus.tracing import Span, Trace
from markovia.views.wording import counted, credit, harmless, one_line, place

_COLOURS = ("cyan", "yellow", "magenta", "green", "bright_blue", "bright_red")
_CONTEXT = 40  # cells on each side of the borrowed words, at most


def trace_lines(trace: Trace, width: int, most_sources: int) -> Iterator[Text]:
    spans = trace.spans
    colours = [colour for colour, _ in zip(cycle(_COLOURS), spans, strict=False)]
    shown = [span.sources[:most_sources] for span in spans]
    starts, ends = [span.start for span in spans], [span.end for span in spans]
    digits = len(str(len(spans)))
    room = max(width - digits - 2, 20)

    for lo, hi in _bands(trace, room - 1):
        within = range(bisect_left(ends, lo + 1), bisect_left(starts, hi))
        headline = Text(harmless(trace.text[lo:hi]), style="bold")
        for number in within:
            headline.stylize(colours[number], max(0, starts[number] - lo), ends[number] - lo)
        yield Text(" " * (digits + 2)) + headline
        for number in within:
            for source in shown[number]:
                row = _aligned(trace, spans[number], source, (lo, hi), room, colours[number])
                yield Text.assemble((f"{number + 1:>{digits}} ", colours[number]), row)
        yield Text()

    credited = set()
    for number, span in enumerate(spans):
        lines = []
        for (corpus, details), group in groupby(shown[number], lambda s: (s.corpus, s.details)):
            first, *others = group
            line = Text.assemble(
                (f"{number + 1:>{digits}}  ", colours[number]),
                f"({harmless(corpus)}) " if corpus else "",
                ", ".join([place(first), *(str(s.line) for s in others if details.id is None)]),
            )
            if repr(details) not in credited and credit(first):  # a book is credited once
                credited.add(repr(details))
                line.append(f"  {credit(first)}", "dim")
            lines.append(line)
        if more := span.count - len(shown[number]):
            lines[-1].append(f"  and {counted(more, 'more place')}", "dim")
        yield from lines
    if not spans:
        yield Text("No part of this text was learned.")


def _bands(trace: Trace, room: int) -> Iterator[tuple[int, int]]:
    """Stretches of the text that fit, cut between tokens and, if possible, at a space."""
    offsets = [(start, end) for start, end in trace.offsets if trace.text[start:end].strip()]
    first = 0
    while first < len(offsets):
        lo = offsets[first][0]
        last = first
        while (
            last + 1 < len(offsets)
            and cell_len(harmless(trace.text[lo : offsets[last + 1][1]])) <= room
        ):
            last += 1
        if last + 1 < len(offsets):
            spaced = (
                at
                for at in range(last, (first + last) // 2, -1)
                if offsets[at][1] < offsets[at + 1][0]
            )
            last = next(spaced, last)
        yield lo, offsets[last][1]
        first = last + 1


def _aligned(
    trace: Trace, span: Span, source: Source, band: tuple[int, int], room: int, colour: str
) -> Text:
    lo, hi = band
    inside = range(
        bisect_left(span.offsets, lo, key=itemgetter(0)),
        bisect_left(span.offsets, hi + 1, key=itemgetter(1)),
    )
    if not inside:  # only a space, which fell between bands
        return Text()
    start, end = source.offsets[inside[0]][0], source.offsets[inside[-1]][1]
    column = cell_len(harmless(trace.text[lo : span.offsets[inside[0]][0]]))
    begins, ends = inside[0] == 0, inside[-1] == len(span.offsets) - 1

    words = ("[" if begins else " ") + one_line(source.sentence[start:end]) + "]" * ends
    before = one_line(source.sentence[max(0, start - 4 * _CONTEXT) : start]).lstrip() * begins
    after = one_line(source.sentence[end : end + 4 * _CONTEXT]).rstrip() * ends
    before = _clipped(before[::-1], min(column, _CONTEXT), reverse=True)
    after = _clipped(after, min(room + 1 - column - cell_len(words), _CONTEXT))
    padding = " " * (column - cell_len(before))
    return Text.assemble(padding, (before, "dim"), (words, colour), (after, "dim"))


def _clipped(text: str, cells: int, reverse: bool = False) -> str:
    """The beginning of a text, in whole words where it has them."""
    step = -1 if reverse else 1
    if cell_len(text[::step]) > cells:
        if cells < 3:
            return ""
        kept = chop_cells(text, cells - 1)[0]
        while cell_len(kept[::step]) >= cells:  # joined characters measure otherwise backwards
            kept = kept[:-1]
        text = (kept[: kept.rindex(" ")] if " " in kept[1:] else kept) + "…"
    return text[::step]


def steps_table(trace: Trace) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in ("context", "token"):
        table.add_column(heading, overflow="fold")
    for heading in ("count", "probability"):
        table.add_column(heading, justify="right")
    table.add_column("first taught by", overflow="fold")
    for step in trace.steps:
        table.add_row(
            Text(harmless(" ".join(map(str, step.context)))),
            Text.assemble((harmless(str(step.token)), "bold"), " (backed off)" * step.backed_off),
            f"{step.count:,}",
            f"{step.probability:.3g}",
            Text(PurePath(place(step.sources[0])).name if step.sources else "never learned", "dim"),
        )
    return table
