"""Tell the kinds of model file apart: by content to read, and by name to write."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from markovia.common.errors import InputError, ModelFileError
from markovia.common.privacy import need_consent
from markovia.corpus.textless import TextlessCorpus
from markovia.ngram.contents import ModelContents
from markovia.readers import streams
from markovia.storage import container, model_file
from markovia.storage.kinds import ARPA_SUFFIXES, MODEL_HEAD, FileKind, foreign_kind
from markovia.storage.kinds import is_model as is_model

export_kind = FileKind.of_export


def read_foreign(name: str) -> ModelContents | None:
    """Another tool's model, if the file is one."""
    if not container.is_markov_file(name) and Path(name).is_file():
        try:
            with streams.opened(name) as stream:
                head = stream.peek()
                kind = foreign_kind(head[:MODEL_HEAD])
                if kind is FileKind.ARPA or name.endswith(ARPA_SUFFIXES):
                    from markovia.storage import arpa_reading

                    return arpa_reading.read(stream, name)
                if kind is FileKind.MARKOVIFY or name.endswith(".json"):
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
    contents: ModelContents,
    path: str | os.PathLike[str],
    inputs: Sequence[str],
    counts_only: bool,
    allow_private: bool,
) -> None:
    """Write the format that `path` names. `inputs` are the files that the model came from."""
    from markovia.common.atomic import replacing
    from markovia.storage import saving
    from markovia.storage.outputs import check_output

    corpus = contents.corpus
    if corpus.is_empty:
        raise InputError("This model has forgotten all its text, so there is nothing to export.")
    has_sentences = corpus.has_text and corpus.vocabulary.is_text
    kind = FileKind.of_export(path, counts_only or not has_sentences)
    check_output(path, kind, inputs)
    need_consent(corpus.is_private, allow_private, "export")
    if kind is FileKind.COUNTS:
        saving.save(path, model_file.pack(contents, TextlessCorpus.of(corpus)), private=False)
        return
    from markovia.storage import arpa_writing, export_sizes, markovify_json

    if kind is not FileKind.ARPA:
        export_sizes.check_markovify(contents)
    elif len(corpus.parts) == 1:  # the writer refuses a mix
        export_sizes.check_arpa(contents, path)
    with ExitStack() as stack:
        file: Any = stack.enter_context(replacing(path))
        if os.fspath(path).lower().endswith(".gz"):
            import gzip

            file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, 0))
        if kind is FileKind.ARPA:
            arpa_writing.write(contents, file)
        else:
            markovify_json.write(contents, file, counts_only)
