"""Make a new corpus from an old one, by adding documents or by keeping only some of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from markovia.common.errors import InputError, OptionError
from markovia.corpus import building
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.default_order import at_default_order
from markovia.corpus.shard import Shard
from markovia.text.document import Document

_GROWTH = 8  # Each shard is at least this many times as large as the later ones, so there are few.

# Where a document is stored, as (shard, number in that shard). A very long one has several places.
_Places = list[tuple[Shard, int]]


def add(corpus: Corpus, is_text: bool, items: Iterable[Any], name: str | None) -> Corpus:
    """Add documents, or lists of tokens, to the part that has this name."""
    corpus.need_text("Adding")
    names = [part.name for part in corpus.parts]
    if name not in names and (name is not None or len(names) > 1):
        if names == [None]:
            raise OptionError("This model is not a mix, so it has no parts. Leave part out.")
        raise OptionError(f"Name the part of the mix to add to: {', '.join(map(str, names))}.")
    added = building.shards_of(is_text, items, corpus.settings)
    if not added:
        raise InputError("There is no text to add: the input is empty or blank.")
    if is_text != corpus.shards[0].vocabulary.is_text:
        kind = "lists of tokens" if is_text else "text"
        raise InputError(f"This model learned {kind}, so it can only add {kind}.")
    parts = list(corpus.parts)
    number = names.index(name) if name in names else 0
    earlier = () if corpus.is_empty else parts[number].shards
    parts[number] = parts[number]._replace(shards=_merge_newest(earlier + added))
    return at_default_order(Corpus(corpus.settings, parts))


def _merge_newest(shards: tuple[Shard, ...]) -> tuple[Shard, ...]:
    """Merge the last few shards into one, so that repeated adding does not pile up small shards.

    It takes in earlier shards until it meets one that is `_GROWTH` times their combined size.
    """
    first = len(shards) - 1
    while (
        first > 0
        and not shards[first].goes_on
        and shards[first - 1].size < _GROWTH * sum(shard.size for shard in shards[first:])
        and sum(len(shard.texts.text) for shard in shards[first - 1 :]) < building.SHARD_BYTES
    ):
        first -= 1
    if first == len(shards) - 1:
        return shards
    kept = [np.ones(shard.documents, bool) for shard in shards[first:]]
    return (*shards[:first], building.from_shards(shards[first:], kept))


def _places(corpus: Corpus) -> list[_Places]:
    documents: list[_Places] = []
    for shard in corpus.shards:
        for number in range(shard.documents):
            if number == 0 and shard.goes_on and documents:
                documents[-1].append((shard, number))
            else:
                documents.append([(shard, number)])
    return documents


def _text(places: _Places) -> str:
    return "".join(shard.document(number).text for shard, number in places)


def _document(places: _Places, with_text: bool) -> Document:
    shard, number = places[0]
    return Document(_text(places) if with_text else "", *(shard.details(number) or ()))


def documents_of(corpus: Corpus) -> Iterator[Document]:
    """Yield every document with its text, in the order that `keep_documents` expects its flags."""
    return (_document(places, with_text=True) for places in _places(corpus))


def select(corpus: Corpus, keep: bool, **fields: Any) -> Corpus:
    """Return a corpus of the documents that match `Selection(**fields)`, if `keep` is true.

    If it is false, return a corpus of all the other documents.
    """
    from markovia.corpus.selection import Selection

    corpus.need_text("Picking or forgetting documents")
    selection, places = Selection(**fields), _places(corpus)
    documents = [_document(one, with_text=fields.get("text") is not None) for one in places]
    picked = selection.pick(documents, lambda number: _text(places[number]))
    selection.check(documents)
    return keep_documents(corpus, [(number in picked) == keep for number in range(len(places))])


def keep_documents(corpus: Corpus, flags: Sequence[bool]) -> Corpus:
    """Keep the documents whose flags are set. If none is, the result is an empty corpus."""
    parts = []
    end = 0
    for part in corpus.parts:
        shards = []
        for shard in part.shards:
            start = end - 1 if shard.goes_on and end else end
            end = start + shard.documents
            kept = np.array(flags[start:end], bool)
            if kept.any():
                shards.append(shard if kept.all() else building.from_shards([shard], [kept]))
        if shards := [shard for shard in shards if shard.sentences]:
            parts.append(part._replace(shards=tuple(shards)))
    if not parts:
        first = corpus.shards[0]
        empty = building.from_shards([first], [np.zeros(first.documents, bool)])
        parts = [Part(None, 1.0, (empty,))]
    return at_default_order(Corpus(corpus.settings, as_shares(parts)))


def as_shares(parts: list[Part]) -> list[Part]:
    """Scale the parts' weights so that they add up to 1."""
    total = math.fsum(part.weight for part in parts)
    return [part._replace(weight=part.weight / total) for part in parts]
