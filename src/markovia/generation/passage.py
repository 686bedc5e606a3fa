"""Join sentences into a passage: a number of them, as many as fit, or an exact number of tokens.

Sentences are sampled in turn, each within the room that the others leave. If one cannot be found,
the whole passage is attempted again, with the room and the required phrases shared out differently.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator
from itertools import count, repeat

from markovia.generation.request import Limits, Request, Rules
from markovia.generation.sample import Sample
from markovia.generation.sampler import NoSentence, SentenceSampler
from markovia.kernels.constraints import NO_LIMIT
from markovia.kernels.random_walks import derive_seed
from markovia.kernels.types import FIRST_WORD, HALF_WORD, TOO_LONG, TOO_SHORT
from markovia.text.vocabulary import Vocabulary

_QUICK_ATTEMPTS = 60
_THOROUGH_ATTEMPTS = 2
_MOST_FAILED_STEPS = 2_000_000


class _Attempt:
    """Tracks the tokens, characters and steps used so far in one attempt to generate a passage.

    An attempt that is not `thorough` gives up on any sentence that does not come quickly.
    """

    def __init__(self, limits: Limits, seeds: Iterator[int], thorough: bool) -> None:
        self.limits = limits
        self.seeds = seeds
        self.thorough = thorough
        self.steps = 0
        self.tokens = 0
        self.chars = 0  # with a space after each sentence

    def room(self, sentences: int = 1, share: float = 1) -> Limits:
        """Return the length limits for the next sentence, given what the passage has used.

        `sentences` is how many are still to come, including this one. It may take up the fraction
        `share` of the remaining length.
        """
        limits = self.limits

        def most(limit: int, used: int, reserved: int) -> int:
            left = limit - used
            return limit if limit == NO_LIMIT else min(left - reserved, int(left * share) + 1)

        return Limits(
            max(0, limits.min_tokens - self.tokens) // sentences,
            most(limits.max_tokens, self.tokens, sentences - 1),
            max(0, limits.min_chars - self.chars - sentences + 1) // sentences,
            most(limits.max_chars, self.chars, 2 * (sentences - 1)),
        )

    def write(self, sampler: SentenceSampler, limits: Limits, needed: bool = True) -> Sample | None:
        """Sample the next sentence and add its length to the totals. Return None if none is found.

        Slower methods are tried only if the attempt is `thorough` and the sentence is `needed`. If
        they fail too, they raise `NoSentence`.
        """
        if min(limits.max_tokens, limits.max_chars) < 1:
            return None
        sample: Sample | None
        if self.thorough and needed:
            [sample] = sampler.sample(next(self.seeds), 0, 1, *sampler.with_budget(limits))
        else:
            sample, steps = sampler.try_quickly(next(self.seeds), limits)
            self.steps += steps
        if sample is not None:
            self.tokens += sum(number >= FIRST_WORD for number in sample._ids())
            self.chars += len(sample.text) + 1
        return sample


def _is_stub(sample: Sample, room: Limits) -> bool:
    """Whether a sentence is a scrap that only fills the last of the room, like "Jane had lost."."""
    is_needed = room.min_tokens or room.min_chars
    is_last_room = room.max_tokens < 10 or room.max_chars < 50
    return is_last_room and not is_needed and len(sample.tokens) < 5


class PassageSampler:
    def __init__(
        self,
        vocabulary: Vocabulary,
        request: Request,
        sampler_for: Callable[[Rules], SentenceSampler],
    ) -> None:
        self._vocabulary = vocabulary
        self._request = request
        self._sampler_for = sampler_for
        self._filler = sampler_for(request.rules.for_filler())
        rules, limits, length = request.rules, request.limits, request.length
        # With nothing but a length to meet, the passage is one walk that may stop in mid-sentence.
        needs_more = rules.contains or rules.end or rules.blend or request.sentences != 1
        self._is_walk = length is not None and not needs_more
        if length is not None:
            limits = limits._replace(min_tokens=length, max_tokens=length)
        self._limits = limits

    def sample(self, seed: int) -> Sample:
        seeds = map(derive_seed, repeat(seed), count())
        limits = self._limits
        verdict = TOO_LONG
        steps = 0
        failure = None
        for number in range(_QUICK_ATTEMPTS + _THOROUGH_ATTEMPTS):
            thorough = number >= _QUICK_ATTEMPTS
            if not thorough and steps > _MOST_FAILED_STEPS:
                continue
            attempt = _Attempt(limits, seeds, thorough or self._is_walk)
            try:
                sentences = self._write(attempt, number)
            except NoSentence as error:
                if self._is_walk and not self._request.limits.described():
                    raise
                failure, sentences = error, None
            steps += attempt.steps + attempt.tokens + (failure.steps if failure else 0)
            if sentences:
                sample = self._joined(sentences)
                chars = len(sample.text)
                too_short = chars < limits.min_chars or attempt.tokens < limits.min_tokens
                if not too_short and chars <= limits.max_chars:
                    return sample
                verdict = TOO_SHORT if too_short else TOO_LONG
            if failure and not failure.proven:
                break
        raise NoSentence(failure.verdict if failure else verdict, False, steps)

    def _write(self, attempt: _Attempt, number: int) -> list[Sample] | None:
        if self._is_walk:
            return self._walk(attempt)
        wanted = self._request.sentences
        if isinstance(wanted, int) and (wanted > 1 or self._request.length is None):
            return self._exactly(attempt, wanted, number)
        return self._as_many_as_fit(attempt, number)

    def _walk(self, attempt: _Attempt) -> list[Sample] | None:
        """Walk for exactly `length` tokens, going on from START whenever a sentence ends."""
        rules, length = self._request.rules, self._limits.max_tokens
        sampler = self._sampler_for(rules._replace(from_anywhere=not rules.start))
        pieces = []
        while attempt.tokens < length:
            piece = attempt.write(sampler, Limits(cut=length - attempt.tokens))
            if piece is None:
                return None
            pieces.append(piece)
            sampler = self._filler
        return pieces

    def _rules_for_each(self, attempt: _Attempt, sentences: int) -> list[Rules]:
        """Return a `Rules` for each sentence, sharing the required phrases out among them.

        The first gets `start` and the last gets `end`. Each `contains` phrase, and `blend`, goes to
        a random one.
        """
        rules = self._request.rules
        each = [rules.for_filler()] * sentences
        each[0] = each[0]._replace(start=rules.start)
        each[-1] = each[-1]._replace(end=rules.end)
        for words in rules.contains:
            at = next(attempt.seeds) % sentences
            each[at] = each[at]._replace(contains=(*each[at].contains, words))
        if rules.blend:
            at = next(attempt.seeds) % sentences
            each[at] = each[at]._replace(blend=True)
        return each

    def _exactly(self, attempt: _Attempt, wanted: int, number: int) -> list[Sample] | None:
        """Sample exactly `wanted` sentences, or return None if one of them is not found.

        `number` counts the attempts, and varies how the length is divided among the sentences.
        """
        each = self._rules_for_each(attempt, wanted)
        plain = self._request.rules.for_filler()
        written = {}
        # Sentences with required phrases are sampled first, while there is most room.
        for done, at in enumerate(sorted(range(wanted), key=lambda at: each[at] == plain)):
            left = wanted - done
            room = attempt.room(left, 1 if number % 3 == 2 else 1.5 / left)
            if number % 2 and left > 1:
                room = room.without_minimum()
            if (sample := attempt.write(self._sampler_for(each[at]), room)) is None:
                return None
            written[at] = sample
        return [written[at] for at in range(wanted)]

    def _as_many_as_fit(self, attempt: _Attempt, number: int) -> list[Sample] | None:
        """Sample the sentences with required phrases, then add others until no more fit.

        `number` counts the attempts: odd ones put all the phrases in one sentence. Return None if a
        required sentence is not found.
        """
        rules = self._request.rules
        needs = sum(map(bool, [rules.start, *rules.contains, rules.end, rules.blend]))
        spread = 1 if number % 2 else max(needs, 1)
        sentences = []
        for done, own_rules in enumerate(self._rules_for_each(attempt, spread)):
            left = spread - done
            room = attempt.room(left, 1.5 / left).without_minimum()
            if (sample := attempt.write(self._sampler_for(own_rules), room)) is None:
                return None
            sentences.append(sample)
        if spread == 1 and rules.start and rules.end:  # nothing can go before it or after it
            return sentences
        last = [sentences.pop()] if rules.end else []
        while True:
            # Prefer a sentence that brings the passage to its minimum length; else any that fits.
            room = attempt.room()
            sample = None
            is_nearly_full = room.max_tokens < 50 or room.max_chars < 300
            if is_nearly_full and (room.min_tokens or room.min_chars):
                sample = attempt.write(self._filler, room, needed=False)
            if sample is None:
                sample = attempt.write(self._filler, room.without_minimum(), needed=False)
            if sample is None or (rules.fluent and _is_stub(sample, room)):
                return sentences + last
            sentences.append(sample)

    def _joined(self, sentences: list[Sample]) -> Sample:
        vocabulary = self._vocabulary
        ids = array("I")
        texts = []
        before = HALF_WORD
        for sample in sentences:
            own = sample._ids()
            ids.extend(own)
            words = [number for number in own if number >= FIRST_WORD]
            is_unspaced = (before | vocabulary.traits[words[0]]) & HALF_WORD
            texts.append(sample.text if is_unspaced else " " + sample.text)
            before = vocabulary.traits[words[-1]]
        # With `length`, add no spaces of our own, so 10 character tokens give 10 characters.
        text = vocabulary.render(ids) if self._request.length else "".join(texts)
        return Sample(text, ids.tobytes(), sentences[0]._origin)
