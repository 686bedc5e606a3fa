"""`markovia score`."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterator
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from markovia import Model, OptionError, Scores
from markovia.cli import model_inputs, text_inputs
from markovia.cli.console import print_lines, print_note, print_rich
from markovia.ngram.scores import perplexity_of
from markovia.views.records import as_json, score_record
from markovia.views.wording import counted

if TYPE_CHECKING:
    from markovia.ngram.scoring import Scoring

_MOST_SHADED = 2000  # lines of a batch; more would only scroll past


@click.command()
@click.argument("model")
@text_inputs.inputs_argument
@text_inputs.text_option
@text_inputs.field_option
@model_inputs.smoothing_option
@click.option("--max-perplexity", type=float, help="Print only the lines up to this, unchanged.")
@click.option("--min-perplexity", type=float, help="Print only the lines from this up, unchanged.")
@click.option("--steps", is_flag=True, help="Explain each token.")
@click.option("--json", "wants_json", is_flag=True, help="One JSON object a line.")
@model_inputs.cluster_option
@model_inputs.learning_options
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
    cluster: str | None,
    learning: dict[str, Any],
) -> None:
    """Score each line of some FILEs or of standard input, or a TEXT. Kneser-Ney by default.

    Prints the natural log probability, the perplexity and the line, with tabs between.
    """
    reading = text_inputs.reading_options(model, learning)
    opened, smoothing = model_inputs.open_model([model], learning), smoothing or "kneser-ney"
    if cluster and not opened._contents.origin:
        raise OptionError("Workers need a saved model. Make one with: markovia train --scoring")
    bounds = None
    if max_perplexity is not None or min_perplexity is not None:
        bounds = min_perplexity or 0, math.inf if max_perplexity is None else max_perplexity
    shades = not wants_json and (steps or (sys.stdout.isatty() and not bounds))
    job = _Job(opened, smoothing, bounds, wants_json, steps, shades)
    seen = kept = size = 0
    log_prob = 0.0
    batches = text_inputs.batches(inputs, text, field, reading, opened._corpus.vocabulary)
    for done in text_inputs.each("Scoring", job.run, batches, cluster, not inputs):
        if done.to_shade is None:
            print_lines(done.lines)
        else:
            print_rich(_shaded(done.to_shade, opened._contents.scoring(smoothing), steps, not seen))
        seen, kept = seen + done.seen, kept + done.kept
        size, log_prob = size + done.size, log_prob + done.log_prob
    if seen != 1 or bounds:
        perplexity = f", perplexity {perplexity_of(log_prob, size):,.2f}" if size else ""
        passed = f"; kept {kept:,}" if bounds else ""
        print_note(f"Scored {counted(seen, 'line')}{perplexity}{passed}.")


class _Done(NamedTuple):
    seen: int
    kept: int
    size: int
    log_prob: float
    lines: list[str]
    to_shade: list[str] | None


class _Job(NamedTuple):
    """All the work on a batch but the printing, so that another process can do it."""

    model: Model
    smoothing: str
    bounds: tuple[float, float] | None
    wants_json: bool
    steps: bool
    shades: bool

    def run(self, batch: text_inputs.TextBatch) -> _Done:
        scoring = self.model._contents.scoring(self.smoothing)
        every = scores = scoring.batch(batch.texts)
        if self.bounds:
            keep = (self.bounds[0] <= every.perplexities) & (every.perplexities <= self.bounds[1])
            chosen, texts = (list(compress(each, keep.tolist())) for each in batch[:2])
            batch = batch._replace(lines=chosen, texts=texts)
            scores = Scores(every.log_probs[keep], every.sizes[keep])
        totals = len(every), len(scores), int(every.sizes.sum()), float(every.log_probs.sum())
        if self.shades and (self.steps or len(scores) <= _MOST_SHADED):
            return _Done(*totals, [], batch.texts)
        if self.wants_json:
            return _Done(
                *totals, list(_records(batch, scores, scoring if self.steps else None)), None
            )
        return _Done(*totals, batch.lines if self.bounds else _rows(batch, scores), None)


def _rows(batch: text_inputs.TextBatch, scores: Scores) -> list[str]:
    from markovia.kernels.number_formatting import write_scores

    return write_scores(scores.log_probs.data, scores.perplexities.data, batch.lines)


def _records(
    batch: text_inputs.TextBatch, scores: Scores, explaining: Scoring | None
) -> Iterator[str]:
    figures = scores.log_probs.tolist(), scores.perplexities.tolist()
    for line, text, log_prob, perplexity in zip(batch.lines, batch.texts, *figures, strict=True):
        record = score_record(text, log_prob, perplexity)
        if batch.are_records:
            record["record"] = json.loads(line, strict=False)
        if explaining:
            record["steps"] = explaining.score(text).to_dict()["steps"]
        yield as_json(record)


def _shaded(texts: list[str], scoring: Scoring, steps: bool, first: bool) -> Iterator[Any]:
    from markovia.views import score_text

    if first and sys.stdout.isatty():
        yield score_text.legend()
    for one in (scoring.score(text).to_dict() for text in texts):
        yield score_text.shaded(one)
        if steps:
            yield from (score_text.steps_table(one), "")


COMMANDS = (score,)
