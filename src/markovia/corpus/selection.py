"""Pick documents by id, author, source or words, for `forget` and `derive`.

Every value that is given must match a document, so a typing mistake never passes for success.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import PurePath

from markovia.common.errors import InputError, OptionError
from markovia.text import scripts
from markovia.text.document import Document, author_key

_MOST_LISTED = 10

TextOf = Callable[[int], str]  # gives a document's text, which is decoded only when it is needed


def _text_key(text: object) -> str:
    return " ".join(str(text).casefold().split())


def _has_words(text: str, phrase: str) -> bool:
    """Whether a phrase stands as whole words, in a script that has spaces between them."""
    whole = rf"(?<![^\W_]){re.escape(phrase)}(?![^\W_])"
    return scripts.has_unspaced(phrase) or bool(re.search(whole, text))


def _listed(values: Iterable[object]) -> str:
    names = sorted(set(map(str, values)))
    listing = ", ".join(names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        listing += f" and {len(names) - _MOST_LISTED:,} more"
    return listing


class Selection:
    """The documents that have one of the given values in every given field.

    Authors are compared as `read` compares them. A source is a file under any spelling of its
    path, or a folder or archive that holds it. A text is a phrase that the document contains.
    """

    def __init__(self, **fields: object) -> None:
        self._real_path = cache(lambda source: os.path.realpath(str(source)))
        self._places = cache(self._file_and_folders)
        # For each field, the values as they are compared, and as they were given.
        self.values: dict[str, dict[str, object]] = {}
        for field, given in fields.items():
            if given is not None:
                values = given if isinstance(given, list | set | tuple) else [given]
                self.values[field] = {self._key(field, value): value for value in values}
        if not self.values or not all(self.values.values()):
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
        """The given values of one field that a document has."""
        wanted, value = self.values[field], getattr(document, field)
        if value is None or value == "":
            return []
        if field == "text":
            text = _text_key(value)
            return [phrase for phrase in wanted if phrase in text and _has_words(text, phrase)]
        if field == "source":
            return [place for place in self._places(value) if place in wanted]
        key = author_key(value) if field == "author" else str(value)
        return [key] if key in wanted else []

    def matches(self, document: Document) -> bool:
        return all(self._matching(field, document) for field in self.values)

    def pick(self, labels: Sequence[Document], text_of: TextOf) -> set[int]:
        """The numbers of the selected documents, and of any copy of a selected file."""
        if "text" in self.values:
            labels = [one._replace(text=text_of(number)) for number, one in enumerate(labels)]
        picked = {number for number, label in enumerate(labels) if self.matches(label)}
        if "id" in self.values:
            _check_ids(labels, picked, text_of)
        if "text" in self.values and "source" not in self.values:
            _check_not_whole_files(labels[number] for number in sorted(picked))
        if self.values.keys() == {"source"}:
            picked |= _copies_of_files(labels, picked, text_of)
        return picked

    def unmatched(self, documents: Iterable[Document]) -> list[tuple[str, str]]:
        """Each given field and value that no selected document has."""
        found = {
            (field, key)
            for document in filter(self.matches, documents)
            for field in self.values
            for key in self._matching(field, document)
        }
        given = ((field, key) for field, values in self.values.items() for key in values)
        return [pair for pair in given if pair not in found]

    def no_match(self, field: str, key: str, known: Sequence[Document]) -> InputError:
        """The error for a value that matched nothing. It lists the values that would."""
        problem = f"No document has the {field} {str(self.values[field][key])!r}"
        if others := [name for name in self.values if name != field]:
            problem += f" and the given {' and '.join(others)}"
        problem += ", so nothing was changed."
        if field == "text":
            return InputError(problem)
        if values := {getattr(document, field) for document in known} - {None}:
            return InputError(f"{problem} The {field}s are: {_listed(values)}.")
        return InputError(f"{problem} None of them has any {field}.")


def _check_ids(labels: Sequence[Document], picked: set[int], text_of: TextOf) -> None:
    """Ids start again in each table and each chat, so one id may name unlike documents."""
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
    """Whoever names a few words may not expect a whole book to go with them."""
    for document in documents:
        if document.source and document.id is None:
            raise InputError(
                f"That text is in {document.source}, which is one document, so nothing was "
                "changed. Take the words out of the file, or name all of it with --source."
            )


def _copies_of_files(labels: Sequence[Document], picked: set[int], text_of: TextOf) -> set[int]:
    """The documents of files that have a selected file's name and all the same text.

    A relative path that was learned in another folder can be known in no other way.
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
