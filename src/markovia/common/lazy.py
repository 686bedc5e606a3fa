"""Values that are computed once, when they are first used."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, Self, overload


class derived[Result]:
    """A cached property that is computed only once, even if several threads ask at once."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Result: ...
    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        values = vars(instance)
        name = self._compute.__name__
        with values.setdefault("_deriving", threading.RLock()):
            if name not in values:
                values[name] = self._compute(instance)
        return values[name]
