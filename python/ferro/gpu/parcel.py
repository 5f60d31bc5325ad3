"""A batch in memory that the executor lends. `native/column/src/parcel.rs` describes its label."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy

from ferro.gpu import memory
from ferro.gpu.column import Column

_HEAD = struct.Struct("<4q")
_PLACE = struct.Struct("<2q")


class Parcel:
    def __init__(self, label: bytes) -> None:
        gpu, self._size, self._rows, columns = _HEAD.unpack_from(label)
        end = _HEAD.size + _PLACE.size * columns
        self._places = list(_PLACE.iter_unpack(label[_HEAD.size : end]))
        self._handle = label[end:]
        self.gpu: int | None = None if gpu < 0 else gpu

    def read(self, dtypes: Mapping[str, numpy.dtype[Any]]) -> dict[str, Column]:
        """A copy in the worker's own memory, so that the function may change it or keep it."""
        device = memory.device(self.gpu)
        with device.opened(self._handle, self._size) as lent:
            address, owner = device.allocate(self._size)
            device.copy(address, lent, self._size)

        def column(name: str, dtype: numpy.dtype[Any], start: int, valid: Column | None) -> Column:
            return Column(name, dtype, self._rows, self.gpu, address + start, owner, valid)

        batch = {}
        for (name, dtype), (values, valid) in zip(dtypes.items(), self._places, strict=True):
            mask = None if valid < 0 else column(name, numpy.dtype(bool), valid, None)
            batch[name] = column(name, dtype, values, mask)
        return batch

    def fill(self, columns: Sequence[Column]) -> None:
        """The parcel must have been made for these columns."""
        device = memory.device(self.gpu)
        with device.opened(self._handle, self._size) as lent:
            for column, (values, valid) in zip(columns, self._places, strict=True):
                device.copy(lent + values, column.address, column.nbytes)
                if column.valid is not None:
                    device.copy(lent + valid, column.valid.address, column.valid.nbytes)
