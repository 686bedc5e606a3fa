"""The steps from pieces of data to the parts of one chain. Each reads and writes files.

    index    each piece becomes a shard
    unite    the shards' vocabularies become one
    count    each shard's own chain, with its states spelled in the united ids
    rank     for each range of contexts: the shards' states become one numbered list
    rename   each shard's edges get those numbers
    merge    for each range: the shards' edges are added up

An edge needs its target's number, which lies in any range; hence `rank` and `rename`. No step holds
more than a shard or a range, but for the vocabulary. A step may run twice to the same effect.
"""

from __future__ import annotations

import pickle
from bisect import bisect_left
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from markovia.common.arrays import Array
from markovia.common.errors import ModelFileError
from markovia.common.memory import drained
from markovia.corpus import editing, numbering
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.settings import Settings
from markovia.corpus.token_counts import token_counts
from markovia.kernels import random_walks
from markovia.kernels.types import FIRST_WORD, START, UNKNOWN
from markovia.ngram import counting
from markovia.ngram.rows import contexts_of, ranks_of
from markovia.storage import container, model_file

SAMPLE_EVERY = 512  # edges


class Job(NamedTuple):
    settings: Settings
    folder: Path
    shards: list[str]  # their files' names, in order

    def path(self, stage: str, number: object = "") -> Path:
        return self.folder / "merging" / f"{stage}{number}"

    def save(self, stage: str, number: object, arrays: dict[str, Any]) -> None:
        views = {name: np.ravel(array).data for name, array in arrays.items()}
        container.write(self.path(stage, number), {}, views, durable=False)

    def load(self, stage: str, number: object = "") -> dict[str, Array]:
        arrays = container.read_scratch(self.path(stage, number))[1]
        return {name: np.asarray(view) for name, view in arrays.items()}

    def corpus(self, shard: int) -> Corpus:
        stored = container.read_scratch(self.folder / self.shards[shard])
        return model_file.unpack_corpus(*stored).with_settings(self.settings)

    def contexts(self, shard: int) -> Array:
        return self.load("count", shard)["contexts"].reshape(-1, self.settings.order)


def index(job: Job, name: str) -> str | None:
    """Gives the shard's name, unless it has no sentence."""
    path, waiting = job.folder / name, job.path(name)
    with suppress(ModelFileError):
        container.read_scratch(path, check=True)
        return name
    with waiting.open("rb") as file:
        is_text, piece = pickle.load(file)  # our own, in a folder that only we can write
    shards = editing.shards_of(is_text, drained(piece), job.settings)
    if not shards:
        return None
    corpus = Corpus(job.settings, [Part(None, 1.0, shards)])
    container.write(path, *model_file.pack_corpus(corpus), durable=False)
    return name


def unite(job: Job, _: object = None) -> None:
    corpora = list(map(job.corpus, range(len(job.shards))))
    vocabulary, maps = numbering.unite([corpus.vocabulary for corpus in corpora])
    counts = np.zeros(len(vocabulary), np.uint64)
    for corpus, ids in zip(corpora, maps, strict=True):
        counts[ids] += token_counts(corpus).astype(np.uint64)
    is_rare = counts < job.settings.min_count
    is_rare[:FIRST_WORD] = False
    arrays = {name: getattr(vocabulary, name) for name in model_file.VOCABULARY}
    job.save(
        "unite",
        "",
        arrays | {"rare": is_rare.view(np.uint8)} | {str(n): ids for n, ids in enumerate(maps)},
    )


def count(job: Job, shard: int) -> Array:
    """Gives a sample of the edges' contexts, by which the ranges are chosen."""
    united = job.load("unite")
    ids = united[str(shard)]
    folded = np.where(united["rare"][ids], np.uint32(UNKNOWN), np.arange(len(ids), dtype=np.uint32))
    table, rare = counting.derive_chain(job.corpus(shard), folded)
    contexts = ids[contexts_of(table, job.settings.order)[START:]]
    arrays: dict[str, Any] = {
        "contexts": contexts,
        "firsts": np.asarray(table.states)[::2],
        "targets": table.targets,
    }
    arrays["counts"] = table.weights().astype(np.uint32)
    if rare:
        arrays |= {
            "rare": rare.states,
            "words": ids[np.asarray(rare.tokens)],
            "times": np.asarray(rare.weights),
        }
    job.save("count", shard, arrays)
    sampled = np.arange(0, len(table.targets), SAMPLE_EVERY, dtype=np.uint32)
    return contexts[arrays["firsts"].searchsorted(sampled, "right") - 1 - START]


