"""Score one text or many. A subclass gives the probabilities, with or without smoothing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from markovia.common.errors import InputError
from markovia.common.threads import in_parallel
from markovia.corpus.query_splitting import QuerySplitter, Sentence, Text
from markovia.kernels.token_probabilities import Scorer
from markovia.kernels.types import END
from markovia.ngram.scores import Score, Scores, ScoreStep
from markovia.readers.frames import refuse_frame
from markovia.text import gutenberg, markers
from markovia.text.document import Document
from markovia.text.markers import Token
from markovia.text.splitting import SPLITS

if TYPE_CHECKING:
    from markovia.common.arrays import Array

_LINE, _DOCUMENT = SPLITS.index("line"), SPLITS.index("document")
_BATCH_CHARACTERS = 1 << 18


class Scoring(ABC):
    """The base class that scores texts under one model. Subclasses supply the probabilities.

    `rare_words` is the number of distinct words that `min_count` replaced by UNKNOWN.
    """

    def __init__(self, splitter: QuerySplitter, rare_words: int) -> None:
        self.corpus = corpus = splitter.corpus
        self.vocabulary = vocabulary = corpus.vocabulary
        self.order = corpus.settings.order
        self.rare_words = rare_words
        self._splitter = splitter
        self._scorer = self.new_scorer()
        self._finest_split = SPLITS.index(splitter.splits[0])
        self._scanner = vocabulary.encoder.new_scanner()

    @abstractmethod
    def new_scorer(self) -> Scorer:
        """Make a compiled scorer. Each thread that scores a batch needs its own."""

    @abstractmethod
    def knows(self, token: int) -> bool:
        """Whether an id has a probability of its own, rather than UNKNOWN's."""

    @abstractmethod
    def followers(self, ids: list[int], top: int | None) -> dict[Token, float]:
        """The `top` likeliest next tokens, with probabilities, in a sentence that begins `ids`."""

    def score(self, text: Text) -> Score:
        split = self._finest_split
        if split == _DOCUMENT and isinstance(text, str) and gutenberg.has_sign(text):
            split = _LINE  # A header or a footer is on lines of its own.
        log_prob, size = self._scorer.line(self._scanner, text, split)
        if not size:  # The text needs the general path.
            text = self._checked(text)
            log_prob, size = self._total(self._sentence_ids(text))
        return Score(log_prob, size, text, self._explain)

    def _total(self, sentences: list[list[int]]) -> tuple[float, int]:
        """The log probability of some sentences together, and their number of steps."""
        log_prob, size = 0.0, 0
        for ids in sentences:
            part, steps = self._scorer.sentence(ids)
            log_prob, size = log_prob + part, size + steps
        return log_prob, size

    def _sentence_ids(self, text: Text) -> list[list[int]]:
        """The ids of each sentence. A text without tokens counts as one empty sentence."""
        return self._splitter.sentence_ids(text) or [[]]

    def weigh(self, ids: list[int]) -> list[tuple[float, int]]:
        """Return (probability, tokens of context used) for each token of a sentence, and END."""
        return self._scorer.steps(ids)

    def _explain(self, asked: Text) -> tuple[str, list[ScoreStep]]:
        """Return the text as a string, and a `ScoreStep` for each token and each END.

        A `Score` calls this only when its text or steps are first read.
        """
        text, sentences = self._splitter.split(asked)
        steps = []
        for sentence in sentences or [Sentence([], [], [])]:
            tokens = [markers.START] * self.order + [*sentence.tokens, markers.END]
            ids = [*sentence.ids, END]
            last = sentence.offsets[-1][1] if sentence.offsets else 0
            offsets = [*sentence.offsets, (last, last)]
            for at, weighed in enumerate(self.weigh(sentence.ids)):
                context, token = tuple(tokens[at : at + self.order]), tokens[at + self.order]
                unknown = not self.knows(ids[at])
                steps.append(ScoreStep(context, token, *weighed, unknown, *offsets[at]))
        return text, steps

    def batches(self, texts: Iterable[Text], threads: int | None) -> Iterator[Scores]:
        refuse_frame(texts)
        if isinstance(texts, str | bytes | Document) or not isinstance(texts, Iterable):
            raise InputError("score_many takes a list of texts. For one text, use score.")
        # Each batch has a fixed cost, so a short list is not cut up for a single thread.
        is_short = threads == 1 and isinstance(texts, list) and _is_short(texts)
        batches: Iterable[Any] = [texts] if is_short else _batched(iter(texts))
        return in_parallel("Scoring", self.batch, batches, threads)

    def batch(self, texts: Sequence[Any]) -> Scores:
        from markovia.corpus import id_streams

        if not (are_strings := set(map(type, texts)) == {str}):
            texts = list(map(self._checked, texts))
            are_strings = set(map(type, texts)) == {str}
        if not are_strings or not self.vocabulary.is_text:
            return self._of_stream(*id_streams.of_lists(list(map(self._sentence_ids, texts))))
        streamed = id_streams.of_strings(self.corpus, self._splitter.default, texts)
        scores = self._of_stream(streamed.stream, streamed.counts)
        for number, sentences in id_streams.split_otherwise(self._splitter, streamed):
            scores.log_probs[number], scores.sizes[number] = self._total(sentences)
        return scores

    def _of_stream(self, stream: Array, counts: Array) -> Scores:
        import numpy as np

        sizes = np.diff(np.flatnonzero(stream == END))
        log_probs = np.empty(len(sizes))
        self.new_scorer().sentences(stream.data, log_probs.data)
        if len(sizes) != len(counts):
            # Add up each text's sentences. An empty one counts only if the text has no other.
            firsts, kept = counts.cumsum() - counts, sizes > 1
            kept[firsts] |= ~np.logical_or.reduceat(kept, firsts)
            log_probs = np.add.reduceat(np.where(kept, log_probs, 0), firsts)
            sizes = np.add.reduceat(np.where(kept, sizes, 0), firsts)
        return Scores(log_probs, sizes)

    def _checked(self, text: Text) -> Text:
        """Validate a text to be scored, and return it as a str or a list of tokens.

        A `Document` is returned unchanged if its own `split` differs from the model's default.
        """
        if isinstance(text, Document):
            if text.split and self._splitter.first_way(text) != self._splitter.default:
                return text
            return self._checked(text.text)
        if isinstance(text, str):
            return str(text)
        refuse_frame(text)
        if isinstance(text, bytes | bytearray) or not isinstance(text, Iterable):
            raise InputError(
                f"Cannot score {text!r:.60}. Pass text, a Document or a list of tokens."
            )
        tokens = list(text)
        if any(token is markers.START or token is markers.END for token in tokens):
            raise InputError("Leave START and END out of the tokens: scoring adds them.")
        return tokens


def _is_short(texts: list[Text]) -> bool:
    return set(map(type, texts)) == {str} and sum(map(len, texts)) <= 8 * _BATCH_CHARACTERS


def _batched(texts: Iterator[Text]) -> Iterator[list[Text]]:
    """Group texts into lists of about `_BATCH_CHARACTERS`, judging sizes by the previous list."""
    count = 64
    while batch := list(islice(texts, count)):
        yield batch
        sampled = batch[::32]
        size = sum(len(text) if isinstance(text, str) else 1000 for text in sampled) + 1
        count = max(1, min(8 * count, 1 << 15, _BATCH_CHARACTERS * len(sampled) // size))
