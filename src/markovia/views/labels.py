"""Show a classifier's explanations and evaluations in a terminal."""

from collections.abc import Iterator
from typing import Any

from rich.table import Table
from rich.text import Text

from markovia.views.terminal_table import plain_table
from markovia.views.wording import counted, harmless, label

_MOST_COLUMNS = 20  # a larger confusion matrix is shown as each label's commonest predictions


def explanation_table(explanation: dict[str, Any], shown: list[dict[str, Any]]) -> Table:
    """Return a table of the phrases for and against a label, from `Explanation.to_dict`.

    Each item of evidence in `shown` gets a row. The rest are summed, with the bias, in one more.
    """
    contest = f"{label(explanation['label'])} against {label(explanation['rival'])}"
    table = plain_table(["weight", Text(contest), "taught by"], figures=[0])
    for one in shown:
        weight = Text(f"{one['weight']:+.2f}", "green" if one["weight"] > 0 else "red")
        example = one["examples"][0] if one["examples"] else ""
        table.add_row(weight, Text(harmless(one["text"]), "bold"), Text(example, "dim"))
    rest = explanation["log_odds"] - sum(one["weight"] for one in shown)
    others = len(explanation["evidence"]) - len(shown)
    table.add_row(f"{rest:+.2f}", f"the bias and {others:,} more")
    table.add_row(f"{explanation['log_odds']:+.2f}", "log odds in all")
    return table


def evaluation_lines(result: dict[str, Any]) -> Iterator[str | Table]:
    """Yield the lines and the confusion table that show `Evaluation.to_dict` in a terminal."""
    yield f"Tested on {counted(result['tested'], 'text')} that it did not learn.\n"
    yield f"accuracy    {result['accuracy']:.1%}"
    yield f"baseline    {result['baseline']:.1%}  (always the commonest label)"
    yield f"macro-F1    {result['macro_f1']:.3f}"
    if result["mean_error"] is not None:
        yield f"mean error  {result['mean_error']:.2f}  (baseline {result['baseline_error']:.2f})"
    yield from ("", _confusion_table(result["labels"], result["confusion"]), "")
    if result["beats_baseline"]:
        yield "The classifier beats the baseline."
    elif result["accuracy"] > result["baseline"]:
        yield "The classifier does not beat the baseline by more than luck would."
    else:
        yield "The classifier does not beat the baseline."


def _confusion_table(labels: list[Any], confusion: list[list[int]]) -> Table:
    names = [Text(label(name, 14)) for name in labels]
    columns = names if len(names) <= _MOST_COLUMNS else []
    table = plain_table(["true \\ predicted", *columns], figures=range(1, len(names) + 1))
    for at, row in enumerate(confusion):
        if columns:
            cells = (Text(f"{n:,}", "bold" if to == at else "") for to, n in enumerate(row))
            table.add_row(names[at], *cells)
        else:
            usual = sorted((to for to, n in enumerate(row) if n), key=lambda to: -row[to])[:5]
            table.add_row(names[at], Text(", ".join(f"{names[to]} {row[to]:,}" for to in usual)))
    return table
