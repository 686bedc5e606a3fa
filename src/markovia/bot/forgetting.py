"""`bot forget`: find the documents that the owner means, and take them out of everything.

The log changes in one transaction, so a failure changes nothing. The files follow from the log.
"""

from __future__ import annotations

from collections import Counter
from contextlib import chdir
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

import markovia
from markovia import Document, InputError
from markovia.bot import learning, old_posts
from markovia.bot.config import Config, reading_options
from markovia.bot.log import Log
from markovia.bot.tombstones import Tombstones, author_mark, checksum, file_mark, text_mark
from markovia.corpus.selection import Selection
from markovia.storage.formats import is_model
from markovia.views.wording import counted


class _Learned(NamedTuple):
    """A row of the log's list of all that was ever learned. The last two fields are checksums."""

    source: str
    id: str
    author: str
    text: str


def forget(config: Config, log: Log, fields: dict[str, Any]) -> None:
    """Forget the documents that have all the `fields`, each of which is a list of values."""
    if "source" in fields:
        fields = fields | {"source": [_from_the_bot(config, path) for path in fields["source"]]}
    tombstones = Tombstones(log)
    with log.transaction():
        with chdir(config.path.parent):
            selection = Selection(**fields)
            rows = _mark(config, log, tombstones, selection, fields)
        model = learning.learn(config, tombstones, log)
        tombstones.save(log)
        log.run_for_each(
            "delete from learned where (source, id, author, text) = (?, ?, ?, ?)", rows
        )
        old_posts.retell(config, log, model, selection)


def _from_the_bot(config: Config, path: str) -> str:
    """A source may be named as in `bot.toml`, or from the working folder."""
    if Path(path).exists() and not (config.path.parent / path).exists():
        return str(Path(path).resolve())
    return path


def read_all(
    config: Config, tombstones: Tombstones, selection: Selection | None = None
) -> tuple[list[Document], set[int]]:
    """The sources' documents, forgotten or not, and those of the sources that are named whole."""
    documents: list[Document] = []
    named: set[int] = set()
    for source in config.sources:
        path = source["path"]
        is_named = selection is not None and selection.matches(Document("", source=path))
        may_lack_text = is_named or file_mark(path) in tombstones.marks
        if learning.is_missing(source):
            if may_lack_text:
                continue
            raise InputError(
                f"The source {path} is missing, so nothing was changed. Put it back, take it out "
                f"of {config.path.name}, or first forget --source {path}."
            )
        if not is_model(path):
            found = list(markovia.read(path, **reading_options(source)))
        elif (model := learning.saved_model(source)).has_text or may_lack_text:
            found = list(learning.documents_of(model))
        elif selection is None:
            continue
        else:
            raise InputError(
                f"{path} came without its text, so nothing can be taken out of it, and nothing was "
                f"changed. Train it again with its text, or first forget --source {path}."
            )
        if is_named:
            named.update(range(len(documents), len(documents) + len(found)))
        documents += found
    return documents, named


def _mark(
    config: Config, log: Log, tombstones: Tombstones, selection: Selection, fields: dict[str, Any]
) -> list[_Learned]:
    """Add a selection to what is forgotten. Gives its rows in the list of what was learned."""
    documents, named = read_all(config, tombstones, selection)
    picked = named | selection.pick(documents)
    found = [documents[number] for number in picked]
    paths = [Document("", source=source["path"]) for source in config.sources]
    every_row = list(map(_Learned._make, log.run("select * from learned")))
    earlier = _earlier(every_row, selection, found, fields)

    quoted = old_posts.texts_in(log) if "text" in fields else ()
    repeated = [
        ("author", a) for a in fields.get("author", ()) if author_mark(a) in tombstones.marks
    ]
    repeated += [
        ("source", s) for s in fields.get("source", ()) if file_mark(s) in tombstones.marks
    ]
    known = [Document("", source=row.source or None) for row in every_row]
    selection.check([*documents, *paths, *known, *earlier.values(), *quoted], repeated)

    # The file that held a document may have been moved, so its text is looked for everywhere.
    texts = {(row.author, row.text) for row in earlier}
    found += [one for one in documents if (author_mark(one.author), text_mark(one)) in texts]
    before = sum(tombstones.remaining(documents)[0])
    tombstones.marks |= lasting_marks(fields, [*found, *paths, *earlier.values()])
    tombstones.add(found, documents)
    tombstones.marks |= {checksum("exact", *pair) for pair in texts}
    if count := before - sum(tombstones.remaining(documents)[0]):
        log.add_notices(
            f"Forgot {counted(count, 'document')} of {before:,}. "
            "The bot does not change its sources, so those files still have the text."
        )
    else:
        log.add_notices("Forgot it. The sources had nothing more of it to leave out.")
    texts |= {(author_mark(one.author), text_mark(one)) for one in found}
    return [row for row in every_row if (row.author, row.text) in texts]


def _earlier(
    rows: list[_Learned], selection: Selection, found: list[Document], fields: dict[str, Any]
) -> dict[_Learned, Document]:
    """The selected ones among all the documents that were ever learned."""
    names = {author_mark(name): name for name in fields.get("author", ())}
    # An id that a document has now means that document. Another may have had it before.
    taken_ids = {str(document.id) for document in found} if "id" in fields else set()
    labels = {
        row: Document("", row.id or None, row.source or None, author=names.get(row.author))
        for row in rows
        if row.id not in taken_ids
    }
    return {row: label for row, label in labels.items() if selection.matches(label)}


def lasting_marks(fields: dict[str, Any], documents: list[Document]) -> set[str]:
    """The marks that keep out an author's later documents, and a file's later rows."""
    selected = list(filter(Selection(**fields).matches, documents))
    if fields.keys() == {"author"}:
        return set(map(author_mark, fields["author"]))
    if fields.keys() == {"source"}:
        return set(map(file_mark, {*fields["source"], *(one.source for one in selected)}))
    if fields.keys() == {"author", "source"}:
        pairs = {(one.author, one.source) for one in selected}
        return {checksum("author in", author_mark(one), file_mark(file)) for one, file in pairs}
    return set()


def follow_saved_models(config: Config, log: Log) -> None:
    """A document that has left a saved model was forgotten there, so the bot forgets it too.

    A text file that changes forgets nothing: old pages tell how things were.
    """
    with chdir(config.path.parent):
        models = [source for source in config.sources if is_model(source["path"])]
        paths, stamp = [source["path"] for source in models], checksum(learning.file_stamps(models))
        if log.note("saved models stamp") == stamp or any(map(learning.is_missing, models)):
            return
        labels = (one for source in models for one in learning.saved_model(source)._corpus.labels())
        saved = list(map(_label_mark, labels))
    has_same_models = set(log.note("saved models", [])) <= set(paths)
    has_lost = Counter(log.note("saved documents", [])) - Counter(saved)
    with log.transaction():
        if models and has_same_models and has_lost:
            log.add_notices(
                f"Documents have left {' or '.join(paths)}, so the bot forgets them too."
            )
            old_posts.retell(config, log, learning.learn(config, Tombstones(log), log))
            log.run("delete from learned")  # those that remain are noted when next learned
        log.set_note("saved models", paths)
        log.set_note("saved documents", saved)
        log.set_note("saved models stamp", stamp)


def _label_mark(document: Document) -> str:
    """The log must not list the authors of private documents. A file's folder may change."""
    name = PureWindowsPath(document.source or "").name
    return xxh3_64_hexdigest(repr((document.id, name, document.author)).encode())
