"""Export a model in the format that the output's name asks for."""

from __future__ import annotations

import gzip
import os
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from markovia.common.atomic import replacing
from markovia.common.errors import InputError
from markovia.common.privacy import need_consent
from markovia.corpus.textless import TextlessCorpus
from markovia.ngram.contents import ModelContents
from markovia.storage import model_file, saving
from markovia.storage.kinds import FileKind
from markovia.storage.outputs import check_output


def export(
    contents: ModelContents,
    path: str | os.PathLike[str],
    inputs: Sequence[str],
    counts_only: bool,
    allow_private: bool,
) -> None:
    """Do the work of `Model.export`. `inputs` are the files that the model came from."""
    corpus = contents.corpus
    if corpus.is_empty:
        raise InputError("This model has forgotten all its text, so there is nothing to export.")
    with_sentences = corpus.has_text and corpus.vocabulary.is_text and not counts_only
    kind = FileKind.of_export(path, counts_only=not with_sentences)
    check_output(path, kind, inputs)
    need_consent(corpus.is_private, allow_private, "export")
    if kind is FileKind.COUNTS:
        saving.save(path, model_file.pack(contents, TextlessCorpus.of(corpus)), private=False)
        return
    from markovia.storage import arpa_writing, export_limits, markovify_json  # They need NumPy.

    if kind is FileKind.ARPA:
        export_limits.check_arpa(contents, path)
    else:
        export_limits.check_markovify(contents)
    with ExitStack() as stack:
        file: Any = stack.enter_context(replacing(path))
        if os.fspath(path).lower().endswith(".gz"):
            file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0))
        if kind is FileKind.ARPA:
            arpa_writing.write(contents, file)
        else:
            markovify_json.write(contents, file, with_sentences)