def cut(job: Job, edges: list[tuple[int, ...]], shard: int) -> list[int]:
    """Where each range begins among a shard's states after END, and then their number."""
    contexts = job.contexts(shard)
    return [0, *(bisect_left(contexts, edge, key=tuple) for edge in edges), len(contexts)]


def rank(job: Job, cuts: Array, part: int) -> int:
    """`cuts` has a row for each shard. Gives the range's number of states."""
    runs = [
        job.contexts(shard)[lo:hi].copy() for shard, (lo, hi) in enumerate(cuts[:, part : part + 2])
    ]
    contexts = np.concatenate(runs)
    ranks = ranks_of(contexts).astype(np.uint32)
    labels = np.zeros(int(ranks.max()) + 1, np.uint32)
    labels[ranks] = contexts[:, -1]
    job.save("rank", part, {"ranks": ranks, "labels": labels})
    return len(labels)


def rename(job: Job, cuts: Array, bases: Array, shard: int) -> None:
    """`bases` has each range's first state. An edge becomes its source and target in one number."""
    sizes = np.diff(cuts)
    starts = sizes[:shard].sum(axis=0)
    numbers = np.zeros(cuts[shard, -1] + START, np.uint32)
    for part, (lo, hi) in enumerate(pairwise(cuts[shard] + START)):
        numbers[lo:hi] = job.load("rank", part)["ranks"][starts[part] :][: hi - lo] + np.uint32(
            bases[part]
        )
    own = job.load("count", shard)
    wide = numbers.astype(np.uint64) << 32
    edges = wide.repeat(np.diff(own["firsts"]))
    edges |= numbers[own["targets"]]
    rare = wide[own["rare"]] | own["words"] if "rare" in own else edges[:0]
    job.save(
        "rename",
        shard,
        {
            "edges": edges,
            "counts": own["counts"],
            "rare": rare,
            "times": own.get("times", np.zeros(0)),
        },
    )


def merge(job: Job, bases: Array, part: int) -> tuple[int, int]:
    """Gives the range's numbers of edges and rare words. Targets sort as their tokens do."""
    bounds = bases[part : part + 2].astype(np.uint64) << 32

    def added_up(keys: str, weights: str) -> tuple[Array, Array]:
        runs = []
        for shard in range(len(job.shards)):
            own = job.load("rename", shard)
            lo, hi = own[keys].searchsorted(bounds)
            runs.append((own[keys][lo:hi].copy(), own[weights][lo:hi].copy()))
        every, counts = map(np.concatenate, zip(*runs, strict=True))
        order = every.argsort(kind="stable")
        every = every[order]
        is_last = np.append(every[1:] != every[:-1], True)[: len(every)]
        return every[is_last], np.diff(counts[order].cumsum(dtype=float)[is_last], prepend=0)

    edges, totals = added_up("edges", "counts")
    sources = (edges >> 32).astype(np.uint32)
    states = np.zeros((bases[part + 1] - bases[part] + 1, 2), np.uint32)
    states[1:, 0] = np.flatnonzero(np.append(sources[1:] != sources[:-1], True)) + 1
    states[:-1, 1] = job.load("rank", part)["labels"]
    random_walks.accumulate(states.ravel().data, totals.data)
    rare, times = (
        added_up("rare", "times") if job.settings.min_count > 1 else (edges[:0], totals[:0])
    )
    arrays = {"states": states, "targets": edges.astype(np.uint32), "totals": totals}
    arrays |= {
        "rare.states": (rare >> 32).astype(np.uint32),
        "rare.tokens": rare.astype(np.uint32),
        "rare.weights": times,
    }
    job.save("merge", part, arrays)
    return len(edges), len(rare)
