"""Search for a sentence that is made of a few training sentences, joined at seams that fit.

The search is best-first. In each round it takes the cheapest splice from the shortlist, or else
draws a new training sentence. If that makes an output, the search ends. If not, `splice_finding.py`
adds the best ways to go on from there.

A full search would always find the same best sentence, so each output chooses among only a few. The
seed shuffles the training sentences like a deck of cards, and deals each output a hand. With hands
of three, output 0 may begin from cards 0 to 2, and output 1 from cards 3 to 5. If none of a hand
has a good seam, further sentences are drawn at random. They are in other hands too, so each has a
handicap: a cost that grows with every such draw. The guess for a missing seam rises with every
round, so that a finished sentence soon wins.
"""

from __future__ import annotations

import cython

from markovia.kernels.splicing import LONGEST_PATCHWORK

if not cython.compiled:
    from markovia.kernels.constraints import ConstraintChecker, Draft
    from markovia.kernels.phrase_paths import Paths, Waypoint
    from markovia.kernels.random_walks import Graph, derive_seed
    from markovia.kernels.seam_fit import Extent, closes_its_quotes, has_tidy_edge
    from markovia.kernels.splice_finding import Shortlist, SpliceFinder
    from markovia.kernels.splicing import Patchwork, Source, Splice
    from markovia.kernels.types import (
        ACCEPTED,
        ANYWHERE,
        AT_END,
        AT_START,
        END,
        START,
        UNKNOWN,
        f64,
        flag,
        i64,
        u64,
    )

# These trade fit against variety and time. `benchmarks/fluency.py` measures the result.
_NOISE = cython.declare(cython.double, 0.015)
_SMALL_CORPUS_NOISE = cython.declare(cython.double, 30)  # divided by the number of sentences
_MOST_NOISE = cython.declare(cython.double, 0.13)
_HANDICAP = cython.declare(cython.double, 0.36)
_HANDICAP_NOISE = cython.declare(cython.double, 0.3)  # Such a sentence is in another's hand too.
_FIRST_GUESS = cython.declare(cython.double, 0.26)
_GUESS_RISE = cython.declare(cython.double, 0.02)
_HANDS = cython.declare(cython.int, 1000)  # that one deck should last for
_SPARE_CARDS = cython.declare(cython.int, 250)  # So many may be dealt twice, for larger hands.
_RARE_ANCHOR_NOISE = cython.declare(cython.double, 0.15)
_SAME_PART = cython.declare(cython.int, 12)  # sentences drawn, before any part of a mix may open
_COMMON_ANCHOR = cython.declare(cython.int, 1000)  # occurrences
_ANCHOR_HAND = cython.declare(cython.int, 2)
_ANCHOR_PICKS = cython.declare(cython.int, 8)
_PATIENCE = cython.declare(cython.int, 25)  # rounds
_LENGTH_SHARE = cython.declare(cython.double, 0.85)

# A lower limit on length leaves fewer ways to finish, so with one the search is more thorough.
_HAND = cython.declare(cython.int, 3)
_THOROUGH_HAND = cython.declare(cython.int, 6)
_PARTNERS = cython.declare(cython.int, 12)
_THOROUGH_PARTNERS = cython.declare(cython.int, 64)
_HURRY = cython.declare(cython.int, 6)  # how much faster the guess rises for a long sentence


@cython.cfunc
def _greatest_common_divisor(one: i64, other: i64) -> i64:
    while other:
        one, other = other, one % other
    return one


