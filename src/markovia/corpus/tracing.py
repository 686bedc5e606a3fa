"""Find where a text's transitions occur in the corpus, and the fewest phrases that cover them.

In a stream of ids, one END stands between two sentences, so END also stands for START here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from markovia.common.lazy import derived
from markovia.corpus.corpus import Corpus, unknown_share
from markovia.corpus.query_splitting import Sentence
from markovia.corpus.shard import Tokens
from markovia.corpus.sources import Hits, Sources
from markovia.kernels.suffix_search import PhraseFinder
from markovia.kernels.types import END, FIRST_WORD, START, UNKNOWN
from markovia.text import markers
from markovia.text.markers import Token


class Step(NamedTuple):
    """One transition of a traced text, from a context to the token that follows it.

    Attributes:
        context: The tokens before it, padded with START at the beginning of a sentence.
        token: The token that follows, or END.
        count: How often the transition was learned, which may be 0.
        probability: The probability of the token, given the context.
        sources: The places where the transition was learned.
        backed_off: Whether smoothing used a shorter context. If so, `count` and `sources` are
            those of the shorter phrase.
    """

    context: tuple[Token, ...]
    token: Token
    count: int  # type: ignore[assignment]
    probability: float
    sources: Sources
    backed_off: bool = False


class Span(NamedTuple):
    """A phrase of a traced text that also occurs in the training text.

    Attributes:
        text: The phrase.
        count: How often it occurs in the training text.
        sources: The places where it occurs.
        offsets: The start and the end of each of its tokens in the traced text.
    """

    text: str
    count: int  # type: ignore[assignment]
    sources: Sources
    offsets: list[tuple[int, int]]

    @property
    def start(self) -> int:
        """Where the phrase begins in the traced text."""
        return self.offsets[0][0]

    @property
    def end(self) -> int:
        """Where the phrase ends in the traced text."""
        return self.offsets[-1][1]

    @property
    def corpora(self) -> list[str]:
        """The names of the parts of a mix that hold the phrase."""
        return self.sources.corpora


class Alternatives(NamedTuple):
    """The tokens that follow a context in the training text.

    Attributes:
        likeliest: The likeliest tokens, with their probabilities.
        more: The number of further tokens that could have been named.
        private: The total probability of the tokens that are withheld, because they follow the
            context only in private documents.
    """

    likeliest: dict[Token, float]
    more: int
    private: float


class _Index(NamedTuple):
    """The suffix arrays of the corpus, either as it was written or with rare tokens as UNKNOWN."""

    finder: PhraseFinder
    tokens: Sequence[Tokens]  # for each shard
    folding: memoryview | None  # maps each id to itself or to UNKNOWN


class Tracer:
    """Looks up the steps and spans of sentences in one corpus.

    For smoothed outputs, `weigh` gives each step's probability and the length of its context.
    """

    def __init__(
        self, corpus: Corpus, weigh: Callable[[list[int]], list[tuple[float, int]]] | None = None
    ) -> None:
        corpus.need_text("Tracing")
        self._weigh = weigh
        self.alternatives = lru_cache(4096)(self._alternatives)
        self._corpus = corpus
        self._order = corpus.settings.order
        self._vocabulary = corpus.vocabulary
        self._written = _Index(corpus.finder, [shard.tokens for shard in corpus.shards], None)
        parts = [corpus.parts[number] for number in corpus.part_numbers]  # one for each shard
        self._part_names = [part.name for part in parts]
        # What one occurrence in each shard weighs. A mix gives each part a share of the sentences.
        self._scales = [p.weight / p.sentences if len(corpus.parts) > 1 else 1 for p in parts]

    @derived
    def _learned(self) -> _Index:
        """The corpus as the chain learned it, with the tokens below `min_count` as UNKNOWN."""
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
        return _Index(PhraseFinder(index), tokens, folded.data)

    @derived
    def _unknown_share(self) -> float:
        folding = self._learned.folding
        return unknown_share(folding[FIRST_WORD:].tolist().count(UNKNOWN) if folding else 0)

    def sentences_of(self, text: str, ids: list[int]) -> list[Sentence]:
        """Cut an output into sentences at the START and END markers among its own ids."""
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
                spans = [next(offsets) for _ in words]
                sentences.append(Sentence(words, tokens, spans, opens, number == END))
            words, opens = [], number == START
        return sentences

    def _hits(self, searched: _Index, phrase: list[int]) -> list[Hits]:
        """Find where a phrase occurs in each shard."""
        intervals = zip(searched.tokens, searched.finder.intervals(phrase), strict=True)
        positions = [tokens.suffixes[lo:hi] for tokens, (lo, hi) in intervals]
        return list(map(Hits, self._corpus.shards, self._part_names, positions, strict=True))

    def _as_learned(self, ids: list[int]) -> list[int]:
        folding = self._learned.folding
        return [folding[number] for number in ids] if folding else ids

    def sources(self, phrase: list[int]) -> Sources:
        """Find every place where a phrase of token ids occurs in the training text.

        The caller must give words rarer than `min_count` as UNKNOWN, and may give START as END.
        """
        return Sources(self._hits(self._learned, phrase), len(phrase))

    def after(self, tokens: Sequence[Token], top: int, allow_private: bool) -> Alternatives:
        """Find what may come next in a sentence that begins with `tokens`."""
        ids = [END, *self._as_learned(self._vocabulary.ids(tokens))]
        return self.alternatives(tuple(ids[-self._order :]), top, allow_private)

    @derived
    def _model_ids(self) -> list[Any]:
        """For each shard, a map from its token ids to the model's, or None if they are the same."""
        from markovia.corpus.token_counts import model_ids

        if self._learned.folding or len(self._corpus.shards) == 1:
            return [None] * len(self._corpus.shards)
        return model_ids(self._corpus)

    def _alternatives(
        self, context: tuple[int, ...], top: int, allow_private: bool
    ) -> Alternatives:
        from markovia.corpus import followers

        hits = self._hits(self._learned, list(context)) if context else []
        streams = [tokens.stream for tokens in self._learned.tokens]
        shards = zip(hits, streams, self._model_ids, self._scales, strict=False)
        ids, probabilities, hidden = followers.tally(shards, len(context), allow_private)
        tokens = map(self._vocabulary.token, ids[:top].tolist())
        likeliest = dict(zip(tokens, probabilities[:top].tolist(), strict=True))
        return Alternatives(likeliest, len(ids) - len(likeliest), hidden)

    def _weight(self, hits: list[Hits]) -> float:
        return sum(
            scale * len(found.positions) for scale, found in zip(self._scales, hits, strict=True)
        )

    def transitions(self, sentence: Sentence) -> Iterator[tuple[int, list[int], float | None]]:
        """Yield (index of the token, ids of its context and itself, probability) for each step.

        The probability is None unless the tracer is for a smoothed model.
        """
        first = [END] if sentence.opens else []
        last = [END] if sentence.closes else []
        ids = first + self._as_learned(sentence.ids) + last
        smoothed = self._weigh(sentence.ids) if self._weigh else None
        for at in range(1, len(ids)):
            probability, matched = smoothed[at - 1] if smoothed else (None, self._order)
            yield at - len(first), ids[max(0, at - matched) : at + 1], probability

    def steps(self, sentence: Sentence) -> Iterator[Step]:
        padding = [markers.START] * self._order if sentence.opens else []
        tokens = [*padding, *sentence.tokens, markers.END]
        for at, phrase, probability in self.transitions(sentence):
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
        """Yield phrases of the training text that together cover the sentence's learned steps.

        It works greedily from the left. Each span begins with the context of the first step that is
        not yet covered, and is as long as the corpus allows.
        """
        ids, size = sentence.ids, len(sentence.ids)
        learned = {
            at for at, phrase, _ in self.transitions(sentence) if self._learned.finder.count(phrase)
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
        """The length of the longest phrase of the corpus that begins at `ids[start]`."""
        window = 32  # a growing window saves copying the rest of a long sentence for every span
        while (found := self._written.finder.reach(ids[start : start + window])) == window:
            window *= 4
        return found
