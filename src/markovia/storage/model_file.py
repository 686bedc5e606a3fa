"""Pack a model into the named arrays of its file, and unpack it. See `docs/format.md`."""

from __future__ import annotations

from functools import partial
from typing import Any

from markovia.corpus.corpus import Corpus, Numbering, Part
from markovia.corpus.settings import Settings
from markovia.corpus.shard import Shard, Texts, Tokens
from markovia.corpus.textless import Summary, TextlessCorpus
from markovia.kernels.buffers import ascends
from markovia.ngram.backoff_tables import BackoffTables
from markovia.ngram.contents import ModelContents
from markovia.ngram.plain_chain import TransitionCounts
from markovia.ngram.rare_words import RareWords
from markovia.ngram.transitions import TransitionTable
from markovia.ngram.word_classes import ClassTables, WordClasses
from markovia.storage import container
from markovia.text import tokenizers
from markovia.text.vocabulary import Vocabulary

VOCABULARY = ("blob", "offsets", "traits")
_TABLE = ("states", "targets", "totals", "guide")
_SHARD_FACTS = ("longest", "lines_before", "goes_on")
# For each array of offsets: the name of the array that the offsets point into, and how many entries
# that array has after the last offset.
_DIVIDES = {
    "offsets": ("blob", 0),
    "document_starts": ("text", 0),
    "document_sentences": ("sentence_starts", 1),
    "sentence_starts": ("stream", 1),
    "buckets": ("suffixes", 0),
    "states": ("targets", 0),
    "firsts": ("words", 0),
    "levels": ("words", 0),
}


def _put(prefix: str, holder: object, names: tuple[str, ...]) -> dict[str, memoryview[Any]]:
    return {f"{prefix}.{name}": getattr(holder, name) for name in names}


def _take(arrays: container.Arrays, prefix: str, names: tuple[str, ...]) -> list[memoryview[Any]]:
    return [arrays[f"{prefix}.{name}"] for name in names]


def shard_arrays(number: int, shard: Shard) -> dict[str, memoryview[Any]]:
    return (
        _put(f"shard.{number}.vocabulary", shard.vocabulary, VOCABULARY)
        | _put(f"shard.{number}", shard.texts, Texts._fields)
        | _put(f"shard.{number}", shard.tokens, Tokens._fields)
    )


def pack_corpus(corpus: Corpus) -> container.Packed:
    arrays: dict[str, memoryview[Any]] = {}
    for number, shard in enumerate(corpus.shards):
        arrays |= shard_arrays(number, shard)
    if len(corpus.shards) != 1:
        arrays |= _put("vocabulary", corpus.vocabulary, VOCABULARY)
    if len(corpus.shards) > 1:
        for number, own_ids in enumerate(corpus.numbering.own_ids):
            arrays[f"shard.{number}.own_ids"] = own_ids
    return describe(corpus), arrays


def describe(corpus: Corpus) -> dict[str, Any]:
    """Return the JSON description that is saved with a corpus: its settings, parts and shards."""
    parts = []
    for part in corpus.parts:
        shards = [{name: getattr(shard, name) for name in _SHARD_FACTS} for shard in part.shards]
        parts.append({"name": part.name, "weight": part.weight, "shards": shards})
    description = corpus.settings._asdict() | {"kind": "model", "parts": parts}
    description["tokenizer"] = corpus.settings.tokenizer.description()
    if not corpus.has_text:
        description["summary"] = Summary.of(corpus)._asdict()
    return description


