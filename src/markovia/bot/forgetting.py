"""`bot forget`: find the selected documents, and remove them from the bot's model and posts.

The log changes in one transaction, so a failure changes nothing. The model and the site are then
made again from the log.
"""

from __future__ import annotations

from collections import Counter
from contextlib import chdir
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from markovia import Document, InputError, Selection, is_model
from markovia.bot import old_posts
from markovia.bot.config import Config
from markovia.bot.learning import Learner, Source, file_stamps
from markovia.bot.log import Log
from markovia.bot.tombstones import author_mark, checksum, file_mark, text_mark
from markovia.views.wording import counted

Fields = dict[str, Any]  # the arguments of a `Selection`, each a list: {"author": ["ann"]}


class _Learned(NamedTuple):
    """A row of the `learned` table, which lists the documents that the bot has trained on.

    `author` and `text` are checksums.
    """

    source: str
    id: str
    author: str
    text: str


def forget(config: Config, log: Log, fields: Fields) -> None:
    """Forget the documents that the `fields` select, and revise the old posts."""
    if "source" in fields:
        fields = fields | {"source": [_source_path(config, path) for path in fields["source"]]}
    with log.transaction(), chdir(config.path.parent):
        learner = Learner(config, log)
        _add_tombstones(config, log, learner, fields)
        old_posts.revise(config, log, learner.learn(), Selection(**fields))


def _source_path(config: Config, path: str) -> str:
    """Make a `--source` path absolute if it exists from the working folder but not the bot's."""
    if Path(path).exists() and not (config.path.parent / path).exists():
        return str(Path(path).resolve())
    return path


def _is_selected(source: Source, selection: Selection | None) -> bool:
    """Return whether `selection` selects this entire source, by its path."""
    return selection is not None and selection.matches(Document("", source=source.path))


def read_all(
    config: Config, learner: Learner, selection: Selection | None = None
) -> list[Document]:
    """Return the documents of every source that exists, including forgotten documents.

    Raises `InputError` if a source is missing or, when there is a `selection`, is a model saved
    without its text. A source that is wholly selected or already forgotten raises no error.
    """
    for source in learner.sources:
        if _is_selected(source, selection) or learner.is_forgotten(source):
            continue
        if source.is_missing:
            raise InputError(
                f"The source {source.path} is missing, so nothing was changed. Put it back, take "
                f"it out of {config.path.name}, or first forget --source {source.path}."
            )
        if selection and source.model and not source.model.has_text:
            raise InputError(
                f"{source.path} came without its text, so nothing can be taken out of it, and "
                "nothing was changed. Train it again with its text, or first forget --source "
                f"{source.path}."
            )
    return [document for source in learner.present for document in learner.documents(source)]


def _add_tombstones(config: Config, log: Log, learner: Learner, fields: Fields) -> None:
    """Record the selected documents as forgotten, even those that are no longer in the sources."""
    tombstones, selection = learner.tombstones, Selection(**fields)
    documents = read_all(config, learner, selection)
    found = [documents[number] for number in selection.pick(documents)]
    for source in learner.present:
        if _is_selected(source, selection):
            found += learner.documents(source)
    rows = list(map(_Learned._make, log.run("select * from learned")))
    earlier = _selected_rows(rows, selection, fields, found)

    # Every selected value must match something. Besides a document, that may be a whole source,
    # words on an old page, or something that is forgotten already.
    files = [Document("", source=source.path) for source in learner.sources]
    old_files = [Document("", source=path) for path in {row.source for row in rows} if path]
    quoted = old_posts.texts_in(log) if "text" in fields else ()
    already_forgotten = [
        (field, value)
        for field, mark_of in (("author", author_mark), ("source", file_mark))
        for value in fields.get(field, ())
        if mark_of(value) in tombstones.marks
    ]
    selection.check([*documents, *files, *old_files, *earlier.values(), *quoted], already_forgotten)

    # The file that held a document may have been moved, so its text is looked for everywhere.
    texts = {(row.author, row.text) for row in earlier}
    found += [one for one in documents if (author_mark(one.author), text_mark(one)) in texts]
    before = sum(tombstones.remaining(documents).flags)
    tombstones.marks |= lasting_marks(fields, [*found, *files, *earlier.values()])
    tombstones.add(found, documents)
    tombstones.marks |= {checksum("exact", *pair) for pair in texts}
    tombstones.save(log)
    texts |= {(author_mark(one.author), text_mark(one)) for one in found}
    gone = [row for row in rows if (row.author, row.text) in texts]
    log.run_for_each("delete from learned where (source, id, author, text) = (?, ?, ?, ?)", gone)
    if count := before - sum(tombstones.remaining(documents).flags):
        log.notify(
            f"Forgot {counted(count, 'document')} of {before:,}. "
            "The bot does not change its sources, so those files still have the text."
        )
    else:
        log.notify("Forgot it. The sources had nothing more of it to leave out.")


def _selected_rows(
    rows: list[_Learned], selection: Selection, fields: Fields, found: list[Document]
) -> dict[_Learned, Document]:
    """Map each row of `learned` that `selection` matches to a `Document` with its metadata only.

    `fields` are the selection's arguments, and `found` is what it matched in the current sources.
    """
    names = {author_mark(name): name for name in fields.get("author", ())}
    # An id that a document has now means that document, though another may have had it before.
    taken_ids = {str(document.id) for document in found} if "id" in fields else set()
    labels = {
        row: Document("", row.id or None, row.source or None, author=names.get(row.author))
        for row in rows
        if row.id not in taken_ids
    }
    return {row: label for row, label in labels.items() if selection.matches(label)}


def lasting_marks(fields: Fields, documents: list[Document]) -> set[str]:
    """Return checksums that also exclude future documents by a forgotten author or from a file.

    The set is empty unless `fields` selects only by author, by source, or by both.
    """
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
    """If a source is a saved model, forget any document that has been removed from that file.

    Removing text from any other source forgets nothing, and the old pages stay as they were.
    """
    with log.transaction(), chdir(config.path.parent):
        models = [Source(table) for table in config.sources if is_model(table["path"])]
        paths, stamp = [source.path for source in models], checksum(file_stamps(models))
        if log.note("saved models stamp") == stamp or any(one.is_missing for one in models):
            return
        saved = [_label_mark(document) for source in models for document in source.read()]
        has_same_models = set(log.note("saved models", [])) <= set(paths)
        has_lost = Counter(log.note("saved documents", [])) - Counter(saved)
        if models and has_same_models and has_lost:
            log.notify(f"Documents have left {' or '.join(paths)}, so the bot forgets them too.")
            old_posts.revise(config, log, Learner(config, log).learn())
            log.run("delete from learned")  # those that remain are listed when next learned
        log.set_note("saved models", paths)
        log.set_note("saved documents", saved)
        log.set_note("saved models stamp", stamp)


def _label_mark(document: Document) -> str:
    """A checksum of a document's id, file name and author, since the author may be private."""
    name = PureWindowsPath(document.source or "").name  # the file's folder may change
    return xxh3_64_hexdigest(repr((document.id, name, document.author)).encode())
