"""Choose the part of a large chain that is worth drawing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from markovia.common.arrays import Array
from markovia.options import DrawOptions
from markovia.text.markers import END
from markovia.validation import parse
from markovia.views.graph import Excerpt
from markovia.views.matrix import Submatrix

if TYPE_CHECKING:
    from markovia.chains.chain import Chain

_MOST_STATES = 300  # a graph of a larger chain leaves out the states that have no edge


def _heaviest(weights: Array, among: Array, count: int) -> Array:
    """Pick the `count` indices in `among` whose weights are largest, heaviest first."""
    if len(among) > count > 0:
        among = among[weights[among] >= np.partition(weights[among], -count)[-count]]
    return among[np.argsort(-weights[among], kind="stable")[:count]]


def for_graph(chain: Chain, around: Any, max_edges: int) -> Excerpt:
    """Choose at most `max_edges` edges to draw, preferring those with the largest weights.

    If the state `around` is given, only edges within two steps of it are considered.
    """
    most = parse(DrawOptions, {"max_edges": max_edges}).max_edges
    matrix = chain.weights
    first = 1 if chain.states[0] is END else 0  # a model's edge from END to START is not drawn
    targets, weights, total = matrix.indices, matrix.data, matrix.nnz - first
    focus = [] if around is None else chain.states.ending_with(around)

    def leaving(states: Any) -> Array:
        runs = [np.arange(matrix.indptr[s], matrix.indptr[s + 1]) for s in states if s >= first]
        return np.concatenate([np.zeros(0, int), *runs])

    if around is None:
        chosen = _heaviest(weights, np.arange(first, matrix.nnz), most)
    else:
        visits = np.array([weights[matrix.indptr[s] : matrix.indptr[s + 1]].sum() for s in focus])
        focus = [focus[at] for at in np.argsort(-visits, kind="stable")[: max(1, most // 8)]]
        entering = first + np.flatnonzero(np.isin(targets[first:], focus))
        chosen = _heaviest(weights, leaving(focus), (most + 1) // 2)
        room = min(most - len(chosen), max(1, most // 4))
        chosen = np.append(chosen, _heaviest(weights, np.setdiff1d(entering, chosen), room))
        further = np.setdiff1d(leaving(np.unique(targets[chosen])), chosen)
        chosen = np.append(chosen, _heaviest(weights, further, min(most - len(chosen), most // 4)))
    chosen = np.sort(chosen)
    sources = matrix.indptr.searchsorted(chosen, "right") - 1
    probabilities = chain._probabilities.data[chosen].tolist()
    edges = list(zip(sources.tolist(), targets[chosen].tolist(), probabilities, strict=True))
    numbers = sorted({*focus, *sources.tolist(), *targets[chosen].tolist()})
    if len(edges) == total and len(chain) <= _MOST_STATES:
        numbers, note = list(range(len(chain))), ""
    else:
        note = (
            f"Showing the {'heaviest' if around is None else 'nearest'} {len(edges):,} of "
            f"{total:,} transitions, and {len(numbers):,} of {len(chain):,} states."
        )
    terminal = {n for n in numbers if matrix.indptr[n] == matrix.indptr[n + 1]}
    return Excerpt({n: chain.states[n] for n in numbers}, edges, focus, terminal, note)


def for_table(chain: Chain, around: Any, max_states: int | None, default: int) -> Submatrix:
    """Choose the states to show in a table or heatmap, and return their transition probabilities.

    If there are more than `max_states` (or `default`, if that is None), this keeps those with the
    most weight going in and out, or else the state `around` and its neighbours.
    """
    most = parse(DrawOptions, {"max_states": max_states}).max_states or default
    states, note = np.arange(len(chain)), ""
    if len(chain) > most:
        traffic = chain.weights.sum(axis=0) + chain.weights.sum(axis=1)
        if around is not None:
            focus = np.zeros(len(chain))
            focus[_heaviest(traffic, np.array(chain.states.ending_with(around)), 3)] = 1
            traffic = np.where(focus, np.inf, focus @ chain.weights + chain.weights @ focus)
        states = _heaviest(traffic, np.flatnonzero(traffic), most)
        which = "busiest" if around is None else "nearest"
        note = f"Showing the {which} {len(states):,} of {len(chain):,} states."
    rows = chain._probabilities[states][:, states].toarray().tolist()
    return Submatrix([chain.states[number] for number in states.tolist()], rows, note)
