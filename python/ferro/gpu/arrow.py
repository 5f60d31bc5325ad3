"""Both ends of Arrow's C Data and C Device interfaces."""

import ctypes
from collections.abc import Iterator
from ctypes import POINTER, c_int32, c_int64, c_void_p
from typing import Any

import numpy
import pyarrow

from ferro.gpu import memory, schemas
from ferro.gpu.parcel import ABSENT, PLAIN, WIDE, Part

# DLPack numbers its devices in the same way.
CPU, CUDA = 1, 2

capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)

_LARGE = {pyarrow.large_string(): pyarrow.string(), pyarrow.large_binary(): pyarrow.binary()}


class _Array(ctypes.Structure):
    pass


_Array._fields_ = (
    *((name, c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(_Array))),
    *((name, c_void_p) for name in ("dictionary", "release", "private_data")),
)


class _DeviceArray(ctypes.Structure):
    _fields_ = (("array", _Array), ("device_id", c_int64), ("device_type", c_int32))


class Exportable:
    """Data that PyArrow, cuDF and others take without a copy."""

    gpu: int | None

    def as_arrow(self) -> Any:
        """An array over this memory. On a GPU it is only for exporting, and must then be mended."""
        raise NotImplementedError

    def mend(self, exported: Any) -> None:
        """Puts in a GPU's validity and offsets. PyArrow would read them, and so was given none."""
        raise NotImplementedError

    def __arrow_c_array__(self, requested_schema: Any = None) -> Any:
        if self.gpu is not None:
            raise TypeError("these values are on a GPU, and so need __arrow_c_device_array__")
        return self.as_arrow().__arrow_c_array__(requested_schema)

    def __arrow_c_device_array__(self, requested_schema: Any = None, **_: Any) -> Any:
        """The values are complete, so there is no event to wait for."""
        schema, array = self.as_arrow().__arrow_c_device_array__()
        if self.gpu is not None:
            exported = _DeviceArray.from_address(capsule_pointer(array, b"arrow_device_array"))
            exported.device_type, exported.device_id = CUDA, self.gpu
            self.mend(exported.array)
        return schema, array


def is_arrow(value: Any) -> bool:
    return hasattr(value, "__arrow_c_device_array__") or hasattr(value, "__arrow_c_array__")


class Imported:
    """Some rows of an array that another library has exported."""

    def __init__(self, value: Any, gpu: int | None) -> None:
        """`gpu` is the executor's."""
        self._device = memory.device(None)
        if hasattr(value, "__arrow_c_device_array__"):
            schema, self._capsule = value.__arrow_c_device_array__()
            whole = _DeviceArray.from_address(capsule_pointer(self._capsule, b"arrow_device_array"))
            self._array = whole.array
            if whole.device_type != CPU:
                if gpu is None:
                    raise TypeError("an Arrow array is on a GPU, but Ferro runs on the host")
                self._device = memory.device(gpu)
        else:
            schema, self._capsule = value.__arrow_c_array__()
            self._array = _Array.from_address(capsule_pointer(self._capsule, b"arrow_array"))
        self.type = pyarrow.Field._import_from_c_capsule(schema).type

    def parts(self, name: str, wanted: Any) -> list[Part]:
        return list(self._parts(name, self._array, self.type, wanted, 0, self._array.length))

    def _parts(
        self, name: str, array: _Array, of: Any, wanted: Any, first: int, rows: int
    ) -> Iterator[Part]:
        if not _fits(of, wanted):
            raise TypeError(f"{name} must be an array of {wanted}, but it is one of {of}")
        first += array.offset
        has_nulls = array.null_count != 0 and array.buffers[0] is not None
        yield self._bits(array, 0, first, rows) if has_nulls else Part(rows, ABSENT)
        if pyarrow.types.is_struct(wanted):
            for field in wanted:
                at = of.get_field_index(field.name)
                inner = (f"{name}.{field.name}", array.children[at].contents, of[at].type)
                yield from self._parts(*inner, field.type, first, rows)
        elif pyarrow.types.is_list(wanted):
            offsets, start, end = self._offsets(array, of, first, rows)
            yield offsets
            inner = (name, array.children[0].contents, of.field(0).type)
            yield from self._parts(*inner, wanted.value_type, start, end - start)
        elif schemas.is_text(wanted):
            offsets, start, end = self._offsets(array, of, first, rows)
            yield from (offsets, self._bytes(array, 2, rows, PLAIN, start, end))
        elif pyarrow.types.is_boolean(wanted):
            yield self._bits(array, 1, first, rows)
        else:
            width = wanted.byte_width
            yield self._bytes(array, 1, rows, PLAIN, first * width, (first + rows) * width)

    def _offsets(self, array: _Array, of: Any, first: int, rows: int) -> tuple[Part, int, int]:
        """With the first and the last."""
        if pyarrow.types.is_fixed_size_list(of) or rows == 0:
            each = getattr(of, "list_size", 0)
            return Part(rows, each), first * each, (first + rows) * each
        form, width = (WIDE, 8) if of in _LARGE or pyarrow.types.is_large_list(of) else (PLAIN, 4)
        offsets = self._bytes(array, 1, rows, form, first * width, (first + rows + 1) * width)
        ends = numpy.empty(2, f"int{8 * width}")
        self._device.wait()
        for end, row in enumerate((0, rows)):
            self._device.copy(ends[end:].ctypes.data, offsets.address + row * width, width)
        return offsets, int(ends[0]), int(ends[1])

    def _bits(self, array: _Array, buffer: int, first: int, rows: int) -> Part:
        if rows == 0:
            return Part(rows, PLAIN)
        return self._bytes(array, buffer, rows, first % 8, first // 8, (first + rows + 7) // 8)

    def _bytes(
        self, array: _Array, buffer: int, rows: int, form: int, start: int, end: int
    ) -> Part:
        return Part(rows, form, end - start, (array.buffers[buffer] or 0) + start, self._capsule)


def _fits(of: Any, wanted: Any) -> bool:
    """Whether its layout and meaning are the wanted type's, apart from what lies within."""
    kinds = pyarrow.types
    if kinds.is_struct(wanted):
        return bool(
            kinds.is_struct(of) and sorted(it.name for it in of) == sorted(it.name for it in wanted)
        )
    if kinds.is_list(wanted):
        lists = (kinds.is_list, kinds.is_large_list, kinds.is_fixed_size_list, kinds.is_map)
        return any(is_kind(of) for is_kind in lists)
    if kinds.is_decimal(wanted):
        return bool(kinds.is_decimal128(of) and of.scale == wanted.scale)
    if kinds.is_timestamp(wanted) and kinds.is_timestamp(of):
        return bool(of.unit == wanted.unit)
    as_integer = kinds.is_temporal(wanted) and of == pyarrow.from_numpy_dtype(
        schemas.dtype_of(wanted)
    )
    return bool(as_integer or _LARGE.get(of, of) == wanted)
