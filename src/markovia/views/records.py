"""Write plain data as JSON or as rows with tabs, for programs."""

from __future__ import annotations

import json
import math
from typing import Any

from markovia.text.markers import Marker


def as_json(record: object) -> str:
    """Write one line of JSON. The data may also hold dates, and markers such as END."""
    return json.dumps(record, default=_encoded)


def _encoded(value: Any) -> object:
    # A marker becomes an object, so that no token can be mistaken for one.
    return {"marker": value.name} if isinstance(value, Marker) else value.isoformat()


def finite(number: float) -> float | None:
    """Return the number, or None if it is infinite or NaN, which JSON cannot represent."""
    return number if math.isfinite(number) else None


def score_rows(log_probs: Any, perplexities: Any, lines: list[str]) -> list[str]:
    """Prefix each line with its log probability and perplexity (NumPy arrays), using tabs."""
    from markovia.kernels.number_formatting import write_scores

    return write_scores(log_probs.data, perplexities.data, lines)


def score_record(text: str, log_prob: float, perplexity: float) -> dict[str, Any]:
    """Return a text and its score as a dict. Both numbers are None if its probability is 0."""
    return {"text": text, "log_prob": finite(log_prob), "perplexity": finite(perplexity)}
