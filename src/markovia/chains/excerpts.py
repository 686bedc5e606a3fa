"""The part of a large chain that is worth showing."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from markovia.chains.chain import Chain
from markovia.common.arrays import Array
from markovia.common.errors import whole_number
from markovia.text.markers import END

MOST_EDGES = 500  # more take Graphviz minutes, and nobody can read them
MOST_STATES = 300


class Excerpt(NamedTuple):
    states: list[int]
    edges: list[tuple[int, int, float]]  # with their probabilities
    focus: list[int]
    note: str  # what is left out, if anything


def _heaviest(weights: Array, among: Array, count: int) -> Array:
    if len(among) > count > 0:
        among = among[weights[among] >= np.partition(weights[among], -count)[-count]]
    return among[np.argsort(-weights[among], kind="stable")[:count]]


def of_edges(chain: Chain, around: Any, most: int) -> Excerpt:
    """The heaviest edges; or those from and to the focus, and then those one step further on."""
    most = whole_number("max_edges", most, 1, MOST_EDGES)
    matrix = chain.weights
    first = 1 if chain.states[0] is END else 0  # END's way back to START goes without saying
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
    odds = chain._probabilities.data[chosen]
    edges = list(zip(sources.tolist(), targets[chosen].tolist(), odds.tolist(), strict=True))
    states = sorted({*focus, *(state for edge in edges for state in edge[:2])})
    if len(edges) == total and len(chain) <= MOST_STATES:
        return Excerpt(list(range(len(chain))), edges, focus, "")
    which = "the heaviest" if around is None else "the nearest"
    note = (
        f"Showing {which} {len(edges):,} of {total:,} transitions, "
        f"and {len(states):,} of {len(chain):,} states."
    )
    return Excerpt(states, edges, focus, note)


def of_states(chain: Chain, around: Any, most: int) -> tuple[list[int], Array, str]:
    """The busiest states, or those nearest the focus; their probabilities; and a note."""
    most = whole_number("max_states", most, 1, MOST_STATES)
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
    return states.tolist(), chain._probabilities[states][:, states].toarray(), note
