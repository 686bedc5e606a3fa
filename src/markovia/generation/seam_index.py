"""The corpus in the form in which seams are searched for, and the rating of a finished output."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from markovia.generation.sample import Sample
from markovia.kernels.seam_fit import Place, SeamFit, ShapedStream, closes_its_quotes, has_tidy_edge
from markovia.kernels.splicing import Source, model_ids_of
from markovia.kernels.suffix_search import Index
from markovia.kernels.types import END, FIRST_WORD
from markovia.ngram.contents import ModelContents

_UNTIDY = 10.0  # as a cost, which is that of a good many seams
_LONGEST_PHRASE = 200  # tokens
_UNKNOWN_SEAM = 2.0  # the cost of a step that no sentence has, as `min_count` allows


class ShardFacts(NamedTuple):
    """What a search needs to know about one shard."""

    suffix_index: Index
    stream: ShapedStream
    sentence_starts: memoryview
    model_ids: memoryview  # for each of the shard's ids; empty if they are the model's own
    first_position: int  # the tokens in the shards before it
    first_sentence: int  # the sentences in the shards before it, within its part of a mix
    part_sentences: int
    scale: float  # the weight that a mix gives to each of its sentences


class SeamIndex:
    """`shapes` has the shape of each token, by the model's ids."""

    def __init__(self, contents: ModelContents) -> None:
        self._corpus = corpus = contents.corpus
        self._classes = contents.word_classes
        self.shapes = self._classes.shapes_of(corpus.shards[0])
        if len(corpus.shards) > 1:
            self.shapes = memoryview(bytearray(4 * len(corpus.vocabulary))).cast("I")
        self._shards: list[ShardFacts] = []
        first_position = 0
        for part_number, part in enumerate(corpus.parts):
            first_sentence = 0
            for shard in part.shards:
                stream, sentence_starts, suffixes, buckets = shard.tokens
                own_ids = corpus.numbering.own_ids[len(self._shards)]
                shapes = self._classes.shapes_of(shard)
                facts = ShardFacts(
                    Index(stream, suffixes, buckets, own_ids, part_number, None),
                    ShapedStream(stream, shapes),
                    sentence_starts,
                    model_ids_of(own_ids, shapes, self.shapes) if own_ids else own_ids,
                    first_position,
                    first_sentence,
                    part.sentences,
                    part.weight / part.sentences,
                )
                self._shards.append(facts)
                first_position += shard.size - 1
                first_sentence += shard.sentences

    def new_sources(self) -> list[Source]:
        """A view of each shard, which serves one thread."""
        return list(map(Source, self._shards))

    def new_fit(self) -> SeamFit:
        """A judge of seams, which serves one thread."""
        return SeamFit(self._classes.tables.likeness)

    def rank(self, samples: list[Sample]) -> list[float]:
        """The default judge for `best_of`."""
        return [-self.cost(sample) for sample in samples]

    def cost(self, sample: Sample) -> float:
        """Rate an output. Lower is better.

        The output is cut into the fewest phrases that the corpus has, and their seams' costs are
        added up. An untidy sentence costs much more.
        """
        fit = self.new_fit()
        total = 0.0 if self.is_tidy(sample) else _UNTIDY
        for sentence, stream in self._sentences(sample):
            total += sum(self._seam_costs(sentence, stream, fit))
        return total

    def is_tidy(self, sample: Sample) -> bool:
        """Whether each sentence closes its quotes, and neither begins nor ends on a stray mark."""
        return all(
            has_tidy_edge(stream, 1, -1)
            and has_tidy_edge(stream, len(sentence) - 2, 1)
            and closes_its_quotes(stream, 1, len(sentence) - 2)
            for sentence, stream in self._sentences(sample)
        )

    def _sentences(self, sample: Sample) -> Iterator[tuple[list[int], ShapedStream]]:
        """Yield each sentence of an output with END on both sides, as a list and as a stream."""
        for is_words, ids in groupby(sample._ids(), lambda number: number >= FIRST_WORD):
            if is_words:
                sentence = [END, *ids, END]
                yield sentence, ShapedStream(memoryview(array("I", sentence)), self.shapes)

    def _seam_costs(
        self, sentence: list[int], stream: ShapedStream, fit: SeamFit
    ) -> Iterator[float]:
        order, finder = self._corpus.settings.order, self._corpus.finder
        start, end = 0, finder.reach(sentence[:_LONGEST_PHRASE])
        while end < len(sentence):
            head = sentence[start:end]
            start = max(end - order, start + 1)
            tail = sentence[start : start + finder.reach(sentence[start : start + _LONGEST_PHRASE])]
            if start + len(tail) > end > start:
                left, right = self._place(head, len(head) - 1), self._place(tail, end - 1 - start)
                left.kept.measure(stream, end - 1, -1, _LONGEST_PHRASE)
                right.kept.measure(stream, end, 1, _LONGEST_PHRASE)
                fit.judge_before(left, right, end - start, -1)
                yield fit.judge_after(left, right)
            else:
                yield _UNKNOWN_SEAM
            end = start + len(tail)

    def _place(self, phrase: list[int], at: int) -> Place:
        """The place after the token `phrase[at]`, where the corpus first has the phrase."""
        place = Place()
        for number, (lo, hi) in enumerate(self._corpus.finder.intervals(phrase)):
            if lo < hi:
                position = min(self._corpus.shards[number].tokens.suffixes[lo:hi])
                place.move_to(self._shards[number].stream, position + at)
                place.read_on()
                break
        return place
