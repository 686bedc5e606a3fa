"""Read labelled texts for a classifier, from a table or from a folder for each label."""

import os
from pathlib import Path
from typing import Any

from markovia.common.errors import InputError
from markovia.documenting import takes
from markovia.options import PrivacyOptions, ReadOptions
from markovia.readers import Paths, read
from markovia.readers.job import Tally
from markovia.text.document import Document


@takes(ReadOptions, PrivacyOptions)
def read_labelled(path: Paths, *, tally: Tally | None = None, **options: Any) -> list[Document]:
    """Read the `Document`s that have a label, to pass to `Classifier.fit`.

    A label comes from a table's column, or else from a folder's name. `mail/spam/1.txt` is
    labelled `spam` if `path` is `"mail"`, or if it is `["mail/spam", "mail/ham"]`.

    Args:
        path: A file or a folder, or several.
        tally: A `Tally`, in which to count what is read and what is skipped.
        {options}
    """
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    tally = tally or Tally()
    found = []
    for given in paths:
        documents = list(read(given, tally=tally, **options))
        if Path(given).is_dir() and all(one.label is None for one in documents):
            own_name = Path(given).resolve().name if len(paths) > 1 else None
            documents = [
                one._replace(label=_subfolder(one, given) or own_name) for one in documents
            ]
        found += documents
    if not (labelled := [one for one in found if one.label is not None]):
        raise InputError("No text has a label. Name the --label-column, or give a folder for each.")
    tally.skipped["texts without a label"] += len(found) - len(labelled)
    return labelled


def _subfolder(document: Document, folder: str | os.PathLike[str]) -> str | None:
    """The folder just below `folder` that holds a document, or None if it is in `folder` itself."""
    parts = Path(str(document.source)).relative_to(folder).parts
    return parts[0] if len(parts) > 1 else None
