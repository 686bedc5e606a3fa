"""Convert a chain to and from rows of token ids, a form that is easy to merge and export.

A row is one edge: its context, padded with START, and then its token. At order 2, "a b" gives

    START START a
    START a     b
    a     b     END
"""

from __future__ import annotations

import numpy as np

from markovia.common.arrays import Array
from markovia.kernels.types import END, START
from markovia.ngram.transitions import TransitionTable


def contexts_of(table: TransitionTable, order: int) -> Array:
    """A row for each state, with the ids of its context."""
    labels, parents = table.labels(), np.asarray(table.parents)
    contexts = np.empty((len(table), order), np.uint32)
    states = np.arange(len(table))
    for column in reversed(range(order)):
        contexts[:, column], states = labels[states], parents[states]
    return contexts


def rows_of(table: TransitionTable, order: int) -> Array:
    tokens = table.labels()[np.asarray(table.targets)]
    return np.column_stack([contexts_of(table, order)[table.sources()], tokens])


def ranks_of(rows: Array) -> Array:
    """Return each row's rank among the distinct rows: [[5, 1], [2, 9], [5, 1]] gives [1, 0, 1]."""
    ranks = rows[:, 0]
    for column in rows.T[1:] if rows.shape[1] > 1 else rows.T:
        keys = ranks.astype(np.uint64) << 32 | column
        order = keys.argsort(kind="stable")  # This kind is quick on runs that are sorted already.
        keys, ranks = keys[order], np.zeros(len(rows), np.int64)
        ranks[order[1:]] = (keys[1:] != keys[:-1]).cumsum()
    return ranks


def table_of(rows: Array, weights: Array) -> TransitionTable:
    """Make a chain from rows and their weights. The weights of equal rows are added up.

    Raises ValueError unless every state has a way in and a way out.
    """
    continues = rows[:, -1] != END
    opening = np.full((1, rows.shape[1] - 1), START, np.uint32)
    # Each edge's context, then the context that it leads to unless it ends, and then START's.
    contexts = np.concatenate([rows[:, :-1], rows[continues, 1:], opening])
    states = ranks_of(contexts) + START
    sources, targets = states[: len(rows)], np.zeros(len(rows), np.int64)
    targets[continues] = states[len(rows) : -1]
    labels = np.zeros(states.max() + 1, np.uint32)
    labels[states] = contexts[:, -1]
    left, entered = (np.bincount(ends, minlength=len(labels)) for ends in (sources, targets))
    is_linked = left[START:].all() and entered[START + 1 :].all()
    if not is_linked or states[-1] != START or entered[START]:
        raise ValueError("some state has no way in or no way out")
    _, first, edges = np.unique(sources << 32 | rows[:, -1], return_index=True, return_inverse=True)
    return TransitionTable.from_edges(
        labels, sources[first], targets[first], np.bincount(edges, weights)
    )
