"""The settings that a model keeps from its training."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from markovia.common.errors import OptionError
from markovia.options import TrainOptions, declarations
from markovia.text import tokenizers
from markovia.text.tokenizer_base import Tokenizer
from markovia.validation import checked

USUAL_ORDER = 2  # It stands in for a missing order until `default_order.py` has seen the text.


class Settings(NamedTuple):
    """A model's training settings, also used for text added later. See `TrainOptions` for each."""

    order: int
    tokenizer: Tokenizer
    split: str | None
    min_count: int
    language: str
    prune: tuple[int, ...] = ()  # for each length of n-gram, the highest count that is dropped
    order_is_default: bool = False  # whether the order follows the text, as the user gave none

    @classmethod
    def of(cls, options: TrainOptions) -> Settings:
        """The settings that the options of `train` ask for."""
        tokenizer = tokenizers.choose(options.tokens, options.lowercase, options.split)
        prune = _thresholds(options.prune)
        order, is_default = options.order or USUAL_ORDER, options.order is None
        return cls(
            order, tokenizer, options.split, options.min_count, options.language, prune, is_default
        )

    def checked(self) -> Settings:
        """Check settings that did not come through `train`, such as those in a model's file."""
        given = self._asdict()
        tokenizer, is_default = given.pop("tokenizer"), bool(given.pop("order_is_default"))
        # A value that is None is left out, so that only `split` and `prune` may be None.
        valid: dict[str, Any] = {"split": None} | checked(declarations(TrainOptions), given)
        prune = _thresholds(valid.pop("prune", 0))
        return Settings(tokenizer=tokenizer, prune=prune, order_is_default=is_default, **valid)


def _thresholds(prune: int | Sequence[int]) -> tuple[int, ...]:
    """Turn the option `prune` into a threshold for each length of n-gram, from single words up.

    2 gives (0, 2), where the last number also applies to longer n-grams. 0 gives ().
    """
    counts = [0, prune] if isinstance(prune, int) else list(prune)
    if counts[:1] > [0] or counts != sorted(counts):
        raise OptionError(
            f"prune={counts} must begin with 0, for single words, and never fall: [0, 0, 1]. "
            "To drop rare words, use min_count."
        )
    return tuple(counts) if any(counts) else ()
