"""The size of what a model has learned."""

from __future__ import annotations

from typing import NamedTuple

from markovia.corpus.corpus import Corpus
from markovia.kernels.types import FIRST_WORD


class Stats(NamedTuple):
    order: int
    tokenizer: str
    documents: int
    sentences: int
    tokens: int
    keys: int  # distinct tokens
    states: int  # distinct contexts
    transitions: int  # distinct steps
    splits: dict[str, int]  # how many sentences each kind of split made
    parts: dict[str, float]  # the shares of a mix


def stats_of(corpus: Corpus, states: int, transitions: int) -> Stats:
    return Stats(
        order=corpus.settings.order,
        tokenizer=str(corpus.settings.tokenizer),
        documents=corpus.documents,
        sentences=corpus.sentences,
        tokens=corpus.tokens,
        keys=len(corpus.vocabulary) - FIRST_WORD,
        states=states,
        transitions=transitions,
        splits=dict(corpus.split_counts),
        parts={part.name: part.weight for part in corpus.parts if part.name},
    )
