"""`Sample`, the result of generating."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from markovia.common.errors import OptionError
from markovia.kernels.rejection_sampling import Output
from markovia.kernels.types import FIRST_WORD

if TYPE_CHECKING:
    from markovia.ngram.trace import Trace
    from markovia.text.markers import Token


class Sample(Output):
    """One generated output.

    Attributes:
        text: The output as text, which `str()` gives too.
    """

    __slots__ = ()

    text: str

    @property
    def tokens(self) -> list[Token]:
        """The output's tokens, without START and END."""
        token = self._origin.vocabulary.token
        return [token(number) for number in self._ids() if number >= FIRST_WORD]

    @property
    def keyword(self) -> Token | None:
        """The word of the prompt that a reply was built on. It is None for any other output."""
        return self._keyword

    def trace(self) -> Trace:
        """Find where each phrase and each step of the output was learned."""
        from markovia.ngram.trace import Trace

        tracer = self._origin.tracer
        return Trace(tracer, self.text, tracer.sentences_of(self.text, self._ids()))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the text and the tokens, but not the model that made them."""
        return _Travelled, (self.text, self.tokens, self.keyword)

    def __copy__(self) -> Sample:
        """A sample never changes, so it serves as its own copy, which can still be traced."""
        return self

    def __deepcopy__(self, memo: object) -> Sample:
        return self

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Sample({self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sample) and (self.text, self.tokens) == (other.text, other.tokens)

    def __hash__(self) -> int:
        return hash(self.text)


class _Travelled(Sample):
    """An unpickled sample, which has no model. Saved pickles refer to this class by its name."""

    __slots__ = ()

    def __init__(self, text: str, tokens: list[Token], keyword: Token | None = None) -> None:
        super().__init__(text, b"", tokens)
        self._keyword = keyword

    @property
    def tokens(self) -> list[Token]:
        return list(self._origin)

    def trace(self) -> Trace:
        raise OptionError("This output came without its model. Use model.trace(output.tokens).")
