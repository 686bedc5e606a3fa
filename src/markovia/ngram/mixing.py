"""Mix models: by their text or, where one came without it, by their counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from markovia.common.errors import OptionError
from markovia.corpus import editing
from markovia.corpus.corpus import Corpus
from markovia.corpus.textless import Summary, TextlessCorpus
from markovia.kernels.types import START
from markovia.ngram.contents import ModelContents
from markovia.ngram.plain_chain import TransitionCounts
from markovia.ngram.rows import rows_of, table_of
from markovia.ngram.transitions import TransitionTable
from markovia.text.numbering import unite


def mix(
    models: Sequence[ModelContents], weights: Sequence[float] | None, names: Sequence[str] | None
) -> ModelContents:
    settings, parts = editing.mixed_parts([model.corpus for model in models], weights, names)
    models = [model for n, model in enumerate(models) if weights is None or weights[n]]
    corpora = [model.corpus for model in models]
    if all(corpus.has_text for corpus in corpora):
        return ModelContents(Corpus(settings, parts))
    if not all(model.has_counts for model in models):
        raise OptionError("A model from ARPA has no counts, so it cannot be mixed. Train on text.")
    if settings.min_count > 1:
        raise OptionError("Models without their text can only be mixed if min_count is 1.")
    vocabulary, maps = unite([corpus.vocabulary for corpus in corpora])
    tables = [
        _renumbered(table, ids)
        for model, ids in zip(models, maps, strict=True)
        for table in model.part_tables
    ]
    sentences = [table.visits()[START] for table in tables]
    shares = [
        table.weights() * part.weight * sum(sentences) / own
        for table, part, own in zip(tables, parts, sentences, strict=True)
    ]
    rows = np.concatenate([rows_of(table, settings.order) for table in tables])
    summary = Summary(
        sum(corpus.documents for corpus in corpora),
        sum(corpus.sentences for corpus in corpora),
        sum(corpus.tokens for corpus in corpora),
        max(corpus.longest for corpus in corpora),
        dict(sum((corpus.split_counts for corpus in corpora), Counter())),
        any(corpus.is_private for corpus in corpora),
    )
    counts = TransitionCounts(table_of(rows, np.concatenate(shares)))
    return ModelContents(TextlessCorpus(settings, parts, vocabulary, summary), counts, tables)


def _renumbered(table: TransitionTable, ids: np.typing.NDArray[np.uint32]) -> TransitionTable:
    """Vocabularies are sorted, so the order of states and edges holds."""
    states = np.array(table.states)
    states[1::2] = ids[states[1::2]]
    return TransitionTable(states.data, table.targets, table.totals, table.guide)
