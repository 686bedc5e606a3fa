"""Mix models. The mix keeps their text if they all have it, and otherwise only their counts."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise
from pathlib import PurePath

import numpy as np

from markovia.common.errors import InputError, OptionError
from markovia.corpus import editing
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.settings import USUAL_ORDER, Settings
from markovia.corpus.textless import Summary, TextlessCorpus
from markovia.kernels.types import START
from markovia.ngram.contents import ModelContents
from markovia.ngram.plain_chain import TransitionCounts
from markovia.ngram.rows import rows_of, table_of
from markovia.ngram.transitions import TransitionTable
from markovia.text.numbering import unite

_MOST_PARTS = 60  # The constraint for `blend` keeps a bit for each part.


def mix(
    models: Sequence[ModelContents], weights: Sequence[float] | None, names: Sequence[str] | None
) -> ModelContents:
    """Combine models into one, each with its weight and name. This implements `markovia.mix`."""
    weights = [1.0] * len(models) if weights is None else weights
    models = _at_one_order(models)
    corpora = [model.corpus for model in models]
    _check(corpora, weights, names)
    parts = _parts(corpora, weights, names)
    # A mix keeps its order, however its text changes later.
    settings = corpora[0].settings._replace(order_is_default=False)
    if any(corpus.settings.split != settings.split for corpus in corpora):
        settings = settings._replace(split=None)
    models = list(compress(models, weights))  # A model of weight 0 is left out.
    if all(model.corpus.has_text for model in models):
        return ModelContents(Corpus(settings, parts))
    return _mix_counts(models, settings, parts)


def _at_one_order(models: Sequence[ModelContents]) -> list[ModelContents]:
    """Lower each order that is high only because it suits a script to the lowest of the others."""
    lowest = min((model.corpus.settings.order for model in models), default=USUAL_ORDER)
    order = max(lowest, USUAL_ORDER)
    settled = []
    for model in models:
        corpus = model.corpus
        if corpus.settings.order_is_default and corpus.has_text and corpus.settings.order != order:
            lowered = corpus.settings._replace(order=order, order_is_default=False)
            settled.append(ModelContents(corpus.with_settings(lowered)))  # It is counted again.
        else:
            settled.append(model)
    return settled


def _check(corpora: list[Corpus], weights: Sequence[float], names: Sequence[str] | None) -> None:
    if not corpora:
        raise OptionError("There is nothing to mix. Pass at least one model.")
    for option, given in (("weights", weights), ("names", names)):
        if given is not None and len(given) != len(corpora):
            raise OptionError(f"There are {len(corpora)} models but {len(given)} {option}.")
    if not all(hasattr(w, "__float__") and 0 <= w < math.inf for w in weights) or not any(weights):
        raise OptionError(f"Weights must be finite, not negative and not all zero: {weights}.")
    if any(corpus.is_empty for corpus in corpora):
        raise InputError("One of the models has forgotten all its text. Leave it out of the mix.")
    for first, other in pairwise(corpus.settings for corpus in corpora):
        if first.tokenizer.description() != other.tokenizer.description():
            raise OptionError(
                f"Cannot mix unlike tokenizers: one model has {first.tokenizer} tokens and another "
                f"{other.tokenizer}. Train them with the same tokens and lowercase."
            )
        for option in ("order", "min_count", "prune"):
            one, another = getattr(first, option), getattr(other, option)
            if one != another:
                raise OptionError(
                    f"Cannot mix {option} {one} with {option} {another}. "
                    f"Derive one of the models again with the other's {option}."
                )


def _parts(
    corpora: list[Corpus], weights: Sequence[float], names: Sequence[str] | None
) -> list[Part]:
    """List the parts of all the corpora, with unique names and with weights that add up to 1."""
    parts: list[Part] = []
    for number, (corpus, weight) in enumerate(zip(corpora, weights, strict=True)):
        for part in corpus.parts if weight else ():
            name = names[number] if names and len(corpus.parts) == 1 else _name_of(part, number)
            while name in [earlier.name for earlier in parts]:
                name += f"-{number + 1}"
            parts.append(Part(name, float(weight) * part.weight, part.shards))
    if len(parts) > _MOST_PARTS:
        raise OptionError(f"A mix has at most {_MOST_PARTS} parts. Learn some of them together.")
    return editing.as_shares(parts)


def _name_of(part: Part, number: int) -> str:
    """Return the part's name, or else the stem of its only source file, or else `corpus-N`.

    A part with several files is not named after one, since that file may later be forgotten.
    """
    if part.name:
        return part.name
    sources = {one.without_text(n).source for one in part.shards for n in range(one.documents)}
    source, *others = sources or [None]
    return PurePath(str(source)).stem if source and not others else f"corpus-{number + 1}"


def _mix_counts(
    models: Sequence[ModelContents], settings: Settings, parts: list[Part]
) -> ModelContents:
    """Mix models by adding up their transition counts, for when some lack their text.

    Each part's counts are scaled so that its share of all the sentences equals its weight.
    """
    corpora = [model.corpus for model in models]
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
    """Copy a chain, replacing each token id t by ids[t].

    Both vocabularies are sorted, so the states and edges stay in the same order.
    """
    states = np.array(table.states)
    states[1::2] = ids[states[1::2]]
    return TransitionTable(states.data, table.targets, table.totals, table.guide)
