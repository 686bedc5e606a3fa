"""A model as named arrays. `docs/format.md` specifies them."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from markovia.chain.rare import RareWords
from markovia.chain.table import Table
from markovia.corpus.corpus import Corpus, Numbering, Part
from markovia.corpus.settings import Settings
from markovia.corpus.shard import Shard, Texts, Tokens
from markovia.storage import container
from markovia.text import tokenizers
from markovia.text.vocabulary import Vocabulary

_VOCABULARY = ("blob", "offsets", "traits")
_TABLE = ("states", "targets", "totals", "guide")


class Stored(NamedTuple):
    corpus: Corpus
    chain: tuple[Table, RareWords | None] | None  # None until it is derived


def save(path: str | os.PathLike[str], stored: Stored) -> None:
    corpus, chain = stored
    arrays: dict[str, memoryview[Any]] = {}

    def put(prefix: str, holder: object, names: tuple[str, ...]) -> None:
        arrays.update({f"{prefix}.{name}": getattr(holder, name) for name in names})

    for number, shard in enumerate(corpus.shards):
        put(f"shard.{number}.vocabulary", shard.vocabulary, _VOCABULARY)
        put(f"shard.{number}", shard.texts, Texts._fields)
        put(f"shard.{number}", shard.tokens, Tokens._fields)
    if len(corpus.shards) > 1:
        put("vocabulary", corpus.vocabulary, _VOCABULARY)
        for number, own_ids in enumerate(corpus.numbering.own_ids):
            arrays[f"shard.{number}.own_ids"] = own_ids
    if chain:
        put("chain", chain[0], _TABLE)
        if chain[1]:
            put("rare", chain[1], RareWords._fields)
    description = corpus.settings._asdict() | {
        "kind": "model",
        "tokenizer": corpus.settings.tokenizer.description(),
        "parts": [
            {
                "name": part.name,
                "weight": part.weight,
                "shards": [{"longest": shard.longest} for shard in part.shards],
            }
            for part in corpus.parts
        ],
    }
    container.write(path, description, arrays)


def load(path: str | os.PathLike[str]) -> Stored:
    description, arrays = container.read(path)
    try:
        return _assemble(description, arrays)
    except (ValueError, LookupError, TypeError, re.error) as error:
        raise container.damaged(path, "its parts do not fit together") from error


def _assemble(description: dict[str, Any], arrays: container.Arrays) -> Stored:
    def take(prefix: str, names: tuple[str, ...]) -> list[memoryview[Any]]:
        return [arrays[f"{prefix}.{name}"] for name in names]

    tokenizer = tokenizers.restore(description["tokenizer"])
    settings = Settings(*(description[name] for name in Settings._fields))
    parts = []
    count = 0
    for part in description["parts"]:
        shards = []
        for shard in part["shards"]:
            prefix = f"shard.{count}"
            vocabulary = Vocabulary(tokenizer, *take(f"{prefix}.vocabulary", _VOCABULARY))
            texts, tokens = (
                Texts(*take(prefix, Texts._fields)),
                Tokens(*take(prefix, Tokens._fields)),
            )
            shards.append(Shard(vocabulary, texts, tokens, shard["longest"]))
            count += 1
        parts.append(Part(part["name"], part["weight"], tuple(shards)))
    numbering = None
    if count > 1:
        own_ids = [arrays[f"shard.{number}.own_ids"] for number in range(count)]
        numbering = Numbering(Vocabulary(tokenizer, *take("vocabulary", _VOCABULARY)), own_ids)
    corpus = Corpus(settings._replace(tokenizer=tokenizer).checked(), parts, numbering)
    if "chain.states" not in arrays:
        return Stored(corpus, None)
    rare = RareWords(*take("rare", RareWords._fields)) if "rare.states" in arrays else None
    return Stored(corpus, (Table(*take("chain", _TABLE)), rare))
