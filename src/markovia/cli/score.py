"""`markovia score`, which prints how probable each text is."""

import json
import math
import sys
from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple, get_args

import click

from markovia import FileKind, Model, OptionError, Scores, TextBatch, is_model
from markovia.cli.console import print_lines, print_note, print_rich
from markovia.cli.flags import flags, json_flag
from markovia.cli.model_inputs import READING, Inputs
from markovia.cli.text_inputs import LINE_READING, Texts, takes_texts
from markovia.options import Smoothing, TrainOptions
from markovia.views.records import as_json, score_record, score_rows
from markovia.views.wording import counted

_MOST_SHADED = 2000  # a batch with more lines is printed without colour, unless --steps is given


@click.command()
@click.argument("path", metavar="MODEL")
@takes_texts
@click.option(
    "--smoothing",
    type=click.Choice(get_args(Smoothing)),
    default="kneser-ney",
    help="With none, a text is impossible if any of its steps was never learned.",
)
@click.option("--max-perplexity", type=float, help="Print only the lines up to this, unchanged.")
@click.option("--min-perplexity", type=float, help="Print only the lines from this up, unchanged.")
@click.option("--steps", is_flag=True, help="Explain each token.")
@json_flag
@flags(TrainOptions, into="training")
@flags(*READING, into="reading", hidden=True)
def score(
    path: str,
    smoothing: Smoothing,
    max_perplexity: float | None,
    min_perplexity: float | None,
    steps: bool,
    wants_json: bool,
    training: dict[str, Any],
    reading: dict[str, Any],
    **given: Any,
) -> None:
    """Score each line of some FILEs or of standard input, or a TEXT. Kneser-Ney by default.

    Prints the natural log probability, the perplexity and the line, with tabs between.
    """
    texts = Texts(**given)
    if is_model(path):
        line_reading = {name: reading.pop(name) for name in LINE_READING if name in reading}
    else:  # MODEL is a text file. The options are for it, and only the encoding is for both inputs.
        line_reading = {"encoding": reading.get("encoding")}
    model = Inputs([path], training, reading).model()
    if texts.cluster and (training or FileKind.of(path) not in (FileKind.MODEL, FileKind.COUNTS)):
        raise OptionError("Workers need a saved model. Make one with: markovia train --scoring")
    bounds = None
    if max_perplexity is not None or min_perplexity is not None:
        bounds = min_perplexity or 0, math.inf if max_perplexity is None else max_perplexity
    shades = not wants_json and (steps or (sys.stdout.isatty() and not bounds))
    job = _Job(model, smoothing, bounds, wants_json, steps, shades)

    seen, kept, totals = 0, 0, []
    for result in texts.map("Scoring", job.run, texts.batches(line_reading, job.in_vocabulary)):
        if result.is_to_shade:
            print_rich(job.shaded(result.lines, with_legend=not seen and sys.stdout.isatty()))
        else:
            print_lines(result.lines)
        seen, kept = seen + result.seen, kept + len(result.lines)
        totals.append(result.total)
    if seen != 1 or bounds:
        perplexity = f", perplexity {Scores.joined(totals).perplexity:,.2f}" if seen else ""
        passed = f"; kept {kept:,}" if bounds else ""
        print_note(f"Scored {counted(seen, 'line')}{perplexity}{passed}.")


class _Result(NamedTuple):
    """The outcome of scoring one batch: how many texts it had, their total, and what to print."""

    seen: int
    total: Scores  # the scores of all its texts, summed into one
    lines: list[str]
    is_to_shade: bool = False  # whether the lines are bare texts, still to be shown in colour


class _Job(NamedTuple):
    """How to score and format a batch. It can be pickled, so a cluster's workers can run it."""

    model: Model
    smoothing: Smoothing
    bounds: tuple[float, float] | None  # the least and the most perplexity to keep
    wants_json: bool
    steps: bool
    shades: bool

    def in_vocabulary(self, word: str) -> bool:
        return not any(step.unknown for step in self.model.score(word, self.smoothing).steps)

    def run(self, batch: TextBatch) -> _Result:
        scores = self.model.score_many(batch.texts, self.smoothing, threads=1)
        seen = len(scores)
        total = Scores(scores.log_probs.sum(keepdims=True), scores.sizes.sum(keepdims=True))
        if self.bounds:
            least, most = self.bounds
            keep = (least <= scores.perplexities) & (scores.perplexities <= most)
            lines = list(compress(batch.lines, keep.tolist()))
            batch = batch._replace(lines=lines, texts=list(compress(batch.texts, keep.tolist())))
            scores = Scores(scores.log_probs[keep], scores.sizes[keep])
        if self.shades and (self.steps or len(scores) <= _MOST_SHADED):
            return _Result(seen, total, batch.texts, is_to_shade=True)
        if self.wants_json:
            return _Result(seen, total, list(self._json_lines(batch, scores)))
        if self.bounds:
            return _Result(seen, total, batch.lines)
        return _Result(seen, total, score_rows(scores.log_probs, scores.perplexities, batch.lines))

    def _json_lines(self, batch: TextBatch, scores: Scores) -> Iterator[str]:
        figures = scores.log_probs.tolist(), scores.perplexities.tolist()
        rows = zip(batch.lines, batch.texts, *figures, strict=True)
        for line, text, log_prob, perplexity in rows:
            record = score_record(text, log_prob, perplexity)
            if batch.are_records:
                record["record"] = json.loads(line, strict=False)
            if self.steps:
                record["steps"] = self.model.score(text, self.smoothing).to_dict()["steps"]
            yield as_json(record)

    def shaded(self, texts: list[str], with_legend: bool) -> Iterator[Any]:
        """Yield each text for a terminal, with its words shaded by how surprising they are."""
        from markovia.views import score_text

        if with_legend:
            yield score_text.legend()
        for text in texts:
            record = self.model.score(text, self.smoothing).to_dict()
            yield score_text.shaded(record)
            if self.steps:
                yield from (score_text.steps_table(record), "")
