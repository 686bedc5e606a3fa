"""Pick documents by id, author, source or words, for `forget` and `derive`."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache
from pathlib import PurePath

from markovia.common.errors import InputError, OptionError
from markovia.common.words import as_whole_words, author_key, listed
from markovia.options import Names, SourceNames
from markovia.text.document import Document

_MOST_LISTED = 10


def _text_key(text: object) -> str:
    return " ".join(str(text).casefold().split())


def _has_words(text: str, phrase: str) -> bool:
    # The plain search comes first, since it is much the faster.
    return phrase in text and bool(re.search(as_whole_words(re.escape(phrase)), text))


def _listed(values: Iterable[object]) -> str:
    return listed(sorted(set(map(str, values))), _MOST_LISTED)


class Selection:
    """The rules by which `Model.forget` finds documents, to apply to any documents of your own.

    `filter(Selection(author="ann").matches, model.documents())` lists what
    `model.forget(author="ann")` would remove.
    """

    def __init__(
        self,
        *,
        id: Names | None = None,
        author: Names | None = None,
        source: SourceNames | None = None,
        text: Names | None = None,
    ) -> None:
        """Select the documents that match every argument given. Each is one value or a list.

        Args:
            id: The document's id.
            author: The document's author. Case and a leading @ do not matter.
            source: The document's file, or a folder or archive that holds it.
            text: A phrase that the document contains as whole words, in any case.
        """
        self._real_path = cache(lambda source: os.path.realpath(str(source)))
        self._places = cache(self._file_and_folders)
        # For each field, the values as they are compared, and as they were given.
        self._values: dict[str, dict[str, object]] = {}
        for field, given in {"id": id, "author": author, "source": source, "text": text}.items():
            if given is not None:
                values = given if isinstance(given, list | set | tuple) else [given]
                self._values[field] = {self._key(field, value): value for value in values}
        if not self._values or not all(self._values.values()):
            raise OptionError("Say which documents: give an id, an author, a source or a text.")

    def _key(self, field: str, value: object) -> str:
        if not str(value).strip():
            raise OptionError(f"The {field} is empty, so it names no document.")
        if field == "source":
            return self._real_path(value)
        if field == "author":
            return author_key(value)
        if field == "text":
            return _text_key(value)
        return str(value).strip()

    def _file_and_folders(self, source: object) -> list[str]:
        path = PurePath(self._real_path(source))
        return [str(place) for place in (path, *path.parents)]

    def _matching(self, field: str, document: Document) -> list[str]:
        """Return the values wanted for `field`, such as authors, that the document matches."""
        wanted, value = self._values[field], getattr(document, field)
        if value is None or value == "":
            return []
        if field == "text":
            text = _text_key(value)
            return [phrase for phrase in wanted if _has_words(text, phrase)]
        if field == "source":
            return [place for place in self._places(value) if place in wanted]
        key = author_key(value) if field == "author" else str(value)
        return [key] if key in wanted else []

    def matches(self, document: Document) -> bool:
        """Say whether a document has one of the given values in every given field.

        Args:
            document: The document to test.
        """
        return all(self._matching(field, document) for field in self._values)

    def pick(
        self, documents: Sequence[Document], text_of: Callable[[int], str] | None = None
    ) -> set[int]:
        """Find the positions of the documents that match, and of any copy of a selected file.

        It is an `InputError` if one id names unlike documents, or if a phrase would select a whole
        text file, since the user has probably asked for more than they meant.

        Args:
            documents: The documents to choose from.
            text_of: Gives the text of the document at a position, if `documents` lack their text.
                It is called only where an id or a file must be compared.
        """
        text_of = text_of or (lambda number: documents[number].text)
        picked = {number for number, one in enumerate(documents) if self.matches(one)}
        if "id" in self._values:
            _check_ids(documents, picked, text_of)
        if "text" in self._values and "source" not in self._values:
            _check_not_whole_files(documents[number] for number in sorted(picked))
        if self._values.keys() == {"source"}:
            picked |= _copies_of_files(documents, picked, text_of)
        return picked

    def check(
        self, documents: Sequence[Document], optional: Container[tuple[str, object]] = ()
    ) -> None:
        """Raise an `InputError` if any given value matches no document, as a mistyped one would.

        Args:
            documents: The documents to look among.
            optional: The values that need not match, as pairs such as `("author", "ann")`.
        """
        selected = list(filter(self.matches, documents))
        for field, values in self._values.items():
            found = {key for document in selected for key in self._matching(field, document)}
            for key, value in values.items():
                if key not in found and (field, value) not in optional:
                    raise self._no_match(field, value, documents)

    def _no_match(self, field: str, value: object, known: Sequence[Document]) -> InputError:
        """Make the error for a value that matches no document. It lists the known values."""
        problem = f"No document has the {field} {str(value)!r}"
        if others := [name for name in self._values if name != field]:
            problem += f" and the given {' and '.join(others)}"
        problem += "."
        if field == "text":
            return InputError(problem)
        if values := {getattr(document, field) for document in known} - {None}:
            return InputError(f"{problem} The {field}s are: {_listed(values)}.")
        return InputError(f"{problem} None of them has any {field}.")


def _check_ids(labels: Sequence[Document], picked: set[int], text_of: Callable[[int], str]) -> None:
    """Raise an error if picked documents share an id but differ in their text.

    That happens because each table or chat numbers its own. `picked` has indexes into `labels`,
    which are the documents, perhaps without their text. `text_of` gives the text for an index.
    """
    by_id = defaultdict(list)
    for number in sorted(picked):
        by_id[str(labels[number].id)].append(number)
    for shared_id, numbers in by_id.items():
        if len(numbers) == 1 or len(set(map(text_of, numbers))) == 1:
            continue
        remedy = "Give some of its words with --text."
        for field in ("author", "source"):
            values = {getattr(labels[number], field) for number in numbers}
            if len(values) > 1 and None not in values:
                remedy = f"Give its --{field} too: {_listed(values)}."
        raise InputError(
            f"{len(numbers):,} documents have the id {shared_id}, so nothing was changed. {remedy}"
        )


def _check_not_whole_files(documents: Iterable[Document]) -> None:
    """Raise an error if a document matched by a phrase is a whole file, which may be a book."""
    for document in documents:
        if document.source and document.id is None:
            raise InputError(
                f"That text is in {document.source}, which is one document, so nothing was "
                "changed. Take the words out of the file, or name all of it with --source."
            )


def _copies_of_files(
    labels: Sequence[Document], picked: set[int], text_of: Callable[[int], str]
) -> set[int]:
    """Return the indexes of documents in files with the same name and text as a picked file.

    That is the only way to recognise a file that was learned from another working folder.
    """
    files = defaultdict(list)
    for number, label in enumerate(labels):
        files[label.source].append(number)
    namesakes = defaultdict(list)
    for source, numbers in files.items():
        namesakes[PurePath(str(source)).name].append(numbers)
    copies: set[int] = set()
    for group in namesakes.values():
        selected = [numbers for numbers in group if numbers[0] in picked]
        if selected and len(selected) < len(group):
            contents = {frozenset(map(text_of, numbers)) for numbers in selected}
            for numbers in group:
                if frozenset(map(text_of, numbers)) in contents:
                    copies.update(numbers)
    return copies
