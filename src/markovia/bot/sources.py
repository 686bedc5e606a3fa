"""The bot's model, which is learned again whenever its sources or settings change."""

from __future__ import annotations

import glob
import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

import markovia
from markovia import Document, Model, ModelFileError, OptionError
from markovia.bot.config import Config
from markovia.corpus.selection import Selection
from markovia.loading import load_model
from markovia.storage.formats import is_model

Rule = dict[str, list[str]]  # the fields of documents to forget, and the digests of their `texts`


def fields_of(rule: Rule) -> dict[str, Any]:
    return {field: values for field, values in rule.items() if field != "texts"}


def with_texts(config: Config, rule: Rule) -> Rule:
    """An id may be a row's number, which changes with its table, so the row's text is noted too."""
    matches, texts = Selection(**rule).matches, []
    with chdir(config.path.parent):
        for source in config.sources if "id" in rule else ():
            rows = [(_digest(one), matches(one)) for one in _numbered(source)]
            wanted = {digest for digest, is_wanted in rows if is_wanted}
            texts += [digest for digest, _ in rows if digest in wanted]  # copies go too
    return rule | {"texts": sorted(texts)} if texts else rule


def _digest(document: Document) -> str:
    return xxh3_64_hexdigest(json.dumps([document.source, document.text]).encode())


def _read(source: dict[str, Any], *unused: str) -> Iterator[Document]:
    names = source.keys() - {"path", "weight", *unused}
    return markovia.read(source["path"], **{name: source[name] for name in names})


def _numbered(source: dict[str, Any]) -> Iterator[Document]:
    """The documents whose ids may be rows' numbers, with nothing stripped."""
    strips = (name for name in source if name.startswith("strip_"))
    found = () if is_model(source["path"]) else _read(source, *strips)
    return (one for one in found if type(one.id) is int)


def _remembered(source: dict[str, Any], forgotten: list[Rule]) -> Iterator[Document]:
    """In a file where all its texts are found, a rule's id is not used: it may be another row's."""
    digests = {digest for rule in forgotten for digest in rule.get("texts", ())}
    numbered = _numbered(source) if digests else ()
    rows = {(one.source, one.id): mark for one in numbered if (mark := _digest(one)) in digests}
    found, files = Counter(rows.values()), {mark: file for (file, _), mark in rows.items()}
    rules = []
    for rule in forgotten:
        texts = Counter(rule.get("texts", ()))
        settled = set(map(files.get, texts)) if texts <= found else set()
        rules.append((Selection(**fields_of(rule)).matches, settled))
    for one in _read(source):
        if (one.source, one.id) not in rows and not any(
            one.source not in settled and matches(one) for matches, settled in rules
        ):
            yield one


def stamp(config: Config, forgotten: list[Rule], models_only: bool = False) -> str:
    """Changes when anything does that the model depends on."""
    marks: list[object] = [forgotten] if models_only else [forgotten, config.sources, config.model]
    with chdir(config.path.parent):
        for path in (source["path"] for source in config.sources):
            if not models_only or is_model(path):
                found = [path] if os.path.lexists(path) else glob.glob(path, recursive=True)  # noqa: PTH207
                every = sorted(file for one in map(Path, found) for file in (one, *one.rglob("*")))
                marks += [
                    (one, one.stat().st_size, one.stat().st_mtime_ns)
                    for one in every
                    if one.is_file()
                ]
    return xxh3_64_hexdigest(json.dumps(marks, default=str).encode())


def current(config: Config, forgotten: list[Rule], keep: bool = True) -> Model:
    saved = config.workshop / f"{stamp(config, forgotten)}.markov"
    with suppress(ModelFileError):
        return load_model(str(saved))
    with chdir(config.path.parent):  # so that documents are known by the paths in the file
        model = _learned(config, forgotten)
    if keep:
        for outdated in config.workshop.glob("*.markov*"):
            outdated.unlink()
        model.save(saved)
    return model


def _learned(config: Config, forgotten: list[Rule]) -> Model:
    def own_model(source: dict[str, Any]) -> Model:
        if not is_model(source["path"]):
            return markovia.train(_remembered(source, forgotten), **config.model)
        for name in sorted(source.keys() - {"path", "weight"}):
            raise OptionError(f"{source['path']} is a saved model, so {name} cannot apply to it.")
        model = load_model(source["path"])
        for rule in map(fields_of, forgotten):
            files = {
                one.source for one in filter(Selection(**rule).matches, model._corpus.labels())
            }
            for file in sorted(files, key=lambda file: file is None):  # an id may be in several
                model = model.forget(**rule | {"source": file})
        return model

    sources = config.sources
    if not any("weight" in source or is_model(source["path"]) for source in sources):
        return markovia.train(
            (one for source in sources for one in _remembered(source, forgotten)), **config.model
        )
    models = list(map(own_model, sources))
    weights = [source.get("weight", 1) for source in sources]
    return markovia.mix(models, weights) if len(models) > 1 else models[0]
