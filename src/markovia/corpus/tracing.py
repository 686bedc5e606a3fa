"""Explain a text by the corpus: each step, and the fewest phrases that cover the learned ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from markovia.common.lazy import derived
from markovia.corpus.corpus import Corpus, unknown_share
from markovia.corpus.cutting import QuerySplitter, Sentence, Text
from markovia.corpus.shard import Tokens
from markovia.corpus.sources import Hits, Sources
from markovia.kernels.suffix_search import PhraseFinder
from markovia.kernels.types import END, FIRST_WORD, START, UNKNOWN
from markovia.text import markers
from markovia.text.markers import Token


class Step(NamedTuple):
    """One transition. A step that was never learned has a count of 0.

    A smoothed step that `backed_off` has the count and sources of the shorter phrase that matched.
    """

    context: tuple[Token, ...]
    token: Token
    count: int  # type: ignore[assignment]
    probability: float
    sources: Sources
    backed_off: bool = False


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


class Alternatives(NamedTuple):
    likeliest: dict[Token, float]
    more: int  # tokens
    private: float  # the probability of the tokens that only private documents have there


class Trace:
    def __init__(self, tracer: Tracer, text: str, sentences: list[Sentence]) -> None:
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

    def alternatives(self, top: int, allow_private: bool = False) -> Iterator[Alternatives]:
        """For each step, what else the corpus has after its context."""
        for sentence in self._sentences:
            for _, phrase, _ in self._tracer._transitions(sentence):
                yield self._tracer.alternatives(tuple(phrase[:-1]), top, allow_private)

    def to_html(self, *, allow_private: bool = False, sources: int = 3) -> str:
        """A page that stands alone. Private documents stay out of it unless they are allowed."""
        from markovia.views import page, story

        return page.page([story.of_trace(self, allow_private, sources)])

    def _repr_html_(self) -> str:
        from markovia.views import page, story

        return page.for_notebook(story.of_trace(self, False))

    def __repr__(self) -> str:
        return f"<Trace of {self.text!r}: {len(self.spans)} spans>"


class _View(NamedTuple):
    """An index of the corpus, as written or with rare tokens folded into UNKNOWN."""

    finder: PhraseFinder
    tokens: Sequence[Tokens]
    folding: memoryview | None


class Tracer:
    """`weigh`, for smoothed outputs, gives each step's probability and matched context."""

    def __init__(
        self, corpus: Corpus, weigh: Callable[[list[int]], list[tuple[float, int]]] | None = None
    ) -> None:
        corpus.need_text("Tracing")
        self._weigh = weigh
        self.alternatives = lru_cache(4096)(self._alternatives)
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

        from markovia.corpus.suffix_arrays import sort_suffixes
        from markovia.corpus.token_counts import folding, model_ids

        folded = folding(corpus)
        tokens = []
        for shard, ids in zip(corpus.shards, model_ids(corpus), strict=True):
            stream = folded[ids][np.asarray(shard.tokens.stream)]
            suffixes, buckets = sort_suffixes(stream, len(folded), self._order + 1)
            tokens.append(
                Tokens(stream.data, shard.tokens.sentence_starts, suffixes.data, buckets.data)
            )
        index = corpus.link_index(tokens, [memoryview(b"").cast("I")] * len(tokens))
        return _View(PhraseFinder(index), tokens, folded.data)

    @derived
    def _unknown_share(self) -> float:
        folding = self._learned.folding
        return unknown_share(folding[FIRST_WORD:].tolist().count(UNKNOWN) if folding else 0)

    def of_text(self, text: Text, cutter: QuerySplitter) -> Trace:
        return Trace(self, *cutter.cut_up(text))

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
                sentences.append(Sentence(words, tokens, places, opens, number == END))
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

    def sources(self, phrase: list[int]) -> Sources:
        """Where some ids stand, with rare words as UNKNOWN, and END for either edge."""
        return Sources(self._hits(self._learned, phrase), len(phrase))

    def after(self, tokens: list[Token], top: int, allow_private: bool) -> Alternatives:
        """What follows the beginning of a sentence."""
        ids, folding = self._vocabulary.ids(tokens), self._learned.folding
        ids = [END, *(folding[number] if folding else number for number in ids)]
        return self.alternatives(tuple(ids[-self._order :]), top, allow_private)

    @derived
    def _model_ids(self) -> list[Any]:
        from markovia.corpus.token_counts import model_ids

        shards = self._corpus.shards
        return (
            [None] * len(shards)
            if self._learned.folding or len(shards) == 1
            else model_ids(self._corpus)
        )

    def _alternatives(
        self, context: tuple[int, ...], top: int, allow_private: bool
    ) -> Alternatives:
        from markovia.corpus import followers

        hits = self._hits(self._learned, list(context)) if context else []
        runs = (
            followers.Run(found.shard, found.positions, tokens.stream, ids, scale)
            for found, tokens, ids, scale in zip(
                hits, self._learned.tokens, self._model_ids, self._scales, strict=False
            )
        )
        ids, odds, hidden = followers.tally(runs, len(context), not allow_private)
        tokens = map(self._vocabulary.token, ids[:top].tolist())
        likeliest = dict(zip(tokens, odds[:top].tolist(), strict=True))
        return Alternatives(likeliest, len(ids) - len(likeliest), hidden)

    def _weight(self, hits: list[Hits]) -> float:
        return sum(
            scale * len(found.positions) for scale, found in zip(self._scales, hits, strict=True)
        )

    def _transitions(self, sentence: Sentence) -> Iterator[tuple[int, list[int], float | None]]:
        """Each predicted position, the ids that the chain looked up, and any smoothed odds."""
        folding = self._learned.folding
        ids = [folding[number] for number in sentence.ids] if folding else sentence.ids
        ids = [END] * sentence.opens + ids + [END] * sentence.closes
        smoothed = self._weigh(sentence.ids) if self._weigh else None
        for at in range(1, len(ids)):
            probability, matched = smoothed[at - 1] if smoothed else (None, self._order)
            yield at - sentence.opens, ids[max(0, at - matched) : at + 1], probability

    def steps(self, sentence: Sentence) -> Iterator[Step]:
        padding = [markers.START] * (self._order * sentence.opens)
        tokens = [*padding, *sentence.tokens, markers.END]
        for at, phrase, probability in self._transitions(sentence):
            backed_off = len(phrase) <= min(self._order, at + sentence.opens)
            at += len(padding)
            hits = self._hits(self._learned, phrase)
            sources = Sources(hits if phrase != [END] else [], len(phrase))
            if probability is None:
                before = self._hits(self._learned, phrase[:-1])
                probability = self._weight(hits) / self._weight(before) if sources else 0.0
                if phrase[-1] == UNKNOWN:
                    probability *= self._unknown_share
            context = tuple(tokens[max(0, at - self._order) : at])
            yield Step(context, tokens[at], len(sources), probability, sources, backed_off)

    def spans(self, sentence: Sentence) -> Iterator[Span]:
        """Greedily from the left: each begins with the context of the first uncovered step."""
        ids, size = sentence.ids, len(sentence.ids)
        learned = {
            at
            for at, phrase, _ in self._transitions(sentence)
            if self._learned.finder.count(phrase)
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
