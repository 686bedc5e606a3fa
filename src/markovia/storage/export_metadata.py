"""What our exports in other tools' formats note beside the counts, as `Corpus.manner` gives it."""

from __future__ import annotations

from typing import Any

from markovia.corpus.settings import Settings
from markovia.text.splitting import SPLITS
from markovia.text.tokenizers import Tokenizer


def splits_in(metadata: dict[str, Any]) -> dict[str, int]:
    """How many sentences each split made. It is empty if the file does not say."""
    counts = dict(metadata.get("splits", {}))
    return {split: int(counts[split]) for split in SPLITS if split in counts}


def settings_in(metadata: dict[str, Any], order: int, tokenizer: Tokenizer) -> Settings:
    """A file of another tool has no manner. Each of its sentences was a line."""
    split = None if len(splits_in(metadata)) > 1 else metadata.get("split", "line")
    min_count, language = metadata.get("min_count", 1), metadata.get("language", "en")
    return Settings(
        order, tokenizer, split, min_count, language, metadata.get("prune", ())
    ).checked()
