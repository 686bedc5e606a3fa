"""Put sentences together: a number of them, as many as fit, or an exact length in tokens."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator
from itertools import count, repeat

from markovia.generation.request import Limits, Request, Rules
from markovia.generation.sample import Sample
from markovia.generation.sampler import NoSentence, SentenceSampler
from markovia.generation.walk_index import WalkIndex
from markovia.kernels.constraints import NO_LIMIT
from markovia.kernels.random_walks import derive_seed
from markovia.kernels.types import FIRST_WORD, HALF_WORD, TOO_LONG, TOO_SHORT

_ROUNDS = 60  # of quick tries at the whole passage
_THOROUGH_ROUNDS = 2
_MOST_FAILED_STEPS = 2_000_000


class _Draft:
    """The sentences of one try, and the room that they leave."""

    def __init__(self, limits: Limits, seeds: Iterator[int], thorough: bool) -> None:
        self.limits = limits
        self.seeds = seeds
        self.thorough = thorough
        self.steps = 0
        self.tokens = 0
        self.chars = 0  # with a space after each sentence

    def room(self, sentences: int = 1, share: float = 1) -> Limits:
        """The limits for the next of so many sentences, which may take a share of what is left."""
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
        if min(limits.max_tokens, limits.max_chars) < 1:
            return None
        sample: Sample | None
        if self.thorough and needed:
            [sample] = sampler.make(next(self.seeds), 0, 1, *sampler.bounded(limits))
        else:
            sample, steps = sampler.try_quickly(next(self.seeds), limits)
            self.steps += steps
        if sample is not None:
            self.tokens += sum(number >= FIRST_WORD for number in sample._ids())
            self.chars += len(sample.text) + 1
        return sample


class PassageSampler:
    def __init__(
        self,
        walk_index: WalkIndex,
        request: Request,
        sampler_for: Callable[[Rules], SentenceSampler],
    ) -> None:
        self._walk_index = walk_index
        self._request = request
        self._sampler_for = sampler_for
        self._filler = sampler_for(request.rules.for_filler())
        sampler_for(request.rules)  # fails now if a phrase cannot be said
        rules, self._limits = request.rules, request.limits
        self._is_walk = request.length is not None and not (
            rules.contains or rules.end or rules.blend or request.sentences != 1
        )
        if request.length is not None:
            self._limits = self._limits._replace(
                min_tokens=request.length, max_tokens=request.length
            )

    def make(self, seed: int) -> Sample:
        seeds = map(derive_seed, repeat(seed), count())
        verdict = TOO_LONG
        steps = 0
        stuck = None
        for attempt in range(_ROUNDS + _THOROUGH_ROUNDS):
            thorough = attempt >= _ROUNDS
            if not thorough and steps > _MOST_FAILED_STEPS:
                continue
            draft = _Draft(self._limits, seeds, thorough or self._is_walk)
            try:
                sentences = self._write(draft, attempt)
            except NoSentence as error:
                if self._is_walk and not self._request.limits.described():
                    raise
                stuck, sentences = error, None
            steps += draft.steps + draft.tokens + (stuck.steps if stuck else 0)
            if sentences:
                sample = self._joined(sentences)
                too_short = (
                    len(sample.text) < self._limits.min_chars
                    or draft.tokens < self._limits.min_tokens
                )
                if not too_short and len(sample.text) <= self._limits.max_chars:
                    return sample
                verdict = TOO_SHORT if too_short else TOO_LONG
            if stuck and not stuck.proven:
                break
        raise NoSentence(stuck.verdict if stuck else verdict, False, steps)

    def _write(self, draft: _Draft, attempt: int) -> list[Sample] | None:
        if self._is_walk:
            return self._walk(draft)
        wanted = self._request.sentences
        if isinstance(wanted, int) and (wanted > 1 or self._request.length is None):
            return self._exactly(draft, wanted, attempt)
        return self._fitting(draft, attempt)

    def _walk(self, draft: _Draft) -> list[Sample] | None:
        rules, length = self._request.rules, self._limits.max_tokens
        sampler = self._sampler_for(rules._replace(from_anywhere=not rules.start))
        pieces = []
        while draft.tokens < length:
            piece = draft.write(sampler, Limits(cut=length - draft.tokens))
            if piece is None:
                return None
            pieces.append(piece)
            sampler = self._filler
        return pieces

    def _roles(self, draft: _Draft, sentences: int) -> list[Rules]:
        """Share the required phrases among some sentences."""
        rules = self._request.rules
        roles = [rules.for_filler()] * sentences
        roles[0] = roles[0]._replace(start=rules.start)
        roles[-1] = roles[-1]._replace(end=rules.end)
        for words in rules.contains:
            at = next(draft.seeds) % sentences
            roles[at] = roles[at]._replace(contains=(*roles[at].contains, words))
        if rules.blend:
            at = next(draft.seeds) % sentences
            roles[at] = roles[at]._replace(blend=True)
        return roles

    def _exactly(self, draft: _Draft, wanted: int, attempt: int) -> list[Sample] | None:
        roles = self._roles(draft, wanted)
        plain = self._request.rules.for_filler()
        written = {}
        # Sentences with something to say go first, while there is most room.
        for done, at in enumerate(sorted(range(wanted), key=lambda at: roles[at] == plain)):
            left = wanted - done
            room = draft.room(left, 1 if attempt % 3 == 2 else 1.5 / left)
            if attempt % 2 and left > 1:
                room = room._replace(min_tokens=0, min_chars=0)
            if (sample := draft.write(self._sampler_for(roles[at]), room)) is None:
                return None
            written[at] = sample
        return [written[at] for at in range(wanted)]

    def _fitting(self, draft: _Draft, attempt: int) -> list[Sample] | None:
        rules = self._request.rules
        needs = bool(rules.start) + len(rules.contains) + bool(rules.end) + rules.blend
        spread = 1 if attempt % 2 else max(needs, 1)
        sentences = []
        for left, role in zip(count(spread, -1), self._roles(draft, spread), strict=False):
            room = draft.room(left, 1.5 / left)._replace(min_tokens=0, min_chars=0)
            if (sample := draft.write(self._sampler_for(role), room)) is None:
                return None
            sentences.append(sample)
        if spread == 1 and rules.start and rules.end:  # nothing can go before it or after it
            return sentences
        last = [sentences.pop()] if rules.end else []
        while True:
            # A sentence that meets the least length too, if there is one; otherwise any that fits.
            room = draft.room()
            sample = None
            if (room.min_tokens or room.min_chars) and min(
                room.max_tokens, room.max_chars // 6
            ) < 50:
                sample = draft.write(self._filler, room, needed=False)
            if sample is None:
                sample = draft.write(
                    self._filler, room._replace(min_tokens=0, min_chars=0), needed=False
                )
            if sample is None:
                return sentences + last
            sentences.append(sample)

    def _joined(self, sentences: list[Sample]) -> Sample:
        vocabulary = self._walk_index.vocabulary
        ids = array("I")
        texts = []
        before = HALF_WORD
        for sample in sentences:
            own = sample._ids()
            ids.extend(own)
            words = [number for number in own if number >= FIRST_WORD]
            texts += [
                "" if (before | vocabulary.traits[words[0]]) & HALF_WORD else " ",
                sample.text,
            ]
            before = vocabulary.traits[words[-1]]
        # A walk is its tokens and nothing more, so ten characters make a text of ten.
        text = vocabulary.render(ids) if self._request.length else "".join(texts)
        return Sample(text, ids.tobytes(), sentences[0]._origin)
