"""Decide whether training fits in memory, by comparing its estimated cost with what is allowed."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from operator import length_hint
from typing import Any

from markovia.common.errors import OptionError
from markovia.common.memory import drained, free_memory
from markovia.corpus.settings import Settings
from markovia.options import ScaleOptions
from markovia.text.document import Document
from markovia.text.stretches import StreamedDocument

# All sizes are in bytes.
_SMALLEST_BUDGET = 256 << 20
_RESERVE = 96 << 20  # for Python and the libraries
SURELY_FITS = _SMALLEST_BUDGET - _RESERVE
MOST_IN_MEMORY = 16 << 30  # With more, positions in the corpus could overflow 32 bits.
_MOST_PER_CHARACTER = 120
_PER_DOCUMENT = 500
_SHARE_OF_FREE = 0.6


class Budget:
    """The memory that one call of `train` may use."""

    def __init__(self, scale: ScaleOptions, settings: Settings) -> None:
        self._asked = None if scale.memory is None else parse_size(scale.memory)
        self._has_cluster = scale.cluster is not None
        self._settings = settings

    @cached_property
    def room(self) -> int:
        """The bytes of memory available for the data. Finding out is slow, so it is done lazily."""
        total = self._asked or max(_SMALLEST_BUDGET, int(_SHARE_OF_FREE * free_memory()))
        return total - _RESERVE

    def longest_text(self, opening: str) -> int:
        """Return the most characters that a file may have and still be read whole, not streamed.

        `opening` is the start of the file, from which the memory cost of a character is estimated.
        """
        allowance = 0 if self._has_cluster else min(self.room, MOST_IN_MEMORY)
        return characters_within(allowance, opening, self._settings)

    def read_ahead(self, items: Iterator[Any]) -> tuple[bool, Iterator[Any]]:
        """Read items (documents or lists of tokens) until they run out or would overflow memory.

        Return whether they all fit, and an iterator over every item, those already read included. A
        quick upper bound on their cost is used at first, and the slower `cost` only if that is too
        high.
        """
        if self._has_cluster:
            return False, items
        held: deque[Any] = deque()
        all_items = chain(drained(held), items)
        limit = SURELY_FITS  # The real limit is looked up only if this one is passed.
        measured_cost = bound = unmeasured = 0
        for item in items:
            held.append(item)
            if isinstance(item, StreamedDocument):  # Its reader found it too long to hold.
                return False, all_items
            length = length_hint(item.text if isinstance(item, Document) else item)
            bound += _PER_DOCUMENT + _MOST_PER_CHARACTER * length
            unmeasured += 1
            if bound > limit and bound > (limit := min(self.room, MOST_IN_MEMORY)):
                newest = islice(reversed(held), unmeasured)
                measured_cost += sum(cost(one, self._settings) for one in newest)
                bound, unmeasured = measured_cost, 0
                if measured_cost > limit:
                    return False, all_items
        return True, all_items


def parse_size(memory: object) -> int:
    """The bytes that the `memory` option stands for. It is a number, or text such as `2G`."""
    match = re.fullmatch(r"(?i)\s*(\d+(?:\.\d+)?)\s*([kmgt]?)i?b?\s*", str(memory))
    size = match and int(float(match[1]) * 1024 ** " kmgt".index(match[2].lower() or " "))
    if not size or size < _SMALLEST_BUDGET:
        raise OptionError(f"memory must be a size of 256M or more, such as 2G, not {memory!r}.")
    return size


def cost(item: Any, settings: Settings) -> int:
    """Estimate the peak memory, in bytes, needed to train on one document or list of tokens."""
    per_token = 26 + 6 * min(settings.order, 10)
    if not isinstance(item, Document):
        return _PER_DOCUMENT + len(item) * (per_token + 40)
    text = item.text if isinstance(item.text, str) else ""
    scale = 1.0
    if len(text) > 1 << 20:  # Judge a long text by 16 evenly spaced samples.
        step = len(text) // 16
        sample = "".join(text[at : at + (1 << 15)] for at in range(0, len(text), step))
        text, scale = sample, len(text) / len(sample)
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    words = text.count(" ") + 3 * text.count("\n") + (size - len(text)) // 2
    tokens = settings.tokenizer.estimate_tokens(words, len(text))
    return _PER_DOCUMENT + int(scale * (4 * size + per_token * tokens))


def characters_within(allowance: int, sample: str, settings: Settings) -> int:
    """How many characters of text like `sample` can be learned in `allowance` bytes of memory."""
    per_character = (cost(Document(sample), settings) - _PER_DOCUMENT) / max(1, len(sample))
    return max(1, int(allowance / max(per_character, 8)))
