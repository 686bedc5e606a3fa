"""Write the model file from the results of `stages.py`, without holding any array whole.

Every array's place in the file is worked out first, so that the workers can write side by side.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64

from markovia.common.arrays import Array
from markovia.common.atomic import replacing, writing
from markovia.common.errors import InputError
from markovia.common.workers import Workers
from markovia.corpus.corpus import own_ids_of
from markovia.corpus.textless import Summary
from markovia.kernels import random_walks
from markovia.kernels.types import END
from markovia.ngram.class_induction import induce
from markovia.ngram.word_classes import ClassTables, WordClasses, has_word_text
from markovia.storage import container, model_file
from markovia.training.stages import Job


def write(
    job: Job, workers: Workers, output: Path, states: int, sizes: Array, counts_only: bool
) -> None:
    """Write the model file `output` from the job's shards and merged chain.

    `states` is the number of states in the chain. `sizes` has a row for each range of states (see
    `stages.py`): its numbers of edges and of rare words. `counts_only` leaves the training text
    out.
    """
    edges, rare = sizes.sum(axis=0).tolist()
    check_size(edges, "transitions")
    shapes = {"chain.states": ("I", 2 * states + 2), "chain.targets": ("I", edges)}
    shapes |= {"chain.totals": ("d", edges), "chain.guide": ("I", edges // 4 + 1)}
    if rare:
        shapes |= {"rare.states": ("I", rare), "rare.tokens": ("I", rare)}
        shapes["rare.weights"] = "d", rare
    corpus = job.whole_corpus()
    shards = corpus.shards
    description = model_file.describe(corpus)
    united = job.load("united")
    if counts_only:
        description |= {"summary": Summary.of(corpus)._asdict()}
        description["parts"][0]["shards"] = []
    elif has_word_text(corpus):
        tables = induce(corpus, job.each_shard())
        job.save("classes", tables._asdict())
        shapes |= {f"classes.{n}": (one.format, len(one)) for n, one in tables._asdict().items()}
        for number, shard in enumerate(shards):
            shapes[f"shard.{number}.shapes"] = "I", len(shard.vocabulary)
    for number, shard in enumerate(() if counts_only else shards):
        arrays = model_file.shard_arrays(number, shard)
        shapes |= {name: (view.format, len(view)) for name, view in arrays.items()}
        if len(shards) > 1:
            shapes[f"shard.{number}.own_ids"] = "I", len(united["traits"])
    if counts_only or len(shards) > 1:
        for name in model_file.VOCABULARY:
            shapes[f"vocabulary.{name}"] = united[name].dtype.char, len(united[name])

    first_edges = (sizes[:, 0].cumsum() - sizes[:, 0]).tolist()
    places = container.places(description, shapes)
    with replacing(output, private=corpus.is_private) as file:
        file.truncate(places[container.SEAL])
        names = sorted(shapes, key=lambda name: -shapes[name][1])
        write_one = partial(_write_array, job, Path(file.name), first_edges)
        checksums = {}
        placed = [(name, places[name]) for name in names]
        for name, checksum in workers.map("Saving", write_one, placed):
            checksums[name] = checksum
            if shapes[name][1] > 1 << 20:
                os.fsync(file.fileno())  # so that the disk catches up while the workers go on
        header, seal = container.header(description, shapes, checksums)
        file.write(header)
        file.seek(places[container.SEAL])
        file.write(seal)


def check_size(count: int, things: str) -> None:
    """Raise an error if there are too many `things` ("states" or "transitions") for 32-bit ids."""
    if count >= 2**32:
        raise InputError(
            f"The chain would have {count:,} {things}, and a model holds 4.2 billion. "
            "Lower the order, or raise min_count."
        )


def _write_array(job: Job, path: Path, firsts: list[int], item: tuple[str, int]) -> tuple[str, str]:
    """Write one array into the model file at `path`, and return its name and checksum.

    `item` is the array's name and its offset in the file. `firsts` is passed on to `_chunks`.
    """
    name, offset = item
    checksum = xxh3_64()
    with writing(path), path.open("r+b") as file:
        file.seek(offset)
        for chunk in _chunks(job, name, firsts):
            checksum.update(chunk)
            file.write(chunk)
    return name, checksum.hexdigest()


def _chunks(job: Job, name: str, firsts: list[int]) -> Iterator[Any]:
    """Yield the model file's array `name` in chunks, so that it is never all in memory.

    `firsts` has, for each range of states, the index of its first edge in the whole chain.
    """
    if name.startswith("vocabulary."):
        yield job.load("united")[name.removeprefix("vocabulary.")]
    elif name.startswith("classes."):
        yield job.load("classes")[name.removeprefix("classes.")]
    elif name.startswith("shard."):
        shard = int(name.split(".")[1])
        if name.endswith(".own_ids"):
            united = job.load("united")
            yield own_ids_of(united[f"ids{shard}"], len(united["traits"]))
        elif name.endswith(".shapes"):
            tables = {field: array.data for field, array in job.load("classes").items()}
            yield WordClasses(ClassTables(**tables)).shapes_of(job.corpus(shard).shards[0])
        else:
            yield model_file.shard_arrays(shard, job.corpus(shard).shards[0])[name]
    else:
        if name == "chain.states":
            yield np.array([0, END], np.uint32)
        for number, first in enumerate(firsts):
            merged, is_last = job.load(f"merged{number}"), number == len(firsts) - 1
            if name == "chain.states":
                states = merged["states"].copy()
                states[::2] += np.uint32(first)
                yield states if is_last else states[:-2]  # The last pair only marks the end.
            else:
                yield _guide(merged, first, is_last) if name == "chain.guide" else merged[name]


def _guide(merged: dict[str, Array], first: int, is_last: bool) -> Array:
    """Compute the part of `chain.guide` for one range of states, whose first edge is edge `first`.

    The guide speeds up drawing an edge, and has an entry for every fourth edge of the whole chain.
    `first` may not be a multiple of four, so the range's arrays are padded at the front.
    """
    pad = first % 4
    states = merged["states"] + np.uint32(pad)
    totals = np.append(np.zeros(pad), merged["chain.totals"])
    guide = np.zeros(len(totals) // 4 + 1, np.uint32)
    random_walks.fill_guide(states.data, totals.data, guide.data)
    return guide[min(pad, 1) : None if is_last else (len(totals) + 3) // 4] + np.uint32(first - pad)
