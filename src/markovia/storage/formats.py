"""Tell the kinds of model file apart: by content to read, and by name to write."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markovia.common.errors import InputError, ModelFileError, OptionError
from markovia.common.privacy import need_consent
from markovia.corpus.textless import TextlessCorpus
from markovia.ngram.contents import ModelContents
from markovia.readers import streams
from markovia.storage import container, model_file

if TYPE_CHECKING:
    from markovia.storage.kinds import Kind

_ARPA = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?\\data\\\s+ngram\s")
_MARKOVIFY = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(\{\s*"(state_size"\s*:|chain"\s*:\s*"?\[\s*\[|parsed_sentences")|(\[\s*){3}["\d-])'
)
_HEAD = 1 << 14


def _kind(head: bytes) -> str | None:
    # json.dump(model.to_json(), file) wraps the model in a string, with its quotes escaped.
    unwrapped = re.sub(rb'^(\xef\xbb\xbf)?\s*"', b"", head[:200]).replace(b'\\"', b'"')
    if _MARKOVIFY.match(head) or _MARKOVIFY.match(unwrapped):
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


def read_foreign(name: str) -> ModelContents | None:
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


def export_kind(path: str | os.PathLike[str], counts_only: bool) -> Kind:
    """What an export to this name would be."""
    from markovia.storage.kinds import Kind

    name = os.fspath(path).lower()
    if name.endswith(".markov"):
        return Kind.COUNTS
    if name.endswith((".arpa", ".arpa.gz")):
        return Kind.ARPA
    if name.endswith((".json", ".json.gz")):
        return Kind.MARKOVIFY_COUNTS if counts_only else Kind.MARKOVIFY
    raise OptionError(
        f"Cannot tell what to export from the name {path}. "
        "End it in .arpa, in .json for markovify, or in .markov for counts without the text."
    )


def export(
    contents: ModelContents,
    path: str | os.PathLike[str],
    inputs: Sequence[str],
    counts_only: bool,
    allow_private: bool,
) -> None:
    """Write the format that `path` names. `inputs` are the files that the model came from."""
    from markovia.storage import saving
    from markovia.storage.atomic import replacing
    from markovia.storage.kinds import Kind
    from markovia.storage.outputs import check_output

    corpus = contents.corpus
    if corpus.is_empty:
        raise InputError("This model has forgotten all its text, so there is nothing to export.")
    has_sentences = corpus.has_text and corpus.vocabulary.is_text
    kind = export_kind(path, counts_only or not has_sentences)
    check_output(path, kind, inputs)
    need_consent(corpus.is_private, allow_private, "export")
    if kind is Kind.COUNTS:
        saving.save(path, model_file.pack(contents, TextlessCorpus.of(corpus)), private=False)
        return
    from markovia.storage import arpa_writing, export_sizes, markovify_json

    if kind is not Kind.ARPA:
        export_sizes.check_markovify(contents)
    elif len(corpus.parts) == 1:  # the writer refuses a mix
        export_sizes.check_arpa(contents, path)
    with ExitStack() as stack:
        file: Any = stack.enter_context(replacing(path))
        if os.fspath(path).lower().endswith(".gz"):
            import gzip

            file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, 0))
        if kind is Kind.ARPA:
            arpa_writing.write(contents, file)
        else:
            markovify_json.write(contents, file, counts_only)
