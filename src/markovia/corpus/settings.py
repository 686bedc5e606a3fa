from __future__ import annotations

from typing import NamedTuple

from markovia.errors import OptionError, whole_number
from markovia.text import splitting, tokenizers

HIGHEST_ORDER = 1000


class Settings(NamedTuple):
    """How a model was learned, and so how it learns more."""

    order: int
    tokenizer: tokenizers.Tokenizer
    split: str | None
    min_count: int
    language: str

    def checked(self) -> Settings:
        splitting.check_split(self.split)
        if not isinstance(self.language, str):
            raise OptionError(f"language must be a code such as 'en', not {self.language!r}.")
        return self._replace(
            order=whole_number("order", self.order, 1, HIGHEST_ORDER),
            min_count=whole_number("min_count", self.min_count, 1, 2**31),
        )
