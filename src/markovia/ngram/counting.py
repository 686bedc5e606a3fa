"""Count a corpus's transitions, by reading them off its suffix array."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from markovia.common.arrays import Array, zeros
from markovia.common.errors import InputError
from markovia.common.threads import in_parallel
from markovia.corpus.corpus import Corpus
from markovia.corpus.suffix_arrays import sort_suffixes
from markovia.corpus.token_counts import folding, model_ids
from markovia.kernels import suffix_sorting as kernel
from markovia.kernels.types import END, START, UNKNOWN
from markovia.ngram.plain_chain import TransitionCounts
from markovia.ngram.rare_words import RareWords
from markovia.ngram.transitions import TransitionTable

_SLOTS_AT_ONCE = 1 << 15


def joined_stream(corpus: Corpus) -> Array:
    """Concatenate the token ids of all the shards, converted to the whole model's numbering."""
    if len(corpus.shards) == 1:
        return np.asarray(corpus.shards[0].tokens.stream)
    if corpus.tokens + corpus.sentences >= 2**32 - 1:
        raise InputError("Over 4 billion tokens cannot be counted at once. Train on the files.")
    stream = np.zeros(corpus.tokens + corpus.sentences + 1, np.uint32)
    at = 0
    for shard, ids in zip(corpus.shards, model_ids(corpus), strict=True):
        own = stream[at : at + shard.size]
        own[:] = shard.tokens.stream
        kernel.translate(own.data, ids.data)
        at += shard.size - 1
    return stream


def count_transitions(corpus: Corpus, folded: Array | None = None) -> TransitionCounts:
    """Count the chain of a corpus.

    `folded` maps each token's id to itself, or to UNKNOWN if it is rarer than `min_count`. Pass it
    if the corpus is a piece of a larger one, since rarity must be judged in the whole.
    """
    order = corpus.settings.order
    raw = joined_stream(corpus)
    stream = raw
    if corpus.settings.min_count > 1:
        stream = (folding(corpus) if folded is None else folded)[raw]
    if len(corpus.shards) == 1 and stream is raw:
        tokens = corpus.shards[0].tokens
        suffixes, buckets = np.asarray(tokens.suffixes), np.asarray(tokens.buckets)
    else:
        suffixes, buckets = sort_suffixes(stream, len(corpus.vocabulary), order + 1)
    is_plain = len(corpus.parts) == 1 and stream is raw
    table, state_at = _link(stream, suffixes, buckets, order, keeps_positions=not is_plain)
    if is_plain:
        return TransitionCounts(table)

    def weighted_counts(keys: Array, distinct: Array, chosen: Array | None = None) -> Array:
        """Count how often each value of `distinct` occurs in `keys`, weighting each part of a mix.

        `keys` has an entry for each transition of the text. The mask `chosen` picks those to count.
        """
        weights = np.zeros(len(distinct))
        for (lo, hi), scale in _part_ranges(corpus):
            found = keys[lo:hi] if chosen is None else keys[lo:hi][chosen[lo:hi]]
            present, counts = np.unique(found, return_counts=True)
            weights[distinct.searchsorted(present)] += scale * counts
        return weights

    # A key has a state in its high half, and the state or word that follows in its low half.
    before = np.maximum(state_at[:-1], START).astype(np.uint64) << 32
    if len(corpus.parts) > 1:
        edges = table.sources().astype(np.uint64) << 32 | np.asarray(table.targets)
        table = table.reweighted(weighted_counts(before | state_at[1:], edges))
    is_rare = stream[1:] == UNKNOWN
    if not is_rare.any():
        return TransitionCounts(table)
    keys = before | raw[1:]
    distinct = np.unique(keys[is_rare], return_counts=True)[0]
    weights = weighted_counts(keys, distinct, is_rare)
    states, words = (distinct >> 32).astype(np.uint32), distinct.astype(np.uint32)
    return TransitionCounts(table, RareWords(states.data, words.data, weights.data))  # type: ignore[arg-type]


def count_parts(corpus: Corpus) -> list[TransitionTable]:
    """Count the chain of each part of a mix on its own, with the ids of the whole mix."""
    whole, size = folding(corpus)[joined_stream(corpus)], len(corpus.vocabulary)
    streams = (whole[lo : hi + 1] for (lo, hi), _ in _part_ranges(corpus))
    return [count_stream(stream, size, corpus.settings.order) for stream in streams]


def count_stream(stream: Array, size: int, order: int) -> TransitionTable:
    """Count the transitions in a stream of token ids. `size` is the size of the vocabulary."""
    table, _ = _link(stream, *sort_suffixes(stream, size, order + 1), order, keeps_positions=False)
    return table


def _part_ranges(corpus: Corpus) -> list[tuple[tuple[int, int], float]]:
    """For each part, its range of the joined stream, and the weight of one transition in it."""
    sizes = [sum(shard.size - 1 for shard in part.shards) for part in corpus.parts]
    scales = [part.weight * corpus.sentences / part.sentences for part in corpus.parts]
    return list(zip(pairwise(np.cumsum([0, *sizes]).tolist()), scales, strict=True))


def _link(
    stream: Array, suffixes: Array, buckets: Array, order: int, keeps_positions: bool
) -> tuple[TransitionTable, Array]:
    """Build the transition table of a stream of token ids from its suffix array.

    Also return the state reached at each position, or an empty array if not `keeps_positions`.
    """
    sentences = int(buckets[1])
    # Contexts that reach back to START are shorter, and come first.
    passes = [(0, sentences, depth) for depth in range(1, order + 1)]
    cuts = buckets[
        buckets.searchsorted(np.arange(sentences, len(suffixes), _SLOTS_AT_ONCE, dtype=np.uint32))
    ]
    passes += [(lo, hi, order) for lo, hi in pairwise([*cuts.tolist(), len(suffixes)]) if lo < hi]

    def linked(one: tuple[int, int, int]) -> list[Array]:
        lo, hi, depth = one
        arrays = np.split(zeros(6 * (hi - lo)), (hi - lo) * np.arange(2, 6))
        views = (array.data for array in arrays)
        states, edges, places = kernel.link(stream.data, suffixes[lo:hi].data, depth, *views)
        sizes = 2 * states, edges, edges, places, places
        return [array[:size] for array, size in zip(arrays, sizes, strict=True)]

    state_at = zeros(len(stream))
    # Make room for the most that there can be. Pages that are never written take no memory.
    states = zeros(2 * len(stream) + 4)
    targets = zeros(len(stream))
    totals = []
    state, edge = END + 1, 0
    threads = None if len(stream) > 4 * _SLOTS_AT_ONCE else 1
    for rows, ends, counts, places, reached in in_parallel("Counting", linked, passes, threads):
        rows[::2] += np.uint32(edge)
        states[2 * state :][: len(rows)] = rows
        targets[edge:][: len(ends)] = ends
        totals.append(counts.copy())
        kernel.scatter(reached.data, state, places.data, state_at.data)
        state, edge = state + len(rows) // 2, edge + len(ends)
    states[2 * state : 2 * state + 2] = edge, END
    kernel.translate(targets[:edge].data, state_at.data)
    if not keeps_positions:  # Free them before the totals become floats, at the peak of memory.
        state_at = zeros(0)
    joined = np.concatenate(totals, dtype=float)
    return TransitionTable.from_totals(states[: 2 * state + 2], targets[:edge], joined), state_at
