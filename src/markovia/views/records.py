"""Results as JSON, for programs."""

from __future__ import annotations

import json
import math
from typing import Any

from markovia.corpus.sources import Source
from markovia.corpus.tracing import Trace
from markovia.text.markers import Marker


def as_json(record: object) -> str:
    return json.dumps(record, default=_encoded)


def _encoded(value: Any) -> object:
    # An object, so that no token can be mistaken for a marker.
    return {"marker": value.name} if isinstance(value, Marker) else value.isoformat()


def score_record(text: str, log_prob: float, perplexity: float) -> dict[str, Any]:
    """JSON has no infinity, so an impossible text has nulls."""
    figures = {"log_prob": log_prob, "perplexity": perplexity}
    return {"text": text} | {name: n if math.isfinite(n) else None for name, n in figures.items()}


def trace_record(trace: Trace, most_sources: int) -> dict[str, Any]:
    return {
        "text": trace.text,
        "spans": [
            {
                "text": span.text,
                "start": span.start,
                "end": span.end,
                "count": span.count,
                "corpora": span.corpora,
                "sources": list(map(_source_record, span.sources[:most_sources])),
            }
            for span in trace.spans
        ],
        "steps": [
            step._asdict() | {"sources": list(map(_source_record, step.sources[:most_sources]))}
            for step in trace.steps
        ],
    }


def _source_record(source: Source) -> dict[str, Any]:
    details = source.details
    return {
        "text": source.text,
        "corpus": source.corpus,
        "line": source.line,
        "start": source.start,
        "end": source.end,
        **{field: getattr(details, field) for field in ("id", "source", "url", "author", "date")},
    }
