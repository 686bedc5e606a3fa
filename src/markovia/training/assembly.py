"""Write the model file from the stages' files: each array by one worker, a piece at a time."""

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
from markovia.corpus.corpus import Corpus, Part, own_ids_of
from markovia.corpus.textless import Summary
from markovia.kernels import random_walks
from markovia.kernels.types import END
from markovia.storage import container, model_file
from markovia.training.stages import Job


def write(
    job: Job, workers: Workers, output: Path, states: int, sizes: Array, counts_only: bool
) -> None:
    """`sizes` has each range's numbers of edges and of rare words."""
    edges, rare = sizes.sum(axis=0).tolist()
    check_size(edges, "transitions")
    shapes = {"chain.states": ("I", 2 * states + 2), "chain.targets": ("I", edges)}
    shapes |= {"chain.totals": ("d", edges), "chain.guide": ("I", edges // 4 + 1)}
    if rare:
        shapes |= {
            "rare.states": ("I", rare),
            "rare.tokens": ("I", rare),
            "rare.weights": ("d", rare),
        }
    shards = tuple(job.corpus(number).shards[0] for number in range(len(job.shards)))
    corpus = Corpus(job.settings, [Part(None, 1.0, shards)])
    description = model_file.describe(corpus)
    united = job.load("unite")
    if counts_only:
        description |= {"summary": Summary.of(corpus)._asdict()}
        description["parts"][0]["shards"] = []
    for number, shard in enumerate(() if counts_only else shards):
        arrays = model_file.shard_arrays(number, shard)
        shapes |= {name: (view.format, len(view)) for name, view in arrays.items()}
        if len(shards) > 1:
            shapes[f"shard.{number}.own_ids"] = "I", len(united["traits"])
    if counts_only or len(shards) > 1:
        shapes |= {
            f"vocabulary.{n}": (united[n].dtype.char, len(united[n])) for n in model_file.VOCABULARY
        }

    places = container.places(description, shapes)
    with replacing(output, private=corpus.is_private) as file:
        file.truncate(places[container.SEAL])
        names = sorted(shapes, key=lambda name: -shapes[name][1])
        write_one = partial(_write_array, job, Path(file.name), sizes[:, 0].cumsum() - sizes[:, 0])
        checksums = {}
        written = workers.map("Saving", write_one, [(name, places[name]) for name in names])
        for name, checksum in zip(names, written, strict=True):
            checksums[name] = checksum
            if shapes[name][1] > 1 << 20:
                os.fsync(file.fileno())  # so that the disk works while the workers do
        header, seal = container.header(description, shapes, checksums)
        file.write(header)
        file.seek(places[container.SEAL])
        file.write(seal)


def check_size(count: int, things: str) -> None:
    if count >= 2**32:
        raise InputError(
            f"The chain would have {count:,} {things}, and a model holds 4.2 billion. "
            "Lower the order, or raise min_count."
        )


def _write_array(job: Job, path: Path, firsts: Array, placed: tuple[str, int]) -> str:
    checksum = xxh3_64()
    with writing(path), path.open("r+b") as file:
        file.seek(placed[1])
        for piece in _pieces(job, placed[0], firsts.tolist()):
            checksum.update(piece)
            file.write(piece)
    return checksum.hexdigest()


def _pieces(job: Job, name: str, firsts: list[int]) -> Iterator[Any]:
    kind, _, own = name.partition(".")
    if kind == "vocabulary":
        yield job.load("unite")[own]
    elif kind == "shard":
        number = int(own.partition(".")[0])
        if own.endswith(".own_ids"):
            united = job.load("unite")
            yield own_ids_of(united[str(number)], len(united["traits"]))
        else:
            yield model_file.shard_arrays(number, job.corpus(number).shards[0])[name]
    elif own == "states" and kind == "chain":
        yield np.array([0, END], np.uint32)
        for part, first in enumerate(firsts):
            states = job.load("merge", part)["states"].copy()
            states[::2] += np.uint32(first)
            yield states if part == len(firsts) - 1 else states[:-2]
    elif own == "guide":
        for part, first in enumerate(firsts):
            yield _guide(job.load("merge", part), first, part == len(firsts) - 1)
    else:
        for part in range(len(firsts)):
            yield job.load("merge", part)[own if kind == "chain" else name]


def _guide(arrays: dict[str, Array], first: int, is_last: bool) -> Array:
    """Entries belong to every fourth edge of the whole chain, so a range is padded to align."""
    pad = first % 4
    states, totals = arrays["states"] + np.uint32(pad), np.append(np.zeros(pad), arrays["totals"])
    guide = np.zeros(len(totals) // 4 + 1, np.uint32)
    random_walks.fill_guide(states.data, totals.data, guide.data)
    return guide[pad > 0 : None if is_last else (len(totals) + 3) // 4] + np.uint32(first - pad)
