"""The steps that turn pieces of data into shards and one chain. Each reads and writes files.

A piece is a batch of the input, and a shard is that batch tokenized and indexed. A context is the
`order` tokens that make up a state. The sorted contexts are divided into ranges, each of which is
small enough to merge in memory.

    step                for each  does
    index_piece         piece     makes a shard
    unite_vocabularies            merges the shards' vocabularies into one
    count_edges         shard     counts the shard's transitions, and lists its states' contexts
    find_cuts           shard     finds where each range begins among the shard's states
    number_states       range     gives every shard's states their numbers in the whole chain
    renumber_edges      shard     puts those numbers into the shard's edges
    merge_edges         range     adds up the edges of all the shards

An edge's target may lie in any range, so all states are numbered before any edges are merged.
Besides the vocabulary, no step holds more than one shard or one range. A step may safely run twice.
"""

from __future__ import annotations

import pickle
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from markovia.common.arrays import Array
from markovia.common.errors import ModelFileError
from markovia.common.memory import drained
from markovia.corpus import building
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.settings import Settings
from markovia.corpus.shard import Shard
from markovia.corpus.token_counts import token_counts
from markovia.kernels import random_walks
from markovia.kernels.types import FIRST_WORD, START, UNKNOWN
from markovia.ngram import counting
from markovia.ngram.rare_words import RareWords
from markovia.ngram.rows import contexts_of, ranks_of
from markovia.storage import container, model_file
from markovia.text import numbering

SAMPLE_EVERY = 512  # edges
_NO_IDS = memoryview(b"").cast("I")
_NO_RARE_WORDS = RareWords(_NO_IDS, _NO_IDS, memoryview(b"").cast("d"))


class Job(NamedTuple):
    """One run of training on disk, and the files through which its steps pass their results."""

    settings: Settings
    folder: Path  # It holds the shards, which an interrupted run leaves behind.
    shards: list[str]  # the names of their files, in order

    @property
    def scratch(self) -> Path:
        """The folder for all other files, which is always removed at the end."""
        return self.folder / "merging"

    def save(self, name: str, arrays: dict[str, Any]) -> None:
        views = {key: np.ravel(array).data for key, array in arrays.items()}
        container.write(self.scratch / name, {}, views, durable=False)

    def load(self, name: str) -> dict[str, Array]:
        _, arrays = container.read_scratch(self.scratch / name)
        return {key: np.asarray(view) for key, view in arrays.items()}

    def delete(self, prefix: str) -> None:
        for path in self.scratch.glob(f"{prefix}*"):
            path.unlink()

    def each_shard(self) -> Iterator[Shard]:
        """Open the shards in turn. What is read of one takes memory until it is dropped."""
        return (self.corpus(number).shards[0] for number in range(len(self.shards)))

    def whole_corpus(self) -> Corpus:
        """All the shards as one corpus, for its sizes. Their files are mapped, not read."""
        return Corpus(self.settings, [Part(None, 1.0, tuple(self.each_shard()))])

    def corpus(self, shard: int) -> Corpus:
        """Load the shard with this number as a `Corpus` that has no other shard."""
        stored = container.read_scratch(self.folder / self.shards[shard])
        return model_file.unpack_corpus(*stored).with_settings(self.settings)

    def contexts(self, shard: int) -> Array:
        """Return the contexts of a shard's states, except END, as sorted rows of token ids.

        The ids are those of the merged vocabulary.
        """
        return self.load(f"counted{shard}")["contexts"].reshape(-1, self.settings.order)


def index_piece(job: Job, name: str) -> str | None:
    """Build and save a shard from the piece of data in the scratch file `name`.

    Return `name`, which the shard's file also has, or None if the piece has no sentences.
    """
    with suppress(ModelFileError):  # An earlier run may have finished this shard.
        container.read_scratch(job.folder / name, check=True)
        return name
    with (job.scratch / name).open("rb") as file:
        is_text, piece = pickle.load(file)  # We wrote it, in a folder that only we can write to.
    shards = building.shards_of(is_text, drained(piece), job.settings)
    if not shards:
        return None
    corpus = Corpus(job.settings, [Part(None, 1.0, shards)])
    container.write(job.folder / name, *model_file.pack_corpus(corpus), durable=False)
    return name


def unite_vocabularies(job: Job, _: object = None) -> None:
    """Merge the shards' vocabularies, and save the result in the scratch file "united".

    The file also flags the tokens rarer than `min_count`, and maps each shard's ids to the new
    ones.
    """
    corpora = list(map(job.corpus, range(len(job.shards))))
    vocabulary, maps = numbering.unite([corpus.vocabulary for corpus in corpora])
    counts = np.zeros(len(vocabulary), np.uint64)
    for corpus, ids in zip(corpora, maps, strict=True):
        counts[ids] += token_counts(corpus).astype(np.uint64)
    is_rare = counts < job.settings.min_count
    is_rare[:FIRST_WORD] = False
    arrays = {name: getattr(vocabulary, name) for name in model_file.VOCABULARY}
    arrays |= {f"ids{shard}": ids for shard, ids in enumerate(maps)}
    job.save("united", arrays | {"is_rare": is_rare.view(np.uint8)})


