"""The names of a chain's states, which are numbered from 0."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from markovia.common.errors import OptionError
from markovia.common.lazy import derived
from markovia.views.wording import state_name

State = Any  # at order n > 1, a tuple of the last n values in the sequence


class States(Sequence[State]):
    """A chain's states in order. It acts as a list, and also finds a state's number."""

    def __init__(self, names: Iterable[State], order: int = 1, is_private: bool = False) -> None:
        self._names = list(names)
        self.order = order
        self.is_private = is_private  # whether the names came from private data

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, number: Any) -> State:
        return self._names[number]

    def __iter__(self) -> Iterator[State]:
        return iter(self._names)

    def __repr__(self) -> str:
        if self.is_private or len(self) > 50:
            return f"<{len(self):,} states>"
        return repr(list(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    @derived
    def _numbers(self) -> dict[State, int]:
        """A dict from each state to its index. Printed names are keys too, for the command line."""
        numbers = {state_name(state): number for number, state in enumerate(self)}
        return numbers | {state: number for number, state in enumerate(self)}

    def find(self, state: State) -> int | None:
        """The number of a state, or None if there is no such state."""
        try:
            return self._numbers.get(tuple(state) if isinstance(state, list) else state)
        except TypeError:
            return None

    def number(self, state: State) -> int:
        """The number of a state. An unknown state is an `OptionError`."""
        if (number := self.find(state)) is None:
            if self.is_private:
                raise OptionError(f"There is no state {state!r}.")
            some = ", ".join(repr(self[number]) for number in range(min(len(self), 6)))
            raise OptionError(f"There is no state {state!r}. Some that there are: {some}.")
        return number

    @derived
    def items(self) -> list[Any]:
        """For each state, the value that a walk outputs when it enters that state.

        At order 1 this is the state itself. At higher orders it is the last element of the state's
        tuple, so `("a", "b")` gives `"b"`.
        """
        if self.order == 1:
            return list(self)
        return [state[-1] if isinstance(state, tuple) else state for state in self]

    def ending_with(self, item: Any) -> list[int]:
        """Return the indices of the states that match `item`, or raise `OptionError` if none does.

        If `item` is itself a state, only that state matches. Otherwise every state whose tuple ends
        with `item` does.
        """
        if (number := self.find(item)) is not None:
            return [number]
        found = [number for number, last in enumerate(self.items) if item in (last, str(last))]
        return found or [self.number(item)]
