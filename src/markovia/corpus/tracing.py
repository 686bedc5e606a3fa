"""Explain a text by the corpus: each step, and the fewest phrases that cover the learned ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from markovia.corpus.corpus import Corpus
from markovia.corpus.shard import Tokens
from markovia.corpus.sources import Hits, Sources
from markovia.kernels.index import Finder
from markovia.kernels.types import END, FIRST_WORD, START, UNKNOWN
from markovia.text import markers
from markovia.text.markers import Token
from markovia.text.vocabulary import Phrase
from markovia.work import derived


class Step(NamedTuple):
    """One transition. A step that was never learned has a count of 0."""

    context: tuple[Token, ...]
    token: Token
    count: int  # type: ignore[assignment]
    probability: float
    sources: Sources


class Span(NamedTuple):
    """A borrowed phrase. `offsets` tells where each of its tokens is in the trace's text."""

    text: str
    count: int  # type: ignore[assignment]
    sources: Sources
    offsets: list[tuple[int, int]]

    @property
    def start(self) -> int:
        return self.offsets[0][0]

    @property
    def end(self) -> int:
        return self.offsets[-1][1]

    @property
    def corpora(self) -> list[str]:
        """The parts of a mix that hold the phrase."""
        return self.sources.corpora


class _Sentence(NamedTuple):
    """A sentence, or a piece of one that lacks its START or its END."""

    ids: list[int]
    tokens: list[Token]
    offsets: list[tuple[int, int]]
    opens: bool = True
    closes: bool = True


