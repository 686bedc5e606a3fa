"""Tell the kinds of model file apart: by content to read, and by name to write."""

from __future__ import annotations

import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from markovia.corpus.textless import Textless
from markovia.errors import InputError, ModelFileError, OptionError
from markovia.layers import Layers
from markovia.privacy import need_consent
from markovia.readers import streams
from markovia.storage import container, model_file

_ARPA = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?\\data\\\s+ngram\s")
_MARKOVIFY = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(\{\s*"(state_size"\s*:|chain"\s*:\s*"?\[\s*\[|parsed_sentences")|(\[\s*){3}["\d-])'
)
_HEAD = 1 << 14


def _kind(head: bytes) -> str | None:
    if _MARKOVIFY.match(head):
        return "markovify"
    return "arpa" if _ARPA.search(head[:_HEAD]) else None


def is_model(path: str) -> bool:
    """Whether a file is a model of any kind, rather than data to learn. A pipe is left unread."""
    if path.endswith((".markov", ".arpa", ".arpa.gz")) or container.is_model_file(path):
        return True
    if not Path(path).is_file():
        return False
    with streams.opened(path, _HEAD) as stream:
        return _kind(stream.peek()) is not None


def read_foreign(name: str) -> Layers | None:
    """Another tool's model, if the file is one."""
    if not container.is_model_file(name) and Path(name).is_file():
        try:
            with streams.opened(name) as stream:
                head = stream.peek()
                kind = _kind(head)
                if kind == "arpa" or name.endswith((".arpa", ".arpa.gz")):
                    from markovia.storage import arpa_reading

                    return arpa_reading.read(stream, name)
                if kind == "markovify" or name.endswith(".json"):
                    from markovia.storage import markovify_json

                    return markovify_json.read(streams.decode(stream.read(), None, name), name)
                if head.startswith(b"mmap lm "):
                    raise ModelFileError(
                        f"{name} is in KenLM's binary format. Load the ARPA file it was built from."
                    )
        except InputError as error:
            raise ModelFileError(str(error)) from error
    return None


def export(
    layers: Layers, path: str | os.PathLike[str], counts_only: bool, allow_private: bool
) -> None:
    from markovia.storage import saving
    from markovia.storage.atomic import replacing

    name = os.fspath(path).lower()
    kind = Path(name.removesuffix(".gz")).suffix
    if kind not in (".arpa", ".json", ".markov") or name.endswith(".markov.gz"):
        raise OptionError(
            f"Cannot tell what to export from the name {path}. "
            "End it in .arpa, in .json for markovify, or in .markov for counts without the text."
        )
    saving.check_folder(path)
    if Path(path).is_file() and Path(path).stat().st_size and not is_model(os.fspath(path)):
        raise saving.occupied(path)
    corpus = layers.corpus
    need_consent(corpus.is_private, allow_private, "export")
    if kind == ".markov":
        saving.save(path, model_file.pack(layers, Textless.of(corpus)), private=False)
        return
    from markovia.storage import arpa_writing, markovify_json

    with ExitStack() as stack:
        file: Any = stack.enter_context(replacing(path))
        if name.endswith(".gz"):
            import gzip

            file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, 0))
        if kind == ".arpa":
            arpa_writing.write(layers, file)
        else:
            markovify_json.write(layers, file, counts_only)
