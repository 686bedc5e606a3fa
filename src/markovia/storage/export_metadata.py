"""Write and read the model settings that Markovia adds to its ARPA and JSON exports.

Those formats have no standard place for such settings, so files from other tools have none.
"""

from __future__ import annotations

from typing import Any

from markovia.corpus.corpus import Corpus
from markovia.corpus.settings import Settings
from markovia.text.splitting import SPLITS
from markovia.text.tokenizer_base import Tokenizer


def of(corpus: Corpus) -> dict[str, Any]:
    """The metadata to export: the corpus's settings, and whether it is private."""
    return {
        "tokenizer": corpus.settings.tokenizer.description(),
        "split": corpus.usual_split,
        "splits": dict(corpus.split_counts),
        "language": corpus.settings.language,
        "min_count": corpus.settings.min_count,
        "prune": corpus.settings.prune,
        "private": corpus.is_private,
    }


def splits_in(metadata: dict[str, Any]) -> dict[str, int]:
    """Return how many sentences each split made, as in {"line": 40}, or {} if not stored."""
    counts = dict(metadata.get("splits", {}))
    return {split: int(counts[split]) for split in SPLITS if split in counts}


def settings_in(metadata: dict[str, Any], order: int, tokenizer: Tokenizer) -> Settings:
    """Build `Settings` from an export's metadata, using defaults (split="line") if absent."""
    split = None if len(splits_in(metadata)) > 1 else metadata.get("split", "line")
    min_count, language = metadata.get("min_count", 1), metadata.get("language", "en")
    prune = metadata.get("prune", ())
    return Settings(order, tokenizer, split, min_count, language, prune).checked()
