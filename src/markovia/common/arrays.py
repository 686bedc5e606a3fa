"""Small helpers for NumPy arrays. Importing this imports NumPy, which is slow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def zeros(size: int, kind: type[np.generic] = np.uint32) -> Array:
    """Make an array of zeros that uses memory only once written, and gives it back when freed.

    glibc does not return freed blocks of up to 32 MiB to the system, so an array of 4 MiB or more
    is allocated as a slice of one above that size.
    """
    width = np.dtype(kind).itemsize
    return np.zeros(size if size * width < 1 << 22 else max(size, (33 << 20) // width), kind)[:size]


def starts_of(sizes: Array) -> Array:
    """The offsets of runs of these sizes, laid end to end: [2, 3] gives [0, 2, 5]."""
    starts = np.zeros(len(sizes) + 1, np.uint32)
    sizes.cumsum(dtype=np.uint32, out=starts[1:])
    return starts
