"""Cut a text that is asked about just as the learned ones were cut."""

from __future__ import annotations

from typing import NamedTuple

from markovia.corpus.corpus import Corpus
from markovia.text.markers import Token
from markovia.text.vocabulary import Phrase


class Sentence(NamedTuple):
    """A sentence, or a piece of one that lacks its START or its END."""

    ids: list[int]
    tokens: list[Token]
    offsets: list[tuple[int, int]]
    opens: bool = True
    closes: bool = True


def cut_up(corpus: Corpus, text: Phrase) -> tuple[str, list[Sentence]]:
    """A text, or tokens as they are printed; and its sentences that have any token."""
    vocabulary = corpus.vocabulary
    if not isinstance(text, str) or not vocabulary.is_text:
        tokens = vocabulary.tokens_of(text)
        offsets, at = [], 0
        for token in tokens:
            offsets.append((at, at + len(str(token))))
            at = offsets[-1][1] + 1
        sentence = Sentence(vocabulary.ids(tokens), tokens, offsets)
        return " ".join(map(str, tokens)), [sentence] if tokens else []
    sentences = []
    at = 0
    for unit in corpus.sentences_of(text):
        at = text.index(unit, at)
        if tokens := vocabulary.tokenizer.tokens(unit):
            offsets = [(at + lo, at + hi) for lo, hi in vocabulary.tokenizer.offsets(unit)]
            sentences.append(Sentence(vocabulary.interner.look_up(tokens), tokens, offsets))
        at += len(unit)
    return text, sentences
