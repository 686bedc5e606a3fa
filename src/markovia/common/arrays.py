"""Small helpers for NumPy arrays. Importing this imports NumPy, which is slow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def zeros(size: int, kind: type[np.generic] = np.uint32) -> Array:
    """An array of zeros that takes memory only when written, and returns it when dropped.

    glibc keeps freed blocks of up to 32 MiB for itself, so a large array asks for more than that.
    """
    width = np.dtype(kind).itemsize
    return np.zeros(size if size * width < 1 << 22 else max(size, (33 << 20) // width), kind)[:size]


def starts_of(sizes: Array) -> Array:
    """The offsets of runs of these sizes, laid end to end: [2, 3] gives [0, 2, 5]."""
    starts = np.zeros(len(sizes) + 1, np.uint32)
    sizes.cumsum(dtype=np.uint32, out=starts[1:])
    return starts
