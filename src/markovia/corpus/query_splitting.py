"""Split a query, which is a text to score or trace, into sentences just as learning would.

A model may have split its documents in several ways. If these two are learned together,

    "a\\nb"      is a list, and gives     a | b
    "Hi. Go."   is prose, and gives      Hi. | Go.

and a post that carries `split="document"` stays whole. A query is first split as it would be if it
were learned now. But it may have come from a larger document, or have lost its own `split`. So if
the chain cannot walk those sentences, the model's other ways are tried in turn. The first result
that the chain can walk is used. If there is none, the first way's result is.

The chain "can walk" a sentence if it has learned every transition in it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from markovia.common.errors import InputError
from markovia.common.lazy import derived
from markovia.corpus.corpus import Corpus
from markovia.kernels.token_probabilities import Scorer
from markovia.kernels.types import END
from markovia.options import Phrase
from markovia.text import gutenberg
from markovia.text.document import Document
from markovia.text.layout import Layout
from markovia.text.markers import Token
from markovia.text.splitting import SPLITS, Splitter, check_split, may_divide, splitter_for, utf8

Text = Phrase | Document

OPENING_WORDS = 4

# Matches a text's first few words, as long as they hold no character that might end a sentence.
# Beyond ASCII, the safe characters are accented Latin letters, Cyrillic and opening quotes.
_OPENING = re.compile(
    rb"""\s*(?:(?:[^\0- .!?\x7f-\xff]++|[\xc3-\xcc\xd0-\xd3].|\xe2\x80[\x98\x9c])++[ ]){1,%d}"""
    % OPENING_WORDS
)


class Sentence(NamedTuple):
    """A tokenized sentence, or a piece of one.

    `opens` says whether it begins at START, and `closes` whether it finishes at END.
    """

    ids: list[int]
    tokens: list[Token]
    offsets: list[tuple[int, int]]
    opens: bool = True
    closes: bool = True


_Encoded = tuple[int, int, list[int]]  # a sentence's start and end in a text's bytes, and its ids


class QuerySplitter:
    """Splits texts into sentences for scoring or tracing, as one model split its training text.

    Attributes:
        new_scorer: Makes a scorer of the plain chain. It is None if the model has no such chain.
        splits: The kinds of split that the model has used, the finest first.
        default: The first way to split a string. It goes by the layout, but keeps to `splits`.
        has_one_way: Whether `default` is the only way that is worth trying.
    """

    def __init__(self, corpus: Corpus, new_scorer: Callable[[], Scorer] | None) -> None:
        self.corpus = corpus
        self.new_scorer = new_scorer
        self._vocabulary = corpus.vocabulary
        settings, usual = corpus.settings, corpus.usual_split
        self.splits = [split for split in SPLITS if split in corpus.split_counts or split == usual]
        self.has_one_way = not new_scorer or (len(self.splits) == 1 and usual != "sentence")
        self.default = Splitter(
            settings.split or ("sentence" if "sentence" in self.splits else usual),
            settings.split or ("line" if "line" in self.splits else usual),
            settings.language,
        )

    def sentence_ids(self, text: Text) -> list[list[int]]:
        """The ids of each sentence that has any token."""
        phrase = _without_details(text)
        if isinstance(phrase, str) and self._vocabulary.is_text:
            found = self._best_split(utf8(phrase, "the text"), self.first_way(text))
            return [ids for _, _, ids in found]
        ids = self._vocabulary.ids(phrase)
        return [ids] if ids else []

    def split(self, text: Text) -> tuple[str, list[Sentence]]:
        """Return the text as a string, and its tokenized sentences, leaving out empty ones."""
        phrase, tokenizer = _without_details(text), self._vocabulary.tokenizer
        if not isinstance(phrase, str) or not self._vocabulary.is_text:
            return self._of_tokens(self._vocabulary.tokens_of(phrase))
        data = utf8(phrase, "the text")
        sentences = []
        byte = at = 0  # where the sentence begins, in bytes and in characters
        for start, end, ids in self._best_split(data, self.first_way(text)):
            byte, at = start, at + len(data[byte:start].decode())
            sentence = data[start:end].decode()
            offsets = [(at + lo, at + hi) for lo, hi in tokenizer.offsets(sentence)]
            sentences.append(Sentence(ids, tokenizer.tokens(sentence), offsets))
        return phrase, sentences

    def is_copy(self, text: Text) -> bool:
        """Whether the copy guard would reject any sentence of a text."""
        finder, guard = self.corpus.finder, self.corpus.guard

        def rejects(ids: list[int]) -> bool:
            return finder.is_copy(guard, [END, *ids, END])

        phrase = _without_details(text)
        whole = self._vocabulary.ids(phrase)
        if not whole or rejects(whole):
            return bool(whole)
        if not isinstance(phrase, str) or not self._vocabulary.is_text:
            return False
        data, first = utf8(phrase, "the text"), self.first_way(text)
        if not may_divide(data, self.splits[0]) and not may_divide(data, first.for_prose):
            return False
        # One walk of the chain, such as an output, may look like several sentences. It is judged
        # as one, unless it can be split into nothing but learned sentences.
        is_one_walk = not may_divide(data, "line") and self._can_walk(whole)
        if not is_one_walk and any(rejects(ids) for *_, ids in self._best_split(data, first)):
            return True
        return any(self._is_learned(data, way) for way in (first, *self._other_ways(data, first)))

    def first_way(self, text: Text) -> Splitter:
        """Return the splitter to try first: the one that training would use for this text."""
        settings = self.corpus.settings
        if isinstance(text, Document) and text.split and not settings.split:
            check_split(text.split)
            return splitter_for(text.split, settings.language)
        return self.default

    def _best_split(self, data: bytes, first: Splitter) -> list[_Encoded]:
        """Split a text with `first`, and return (start, end, ids) for each sentence.

        If one of them has an unlearned transition, prefer another split in which none does.
        """
        found = list(self._sentences(data, first))
        if not found or (self.has_one_way and first == self.default):
            return found
        start, end, ids = found[0]
        is_one_sentence = end - start == len(data) and first.for_prose == "sentence"
        if is_one_sentence and not may_divide(data, "line"):  # Every way leaves it whole.
            return found
        if not self.can_open(data, ids) or all(self._can_walk(ids) for _, _, ids in found):
            return found
        return self.other_split(data, first) or found

    def can_open(self, data: bytes, ids: list[int]) -> bool:
        """Whether a text's first few words might begin a sentence of the unsmoothed chain.

        If not, no other way of splitting it can help, so the caller need not try any. `data` is the
        text, and `ids` are the token ids of its first sentence.
        """
        opening = _OPENING.match(data)
        settled = self._vocabulary.encoder.settled_tokens(opening[0]) if opening else 0
        if not settled or not self._scorer:
            return True
        ids = ids[:settled]
        probability, _ = self._scorer.steps(ids)[len(ids) - 1]  # 0 if any step so far is impossible
        return probability > 0 or gutenberg.has_sign(data)

    def other_split(self, data: bytes, first: Splitter) -> list[_Encoded] | None:
        """Try the splitters other than `first`, for one whose sentences use only learned steps.

        Return (start, end, ids) for each of its sentences, or None if there is no such splitter.
        """
        for way in self._other_ways(data, first):
            found = []
            for start, end, ids in self._sentences(data, way):
                if not self._can_walk(ids):
                    break
                found.append((start, end, ids))
            else:
                return found
        return None

    def _other_ways(self, data: bytes, first: Splitter) -> list[Splitter]:
        """List the model's other splitters that might cut this text differently from `first`."""
        if self.has_one_way and first == self.default:
            return []
        by_sentence = (
            [splitter_for("sentence", first.language)] if "sentence" in self.splits else []
        )
        if may_divide(data, "line"):
            ways = [way for way in self._ways_for_lines if way != first]
            # A text that joins several books may need a different layout for each.
            return ways + by_sentence if gutenberg.has_sign(data) else ways
        # A single line is either split into sentences or left whole. Even a model of nothing but
        # sentences may walk it whole, since one of its outputs can look like several.
        if first.for_prose == "sentence":
            return [splitter_for("line", first.language)]
        return by_sentence

    @derived
    def _ways_for_lines(self) -> list[Splitter]:
        """The splitters to try on a text of several lines, for each split used in training."""
        ways = [splitter_for(split, self.default.language) for split in self.splits]
        if "sentence" in self.splits:
            # A paragraph alone may not show whether its book's sentences run over line breaks.
            ways[:1] = [ways[0]._replace(layout=one) for one in (Layout.WRAPPED, Layout.PARAGRAPHS)]
        return ways

    @derived
    def _scorer(self) -> Scorer | None:
        return self.new_scorer() if self.new_scorer else None

    def _can_walk(self, ids: list[int]) -> bool:
        """Whether the plain chain has every step of a sentence."""
        return self._scorer is not None and self._scorer.sentence(ids)[0] > -inf

    def _is_learned(self, data: bytes, way: Splitter) -> bool:
        """Whether `way` finds any sentences in the text, and all are training sentences."""
        count = self.corpus.finder.count
        counts = (count([END, *ids, END]) for *_, ids in self._sentences(data, way))
        return next(counts, 0) > 0 and all(counts)

    def _sentences(self, data: bytes, way: Splitter) -> Iterator[_Encoded]:
        for start, end in way.spans(data):
            if ids := self._vocabulary.encoder.ids(data[start:end].decode()):
                yield start, end, ids

    def _of_tokens(self, tokens: list[Token]) -> tuple[str, list[Sentence]]:
        """Treat a list of tokens as one sentence, written with spaces between them."""
        offsets, at = [], 0
        for token in tokens:
            offsets.append((at, at + len(str(token))))
            at = offsets[-1][1] + 1
        sentence = Sentence(self._vocabulary.ids(tokens), tokens, offsets)
        return " ".join(map(str, tokens)), [sentence] if tokens else []


def _without_details(text: Text) -> Phrase:
    if not isinstance(text, Document):
        return text
    if not isinstance(text.text, str):
        raise InputError(f"The text of a Document must be a str, not {type(text.text).__name__}.")
    return text.text