def count_edges(job: Job, shard: int) -> Array:
    """Count one shard's transitions, and save them in a scratch file.

    Return the context of every `SAMPLE_EVERY`th edge. The caller uses that sample to divide the
    states into ranges with about equally many edges.
    """
    united = job.load("united")
    ids = united[f"ids{shard}"]
    own_ids = np.arange(len(ids), dtype=np.uint32)
    own_ids[united["is_rare"][ids] == 1] = UNKNOWN
    table, rare = counting.count_transitions(job.corpus(shard), own_ids)
    rare = rare or _NO_RARE_WORDS
    contexts = ids[contexts_of(table, job.settings.order)[START:]]
    firsts = np.asarray(table.states)[::2]
    arrays = {
        "contexts": contexts,
        "firsts": firsts,
        "targets": table.targets,
        "counts": table.weights().astype(np.uint32),
        "rare_states": rare.states,
        "rare_tokens": ids[np.asarray(rare.tokens)],
        "rare_counts": rare.weights,
    }
    job.save(f"counted{shard}", arrays)
    sampled = np.arange(0, len(table.targets), SAMPLE_EVERY, dtype=np.uint32)
    return contexts[firsts.searchsorted(sampled, "right") - 1 - START]


def find_cuts(job: Job, borders: list[tuple[int, ...]], shard: int) -> list[int]:
    """Return the indexes at which `borders` divide the shard's sorted contexts into ranges.

    `borders` has the first context of every range but the first. The result begins with 0, and ends
    with the number of contexts.
    """
    contexts = job.contexts(shard)
    return [0, *(bisect_left(contexts, border, key=tuple) for border in borders), len(contexts)]


def number_states(job: Job, cuts: Array, number: int) -> int:
    """Give ids from 0 to the distinct contexts in range `number`, save them, and return the count.

    `cuts` has the result of `find_cuts` for each shard.
    """
    spans = enumerate(cuts[:, number : number + 2])
    contexts = np.concatenate([job.contexts(shard)[lo:hi].copy() for shard, (lo, hi) in spans])
    ranks = ranks_of(contexts).astype(np.uint32)
    labels = np.zeros(int(ranks.max()) + 1, np.uint32)
    labels[ranks] = contexts[:, -1]
    job.save(f"numbered{number}", {"ranks": ranks, "labels": labels})
    return len(labels)


def renumber_edges(job: Job, cuts: Array, bases: Array, shard: int) -> None:
    """Convert a shard's edges from its own state numbers to the whole chain's, and save them.

    An edge is saved as `source << 32 | target`, and a rare word as `state << 32 | token`. `cuts`
    has the result of `find_cuts` for each shard, and `bases` has the first state of each range.
    """
    starts = np.diff(cuts)[:shard].sum(axis=0)  # A range's ranks are stored shard by shard.
    states = np.zeros(cuts[shard, -1] + START, np.uint32)
    for number, (lo, hi) in enumerate(pairwise(cuts[shard] + START)):
        ranks = job.load(f"numbered{number}")["ranks"][starts[number] :]
        states[lo:hi] = ranks[: hi - lo] + np.uint32(bases[number])
    counted = job.load(f"counted{shard}")
    sources = states.astype(np.uint64) << 32
    edges = sources.repeat(np.diff(counted["firsts"]))
    edges |= states[counted["targets"]]
    rare = sources[counted["rare_states"]] | counted["rare_tokens"]
    counts = {name: counted[name] for name in ("counts", "rare_counts")}
    job.save(f"renumbered{shard}", {"edges": edges, "rare": rare} | counts)


def merge_edges(job: Job, bases: Array, number: int) -> tuple[int, int]:
    """Add up all the shards' edge counts for the states in range `number`, and save the result.

    Return the range's numbers of edges and of rare words. `bases` has each range's first state.

    Sorting a state's edges by target also sorts them by token, as the file format requires.
    """
    bounds = bases[number : number + 2].astype(np.uint64) << 32

    def added_up(keys_name: str, counts_name: str) -> tuple[Array, Array]:
        """The distinct keys that any shard has in this range, and the total count of each."""
        runs = []
        for shard in range(len(job.shards)):
            arrays = job.load(f"renumbered{shard}")
            lo, hi = arrays[keys_name].searchsorted(bounds)
            runs.append((arrays[keys_name][lo:hi].copy(), arrays[counts_name][lo:hi].copy()))
        keys, counts = map(np.concatenate, zip(*runs, strict=True))
        order = keys.argsort(kind="stable")
        keys = keys[order]
        is_last = np.append(keys[1:] != keys[:-1], True)[: len(keys)]
        return keys[is_last], np.diff(counts[order].cumsum(dtype=float)[is_last], prepend=0)

    edges, totals = added_up("edges", "counts")
    sources = (edges >> 32).astype(np.uint32)
    states = np.zeros((bases[number + 1] - bases[number] + 1, 2), np.uint32)
    states[1:, 0] = np.flatnonzero(np.append(sources[1:] != sources[:-1], True)) + 1
    states[:-1, 1] = job.load(f"numbered{number}")["labels"]
    random_walks.accumulate(states.ravel().data, totals.data)
    arrays = {"states": states, "chain.targets": edges.astype(np.uint32), "chain.totals": totals}
    if job.settings.min_count > 1:
        rare, arrays["rare.weights"] = added_up("rare", "rare_counts")
        arrays["rare.states"] = (rare >> 32).astype(np.uint32)
        arrays["rare.tokens"] = rare.astype(np.uint32)
    job.save(f"merged{number}", arrays)
    return len(edges), len(arrays.get("rare.tokens", ()))
