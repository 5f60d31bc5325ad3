"""Buffers in memory that the executor lends.

`native/column/src/parcel.rs` describes its label, and `native/exec/src/arrow/mod.rs` the parts.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ferro.gpu import memory

ABSENT, PLAIN, WIDE = -1, -2, -3

_HEAD = struct.Struct("<3q")
_PLACE = struct.Struct("<4q")


@dataclass(frozen=True)
class Part:
    """One buffer of a column of so many rows. Its owner keeps it alive."""

    rows: int
    form: int
    size: int = 0
    address: int = 0
    owner: object = None

    @staticmethod
    def of(rows: int, form: int, array: NDArray[Any]) -> "Part":
        """A contiguous NumPy array, which is not copied."""
        return Part(rows, form, array.nbytes, array.ctypes.data, array)


def request_for(parts: Sequence[Part]) -> bytes:
    return b"".join(struct.pack("<3q", part.rows, part.form, part.size) for part in parts)


class Parcel:
    def __init__(self, label: bytes) -> None:
        gpu, self._size, parts = _HEAD.unpack_from(label)
        end = _HEAD.size + _PLACE.size * parts
        self._places = list(_PLACE.iter_unpack(label[_HEAD.size : end]))
        self._handle = label[end:]
        self.gpu: int | None = None if gpu < 0 else gpu

    def read(self) -> list[Part]:
        """A copy in the worker's own memory, so that the function may change it or keep it."""
        device = memory.device(self.gpu)
        with device.opened(self._handle, self._size) as lent:
            address, owner = device.allocate(self._size)
            device.copy(address, lent, self._size)
        return [
            Part(rows, form, size, address + at, owner) for rows, form, size, at in self._places
        ]

    def fill(self, parts: Sequence[Part]) -> None:
        """The parcel must have been made for these parts."""
        device = memory.device(self.gpu)
        with device.opened(self._handle, self._size) as lent:
            for part, (*_, start) in zip(parts, self._places, strict=True):
                if part.size:
                    device.copy(lent + start, part.address, part.size)
