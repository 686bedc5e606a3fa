from __future__ import annotations

from typing import NamedTuple

from markovia.common.errors import OptionError, whole_number
from markovia.options import HIGHEST_ORDER, TrainOptions
from markovia.text import splitting, tokenizers
from markovia.text.tokenizer_base import Tokenizer


class Settings(NamedTuple):
    """How a model was learned, and so how it learns more."""

    order: int
    tokenizer: Tokenizer
    split: str | None
    min_count: int
    language: str
    prune: tuple[int, ...] = ()  # for each length of n-gram, the count that is too low to keep

    @classmethod
    def of(cls, options: TrainOptions) -> Settings:
        """The settings that the options of `train` ask for."""
        tokenizer = tokenizers.choose(options.tokens, options.lowercase, options.split)
        prune = _thresholds(options.prune)
        return cls(
            options.order, tokenizer, options.split, options.min_count, options.language, prune
        )

    def checked(self) -> Settings:
        splitting.check_split(self.split)
        if not isinstance(self.language, str):
            raise OptionError(f"language must be a code such as 'en', not {self.language!r}.")
        return self._replace(
            order=whole_number("order", self.order, 1, HIGHEST_ORDER),
            min_count=whole_number("min_count", self.min_count, 1, 2**31),
            prune=_thresholds(self.prune),
        )


def _thresholds(prune: object) -> tuple[int, ...]:
    listed = prune if isinstance(prune, list | tuple) else [0, prune]
    counts = [whole_number("prune", count, 0, 2**31) for count in listed]
    if counts[:1] > [0] or counts != sorted(counts):
        raise OptionError(
            f"prune={prune!r} must begin with 0, for single words, and never fall: [0, 0, 1]. "
            "To drop rare words, use min_count."
        )
    return tuple(counts) if any(counts) else ()