class Trace:
    def __init__(self, tracer: Tracer, text: str, sentences: list[_Sentence]) -> None:
        self.text = text
        self._tracer = tracer
        self._sentences = sentences

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Where each token is in `text`."""
        return [offset for sentence in self._sentences for offset in sentence.offsets]

    @cached_property
    def steps(self) -> list[Step]:
        return [step for sentence in self._sentences for step in self._tracer.steps(sentence)]

    @cached_property
    def spans(self) -> list[Span]:
        return [span for sentence in self._sentences for span in self._tracer.spans(sentence)]

    def __repr__(self) -> str:
        return f"<Trace of {self.text!r}: {len(self.spans)} spans>"


class _View(NamedTuple):
    """An index of the corpus, as written or with rare tokens folded into UNKNOWN."""

    finder: Finder
    tokens: Sequence[Tokens]
    folding: memoryview | None


class Tracer:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._order = corpus.settings.order
        self._vocabulary = corpus.vocabulary
        self._written = _View(corpus.finder, [shard.tokens for shard in corpus.shards], None)
        self._scales = [
            corpus.parts[number].weight / corpus.parts[number].sentences
            if len(corpus.parts) > 1
            else 1
            for number in corpus.part_numbers
        ]

    @derived
    def _learned(self) -> _View:
        corpus = self._corpus
        if corpus.settings.min_count == 1:
            return self._written
        import numpy as np

        from markovia.corpus.counting import folding, model_ids
        from markovia.corpus.sorting import sort_suffixes

        folded = folding(corpus)
        tokens = []
        for shard, ids in zip(corpus.shards, model_ids(corpus), strict=True):
            stream = folded[ids][np.asarray(shard.tokens.stream)]
            suffixes, buckets = sort_suffixes(stream, len(folded), self._order + 1)
            tokens.append(
                Tokens(stream.data, shard.tokens.sentence_starts, suffixes.data, buckets.data)
            )
        index = corpus.link_index(tokens, [memoryview(b"").cast("I")] * len(tokens))
        return _View(Finder(index), tokens, folded.data)

    def of_text(self, text: Phrase) -> Trace:
        vocabulary = self._vocabulary
        if not isinstance(text, str) or not vocabulary.is_text:
            tokens = vocabulary.tokens_of(text)
            offsets, at = [], 0
            for token in tokens:
                offsets.append((at, at + len(str(token))))
                at = offsets[-1][1] + 1
            sentence = _Sentence(vocabulary.ids(tokens), tokens, offsets)
            return Trace(self, " ".join(map(str, tokens)), [sentence] if tokens else [])
        sentences = []
        at = 0
        for unit in self._corpus.sentences_of(text):
            at = text.index(unit, at)
            if tokens := vocabulary.tokenizer.tokens(unit):
                offsets = [(at + lo, at + hi) for lo, hi in vocabulary.tokenizer.offsets(unit)]
                sentences.append(_Sentence(vocabulary.interner.look_up(tokens), tokens, offsets))
            at += len(unit)
        return Trace(self, text, sentences)

    def of_ids(self, text: str, ids: list[int]) -> Trace:
        """Trace an output from its own ids, which have START and END where they were walked."""
        offsets = iter(self._vocabulary.offsets_in(text, (n for n in ids if n >= FIRST_WORD)))
        sentences = []
        words: list[int] = []
        opens = False
        for number in [*ids, START]:
            if number >= FIRST_WORD:
                words.append(number)
                continue
            if words:
                tokens = list(map(self._vocabulary.token, words))
                places = [next(offsets) for _ in words]
                sentences.append(_Sentence(words, tokens, places, opens, number == END))
            words, opens = [], number == START
        return Trace(self, text, sentences)

    def _hits(self, view: _View, phrase: list[int]) -> list[Hits]:
        corpus = self._corpus
        return [
            Hits(shard, corpus.parts[part].name, tokens.suffixes[lo:hi])
            for shard, part, tokens, (lo, hi) in zip(
                corpus.shards,
                corpus.part_numbers,
                view.tokens,
                view.finder.intervals(phrase),
                strict=True,
            )
        ]

    def _weight(self, hits: list[Hits]) -> float:
        return sum(
            scale * len(found.positions) for scale, found in zip(self._scales, hits, strict=True)
        )

    def _transitions(self, sentence: _Sentence) -> Iterator[tuple[int, list[int]]]:
        """Each predicted position, and the ids of its context and token as the chain knows them."""
        folding = self._learned.folding
        ids = [folding[number] for number in sentence.ids] if folding else sentence.ids
        ids = [END] * sentence.opens + ids + [END] * sentence.closes
        for at in range(1, len(ids)):
            yield at - sentence.opens, ids[max(0, at - self._order) : at + 1]

    def steps(self, sentence: _Sentence) -> Iterator[Step]:
        padding = [markers.START] * (self._order * sentence.opens)
        tokens = [*padding, *sentence.tokens, markers.END]
        for at, phrase in self._transitions(sentence):
            at += len(padding)
            hits = self._hits(self._learned, phrase)
            sources = Sources(hits, len(phrase))
            probability = 0.0
            if sources:
                probability = self._weight(hits) / self._weight(
                    self._hits(self._learned, phrase[:-1])
                )
            context = tuple(tokens[max(0, at - self._order) : at])
            yield Step(context, tokens[at], len(sources), probability, sources)

    def spans(self, sentence: _Sentence) -> Iterator[Span]:
        """Greedily from the left: each begins with the context of the first uncovered step."""
        ids, size = sentence.ids, len(sentence.ids)
        learned = {
            at for at, phrase in self._transitions(sentence) if self._learned.finder.count(phrase)
        }
        if size <= self._order and self._reach(ids, 0) == size:  # too short for a whole context
            learned.add(size - 1)
        covered = 0
        for at in sorted(learned):
            last = min(at, size - 1)
            if last < covered or ids[last] == UNKNOWN:
                continue
            start = max(0, at - self._order)
            # After a rare word, a step may have been learned from other words than these.
            while (end := start + self._reach(ids, start)) <= last:
                start += 1
            sources = Sources(self._hits(self._written, ids[start:end]), end - start)
            text = self._vocabulary.render(ids[start:end])
            yield Span(text, len(sources), sources, sentence.offsets[start:end])
            covered = end

    def _reach(self, ids: list[int], start: int) -> int:
        """The longest learned phrase at `start`, in time that grows with its length alone."""
        window = 32
        while (found := self._written.finder.reach(ids[start : start + window])) == window:
            window *= 4
        return found
