"""START, END and UNKNOWN as they appear in results. They equal no string."""

from enum import Enum
from typing import Any, TypeAlias

from markovia.kernels import types


class Marker(Enum):
    END = types.END
    START = types.START
    UNKNOWN = types.UNKNOWN

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__
    __hash__ = object.__hash__  # Enum's own is Python, and a chain's states hold millions


START = Marker.START
END = Marker.END
UNKNOWN = Marker.UNKNOWN

Token: TypeAlias = Any  # a str in a text model; otherwise a str, a number or a tuple of them
