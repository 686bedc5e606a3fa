"""What our exports in other tools' formats note beside the counts, as `Corpus.manner` gives it."""

from __future__ import annotations

from typing import Any

from markovia.corpus.settings import Settings
from markovia.text.splitting import SPLITS
from markovia.text.tokenizers import Tokenizer


def splits_in(manner: dict[str, Any]) -> dict[str, int]:
    """How many sentences each split made. It is empty if the file does not say."""
    counts = dict(manner.get("splits", {}))
    return {split: int(counts[split]) for split in SPLITS if split in counts}


def settings_in(manner: dict[str, Any], order: int, tokenizer: Tokenizer) -> Settings:
    """A file of another tool has no manner. Each of its sentences was a line."""
    split = None if len(splits_in(manner)) > 1 else manner.get("split", "line")
    min_count, language = manner.get("min_count", 1), manner.get("language", "en")
    return Settings(order, tokenizer, split, min_count, language, manner.get("prune", ())).checked()
