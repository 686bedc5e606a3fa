"""Make corpora: from data, and by adding to, picking from and mixing others."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from markovia.common.errors import InputError, OptionError
from markovia.corpus import building
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.settings import Settings
from markovia.corpus.shard import Shard
from markovia.text.document import Document
from markovia.text.tokenizers import Values, Words

MOST_PARTS = 60  # the judge keeps a bit for each
_GROWTH = 8  # each shard is this much larger than the next, so there are few


def learn_items(is_text: bool, items: Iterable[Any], settings: Settings) -> Corpus:
    settings = settings_for(is_text, settings)
    if not (shards := shards_of(is_text, items, settings)):
        raise nothing_to_learn(settings)
    return Corpus(settings, [Part(None, 1.0, shards)])


def settings_for(is_text: bool, settings: Settings) -> Settings:
    if is_text:
        return settings
    if settings.split or settings.tokenizer.description() != Words().description():
        raise OptionError(
            "tokens, split and lowercase apply to text, but the data is lists of tokens. "
            "Leave them out, or pass strings."
        )
    return settings._replace(tokenizer=Values(False))


def nothing_to_learn(settings: Settings) -> InputError:
    return InputError(
        "There is no text to learn: the input is empty, blank, or has nothing that "
        f"tokens={settings.tokenizer} matches."
        if settings.tokenizer.name == "regex"
        else "There is no text to learn: the input is empty or blank."
    )


def shards_of(is_text: bool, items: Iterable[Any], settings: Settings) -> tuple[Shard, ...]:
    make = building.from_documents if is_text else building.from_sequences
    return tuple(shard for shard in make(items, settings) if shard.sentences)


def add(corpus: Corpus, is_text: bool, items: Iterable[Any], name: str | None) -> Corpus:
    corpus.need_text("Adding")
    names = [part.name for part in corpus.parts]
    if name not in names and (name is not None or len(names) > 1):
        if names == [None]:
            raise OptionError("This model is not a mix, so it has no parts. Leave part out.")
        raise OptionError(f"Name the part of the mix to add to: {', '.join(map(str, names))}.")
    added = shards_of(is_text, items, corpus.settings)
    if not added:
        raise InputError("There is no text to add: the input is empty or blank.")
    if is_text == isinstance(corpus.settings.tokenizer, Values):
        kind = "lists of tokens" if is_text else "text"
        raise InputError(f"This model learned {kind}, so it can only add {kind}.")
    parts = list(corpus.parts)
    number = names.index(name) if name in names else 0
    earlier = () if corpus.is_empty else parts[number].shards
    parts[number] = parts[number]._replace(shards=_settled(earlier + added))
    return Corpus(corpus.settings, parts)


def _settled(shards: tuple[Shard, ...]) -> tuple[Shard, ...]:
    """Merge the newest shards while they are not much smaller than the one before."""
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
    return (*shards[:first], building.from_shards(shards[first:]))


def _pieces(corpus: Corpus) -> list[list[tuple[Shard, int]]]:
    """Where each document is stored. A very long one goes on through several shards."""
    documents: list[list[tuple[Shard, int]]] = []
    for shard in corpus.shards:
        for number in range(shard.documents):
            if number == 0 and shard.goes_on and documents:
                documents[-1].append((shard, number))
            else:
                documents.append([(shard, number)])
    return documents


def _text(pieces: list[tuple[Shard, int]]) -> str:
    return "".join(shard.document(number).text for shard, number in pieces)


def _label(pieces: list[tuple[Shard, int]]) -> Document:
    shard, number = pieces[0]
    return Document("", *(shard.details(number) or ()))


def documents_of(corpus: Corpus) -> Iterator[Document]:
    """Every document with its text, numbered as `keep_documents` numbers them."""
    return (_label(pieces)._replace(text=_text(pieces)) for pieces in _pieces(corpus))


def select(corpus: Corpus, keep: bool, **fields: Any) -> Corpus:
    """Keep, or drop, the documents that have the given fields."""
    from markovia.corpus.selection import Selection

    corpus.need_text("Picking or forgetting documents")
    selection = Selection(**fields)
    documents = _pieces(corpus)
    labels = list(map(_label, documents))
    if fields.get("text") is not None:
        labels = list(documents_of(corpus))
    picked = selection.pick(labels, lambda number: _text(documents[number]))
    selection.check(labels)
    return keep_documents(corpus, [(number in picked) == keep for number in range(len(labels))])


def keep_documents(corpus: Corpus, flags: Sequence[bool]) -> Corpus:
    """The corpus of the documents whose flags are set. It is empty if none is."""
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
    return Corpus(corpus.settings, _as_shares(parts))


def mixed_parts(
    corpora: Sequence[Corpus], weights: Sequence[float] | None, names: Sequence[str] | None
) -> tuple[Settings, list[Part]]:
    if not corpora:
        raise OptionError("There is nothing to mix. Pass at least one model.")
    weights = [1.0] * len(corpora) if weights is None else list(weights)
    for option, given in (("weights", weights), ("names", names)):
        if given is not None and len(given) != len(corpora):
            raise OptionError(f"There are {len(corpora)} models but {len(given)} {option}.")
    if not all(hasattr(w, "__float__") and 0 <= w < math.inf for w in weights) or not any(weights):
        raise OptionError(f"Weights must be finite, not negative and not all zero: {weights}.")
    if any(corpus.is_empty for corpus in corpora):
        raise InputError("One of the models has forgotten all its text. Leave it out of the mix.")
    for corpus in corpora[1:]:
        _check_alike(corpora[0].settings, corpus.settings)

    parts: list[Part] = []
    for number, (corpus, weight) in enumerate(zip(corpora, weights, strict=True)):
        for part in corpus.parts if weight else ():
            name = names[number] if names and len(corpus.parts) == 1 else _name_of(part, number)
            while name in [earlier.name for earlier in parts]:
                name += f"-{number + 1}"
            parts.append(Part(name, float(weight) * part.weight, part.shards))
    if len(parts) > MOST_PARTS:
        raise OptionError(f"A mix has at most {MOST_PARTS} parts. Learn some of them together.")
    settings = corpora[0].settings
    if any(corpus.settings.split != settings.split for corpus in corpora):
        settings = settings._replace(split=None)
    return settings, _as_shares(parts)


def _check_alike(first: Settings, other: Settings) -> None:
    if first.tokenizer.description() != other.tokenizer.description():
        raise OptionError(
            f"Cannot mix unlike tokenizers: one model has {first.tokenizer} tokens and another "
            f"{other.tokenizer}. Train them with the same tokens and lowercase."
        )
    for option in ("order", "min_count", "prune"):
        one, another = getattr(first, option), getattr(other, option)
        if one != another:
            raise OptionError(
                f"Cannot mix {option} {one} with {option} {another}. "
                f"Derive one of the models again with the other's {option}."
            )


def _name_of(part: Part, number: int) -> str:
    """A part is named after its file only if it has one, so forgetting a file forgets its name."""
    if part.name:
        return part.name
    sources = {document.source for shard in part.shards for document in shard.without_texts()}
    source, *others = sources or [None]
    return PurePath(str(source)).stem if source and not others else f"corpus-{number + 1}"


def _as_shares(parts: list[Part]) -> list[Part]:
    total = math.fsum(part.weight for part in parts)
    return [part._replace(weight=part.weight / total) for part in parts]
