"""The bot's model, which is learned again whenever its sources or settings change."""

from __future__ import annotations

import glob
import json
import os
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

import markovia
from markovia import Model, ModelFileError, OptionError
from markovia.bot.config import Config
from markovia.corpus.editing import matcher
from markovia.loading import load_model
from markovia.storage.formats import is_model

Rule = dict[str, list[str]]  # the fields of documents to forget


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
    matchers = [matcher(**rule) for rule in forgotten]

    def documents(source: dict[str, Any]) -> Any:
        options = {name: value for name, value in source.items() if name not in ("path", "weight")}
        found = markovia.read(source["path"], **options)
        return (one for one in found if not any(matches(one) for matches in matchers))

    def own_model(source: dict[str, Any]) -> Model:
        if not is_model(source["path"]):
            return markovia.train(documents(source), **config.model)
        for name in sorted(source.keys() - {"path", "weight"}):
            raise OptionError(f"{source['path']} is a saved model, so {name} cannot apply to it.")
        model = load_model(source["path"])
        for rule, matches in zip(forgotten, matchers, strict=True):
            if any(map(matches, model._corpus.labels())):
                model = model.forget(**rule)
        return model

    sources = config.sources
    if not any("weight" in source or is_model(source["path"]) for source in sources):
        return markovia.train(
            (one for source in sources for one in documents(source)), **config.model
        )
    models = list(map(own_model, sources))
    weights = [source.get("weight", 1) for source in sources]
    return markovia.mix(models, weights) if len(models) > 1 else models[0]
