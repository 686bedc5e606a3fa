"""Learn data that is too large for memory, by running the steps of `stages.py` in a work folder.

`pieces.py` divides the data, `stages.py` turns the pieces into shards and one chain, and
`assembly.py` writes the model file. An interrupted run leaves its finished shards in the folder,
and the next run of the same command uses them.
"""

from __future__ import annotations

import pickle
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from xxhash import xxh3_128

from markovia.common import workers
from markovia.common.arrays import Array
from markovia.common.atomic import writing
from markovia.common.errors import InputError, OptionError
from markovia.common.threads import thread_count
from markovia.corpus import building
from markovia.corpus.default_order import at_default_order
from markovia.corpus.settings import Settings
from markovia.kernels.types import START
from markovia.ngram.contents import ModelContents
from markovia.ngram.rows import ranks_of
from markovia.options import ScaleOptions
from markovia.storage import container, model_file, saving
from markovia.training import assembly, stages
from markovia.training.pieces import pieces

# All sizes are bytes of memory.
LARGEST_PIECE = 512 << 20  # Larger pieces take longer per token to index.
_SMALLEST_PIECE = 64 << 20
_READING_SHARE = 0.8  # The text that is read ahead takes this share of one piece's memory.
_PER_EDGE = 200  # while a range is merged


def learn(
    is_text: bool, items: Iterator[Any], settings: Settings, scale: ScaleOptions, room: int
) -> ModelContents:
    """Build the model in `scale.output`, or in a temporary file, using `room` bytes of memory."""
    is_remote = scale.cluster not in (None, "local")
    if is_remote and scale.output is None:
        raise OptionError("Give an output, in a folder that all the workers see.")
    output = None if scale.output is None else Path(scale.output).resolve()
    folder = saving.work_folder(output) if output else Path(tempfile.mkdtemp(prefix="markovia-"))
    target = output or folder / "model.markov"
    job = stages.Job(settings, folder, [])
    threads = max(1, min(thread_count(), int(room / _SMALLEST_PIECE - _READING_SHARE)))
    new_team = workers.dask(scale.cluster) if scale.cluster else workers.threads(threads)
    may_resume = output is not None
    with writing(folder):
        folder.mkdir(0o700, exist_ok=True)
    try:
        with FileLock(folder / "lock"), new_team as team:
            size = room / (threads + _READING_SHARE)
            if is_remote:  # There, `memory` is each task's own.
                size = room if scale.memory else 0.4 * (team.memory or 4 * LARGEST_PIECE)
            size *= min(1, 10 / settings.order)  # The stages spell out each context.
            piece_size = _prepare_folder(job, int(min(size, LARGEST_PIECE)))
            _build_shards(job, team, is_text, pieces(items, settings, piece_size))
            settings = at_default_order(job.whole_corpus(), job.each_shard()).settings
            job = job._replace(settings=settings)
            states, sizes = _build_chain(job, team, piece_size)
            assembly.write(job, team, target, states, sizes, scale.counts_only)
        contents = model_file.unpack(*container.read(target, check=False, room=room))
        contents.origin = output and container.origin(output)
        may_resume = False
        saving.clear_leftovers(target)
        return contents
    except InputError, OptionError:
        may_resume = False
        raise
    finally:
        shutil.rmtree(job.scratch if may_resume else folder, ignore_errors=True)


def _prepare_folder(job: stages.Job, piece_size: int) -> int:
    """Create the scratch folder, and record and return the size of the pieces to cut the data into.

    If an interrupted run used a size below `piece_size`, that is kept, so its shards can be reused.
    """
    record = job.folder / "allowance"
    with suppress(OSError, ValueError):
        piece_size = min(piece_size, int(record.read_text()))
    with writing(job.folder):
        job.scratch.mkdir(exist_ok=True)
        record.write_text(str(piece_size))
    return piece_size


def _build_shards(
    job: stages.Job, team: workers.Workers, is_text: bool, all_pieces: Iterator[list[Any]]
) -> None:
    """Have the workers build a shard from each piece of data, and add its name to `job.shards`."""
    names = (_spool(job, number, is_text, piece) for number, piece in enumerate(all_pieces))
    shards = team.map("Indexing shards", partial(stages.index_piece, job), names)
    for number, name in enumerate(shards):
        job.delete(f"{number}-")
        if name:
            job.shards.append(name)
    if not job.shards:
        raise building.nothing_to_learn(job.settings)


def _spool(job: stages.Job, number: int, is_text: bool, piece: list[Any]) -> str:
    """Move a piece from memory to a file for a worker, and return the file's name.

    The name has a checksum of all that the shard depends on, so a stale shard is never reused.
    """
    settings, draft = job.settings, job.scratch / "spooling"
    depends_on = settings.tokenizer.description(), settings.split, settings.language
    with writing(job.folder):
        with draft.open("w+b") as file:
            pickle.dump((is_text, deque(piece)), file)
            piece.clear()
            file.seek(0)
            checksum = file_digest(file, partial(xxh3_128, repr(depends_on).encode()))
        return draft.replace(job.scratch / f"{number}-{checksum.hexdigest()}").name


def _build_chain(job: stages.Job, team: workers.Workers, piece_size: int) -> tuple[int, Array]:
    """Count each shard's transitions, and merge them into one chain in the scratch folder.

    Return the number of states, and an array with a row for each range of states: its numbers of
    edges and of rare words.
    """

    def run(title: str, stage: Any, count: int, *arguments: Any) -> list[Any]:
        return list(team.map(title, partial(stage, job, *arguments), range(count)))

    shards = len(job.shards)
    run("Uniting vocabularies", stages.unite_vocabularies, 1)
    # Choose the contexts at which to divide the chain, so that each range fits in memory.
    sample = np.concatenate(run("Counting", stages.count_edges, shards))
    sample = sample[ranks_of(sample).argsort()].tolist()
    step = max(1, piece_size // _PER_EDGE // stages.SAMPLE_EVERY)
    borders = sorted(set(map(tuple, sample[step::step])) - {tuple(sample[0])})
    ranges = len(borders) + 1
    cuts = np.array(run("Dividing", stages.find_cuts, shards, borders))
    bases = np.cumsum([START, *run("Numbering states", stages.number_states, ranges, cuts)])
    assembly.check_size(int(bases[-1]), "states")
    run("Numbering edges", stages.renumber_edges, shards, cuts, bases)
    job.delete("counted")
    sizes = np.array(run("Merging", stages.merge_edges, ranges, bases))
    job.delete("renumbered")
    return int(bases[-1]), sizes
