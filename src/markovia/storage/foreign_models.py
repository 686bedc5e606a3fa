"""Open a model that another tool may have made: an ARPA file, or markovify's JSON."""

from __future__ import annotations

from markovia.common.errors import InputError, ModelFileError
from markovia.ngram.contents import ModelContents
from markovia.readers import streams
from markovia.storage.kinds import ARPA_SUFFIXES, MODEL_HEAD, FileKind, foreign_kind


def read(path: str) -> ModelContents | None:
    """Load an ARPA or markovify file. Return None if its content and name suggest neither."""
    try:
        with streams.opened(path) as stream:
            head = stream.peek()[:MODEL_HEAD]
            kind = foreign_kind(head)
            if kind is FileKind.ARPA or path.endswith(ARPA_SUFFIXES):
                from markovia.storage import arpa_reading

                return arpa_reading.read(stream, path)
            if kind is FileKind.MARKOVIFY or path.endswith(".json"):
                from markovia.storage import markovify_json

                return markovify_json.read(streams.decode(stream.read(), None, path), path)
    except InputError as error:
        raise ModelFileError(str(error)) from error
    if head.startswith(b"mmap lm "):
        raise ModelFileError(
            f"{path} is in KenLM's binary format. Load the ARPA file it was built from."
        )
    return None
