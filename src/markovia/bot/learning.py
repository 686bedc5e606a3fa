"""The bot's model, which is learned again whenever its sources or settings change.

Files are read from the bot's folder, so that documents are known by the paths in `bot.toml`.
"""

from __future__ import annotations

import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import chdir, suppress
from functools import cache
from itertools import chain, compress
from pathlib import Path
from typing import Any

import markovia
from markovia import Document, InputError, Model, ModelFileError, OptionError, Tally, load
from markovia.bot.config import Config, as_setting, reading_options
from markovia.bot.log import Log
from markovia.bot.tombstones import Tombstones, author_mark, checksum, file_mark, text_mark
from markovia.ngram.contents import ModelContents
from markovia.storage.formats import is_model
from markovia.views.wording import counted

Source = dict[str, Any]  # the settings of one of the [[sources]]


def _paths(source: Source) -> list[Path]:
    path = source["path"]
    found = [path] if os.path.lexists(path) else glob.glob(path, recursive=True)  # noqa: PTH207
    return list(map(Path, found))


def is_missing(source: Source) -> bool:
    return not _paths(source)


def file_stamps(sources: Iterable[Source]) -> list[object]:
    """The name, size and time of every file that the sources name."""
    paths = (path for source in sources for path in _paths(source))
    files = sorted(file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def saved_model(source: Source) -> Model:
    if options := reading_options(source):
        raise OptionError(
            f"{source['path']} is a saved model, so {', '.join(options)} cannot apply to it."
        )
    return load(source["path"], Model)


def documents_of(model: Model) -> Iterator[Document]:
    from markovia.corpus import editing

    return editing.documents_of(model._corpus)


def current(config: Config, log: Log, keep: bool = True) -> Model | None:
    """The model of all that is not forgotten, or None if that is nothing."""
    place = _place(config, log)
    with suppress(ModelFileError):
        return load(str(place), Model)
    tally = Tally()
    try:
        model = learn(config, Tombstones(log), log, tally)
    except InputError as error:
        message = f"{error} {tally}" if +tally.skipped else str(error)  # all may have been skipped
        raise InputError(as_setting(message, config.path)) from error
    if keep:
        if +tally.skipped or tally.private:
            log.add_notices(as_setting(str(tally), config.path))
        clear_cache(config)
        if model:
            _note_documents(log, model)
            model.save(place)
    return model


def _place(config: Config, log: Log) -> Path:
    """The model's file, whose name changes when anything does that the model depends on."""
    with chdir(config.path.parent):
        files = file_stamps(config.sources)
    settings = markovia.__version__, config.sources, config.model, log.note("forgotten stamp")
    return config.cache / f"{checksum(settings, files)}.markov"


def clear_cache(config: Config) -> None:
    """Delete earlier models, and whatever a killed run left of one."""
    for outdated in config.cache.glob("*.markov*"):
        if outdated.is_dir():
            shutil.rmtree(outdated)
        else:
            outdated.unlink()


def _note_documents(log: Log, model: Model) -> None:
    """A document can then be forgotten after it has left its file, or the file has gone."""
    mark_of = cache(author_mark)
    rows = []
    for one in documents_of(model):
        lasting_id = one.id if isinstance(one.id, str) else ""  # a row's number does not last
        rows.append((str(one.source or ""), lasting_id, mark_of(one.author), text_mark(one)))
    log.run_for_each("insert or ignore into learned values (?, ?, ?, ?)", rows)


def learn(
    config: Config, tombstones: Tombstones, log: Log, tally: Tally | None = None
) -> Model | None:
    """Learn the sources together or, where any has a weight or is a model, mix them."""
    with chdir(config.path.parent):
        sources = [
            source
            for source in config.sources
            if not (is_missing(source) and file_mark(source["path"]) in tombstones.marks)
        ]
        if not any("weight" in source or is_model(source["path"]) for source in sources):
            return _train(config, sources, tombstones, log, tally)
        models, weights = [], []
        for source in sources:
            if is_model(source["path"]):
                model = _without_forgotten(source, tombstones, log)
            else:
                model = _train(config, [source], tombstones, log, tally)
            if model and source.get("weight", 1):
                models.append(model)
                weights.append(source.get("weight", 1))
    if len(models) > 1:
        return markovia.mix(models, weights)
    return models[0] if models else None


def _train(
    config: Config, sources: list[Source], tombstones: Tombstones, log: Log, tally: Tally | None
) -> Model | None:
    documents: Iterable[Document] = chain.from_iterable(
        markovia.read(source["path"], tally=tally, **reading_options(source)) for source in sources
    )
    if tombstones.marks:
        every = list(documents)
        documents = list(compress(every, _remaining(every, tombstones, log)))
        if not documents:
            return None
    return markovia.train(documents, **config.model)


def _without_forgotten(source: Source, tombstones: Tombstones, log: Log) -> Model | None:
    from markovia.corpus import editing

    model = saved_model(source)
    if not model.has_text:
        return None if file_mark(source["path"]) in tombstones.marks else model
    if tombstones.marks:
        flags = _remaining(list(documents_of(model)), tombstones, log)
        if not all(flags):
            model = Model(ModelContents(editing.keeping(model._corpus, flags)))
    return None if model._corpus.is_empty else model


def _remaining(documents: list[Document], tombstones: Tombstones, log: Log) -> list[bool]:
    flags, alike = tombstones.remaining(documents)
    if alike:
        log.add_notices(f"Left out as edits of forgotten text: {counted(alike, 'document')}.")
    return flags
