"""Open whatever was saved."""

from __future__ import annotations

import os
from typing import Any

from markovia.common.errors import ModelFileError, OptionError
from markovia.model import Model
from markovia.storage import container, formats, model_file


def load(path: str | os.PathLike[str]) -> Any:
    """A saved `Model` or `Classifier`, or a model from ARPA or from markovify's JSON."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"load needs the path of a model file, not {path!r:.60}.")
    inputs = [os.path.abspath(path)]  # noqa: PTH100
    if contents := formats.read_foreign(os.fspath(path)):
        return Model(contents, inputs)
    origin = container.origin(path)
    description, arrays = container.read(path)
    with container.fitting(path):
        model_file.check(arrays)
        if description["kind"] == "classifier":
            from markovia.classifier.estimator import Classifier

            return Classifier._unpacked(description, arrays, origin)
        model = Model._unpacked(description, arrays, origin)
    model._inputs = inputs
    return model


def load_model(path: str) -> Model:
    if not isinstance(model := load(path), Model):
        raise ModelFileError(
            f"{path} is a classifier, not a model. Use markovia classifier predict."
        )
    return model
