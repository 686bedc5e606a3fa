"""Build a chain that tracks the length so far, so that every walk reaches a minimum length.

The new chain has a layer for each length so far, and each layer is a copy of all the states. The
last layer, at the limit, is the original chain. An edge is weighted by the probability of reaching
the limit from where it leads, so walks keep the distribution that they have given the limit.
"""

from __future__ import annotations

import numpy as np

from markovia.generation.request import Limits
from markovia.kernels.types import END, FIRST_WORD, GLUE_LEFT, GLUE_RIGHT, START
from markovia.ngram.transitions import TransitionTable
from markovia.text.vocabulary import Vocabulary

_MOST_EDGES = 4_000_000
_MOST_LAYERS = 10_000


def unrolled_by_length(
    table: TransitionTable, vocabulary: Vocabulary, limits: Limits
) -> TransitionTable | None:
    """Return a version of the chain whose walks all reach the minimum length in `limits`.

    Return None if it would be too large, or if no walk is long enough.
    """
    least = limits.min_tokens or limits.min_chars
    if least > _MOST_LAYERS or len(table.targets) * (least + 1) > _MOST_EDGES:
        return None
    sources, targets, labels = table.sources(), np.asarray(table.targets), table.labels()
    left, right = labels[sources], labels[targets]
    sizes = (right >= FIRST_WORD).astype(int)
    if not limits.min_tokens:
        traits = np.asarray(vocabulary.traits)
        spaced = (left != START) & (traits[left] & GLUE_RIGHT | traits[right] & GLUE_LEFT == 0)
        sizes *= np.array(list(map(len, vocabulary.spellings)))[right] + spaced

    # In logarithms, as the odds of a long walk underflow.
    reach = np.full((least + 1, len(table)), -np.inf)
    reach[least] = 0
    firsts = table.firsts()[START:-1]
    layers = np.minimum(np.arange(least + 1)[:, None] + sizes, least)
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = np.log(table.weights() / table.visits()[sources])
        for layer in reversed(range(least)):
            for _ in range(2):  # the first pass settles the UNKNOWN states, which add no length
                onward = odds + reach[layers[layer], targets]
                reach[layer, START:] = np.logaddexp.reduceat(onward, firsts)
        weights = np.nan_to_num(np.exp(odds + reach[layers, targets] - reach[:, sources]))
    if reach[0, START] == -np.inf:
        return None
    copies = np.arange(least + 1)[:, None] * len(table)
    onto = np.where(targets == END, END, layers * len(table) + targets)
    return TransitionTable.from_edges(
        np.tile(labels, least + 1), (copies + sources).ravel(), onto.ravel(), weights.ravel()
    )