@cython.cfunc
def _card(seed: u64, number: i64, size: i64) -> i64:
    """One card of a deck of the numbers below `size`, which is shuffled again when it runs out."""
    shuffle: u64 = derive_seed(derive_seed(seed, size), number // size)
    stride: i64 = (shuffle >> 33) % size
    while _greatest_common_divisor(stride, size) > 1:
        stride += 1
    offset: i64 = shuffle & 0x7FFFFFFF
    return (offset + number % size * stride) % size


@cython.final
@cython.cclass
class SeamSearch:
    """One thread's search for one request. No length is aimed for above `longest_target` tokens."""

    finder: SpliceFinder
    patchwork: Patchwork
    checker = cython.declare(ConstraintChecker, visibility="readonly")
    longest_target: i64
    anchor: Waypoint | None
    graph: Graph | None
    anchor_count: f64
    part: Source
    drawn: i64  # sentences, in this search
    largest_hand: i64
    handicap: f64
    is_lenient: flag  # whether the search has gone on so long that it asks for less
    rounds = cython.declare(cython.longlong, visibility="readonly")  # of the last search

    def __init__(
        self, finder: SpliceFinder, checker: ConstraintChecker, longest_target: i64
    ) -> None:
        self.finder = finder
        self.patchwork = finder.patchwork
        self.checker = checker
        self.longest_target = longest_target
        self.anchor = None

    def anchor_at(self, anchor: Waypoint, graph: Graph, count: f64) -> None:
        """Begin every search from a sentence that has a required phrase, and keep that phrase.

        `count` is about how often the corpus has the phrase.
        """
        self.anchor = anchor
        self.graph = graph
        self.anchor_count = count

    def find(self, seed: u64, number: i64, most_rounds: i64) -> tuple[str, bytes] | None:
        """Find a seed's output of this number. Return its text and ids, or None if that fails."""
        finder: SpliceFinder = self.finder
        shortlist: Shortlist = finder.shortlist
        finder.choices.counter = derive_seed(seed, number)
        self.drawn = 0
        self.handicap = 0
        self._draw_part()
        is_thorough: flag = finder.length.min_tokens > 0 or finder.length.min_chars > 0
        finder.least_tokens = max(finder.length.min_tokens, self._draw_length())
        finder.partners = _THOROUGH_PARTNERS if is_thorough else _PARTNERS
        self.largest_hand = _THOROUGH_HAND if is_thorough else _HAND
        shortlist.splices.clear()
        shortlist.guess = _FIRST_GUESS
        seams_needed: f64 = 1  # by a sentence that is newly drawn
        self.rounds = 0
        while self.rounds < most_rounds:
            self.rounds += 1
            self.is_lenient = self.rounds >= _PATIENCE
            if self.is_lenient:  # A shorter sentence is better than a plain walk.
                finder.least_tokens = finder.length.min_tokens
            haste: f64 = 1 + (1 if is_thorough else _HURRY) * (seams_needed - 1)
            shortlist.guess += _GUESS_RISE * haste
            splice: Splice | None = shortlist.take(self.handicap + shortlist.guess * seams_needed)
            if splice is None:
                splice = self._draw_sentence(seed, number)
            if splice is not None:
                if self._work_on(splice):
                    return self._output()
                seams_needed = finder.seams_needed(0)
        return None

    @cython.cfunc
    def _draw_sentence(self, seed: u64, output: i64) -> Splice | None:
        """Draw a training sentence to begin with, and raise the handicap for the next."""
        if self.drawn >= _SAME_PART:
            self._draw_part()
        sentences: i64 = self.part.part_sentences
        hand: i64 = max(1, min((sentences + _SPARE_CARDS) // _HANDS, self.largest_hand))
        first: Splice | None
        if self.anchor is not None:
            hand = _ANCHOR_HAND
            first = self._sentence_with_anchor()
        elif self.drawn < hand:
            first = self._sentence(_card(seed, output * hand + self.drawn, sentences))
        else:
            first = self._sentence(self.finder.below(sentences))
        self.finder.noise = self._noise()
        self.drawn += 1
        if self.drawn >= hand:
            self.handicap += _HANDICAP
        return first

    @cython.cfunc
    def _noise(self) -> f64:
        """The scale of the noise in prices, for the sentence that has just been drawn."""
        if self.anchor is not None:  # Few sentences may have it, so the seams must vary instead.
            return _MOST_NOISE + _RARE_ANCHOR_NOISE / (1 + self.anchor_count / 10)
        noise: f64 = _NOISE + _SMALL_CORPUS_NOISE / self.part.part_sentences
        return min(noise + _HANDICAP_NOISE * self.handicap, _MOST_NOISE)

    @cython.cfunc
    def _work_on(self, splice: Splice) -> flag:
        """Build a splice's sentence. Return whether it is an output, or else look for ways on."""
        self.patchwork.build(splice)
        if self.anchor is not None and self.anchor.mid_sentence:
            self.patchwork.cut_beginning()
        usable: i64 = self._check_tokens()
        is_whole: flag = usable == self.patchwork.last + 1 - self.patchwork.first
        if splice.seams_needed == 0 and is_whole and self._is_accepted():
            return True
        self.finder.begin(splice)
        # The beginning is settled before the ending, so that no sentence is reached in two ways.
        if splice.step <= 0 and (self._is_anchored(ANYWHERE) or self._is_anchored(AT_END)):
            self.finder.try_beginnings()
        if self._begins_well() and not self._is_anchored(AT_END):
            self.finder.try_endings(usable)
        return False

    @cython.cfunc
    def _is_anchored(self, place: i64) -> flag:
        return self.anchor is not None and self.anchor.place == place

    @cython.cfunc
    def _draw_part(self) -> cython.int:
        """Draw a part of a mix by its weight. `part` is then one of its shards."""
        left: f64 = self.finder.choices.uniform()
        source: Source
        for source in self.finder.sources:
            self.part = source
            left -= source.scale * source.sentences
            if left < 0:
                break
        return 0

    @cython.cfunc
    def _sentence(self, number: i64) -> Splice:
        """The sentence of this number, within the part that was drawn."""
        source: Source = self.part
        for source in self.finder.sources:
            is_there: flag = number < source.first_sentence + source.sentences
            if is_there and source.part_bit == self.part.part_bit:
                break
        position: i64 = source.sentence_starts[number - source.first_sentence] + 1
        first: Splice = Splice(None, source, position, source.part_bit, self.handicap)
        first.is_drawn = True
        return first

    @cython.cfunc
    def _draw_length(self) -> i64:
        """The fewest tokens to aim for, which follows the length of a training sentence that fits.

        Without it outputs would be short, since a short sentence needs the fewest seams.
        """
        extent: Extent = self.finder.there.kept
        for _ in range(8):
            model: Splice = self._sentence(self.finder.below(self.part.part_sentences))
            extent.measure(model.source.stream, model.position, 1, 2 * self.longest_target)
            tokens: i64 = min(extent.tokens, self.longest_target)
            fits: flag = extent.chars <= self.checker.length.max_chars
            if fits and tokens <= self.checker.length.max_tokens:
                return cython.cast(cython.Py_ssize_t, _LENGTH_SHARE * tokens)
        return 0

    @cython.cfunc
    def _sentence_with_anchor(self) -> Splice | None:
        """Draw a sentence with the anchor. There may be none, as the chain can join its words."""
        assert self.anchor is not None and self.graph is not None
        paths: Paths = self.anchor.paths
        path: i64 = self.finder.choices.pick(paths)
        size: i64 = 0
        state: i64 = END
        at: i64
        for at in range(paths.offsets.view[path], paths.offsets.view[path + 1]):
            state = paths.states.view[at]
            size = self._spell(state, size)
        if size > LONGEST_PATCHWORK:
            return None
        opens: i64 = self.finder.phrase.view[0] == END
        kept: i64 = size - opens - (state == END)
        # A very common phrase takes long to pick from, so one next step of the chain narrows it.
        if self.finder.count_phrase(size, 0) > _COMMON_ANCHOR and state != END:
            size = self._spell(self.finder.choices.step(self.graph, state), size)
            self.finder.count_phrase(size, 0)
        number: i64 = self.finder.below(self.finder.pick(_ANCHOR_PICKS, 1))
        source: Source
        for source in self.finder.sources:
            if number < source.picked:
                position: i64 = source.picks.view[number] + opens
                first: Splice = Splice(None, source, position, source.part_bit, self.handicap)
                first.kept_tokens = kept
                return first
            number -= source.picked
        return None

    @cython.cfunc
    def _spell(self, state: i64, size: i64) -> i64:
        """Add a state's token to the finder's `phrase` of this size, and return the new size."""
        assert self.graph is not None
        token: i64 = self.graph.label(state)
        if token == UNKNOWN:
            return size
        self.finder.phrase.reserve(size + 1)
        self.finder.phrase.view[size] = END if token == START else token
        return size + 1

    @cython.cfunc
    def _begins_well(self) -> flag:
        """Whether the patchwork has a whole and tidy beginning. One that was asked for is tidy."""
        if self.patchwork.ids[self.patchwork.first - 1] != END:
            return False
        if not self.finder.pairs_quotes or self._is_anchored(AT_START):
            return True
        return has_tidy_edge(self.patchwork.stream, self.patchwork.first, -1) != 0

    @cython.cfunc
    def _ends_well(self) -> flag:
        patchwork: Patchwork = self.patchwork
        if not self.finder.pairs_quotes:
            return True
        if not closes_its_quotes(patchwork.stream, patchwork.first, patchwork.last):
            return False
        if self._is_anchored(AT_END) and self.is_lenient:
            return True  # The ending that was asked for may have no tidy form.
        return has_tidy_edge(patchwork.stream, patchwork.last, 1) != 0

    @cython.cfunc
    def _is_accepted(self) -> flag:
        return self._begins_well() and self._ends_well() and self.checker.finish() == ACCEPTED

    @cython.cfunc
    def _check_tokens(self) -> i64:
        """Give the patchwork to the checker. Return how many of its tokens break no constraint."""
        self.checker.draft.count = 0
        at: i64
        for at in range(self.patchwork.first, self.patchwork.last + 1):
            if self.checker.append(self.patchwork.ids[at]) != ACCEPTED:
                return at - self.patchwork.first
        return self.checker.draft.count

    @cython.cfunc
    def _output(self) -> tuple[str, bytes]:
        """The accepted draft's text, and its ids with their markers."""
        draft: Draft = self.checker.draft
        draft.spell()
        draft.tokens.view[0] = START
        ids: bytes = draft.tokens.head(draft.count + 2)
        draft.tokens.view[0] = END
        if self.anchor is not None and self.anchor.mid_sentence:
            ids = ids[4:]
        return draft.text.store[draft.text_start : draft.text_end].decode("utf-8"), ids
