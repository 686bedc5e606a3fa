"""Typed arrays that can grow, even in a loop that has released the GIL.

ids = U32Buffer(2)    ids.view is [0, 0]
ids.reserve(3)        ids.view is [0, 0, 0, 0], since a buffer at least doubles
ids.view[2] = 7       ids.head(3) is the bytes of [0, 0, 7]
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import MutableU32s, U32s, flag, i64

COMPILED: bool = cython.compiled


def numbers(size: i64) -> MutableU32s:
    """An array of `size` 32-bit zeros, which cannot grow."""
    return memoryview(bytearray(4 * size)).cast("I")


def _grown(store: bytearray, size: i64) -> bytearray:
    larger = bytearray(max(size, 2 * len(store)))
    larger[: len(store)] = store
    return larger


class ByteBuffer:
    def __init__(self, size: i64) -> None:
        self.store = bytearray(size)
        self.view = memoryview(self.store)

    def reserve(self, size: i64) -> int:
        if size > len(self.view):
            with cython.gil:
                self.store = _grown(self.store, size)
                self.view = memoryview(self.store)
        return 0


class U32Buffer:
    def __init__(self, size: i64) -> None:
        self.store = bytearray(4 * size)
        self.view = memoryview(self.store).cast("I")

    def reserve(self, size: i64) -> int:
        if size > len(self.view):
            with cython.gil:
                self.store = _grown(self.store, 4 * size)
                self.view = memoryview(self.store).cast("I")
        return 0

    def head(self, size: i64) -> bytes:
        """A copy of the first `size` numbers."""
        return bytes(self.store[: 4 * size])


class F64Buffer:
    def __init__(self, size: i64) -> None:
        self.store = bytearray(8 * size)
        self.view = memoryview(self.store).cast("d")

    def reserve(self, size: i64) -> int:
        if size > len(self.view):
            with cython.gil:
                self.store = _grown(self.store, 8 * size)
                self.view = memoryview(self.store).cast("d")
        return 0


def ascends(values: U32s, stride: i64) -> flag:
    """Whether values[0], values[stride], values[2 * stride] and so on never fall."""
    falls: i64 = 0
    at: i64
    for at in range((len(values) - 1) // stride):
        falls += values[at * stride] > values[(at + 1) * stride]
    return falls == 0
