"""Read and write markovify's JSON. For "a b" at order 1 it is:

    {"state_size": 1,
     "chain": '[[["___BEGIN__"], {"a": 1}], [["a"], {"b": 1}], [["b"], {"___END__": 1}]]',
     "parsed_sentences": [["a", "b"]]}

The chain is itself JSON, inside a string. Our exports add their settings under "markovia".
"""

from __future__ import annotations

import json
import re
import warnings
from itertools import accumulate, pairwise
from typing import IO, Any

import numpy as np

from markovia.common.errors import MarkoviaWarning, ModelFileError, OptionError
from markovia.corpus import building
from markovia.corpus.corpus import Corpus, Part
from markovia.corpus.textless import Summary, TextlessCorpus
from markovia.kernels.types import END, FIRST_WORD, START
from markovia.ngram import rows as chain_rows
from markovia.ngram.contents import ModelContents
from markovia.ngram.counting import joined_stream
from markovia.ngram.plain_chain import TransitionCounts
from markovia.readers.tables.json_records import parse
from markovia.storage import export_metadata
from markovia.storage.container import MALFORMED
from markovia.text import batch_encoding, tokenizers, values
from markovia.text.document import Document
from markovia.text.tokenizer_base import Tokenizer
from markovia.text.tokenizers import Values

_BEGIN, _END = "___BEGIN__", "___END__"


def read(text: str, name: str) -> ModelContents:
    """Load a model from markovify's JSON. Errors call the file `name`.

    If the file includes its training sentences, and training on them reproduces its counts, the
    model keeps the text. Otherwise it has only the counts.
    """
    whole = parse(text, name)
    if isinstance(whole, str):  # json.dump(model.to_json(), file) wraps the model in a string
        whole = parse(whole, name)
    try:
        model = whole if isinstance(whole, dict) else {"chain": whole}
        pairs = parse(model["chain"], name) if isinstance(model["chain"], str) else model["chain"]
        metadata = model.get("markovia", {})
        counted = _counted(pairs, metadata)
        min_count = metadata.get("min_count", 1)  # `_counted` has checked it.
        if not (sentences := model.get("parsed_sentences")):
            return counted
        # The sentences are stored as lines. Without a set split, record the commonest but "line".
        splits = counted.corpus.split_counts.most_common()
        split = counted.corpus.settings.split or next(one for one, _ in splits if one != "line")
        settings = counted.corpus.settings._replace(split=split)
        join = settings.tokenizer.join if "markovia" in model else " ".join
        lines = "\n".join(map(join, sentences))
        document = Document(lines, source=name, private=counted.corpus.is_private)
        corpus = Corpus(settings, [Part(None, 1.0, (building.from_lines(document, settings),))])
        learned = ModelContents(corpus)
    except (*MALFORMED, re.error) as error:
        raise ModelFileError(f"{name} is not a whole markovify model: {error}.") from error
    if _arrays(learned) != _arrays(counted):
        warnings.warn(
            f"The counts in {name} are not those of its sentences, as happens after a weighted "
            "combine, so only the counts are kept. To keep the text too, load each part and mix "
            "them.",
            MarkoviaWarning,
            stacklevel=5,
        )
        return counted
    if min_count > 1:
        return ModelContents(corpus.with_settings(settings._replace(min_count=min_count)))
    return learned


def _arrays(contents: ModelContents) -> list[bytes]:
    """Return a model's vocabulary and counts as bytes, for comparing it with another model."""
    table, vocabulary = contents.chain.table, contents.corpus.vocabulary
    return [bytes(a) for a in (vocabulary.blob, vocabulary.offsets, table.states, table.totals)]


