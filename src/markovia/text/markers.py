"""START, END and UNKNOWN as they appear in results. None of them equals any string."""

from enum import Enum
from typing import Any

from markovia.kernels import types


class Marker(Enum):
    END = types.END
    START = types.START
    UNKNOWN = types.UNKNOWN

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__
    __hash__ = object.__hash__  # Enum's own is slow, and a chain's states may hold millions.


START = Marker.START
END = Marker.END
UNKNOWN = Marker.UNKNOWN

type Token = Any  # a str or, in a model of lists, also a number or a tuple
