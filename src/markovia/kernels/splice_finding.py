"""Find the best splices for one patchwork, and keep them on a shortlist. See `splicing.py`.

At each place, the suffix array gives the other sentences that have the same chain state. A sample
of those partners is judged by `seam_fit.py`. A splice's price is the cost of its seams so far, plus
some noise, plus a guess for each seam that the sentence still needs.

Lengths are often in half-words, as the copy guard's are: a word counts two, and a character of a
script without spaces, such as Chinese, counts one.
"""

from __future__ import annotations

import math
from array import array

import cython

from markovia.kernels.splicing import LONGEST_PATCHWORK

if not cython.compiled:
    from markovia.kernels.buffers import U32Buffer
    from markovia.kernels.constraints import Length
    from markovia.kernels.phrase_paths import ChoiceSource
    from markovia.kernels.random_walks import advance, scramble
    from markovia.kernels.seam_fit import Place, SeamFit
    from markovia.kernels.splicing import Patchwork, Source, Splice
    from markovia.kernels.suffix_search import allowed_run
    from markovia.kernels.types import END, MOST_COPIED, f64, flag, i64, u64

_SHORTLIST = cython.declare(cython.int, 4)
_LEAST_COST = cython.declare(cython.double, 0.17)  # Few seams cost less.
_COMMON_OPENING = cython.declare(cython.int, 4)  # tokens; a longer opening is taken to be unique
_MOST_OCCURRENCES = cython.declare(cython.int, 1500)
_MOST_TOKENS = cython.declare(cython.int, LONGEST_PATCHWORK)

# Lengths of a run from one sentence, in half-words.
_USUAL_RUN = cython.declare(cython.int, 18)
_USUAL_SHARED = cython.declare(cython.int, 4)

# Quantiles of Gumbel's distribution, negated. With `noise` times these added, the cheapest splice
# is a draw in proportion to exp(-cost / noise). They are rounded, so every machine has the same.
_GUMBEL = array("d", [round(math.log(-math.log((n + 0.5) / 256)), 3) for n in range(256)])


class Shortlist:
    """The few cheapest splices. `guess` is the price of a seam that has yet to be found."""

    def __init__(self) -> None:
        self.splices: list[Splice] = []
        self.guess: f64 = 0

    def _price(self, splice: Splice) -> f64:
        return splice.cost + splice.noise + self.guess * splice.seams_needed

    def take(self, price: f64) -> Splice | None:
        """Remove and return the cheapest splice, if it is cheaper than `price`."""
        cheapest: i64 = -1
        at: i64
        for at in range(len(self.splices)):
            if self._price(self.splices[at]) < price:
                cheapest = at
                price = self._price(self.splices[at])
        return None if cheapest < 0 else self.splices.pop(cheapest)

    def add(self, splice: Splice) -> int:
        """Add a splice that is cheaper than `price_to_beat`, in place of the dearest if need be."""
        if len(self.splices) < _SHORTLIST:
            self.splices.append(splice)
        else:
            self.splices[self.dearest] = splice
        return self.review()

    def review(self) -> int:
        """Work out `price_to_beat`, above which a new splice is of no use."""
        self.price_to_beat = 1e9
        highest: f64 = -1e9
        at: i64
        for at in range(len(self.splices)):
            splice: Splice = self.splices[at]
            if self._price(splice) > highest:
                self.dearest = at
                highest = self._price(splice)
            if splice.seams_needed == 0:  # It would be taken before any that is dearer.
                self.price_to_beat = min(self.price_to_beat, self._price(splice))
        if len(self.splices) == _SHORTLIST:
            self.price_to_beat = min(self.price_to_beat, highest)
        return 0