def _counted(pairs: list[Any], metadata: dict[str, Any]) -> ModelContents:
    """A model without text, from markovify's (state, followers) pairs."""
    order = len(pairs[0][0])
    items: list[Any] = []
    weights: list[float] = []
    for state, followers in pairs:
        if isinstance(followers, dict):
            counts = followers.items()
        else:  # compiled, with running totals
            sizes = (after - before for before, after in pairwise([0, *followers[1]]))
            counts = zip(followers[0], sizes, strict=True)  # type: ignore[assignment]
        if len(state) != order or not isinstance(state, list):
            raise ValueError("its states differ in size")
        for item, weight in counts:
            if weight:
                items += (*state, item)
                weights.append(weight)
    if not weights or not all(0 < weight < 1e300 for weight in weights):
        raise ValueError("its counts must be positive and finite")

    tokenizer = tokenizers.restore(metadata["tokenizer"]) if metadata else None
    if isinstance(tokenizer, Values) or set(map(type, items)) != {str}:
        tokenizer = Values(False)
        # JSON has turned the followers that are numbers into strings, since they are keys.
        numbers = {json.dumps(item): item for item in items if not isinstance(item, str)}
        items = [numbers.get(item, item) if isinstance(item, str) else item for item in items]
        items = [item if item in (_BEGIN, _END) else values.encode(item) for item in items]
    words = list(set(items) - {_BEGIN, _END})
    tokenizer = tokenizer or _fitting_tokenizer(words)
    stream, vocabulary = batch_encoding.learn_lists([words], tokenizer)
    ids = dict(zip(words, stream[1:].tolist(), strict=False)) | {_BEGIN: START, _END: END}
    rows = np.fromiter(map(ids.__getitem__, items), np.uint32, len(items)).reshape(-1, order + 1)
    table = chain_rows.table_of(rows, np.array(weights, float))
    sentences = round(table.visits()[START])
    tokens = round(sum(weights)) - sentences
    splits = export_metadata.splits_in(metadata) or {"line": sentences}
    summary = Summary(0, sentences, tokens, 0, splits, bool(metadata.get("private")))
    # The file never merges rare words into UNKNOWN, whatever `min_count` was.
    settings = export_metadata.settings_in(metadata, order, tokenizer)._replace(min_count=1)
    corpus = TextlessCorpus(settings, [Part(None, 1.0, ())], vocabulary, summary)
    return ModelContents(corpus, counts=TransitionCounts(table))


def _fitting_tokenizer(words: list[str]) -> Tokenizer:
    """Choose the first of `Words`, `Whitespace` and `Verbatim` that leaves all `words` unchanged.

    `Words` is preferred because it is the default, and only models that tokenize alike can be
    mixed.
    """
    unusual = [word for word in words if not word.isascii()]
    for tokenizer in (tokenizers.Words(False), tokenizers.Whitespace(False)):
        if all(tokenizer.tokens(word) == [word] for word in unusual):
            return tokenizer
    return tokenizers.Verbatim(False)


def write(contents: ModelContents, file: IO[bytes], has_sentences: bool) -> None:
    corpus, order = contents.corpus, contents.corpus.settings.order
    if corpus.settings.min_count > 1:
        contents = _without_min_count(corpus, has_sentences)
    table, vocabulary = contents.chain.table, corpus.vocabulary
    tokens = list(map(vocabulary.token, range(FIRST_WORD, len(vocabulary))))
    for token in tokens:
        if token in (_BEGIN, _END) or isinstance(token, tuple):
            raise OptionError(f"markovify's JSON cannot hold the token {token!r}. Export .markov.")
    names = np.array([_END, _BEGIN, "", *tokens], object)
    contexts = names[chain_rows.contexts_of(table, order)].tolist()
    followers = names[table.labels()[np.asarray(table.targets)]].tolist()
    weights = table.weights()
    counts = (weights.astype(int) if (weights % 1 == 0).all() else weights).tolist()
    pairs = []
    for state, (lo, hi) in enumerate(pairwise(table.firsts()[START:].tolist()), START):
        if vocabulary.is_text:
            options: object = dict(zip(followers[lo:hi], counts[lo:hi], strict=True))
        else:  # the compiled form, because keys would turn numbers into strings
            options = [followers[lo:hi], list(accumulate(counts[lo:hi]))]
        pairs.append((contexts[state], options))
    model = {"state_size": order, "chain": json.dumps(pairs), "parsed_sentences": None}
    if has_sentences:
        stream = joined_stream(corpus)
        words, ends = names[stream].tolist(), np.flatnonzero(stream == END).tolist()
        model["parsed_sentences"] = [words[lo + 1 : hi] for lo, hi in pairwise(ends)]
    file.write(json.dumps(model | {"markovia": export_metadata.of(corpus)}).encode())


def _without_min_count(corpus: Corpus, has_sentences: bool) -> ModelContents:
    """Return the model recounted with `min_count=1`, because markovify has no unknown-word token.

    Warn that markovify will ignore `min_count`. Raise an error if our own `load` could not apply it
    again either: that needs the export to have the sentences, and the model not to be a mix.
    """
    min_count = corpus.settings.min_count
    has_breaks = b"\n" in bytes(corpus.vocabulary.blob)  # the sentences are read back as lines
    if not has_sentences or len(corpus.parts) > 1 or has_breaks:
        raise OptionError(
            f"This export to markovify's JSON would lose min_count={min_count}, as markovify has "
            "no unknown word. Export to .markov, or give every word its own counts with "
            "--min-count 1, which in Python is model.derive(min_count=1)."
        )
    warnings.warn(
        f"markovify has no unknown word, so it will ignore min_count={min_count} and use every "
        "word's own counts. Markovia applies min_count again when it loads the file.",
        MarkoviaWarning,
        stacklevel=5,
    )
    return ModelContents(corpus.with_settings(corpus.settings._replace(min_count=1)))
