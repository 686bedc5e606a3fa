"""Arrays that grow, and that can be told to while the GIL is released."""

from __future__ import annotations

import cython

if not cython.compiled:
    from markovia.kernels.types import MutableU32s, U32s, flag, i64

COMPILED: bool = cython.compiled


def numbers(size: i64) -> MutableU32s:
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


def ascends(values: U32s, stride: i64) -> flag:
    """Whether every `stride`th value is at least the one before."""
    falls: i64 = 0
    at: i64
    for at in range((len(values) - 1) // stride):
        falls += values[at * stride] > values[(at + 1) * stride]
    return falls == 0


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
