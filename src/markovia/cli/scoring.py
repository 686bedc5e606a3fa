"""`markovia score`."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterator
from itertools import compress
from typing import TYPE_CHECKING, Any

import click

from markovia import Scores
from markovia.cli import lines, models
from markovia.cli.console import emit, note, show
from markovia.scoring.results import perplexity_of
from markovia.views.plain import counted
from markovia.views.records import as_json, score_record
from markovia.work import in_parallel

if TYPE_CHECKING:
    from markovia.scoring.scores import Scoring

_MOST_SHADED = 2000  # lines of a batch; more would only scroll past


@click.command()
@click.argument("model")
@lines.inputs_argument
@lines.text_option
@lines.field_option
@models.smoothing_option
@click.option("--max-perplexity", type=float, help="Print only the lines up to this, unchanged.")
@click.option("--min-perplexity", type=float, help="Print only the lines from this up, unchanged.")
@click.option("--steps", is_flag=True, help="Explain each token.")
@click.option("--json", "wants_json", is_flag=True, help="One JSON object a line.")
@models.learning_options
def score(
    model: str,
    inputs: tuple[str, ...],
    text: tuple[str, ...],
    field: str | None,
    smoothing: str | None,
    max_perplexity: float | None,
    min_perplexity: float | None,
    steps: bool,
    wants_json: bool,
    learning: dict[str, Any],
) -> None:
    """Score each line of some FILEs or of standard input, or a TEXT. Kneser-Ney by default.

    Prints the natural log probability, the perplexity and the line, with tabs between.
    """
    reading = lines.reading_options(model, learning)
    scoring = models.open_model([model], learning)._layers.scoring(smoothing or "kneser-ney")
    filters = max_perplexity is not None or min_perplexity is not None
    least, most = min_perplexity or 0, math.inf if max_perplexity is None else max_perplexity
    shades = steps or (sys.stdout.isatty() and not filters)
    seen = kept = size = 0
    log_prob = 0.0
    batches = lines.batches(inputs, text, field, reading)
    threads = 1 if sys.stdin.isatty() and not inputs else None  # answer each typed line at once
    for batch, scores in in_parallel(
        "Scoring", lambda batch: (batch, scoring.batch(batch.texts)), batches, threads
    ):
        seen += len(scores)
        size += int(scores.sizes.sum())
        log_prob += float(scores.log_probs.sum())
        if filters:
            keep = (least <= scores.perplexities) & (scores.perplexities <= most)
            chosen = list(compress(batch.lines, keep))
            texts = chosen if batch.texts is batch.lines else list(compress(batch.texts, keep))
            batch = batch._replace(lines=chosen, texts=texts)
            scores = Scores(scores.log_probs[keep], scores.sizes[keep])
            kept += len(chosen)
        if wants_json:
            emit(_records(batch, scores, scoring if steps else None))
        elif steps or (shades and len(scores) <= _MOST_SHADED):
            show(_shaded(batch, scoring, steps, first=seen == len(scores)))
        else:
            emit(batch.lines if filters else _rows(batch, scores))
    if seen != 1 or filters:
        perplexity = f", perplexity {perplexity_of(log_prob, size):,.2f}" if size else ""
        note(f"Scored {counted(seen, 'line')}{perplexity}" + f"; kept {kept:,}" * filters + ".")


def _rows(batch: lines.Batch, scores: Scores) -> Iterator[str]:
    figures = zip(scores.log_probs.tolist(), scores.perplexities.tolist(), batch.lines, strict=True)
    return map("%.4f\t%.2f\t%s".__mod__, figures)


def _records(batch: lines.Batch, scores: Scores, explaining: Scoring | None) -> Iterator[str]:
    figures = scores.log_probs.tolist(), scores.perplexities.tolist()
    for line, text, log_prob, perplexity in zip(batch.lines, batch.texts, *figures, strict=True):
        record = score_record(text, log_prob, perplexity)
        if batch.are_records:
            record["record"] = json.loads(line)
        if explaining:
            record["steps"] = [step._asdict() for step in explaining.score(text).steps]
        yield as_json(record)


def _shaded(batch: lines.Batch, scoring: Scoring, steps: bool, first: bool) -> Iterator[Any]:
    from markovia.views import score_text

    if first and sys.stdout.isatty():
        yield score_text.legend()
    for one in map(scoring.score, batch.texts):
        yield score_text.shaded(one)
        if steps:
            yield from (score_text.steps_table(one), "")


COMMANDS = (score,)
