"""A classifier's explanations and evaluations, for the terminal and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.table import Table
from rich.text import Text

from markovia.corpus.sources import Source
from markovia.views.wording import counted, harmless, label, one_line

if TYPE_CHECKING:
    from markovia.classifier.evaluation import Evaluation
    from markovia.classifier.explanation import Explanation

_MOST_COLUMNS = 20


def _passage(source: Source) -> str:
    start, end = source.offsets[0][0], source.offsets[-1][1]
    before, after = source.sentence[max(0, start - 28) : start], source.sentence[end : end + 28]
    return one_line(f"{before}[{source.text}]{after}")


def explanation_table(found: Explanation, top: int) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("weight", justify="right")
    table.add_column(Text(f"{label(found.label)} against {label(found.rival)}"), overflow="fold")
    table.add_column("taught by", overflow="fold")
    shown = [*found.toward[:top], *found.against[:top][::-1]]
    for one in shown:
        example = _passage(one.examples[0]) if one.examples else ""
        weight = Text(f"{one.weight:+.2f}", "green" if one.weight > 0 else "red")
        table.add_row(weight, Text(harmless(one.text), "bold"), Text(example, "dim"))
    rest = found.log_odds - sum(one.weight for one in shown)
    table.add_row(f"{rest:+.2f}", f"the bias and {len(found.evidence) - len(shown):,} more")
    table.add_row(f"{found.log_odds:+.2f}", "log odds in all")
    return table


def explanation_record(found: Explanation, top: int) -> dict[str, Any]:
    evidence: list[dict[str, Any]] = [{"text": e.text, "weight": e.weight} for e in found.evidence]
    for record, one in zip(evidence[: 2 * top], found.evidence, strict=False):
        record["examples"] = list(map(_passage, one.examples))
    return found._asdict() | {"evidence": evidence}


def evaluation_lines(found: Evaluation) -> Iterator[Any]:
    yield f"Tested on {counted(found.tested, 'text')} that it did not learn.\n"
    yield f"accuracy    {found.accuracy:.1%}"
    yield f"baseline    {found.baseline:.1%}  (always the commonest label)"
    yield f"macro-F1    {found.macro_f1:.3f}"
    if found.mean_error is not None:
        yield f"mean error  {found.mean_error:.2f}  (baseline {found.baseline_error:.2f})"
    names = [Text(label(name, 14)) for name in found.labels]
    table = Table("true \\ predicted", box=None, pad_edge=False)
    if len(names) <= _MOST_COLUMNS:
        for name in names:
            table.add_column(name, justify="right", overflow="fold")
        for at, row in enumerate(found.confusion):
            cells = (Text(f"{n:,}", "bold" if to == at else "") for to, n in enumerate(row))
            table.add_row(names[at], *cells)
    else:
        for at, row in enumerate(found.confusion):
            usual = sorted((to for to, n in enumerate(row) if n), key=lambda to: -row[to])[:5]
            table.add_row(names[at], Text(", ".join(f"{names[to]} {row[to]:,}" for to in usual)))
    yield from ("", table, "")
    if found.beats_baseline:
        yield "The classifier beats the baseline."
    else:
        is_ahead = found.accuracy > found.baseline
        yield (
            "The classifier does not beat the baseline"
            + " by more than luck would" * is_ahead
            + "."
        )
