from __future__ import annotations

from typing import TYPE_CHECKING, Any

from markovia.common.errors import OptionError
from markovia.kernels.rejection_sampling import Output
from markovia.kernels.types import FIRST_WORD

if TYPE_CHECKING:
    from markovia.corpus.tracing import Trace
    from markovia.text.markers import Token


class Sample(Output):
    """One output. `text`, or `str()`, gives it as text."""

    __slots__ = ()

    text: str

    @property
    def tokens(self) -> list[Token]:
        token = self._origin.vocabulary.token
        return [token(number) for number in self._ids() if number >= FIRST_WORD]

    def trace(self) -> Trace:
        """Where each phrase and step came from."""
        trace: Trace = self._origin.tracer.of_ids(self.text, self._ids())
        return trace

    def __reduce__(self) -> tuple[Any, ...]:
        """Its text and tokens travel, but not the model behind it."""
        return _Travelled, (self.text, self.tokens)

    def __copy__(self) -> Sample:
        """It never changes, so it is its own copy, which can still be traced."""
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
    __slots__ = ()

    def __init__(self, text: str, tokens: list[Token]) -> None:
        super().__init__(text, b"", tokens)

    @property
    def tokens(self) -> list[Token]:
        return list(self._origin)

    def trace(self) -> Trace:
        raise OptionError("This output came without its model. Use model.trace(output.tokens).")
