"""Run the stages in a work folder. Its shards outlive an interrupted run, for the next to use."""

from __future__ import annotations

import pickle
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from filelock import FileLock
from xxhash import xxh3_128, xxh3_128_hexdigest

from markovia.common import workers
from markovia.common.atomic import writing
from markovia.common.errors import InputError, OptionError
from markovia.common.threads import thread_count
from markovia.corpus import editing
from markovia.corpus.settings import Settings
from markovia.kernels.types import START
from markovia.ngram.contents import ModelContents
from markovia.ngram.rows import ranks_of
from markovia.storage import container, model_file, saving
from markovia.training import assembly, budget, stages
from markovia.training.pieces import pieces

LARGEST_PIECE = 512 << 20  # bytes of memory; larger ones index more slowly
_SMALLEST_PIECE = 64 << 20
_READING_SHARE = 0.8  # of a piece's memory, for the text that waits its turn
_PER_EDGE = 200  # bytes, while a range is merged


def learn(
    is_text: bool,
    items: Iterator[Any],
    settings: Settings,
    memory: int,
    is_asked: bool,
    cluster: Any,
    output: Path | None,
    counts_only: bool,
) -> ModelContents:
    """On a cluster, a `memory` that `is_asked` is each task's."""
    if cluster not in (None, "local") and output is None:
        raise OptionError("Give an output, in a folder that all the workers see.")
    room = memory - budget.RESERVE
    count = max(1, min(thread_count(), int(room / _SMALLEST_PIECE - _READING_SHARE)))
    if output is None:
        folder = Path(tempfile.mkdtemp(prefix="markovia-"))
    else:
        output = output.resolve()
        folder = saving.work_folder(output)
    with writing(folder):
        folder.mkdir(0o700, exist_ok=True)
    target = output or folder / "model.markov"
    is_over = output is None
    try:
        with (
            FileLock(folder / "lock"),
            workers.dask(cluster) if cluster else workers.threads(count) as team,
        ):
            allowance = room / (count + _READING_SHARE)
            if cluster not in (None, "local"):
                allowance = room if is_asked else 0.4 * (team.memory or 4 * LARGEST_PIECE)
            allowance *= min(1, 10 / settings.order)  # the stages spell out each context
            job = stages.Job(settings, folder, [])
            _run(job, team, is_text, items, int(min(allowance, LARGEST_PIECE)), target, counts_only)
        contents = model_file.unpack(*container.read(target, check=False, room=room))
        contents.origin = output and container.origin(output)
        is_over = True
        saving.clear_leftovers(target)
        return contents
    except (InputError, OptionError):
        is_over = True
        raise
    finally:
        shutil.rmtree(folder if is_over else folder / "merging", ignore_errors=True)


def _run(
    job: stages.Job,
    team: workers.Workers,
    is_text: bool,
    items: Iterator[Any],
    allowance: int,
    output: Path,
    counts_only: bool,
) -> None:
    with writing(job.folder):
        job.path("").mkdir(exist_ok=True)
        # The same pieces as last time, or its shards would be of no use.
        with suppress(OSError, ValueError):
            allowance = min(allowance, int((job.folder / "allowance").read_text()))
        (job.folder / "allowance").write_text(str(allowance))

    def spooled(number: int, piece: list[Any]) -> str:
        checksum = xxh3_128(seed=_hash_of(job.settings))
        with writing(job.folder):
            with job.path("spooling").open("wb") as file:

                def write(data: bytes) -> None:
                    checksum.update(data)
                    file.write(data)

                pickle.dump((is_text, deque(piece)), SimpleNamespace(write=write))
            piece.clear()
            job.path("spooling").replace(job.path(name := f"{number}-{checksum.hexdigest()}"))
        return name

    names = (spooled(*pair) for pair in enumerate(pieces(items, job.settings, allowance)))
    for number, name in enumerate(team.map("Indexing shards", partial(stages.index, job), names)):
        for waiting in job.path("").glob(f"{number}-*"):
            waiting.unlink()
        job.shards.extend([name] if name else [])
    if not job.shards:
        raise editing.nothing_to_learn(job.settings)

    def each(title: str, stage: Any, count: int, *given: Any) -> list[Any]:
        return list(team.map(title, partial(stage, job, *given), range(count)))

    def drop(stage: str) -> None:
        for path in job.path("").glob(f"{stage}*"):
            path.unlink()

    shards = len(job.shards)
    each("Uniting vocabularies", stages.unite, 1)
    sample = np.concatenate(each("Counting", stages.count, shards))
    sample = sample[ranks_of(sample).argsort()].tolist()
    step = max(1, allowance // _PER_EDGE // stages.SAMPLE_EVERY)
    edges = sorted(set(map(tuple, sample[step::step])) - {tuple(sample[0])})
    cuts = np.array(each("Dividing", stages.cut, shards, edges))
    bases = np.cumsum([START, *each("Numbering states", stages.rank, len(edges) + 1, cuts)])
    assembly.check_size(int(bases[-1]), "states")
    each("Numbering edges", stages.rename, shards, cuts, bases)
    drop("count")
    sizes = np.array(each("Merging", stages.merge, len(edges) + 1, bases))
    drop("rename")
    assembly.write(job, team, output, int(bases[-1]), sizes, counts_only)


def _hash_of(settings: Settings) -> int:
    """Of what a shard depends on besides its data."""
    manner = settings.tokenizer.description(), settings.split, settings.language
    return int(xxh3_128_hexdigest(repr(manner).encode())[:16], 16)