def pack(contents: ModelContents, corpus: Corpus | None = None) -> container.Packed:
    """Return the description and arrays to save for a model.

    If `corpus` is given, it is saved instead of the model's own. That is how an export omits the
    text.
    """
    corpus = corpus or contents.corpus
    description, arrays = pack_corpus(corpus)
    if contents.has_counts:
        table, rare = contents.chain.counts
        arrays |= _put("chain", table, _TABLE)
        if rare:
            arrays |= _put("rare", rare, RareWords._fields)
        if not corpus.has_text and len(corpus.parts) > 1:
            for number, table in enumerate(contents.part_tables):
                arrays |= _put(f"part.{number}.chain", table, _TABLE)
    for number, ngrams in enumerate(contents.ngrams if contents.has_ngrams else ()):
        arrays |= _put(f"part.{number}.ngrams", ngrams, BackoffTables._fields)
    if corpus.has_text and (classes := contents.known_classes):
        arrays |= _put("classes", classes.tables, ClassTables._fields)
        for number, shard in enumerate(corpus.shards):
            arrays[f"shard.{number}.shapes"] = classes.shapes_of(shard)
    return description, arrays


def check_offsets(arrays: container.Arrays) -> None:
    """Raise `ValueError` unless each array of offsets is sorted and ends where its data ends.

    Otherwise the difference of two offsets could wrap around to a length of billions.
    """
    for name, offsets in arrays.items():
        prefix, _, own = name.rpartition(".")
        if own in _DIVIDES and prefix != "rare":
            stride = 2 if own == "states" else 1
            divided, spare = _DIVIDES[own]
            end = len(arrays[f"{prefix}.{divided}"]) - spare
            if not ascends(offsets, stride) or offsets[-stride] != end:
                raise ValueError(f"{name} is out of order")


def unpack_corpus(description: dict[str, Any], arrays: container.Arrays) -> Corpus:
    take = partial(_take, arrays)
    tokenizer = tokenizers.restore(description["tokenizer"])
    stored = {name: description[name] for name in description.keys() & Settings._fields}
    settings = Settings(**stored)._replace(tokenizer=tokenizer).checked()
    parts = []
    count = 0
    for part in description["parts"]:
        shards = []
        for shard in part["shards"]:
            prefix = f"shard.{count}"
            vocabulary = Vocabulary(tokenizer, *take(f"{prefix}.vocabulary", VOCABULARY))
            texts = Texts(*take(prefix, Texts._fields))
            tokens = Tokens(*take(prefix, Tokens._fields))
            shards.append(Shard(vocabulary, texts, tokens, **shard))
            count += 1
        parts.append(Part(part["name"], part["weight"], tuple(shards)))
    if count == 1:
        return Corpus(settings, parts)
    vocabulary = Vocabulary(tokenizer, *take("vocabulary", VOCABULARY))
    if not count:
        return TextlessCorpus(settings, parts, vocabulary, Summary(**description["summary"]))
    own_ids = [arrays[f"shard.{number}.own_ids"] for number in range(count)]
    return Corpus(settings, parts, Numbering(vocabulary, own_ids))


def unpack(description: dict[str, Any], arrays: container.Arrays) -> ModelContents:
    """Undo `pack`. The model uses the arrays as they are, without copying them."""
    corpus, take = unpack_corpus(description, arrays), partial(_take, arrays)
    parts = [f"part.{number}" for number in range(len(corpus.parts))]
    counts = tables = ngrams = classes = None
    if "chain.states" in arrays:
        rare = RareWords(*take("rare", RareWords._fields)) if "rare.states" in arrays else None
        counts = TransitionCounts(TransitionTable(*take("chain", _TABLE)), rare)
    if "part.0.chain.states" in arrays:
        tables = [TransitionTable(*take(f"{part}.chain", _TABLE)) for part in parts]
    if "part.0.ngrams.words" in arrays:
        ngrams = [BackoffTables(*take(f"{part}.ngrams", BackoffTables._fields)) for part in parts]
    if "classes.names" in arrays:
        classes = WordClasses(ClassTables(*take("classes", ClassTables._fields)))
        for number, shard in enumerate(corpus.shards):
            classes.shapes[shard] = arrays[f"shard.{number}.shapes"]
    return ModelContents(corpus, counts, tables, ngrams, classes)
