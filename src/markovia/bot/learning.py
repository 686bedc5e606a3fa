"""Learn the bot's model from its sources, and again whenever they or the settings change."""

from __future__ import annotations

import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import chdir, suppress
from functools import cache, cached_property
from itertools import chain, compress
from pathlib import Path

import markovia
from markovia import Document, InputError, Model, ModelFileError, OptionError, Tally
from markovia.bot.config import Config, Table, as_setting, reading_options
from markovia.bot.log import Log
from markovia.bot.tombstones import Tombstones, author_mark, checksum, file_mark, text_mark
from markovia.views.wording import counted


class Source:
    """One `[[sources]]` table of `bot.toml`. Use it with that file's folder as the working one."""

    def __init__(self, table: Table) -> None:
        self.path: str = table["path"]
        self.weight: float | None = table.get("weight")
        self.options = reading_options(table)
        exists = os.path.lexists(self.path)
        self.matches = [self.path] if exists else glob.glob(self.path, recursive=True)  # noqa: PTH207
        self.is_missing = not self.matches

    @cached_property
    def model(self) -> Model | None:
        """The loaded model if this source is a saved model, and None if it is text."""
        if not markovia.is_model(self.path):
            return None
        if self.options:
            raise OptionError(
                f"{self.path} is a saved model, so {', '.join(self.options)} cannot apply to it."
            )
        return markovia.load(self.path, Model)

    def read(self, tally: Tally | None = None) -> Iterator[Document]:
        """Yield the documents, forgotten or not. A model without its text has none."""
        if not self.model:
            yield from markovia.read(self.path, tally=tally, **self.options)
        elif self.model.has_text:
            yield from self.model.documents()


class Learner:
    """Reads a bot's sources, and learns all in them that has not been forgotten.

    Make and use it with the bot's folder as the working one, so that documents are known by the
    paths in `bot.toml`.

    Attributes:
        documents: Gives all of a source's documents as a list. It reads each source only once.
    """

    def __init__(self, config: Config, log: Log) -> None:
        self._config, self._log = config, log
        self.sources = list(map(Source, config.sources))
        self.present = [source for source in self.sources if not source.is_missing]
        self.tombstones = Tombstones(log)
        self.tally = Tally()
        self.documents = cache(lambda source: list(source.read(self.tally)))

    def is_forgotten(self, source: Source) -> bool:
        return file_mark(source.path) in self.tombstones.marks

    def learn(self) -> Model | None:
        """Train one model on all the sources, or return None if everything has been forgotten.

        If any source has a weight or is a saved model, each gets its own model and they are mixed.
        """
        sources = [one for one in self.sources if not (one.is_missing and self.is_forgotten(one))]
        if all(source.weight is None and not source.model for source in sources):
            return self._train(sources)
        models, weights = [], []
        for source in sources:
            model = self._filter(source, source.model) if source.model else self._train([source])
            if model and source.weight != 0:
                models.append(model)
                weights.append(source.weight or 1)
        if len(models) > 1:
            return markovia.mix(models, weights)
        return models[0] if models else None

    def _train(self, sources: list[Source]) -> Model | None:
        if not self.tombstones.marks:  # then the documents need not all be in memory
            stream = chain.from_iterable(source.read(self.tally) for source in sources)
            return markovia.train(stream, **self._config.model)
        documents = [document for source in sources for document in self.documents(source)]
        kept = list(compress(documents, self._remaining(documents)))
        return markovia.train(kept, **self._config.model) if kept else None

    def _filter(self, source: Source, model: Model) -> Model | None:
        """A saved model without its forgotten documents, or None if nothing is left of it."""
        if not model.has_text:
            return None if self.is_forgotten(source) else model
        if self.tombstones.marks:
            flags = iter(self._remaining(self.documents(source)))
            model = model.derive(keep=lambda _: next(flags))
        return model if any(model.documents()) else None

    def _remaining(self, documents: list[Document]) -> list[bool]:
        flags, edits = self.tombstones.remaining(documents)
        if edits:
            self._log.notify(f"Left out as edits of forgotten text: {counted(edits, 'document')}.")
        return flags


def current_model(config: Config, log: Log, save: bool = True) -> Model | None:
    """Open the cached model, or learn it if it is out of date. None if everything is forgotten."""
    with chdir(config.path.parent):
        files = file_stamps(map(Source, config.sources))
    # The file's name changes with anything that the model depends on.
    settings = markovia.__version__, config.sources, config.model, log.note("forgotten stamp")
    path = config.cache / f"{checksum(settings, files)}.markov"
    with suppress(ModelFileError):
        return markovia.load(path, Model)
    with chdir(config.path.parent):
        learner = Learner(config, log)
        tally = learner.tally
        try:
            model = learner.learn()
        except InputError as error:  # The tally may show that everything was skipped.
            message = f"{error} {tally}" if tally.skipped.total() else str(error)
            raise InputError(as_setting(message, config.path)) from error
    if save:
        if tally.skipped.total() or tally.private:
            log.notify(as_setting(str(tally), config.path))
        clear_cache(config)
        if model:
            _record_documents(log, model)
            model.save(path)
    return model


def file_stamps(sources: Iterable[Source]) -> list[object]:
    """Return the path, size and modification time of each source file, to detect changes."""
    paths = (Path(match) for source in sources for match in source.matches)
    files = sorted(file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def clear_cache(config: Config) -> None:
    """Delete the cached models, including partial ones left by a killed run."""
    for outdated in config.cache.glob("*.markov*"):
        if outdated.is_dir():
            shutil.rmtree(outdated)
        else:
            outdated.unlink()


def _record_documents(log: Log, model: Model) -> None:
    """Add the model's documents to the log's `learned` table.

    `bot forget` can then find them even after they are removed from the sources.
    """
    mark_of = cache(author_mark)
    rows = (
        (str(one.source or ""), lasting_id(one), mark_of(one.author), text_mark(one))
        for one in (model.documents() if model.has_text else ())
    )
    log.run_for_each("insert or ignore into learned values (?, ?, ?, ?)", rows)


def lasting_id(document: Document) -> str:
    """Return a document's id if it is a string, or else "": row numbers shift as rows are added."""
    return document.id if isinstance(document.id, str) else ""
