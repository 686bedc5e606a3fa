"""Learn a corpus and its chain: in memory if the data fits, and otherwise on disk.

`budget.py` decides whether the data fits. The other files are imported only if it does not, or if
a cluster is asked for. Start reading those at `on_disk.py`.
"""

from __future__ import annotations

from markovia.corpus import building
from markovia.corpus.default_order import at_default_order
from markovia.corpus.settings import Settings
from markovia.ngram import counting
from markovia.ngram.contents import ModelContents
from markovia.options import ScaleOptions
from markovia.readers.training_data import Data, texts_or_sequences
from markovia.text import stretches
from markovia.training.budget import Budget


def learn(data: Data, settings: Settings, scale: ScaleOptions) -> ModelContents:
    """Learn the data. A model that is built on disk is already saved in `scale.output`."""
    budget = Budget(scale, settings)
    token = stretches.most_bytes.set(budget.longest_text)  # so that a reader streams a huge file
    try:
        is_text, items = texts_or_sequences(data)
        if not is_text:
            items = (tokens if hasattr(tokens, "__len__") else list(tokens) for tokens in items)
        fits, items = budget.read_ahead(items)
        if fits:
            corpus = at_default_order(building.learn_items(is_text, items, settings))
            return ModelContents(corpus, counts=counting.count_transitions(corpus))
        from markovia.training import on_disk

        settings = building.settings_for(is_text, settings)
        return on_disk.learn(is_text, items, settings, scale, budget.room)
    finally:
        stretches.most_bytes.reset(token)