class SpliceFinder:
    """Tries splices on `patchwork`. `here` is a place in it, and `there` is a partner's place.

    Attributes:
        parts_wanted: A bit for each part of a mix that an output must use.
        pairs_quotes: Whether an output must close the quotes that it opens.
        least_tokens: The length to aim for. This and the next two are set for each search.
        partners: How many partners to try at one place.
        noise: The scale of the noise in prices.
        parent: The splice that built the patchwork. `begin` sets this and the limits in half-words.
        kept_run: At the place being tried, the longest run from one sentence in the part kept.
        fewest_seams: At that place, the fewest further seams that any partner would leave needed.
        head: Whichever of `here` and `there` gives the output's beginning. `tail` is the other.
    """

    def __init__(
        self,
        sources: list[Source],
        patchwork: Patchwork,
        fit: SeamFit,
        length: Length,
        order: i64,
        parts_wanted: i64,
        pairs_quotes: flag,
    ) -> None:
        self.sources = sources
        self.patchwork = patchwork
        self.fit = fit
        self.length = length
        self.order = order
        self.parts_wanted = parts_wanted
        self.pairs_quotes = pairs_quotes
        self.shortlist = Shortlist()
        self.choices = ChoiceSource()
        self.gumbel = memoryview(_GUMBEL)
        self.phrase = U32Buffer(order)
        self.here = Place()
        self.there = Place()
        self.least_tokens = 0
        self.partners: f64 = 1
        self.noise: f64 = 0

    def below(self, count: i64) -> i64:
        """A random whole number from 0 up to, but not including, `count`."""
        return cython.cast(cython.Py_ssize_t, self.choices.uniform() * count)

    def seams_needed(self, half_words: i64) -> f64:
        """Estimate the seams to come, for an unfinished sentence that keeps so many half-words."""
        return 1 + max(0.0, (self.least_half_words - half_words) / _USUAL_RUN - 2)

    def begin(self, parent: Splice) -> int:
        """Get ready for the patchwork that `parent` has built: put the limits into half-words."""
        self.parent = parent
        self.here.kept.measure(self.patchwork.stream, self.patchwork.first, 1, 4 * _MOST_TOKENS)
        half_words: f64 = max(self.here.kept.half_words, 1)
        per_token: f64 = half_words / max(self.here.kept.tokens, 1)
        per_char: f64 = half_words / max(self.here.kept.chars, 1)
        self.least_half_words = max(self.least_tokens * per_token, self.length.min_chars * per_char)
        self.most_tokens = min(self.length.max_tokens, _MOST_TOKENS)
        most: f64 = min(self.most_tokens * per_token, self.length.max_chars * per_char)
        self.longest_run = min(max(0.7 * most, (self.order + 1) * per_token), MOST_COPIED)
        self.run_tokens = cython.cast(cython.Py_ssize_t, 1.2 * self.longest_run / per_token)
        return self.shortlist.review()

    def try_beginnings(self) -> int:
        """Try to replace what comes before the part of the patchwork that must be kept."""
        patchwork: Patchwork = self.patchwork
        start: i64
        latest: i64 = min(patchwork.first_kept, patchwork.last - self.order + 1)
        for start in range(latest, patchwork.first - 1, -1):
            is_copy: flag = patchwork.longest_run(start, patchwork.last_kept) > self.longest_run
            if is_copy or patchwork.last_kept - start >= self.most_tokens:
                break
            self.kept_run = patchwork.longest_run(start, patchwork.last)
            self._try_place(start + self.order - 1, -1)
        return 0

    def try_endings(self, usable: i64) -> int:
        """Try to replace the patchwork's ending. Only its first `usable` tokens may be kept."""
        patchwork: Patchwork = self.patchwork
        earliest: i64 = max(patchwork.last_kept, patchwork.first + self.order - 1)
        latest: i64 = min(
            patchwork.first + min(usable, self.most_tokens) - 1, earliest + self.run_tokens
        )
        # The last places come first, since they go furthest and so rule out most of the others.
        at: i64
        for at in range(latest, earliest - 1, -1):
            self.kept_run = patchwork.longest_run(patchwork.first, at)
            if self.kept_run <= self.longest_run:
                self._try_place(at, 1)
        return 0

    def count_phrase(self, size: i64, skipped_parts: i64) -> i64:
        """Look up the first `size` tokens of `phrase` in the sources, and return their count."""
        total: i64 = 0
        source: Source
        for source in self.sources:
            source.count = 0
            if not source.part_bit & skipped_parts:
                total += source.look_up(self.phrase, size)
        return total

    def pick(self, wanted: f64, rivals: i64) -> i64:
        """Have the sources pick about `wanted` occurrences of the phrase, and return how many.

        No more than one in `rivals` is picked. A mix's weights decide each part's share.
        """
        weight: f64 = 0
        heaviest: f64 = 1e-300
        source: Source
        for source in self.sources:
            if source.count:
                weight += source.count * source.scale
                heaviest = max(heaviest, source.scale)
        self.choices.counter = advance(self.choices.counter)
        salt: u64 = scramble(self.choices.counter)
        picked: i64 = 0
        for source in self.sources:
            picked += source.pick(source.scale / max(weight / wanted, heaviest * rivals), salt)
        return picked

    def _count(self, first: i64, last: i64, skipped_parts: i64) -> i64:
        """Like `count_phrase`, for some tokens of the patchwork."""
        self.phrase.reserve(last + 1 - first)
        at: i64
        for at in range(first, last + 1):
            self.phrase.view[at - first] = self.patchwork.ids[at]
        return self.count_phrase(last + 1 - first, skipped_parts)

    def _pick_partners(self, at: i64) -> i64:
        """Pick partners for a seam after `at`. Return how many tokens they surely share, or 0."""
        # Sentences that open alike share out their partners, or all would lead to the same best.
        rivals: i64 = 1
        if self.parent.is_drawn and at - self.patchwork.first < _COMMON_OPENING:
            rivals = max(1, self._count(self.patchwork.first - 1, at, 0))
        # In a blend, each seam leads to a new part of the mix until all have been used.
        skipped_parts: i64 = self.parent.parts if self.parts_wanted & ~self.parent.parts else 0
        size: i64 = self.order
        count: i64 = self._count(at - size + 1, at, skipped_parts)
        # A very common state takes long to pick from, and a longer phrase makes a better seam.
        while count > _MOST_OCCURRENCES and at - size >= self.patchwork.first:
            size += 1
            count = self._count(at - size + 1, at, skipped_parts)
        if count > _MOST_OCCURRENCES or count <= (0 if skipped_parts else rivals):
            return 0
        return size if self.pick(self.partners, rivals) else 0

    def _try_place(self, at: i64, step: i64) -> int:
        """Try seams after the token at `at`, which replace the side that `step` points to."""
        occurrences: i64 = 0
        source: Source
        for source in self.sources:
            occurrences += source.count_token(self.patchwork.ids[at])
        if occurrences == 1:
            return 0
        self.here.kept.measure(self.patchwork.stream, at + (step < 0), -step, 4 * _MOST_TOKENS)
        kept: i64 = self.here.kept.half_words
        # The copy guard wants shared + added <= 0.7 * (kept + added). This solves that for `added`.
        most_added: f64 = min(MOST_COPIED - _USUAL_SHARED, (0.7 * kept - _USUAL_SHARED) / 0.3)
        self.fewest_seams = 0.0
        if kept + most_added < self.least_half_words - 2:  # A word is to spare.
            self.fewest_seams = self.seams_needed(kept)
        least_price: f64 = self.parent.cost + _LEAST_COST + self.shortlist.guess * self.fewest_seams
        if least_price >= self.shortlist.price_to_beat:
            return 0

        if step > 0 and self.parent.parent is None and self.patchwork.ids[at + 1] == END:
            return 0  # The output would begin with a whole training sentence.
        size: i64 = self._pick_partners(at)
        if not size:
            return 0
        self.here.move_to(self.patchwork.stream, at)
        self.here.read_on()
        self.head = self.here if step > 0 else self.there
        self.tail = self.there if step > 0 else self.here
        number: i64
        for source in self.sources:
            for number in range(source.picked):
                self._try_partner(source, source.picks.view[number] + size - 1, step)
        return 0

    def _try_partner(self, source: Source, position: i64, step: i64) -> int:
        """Put a splice on the shortlist if it is cheap enough. Give up as soon as it is not."""
        shared: i64 = self.patchwork.shared_with(self.here.at, source, position)
        if not shared:
            return 0
        distance: i64 = -1
        if source.part_bit == self.parent.source.part_bit:
            distance = source.first_position - self.parent.source.first_position
            distance += position - self.parent.position
            distance = max(distance, -distance)
        room: f64 = self.shortlist.price_to_beat - self.parent.cost
        self.there.move_to(source.stream, position)
        cost: f64 = self.fit.judge_before(self.head, self.tail, shared, distance)
        if cost + self.shortlist.guess * self.fewest_seams >= room:
            return 0

        self.there.kept.measure(source.stream, position + (step > 0), step, MOST_COPIED)
        parts: i64 = self.parent.parts | source.part_bit
        seams_needed: f64 = 0
        if self.parts_wanted & ~parts or not self._is_finished(step):
            shortfall: i64 = max(_USUAL_RUN - self.there.kept.half_words, 0)
            seams_needed = self.seams_needed(self.here.kept.half_words - shortfall)
        room -= self.shortlist.guess * seams_needed
        if cost >= room:
            return 0

        self.there.read_on()
        cost = self.fit.judge_after(self.head, self.tail)
        noise: f64 = self.noise * self.gumbel[self.below(len(self.gumbel))]
        if cost + noise >= room:
            return 0
        if source is self.parent.source and source.in_one_sentence(position, self.parent.position):
            return 0  # The output would repeat itself, or skip a part of its source.
        splice: Splice = Splice(self.parent, source, position, parts, self.parent.cost + cost)
        splice.step = step
        splice.at = self.here.at
        splice.shared = shared
        splice.noise = noise
        splice.seams_needed = seams_needed
        return self.shortlist.add(splice)

    def _is_finished(self, step: i64) -> int:
        """Whether the two kept parts seem to make an output. Only the constraints can be sure."""
        if not (self.here.kept.is_whole and self.there.kept.is_whole):
            return 0
        if self.pairs_quotes and self.here.kept.nesting + self.there.kept.nesting != 0:
            return 0
        tokens: i64 = self.here.kept.tokens + self.there.kept.tokens
        chars: i64 = self.here.kept.chars + self.there.kept.chars
        if not self.least_tokens <= tokens <= self.length.max_tokens:
            return 0
        if not self.length.min_chars <= chars <= self.length.max_chars + 1:
            return 0
        added_run: i64 = self.there.kept.half_words
        if step > 0:
            added_run += self.fit.shared_half_words
        half_words: i64 = self.here.kept.half_words + self.there.kept.half_words
        allowed: i64 = max(allowed_run(half_words), 2 * self.order + 2)
        return max(self.kept_run, added_run) <= allowed
