"""Implement `Model`'s generating methods: turn options into a `Plan`, and cache recent plans."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from markovia.common.errors import GenerationError, MarkoviaWarning, OptionError, whole_number
from markovia.common.memory import need_memory
from markovia.common.seeds import seed_bits
from markovia.generation.phrases import Exclusion
from markovia.generation.plan import Plan
from markovia.generation.request import Request, Words, request_of
from markovia.generation.sample import Sample
from markovia.generation.walk_index import WalkIndex
from markovia.ngram.contents import ModelContents
from markovia.ngram.word_classes import has_word_text
from markovia.options import BatchOptions, GenerateOptions, JudgeOptions, Names, declarations
from markovia.text.matching import folded
from markovia.validation import checked, parse, pick

if TYPE_CHECKING:
    from markovia.generation.choosing import Chooser

_MOST_OUTPUTS = 10**12
_PER_SAMPLE = 170  # bytes of an output, besides its text and ids
_SIZE_SAMPLE = 100  # outputs, from which the size of the rest is judged
_CACHED_PLANS = 64
_CACHED_AUTHORS = 16
_RANKED = 16  # candidates, where there is a `rank` but no `best_of`
_REPLY_WORDS = 5  # tried in turn, from the rarest
_PLAIN_VALUES = frozenset((str, int, float, bool, type(None)))


def _mean_bytes(samples: list[Sample]) -> int:
    """The mean memory that an output takes: its text, and four bytes for each token."""
    total = sum(sys.getsizeof(sample.text) + 4 * len(sample._ids()) for sample in samples)
    return _PER_SAMPLE + total // len(samples)


def _of_author(contents: ModelContents, author: Names) -> Generator:
    from markovia.corpus import editing

    return Generator(ModelContents(editing.select(contents.corpus, True, author=author)))


class Generator:
    def __init__(self, contents: ModelContents) -> None:
        self._walk_index = walk_index = WalkIndex(contents)
        self._has_warned = False
        self._plans: dict[object, Plan | Chooser] = {}
        self._of_author = lru_cache(_CACHED_AUTHORS)(partial(_of_author, contents))
        self._exclusion = lru_cache(8)(partial(Exclusion, walk_index))

    def plan(self, options: Mapping[str, Any]) -> Plan | Chooser:
        """Return the `Plan` for these options. Plans are cached, since making one is slow."""
        # The types are in the key, or 80.0 would pass unchecked wherever 80 has been asked for.
        key: object = (*options.items(), *map(type, options.values())) if options else ()
        try:
            return self._plans[key]
        except KeyError, TypeError:  # a list among the values makes the key unhashable
            pass
        generator, request, judges = self._parse(options)
        if any(judge is not None for judge in judges):  # A user's function is not kept alive.
            unjudged = {**options, "rank": None, "accept": None, "best_of": None}
            return generator._judged(self.plan(unjudged), request, judges)
        rules = request.rules
        has_phrases = rules.start or rules.contains or rules.end or rules.exclude
        if has_phrases and not self._walk_index.vocabulary.is_text:
            key = repr(request)  # 1 and 1.0 are different tokens, but would be equal keys
        elif not _PLAIN_VALUES.issuperset(map(type, options.values())):
            key = request
        if (plan := self._plans.get(key)) is None:
            if len(self._plans) >= _CACHED_PLANS:
                self._plans = {}
            plan = self._plans[key] = generator._judged(
                generator._new_plan(request), request, judges
            )
        return plan

    def _parse(self, options: Mapping[str, Any]) -> tuple[Generator, Request, JudgeOptions]:
        """Validate the options. Return the generator for their `author`, and its request."""
        values = checked(declarations(GenerateOptions, JudgeOptions), options)
        wanted = pick(GenerateOptions, values)
        generator = self if wanted.author is None else self._of_author(wanted.author)
        return generator, generator._request(wanted), pick(JudgeOptions, values)

    def _request(self, options: GenerateOptions) -> Request:
        """Make a `Request`. If the model has no text, turn the copy guard off and warn once."""
        request = request_of(options, self._walk_index.contents)
        if self._walk_index.corpus.has_text or not request.rules.guarded:
            return request
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                "This model came without its text, so the copy guard is off: "
                "an output may repeat a training sentence.",
                MarkoviaWarning,
                stacklevel=5,
            )
        return request._replace(rules=request.rules._replace(guarded=False))

    def _new_plan(self, request: Request, keyword: object = None) -> Plan:
        exclude = request.rules.exclude
        if self._walk_index.vocabulary.is_text:
            return Plan(self._walk_index, request, self._exclusion(exclude), keyword)
        return Plan(self._walk_index, request, Exclusion(self._walk_index, exclude), keyword)

    def _judged(
        self, plan: Plan | Chooser, request: Request, judges: JudgeOptions
    ) -> Plan | Chooser:
        """Put a `Chooser` in front of a plan, if its outputs are to be chosen among."""
        rank, accept = judges
        best_of = request.rules.options.best_of or (1 if rank is None else _RANKED)
        if best_of == 1 and accept is None:
            return plan
        from markovia.generation.choosing import Chooser

        if best_of > 1 and rank is None:
            if not has_word_text(self._walk_index.corpus):
                raise OptionError(
                    "best_of judges outputs by their seams, which needs a model of words with its "
                    "text. In Python, pass a rank of your own."
                )
            rank = self._walk_index.seams.rank
        return Chooser(plan, best_of, rank, accept)

    def batches(
        self,
        n: int,
        seed: int | None = None,
        distinct: bool = False,
        threads: int | None = None,
        **options: Any,
    ) -> Iterator[list[Sample]]:
        n = whole_number("n", n, 0, _MOST_OUTPUTS)
        distinct, threads = parse(BatchOptions, {"distinct": distinct, "threads": threads})
        plan = self.plan(options)
        if distinct:
            from markovia.generation.distinct import distinct_batches

            return distinct_batches(plan, seed_bits(seed), n, threads)
        return plan.batches(seed_bits(seed), 0, n, threads)

    def many(self, n: int, **options: Any) -> list[Sample]:
        """Generate `n` outputs as one list. Fail early if they would not fit in memory."""
        samples: list[Sample] = []
        next_check = _SIZE_SAMPLE
        for batch in self.batches(n, **options):
            samples += batch
            if next_check <= len(samples) < n:
                next_check = 2 * len(samples)
                # Distinct outputs may run out at any time, so only the next stretch is asked for.
                more = (min(n, next_check) if options.get("distinct") else n) - len(samples)
                need_memory(
                    more * _mean_bytes(samples[-_SIZE_SAMPLE:]),
                    f"Holding {more:,} more outputs",
                    "Use generate_batches, which gives them a list at a time.",
                )
        return samples

    def reply(self, prompt: Any, seed: int, options: Mapping[str, Any]) -> Sample:
        generator, request, judges = self._parse(options)
        for keyword, words in generator._rarest_words(prompt, request.rules.smoothed):
            rules = request.rules._replace(contains=(*request.rules.contains, words))
            try:
                plan = generator._new_plan(request._replace(rules=rules), keyword)
                return generator._judged(plan, request, judges).batch(seed, 0, 1)[0]
            except GenerationError:
                continue
        return self.plan(options).batch(seed, 0, 1)[0]

    def _rarest_words(self, prompt: Any, smoothed: bool) -> list[tuple[Any, Words]]:
        """List the rarest words of a prompt that the model can generate, each with its tokens.

        The rarest comes first. Of two that are equally rare, the longer does.
        """
        walk_index, vocabulary = self._walk_index, self._walk_index.vocabulary
        keywords: dict[Words, Any] = {}
        if vocabulary.is_text and isinstance(prompt, str):
            for word in walk_index.matcher.words_of(prompt):
                keywords.setdefault(tuple(vocabulary.tokens_of(folded(word))), word)
        else:
            tokens = vocabulary.tokens_of(prompt)
            if vocabulary.is_text and not all(isinstance(token, str) for token in tokens):
                raise OptionError(f"The prompt must be text, not {prompt!r:.60}.")
            keywords = {(token,): token for token in tokens}
        known: list[tuple[float, int, int, Words]] = []
        for words in filter(None, keywords):
            slots = list(map(walk_index.matcher.wanted, words))
            if not all(slots):
                continue
            if smoothed:
                alone = walk_index.contents.smoothed.alone
                weight = math.prod(sum(map(alone, slot)) for slot in slots)
            else:
                weight = walk_index.paths(slots).total()
            if weight or smoothed:
                known.append((weight, -len(str(words)), len(known), words))
        return [(keywords[words], words) for *_, words in sorted(known)[:_REPLY_WORDS]]
