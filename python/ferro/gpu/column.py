"""What the function is given."""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

import numpy
import pyarrow
from numpy.typing import NDArray

from ferro.gpu import arrow, schemas
from ferro.gpu.parcel import ABSENT, PLAIN, Part

# From dlpack.h: where a `DLManagedTensor` has its device's type and number.
_DLPACK_DEVICE_OFFSET = 8
# To Arrow, a number of nulls that nobody has counted.
_UNKNOWN = -1


@dataclass(frozen=True, eq=False, repr=False)
class Column(arrow.Exportable):
    """Contiguous values on a GPU or the host, which live as long as anything refers to them.

    A column with nulls cannot be used as an array. Take `values`, which has 0 for a null, and
    `valid`, which is False there. `valid` is None if no row is null.

    Row `i` of a string, binary or array is `items[offsets[i] : offsets[i + 1]]`. A struct has
    `fields`.
    """

    name: str
    type: Any  # Arrow's
    rows: int
    gpu: int | None
    data: Part | None = None
    valid: "Column | None" = None
    offsets: "Column | None" = None
    items: "Column | None" = None
    fields: dict[str, "Column"] = field(default_factory=dict)
    bits: Part | None = None  # booleans again, as Arrow has them

    @staticmethod
    def read(name: str, of: Any, parts: Iterator[Part], gpu: int | None) -> "Column":
        """Takes the next parts of a parcel."""

        def flat(of: Any) -> Column:
            data = next(parts)
            bits = next(parts) if pyarrow.types.is_boolean(of) else None
            rows = data.rows if bits else data.size // of.byte_width
            return Column(name, of, rows, gpu, data, bits=bits)

        flags = flat(pyarrow.bool_())
        valid = flags if flags.data and flags.data.form != ABSENT else None
        column = Column(name, of, flags.rows, gpu, valid=valid)
        if pyarrow.types.is_struct(of):
            fields = {it.name: Column.read(f"{name}.{it.name}", it.type, parts, gpu) for it in of}
            return replace(column, fields=fields)
        if pyarrow.types.is_list(of):
            offsets = flat(pyarrow.int32())
            return replace(
                column, offsets=offsets, items=Column.read(name, of.value_type, parts, gpu)
            )
        if schemas.is_text(of):
            return replace(column, offsets=flat(pyarrow.int32()), items=flat(pyarrow.uint8()))
        return replace(flat(of), valid=valid)

    @property
    def values(self) -> "Column":
        return replace(self, valid=None)

    @property
    def dtype(self) -> numpy.dtype[Any]:
        return schemas.dtype_of(self._innermost().type)

    @property
    def shape(self) -> tuple[int, ...]:
        """Arrays that all have one length add a dimension."""
        if self.items is None or self.offsets is None or self.offsets.data is None:
            return (self.rows,)
        if self.offsets.data.form < 0:
            raise ValueError(
                f"the rows of {self.name!r} differ in length. Use its .offsets and .items"
            )
        return (self.rows, self.offsets.data.form, *self.items.shape[1:])

    @property
    def address(self) -> int:
        data = self._innermost().data
        return data.address if data else 0

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        place = "the host" if self.gpu is None else f"GPU {self.gpu}"
        return f"<column {self.name!r}: {self.rows} of {self.type} on {place}>"

    def as_arrow(self) -> Any:
        is_readable = self.gpu is None
        buffers = [self.valid.bits if self.valid is not None and is_readable else None]
        children = [each.as_arrow() for each in self.fields.values()]
        if self.offsets is not None and self.items is not None:
            zeros = Part.of(self.rows, PLAIN, numpy.zeros(self.rows + 1, numpy.int32))
            buffers.append(self.offsets.data if is_readable else zeros)
            if schemas.is_text(self.type):
                buffers.append(self.items.data)
            else:
                children.append(self.items.as_arrow())
        elif not children:
            buffers.append(self.bits or self.data)
        foreign = [it and pyarrow.foreign_buffer(it.address, it.size, (it, self)) for it in buffers]
        return pyarrow.Array.from_buffers(self.type, self.rows, foreign, children=children)

    def mend(self, exported: Any) -> None:
        if self.valid is not None and self.valid.bits is not None:
            exported.buffers[0], exported.null_count = self.valid.bits.address, _UNKNOWN
        if self.offsets is not None:
            exported.buffers[1] = self.offsets.address
        inner = [self.items] if self.items is not None else list(self.fields.values())
        for at in range(exported.n_children):
            inner[at].mend(exported.children[at].contents)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.gpu is None:
            raise AttributeError(f"{self!r} has no __cuda_array_interface__")
        return self._interface()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if self.gpu is not None:
            raise TypeError(f"NumPy cannot read {self!r}. Use torch.from_dlpack or cupy.asarray")
        return numpy.array(self._view(), dtype, copy=copy or None)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (arrow.CPU, 0) if self.gpu is None else (arrow.CUDA, self.gpu)

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        """The values are complete, so no stream needs to wait for them."""
        if self.gpu is None:
            return self._view().__dlpack__(**options)
        device = self.__dlpack_device__()
        if options.get("copy") or tuple(options.get("dl_device") or device) != device:
            raise BufferError(f"{self!r} can be shared, but not copied or moved")
        # NumPy's capsule has a deleter in C, and only names the wrong device.
        capsule = self._view().__dlpack__()
        tensor = arrow.capsule_pointer(capsule, b"dltensor")
        (ctypes.c_int32 * 2).from_address(tensor + _DLPACK_DEVICE_OFFSET)[:] = list(device)
        return capsule

    def _innermost(self) -> "Column":
        return self if self.items is None else self.items._innermost()

    def _view(self) -> NDArray[Any]:
        """An array that keeps the memory alive. On a GPU, nothing may read it."""
        return numpy.asarray(SimpleNamespace(__array_interface__=self._interface(), keeps=self))

    def _interface(self) -> dict[str, Any]:
        level: Column | None = self
        while level is not None:
            if level.valid is not None:
                raise ValueError(
                    f"column {self.name!r} has nulls. Use its .values and .valid, or drop or fill "
                    "the nulls before map_in_gpu"
                )
            if not schemas.is_plain(level.type) and not pyarrow.types.is_list(level.type):
                raise TypeError(f"{self!r} is no array of numbers. Use its parts, or Arrow")
            level = level.items
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self.address, False),
            "strides": None,
        }


class Batch(dict[str, Column], arrow.Exportable):
    """Columns by name. To Arrow it is a record batch."""

    def __init__(self, fields: Sequence[Any], parts: Sequence[Part], gpu: int | None) -> None:
        rest, self.gpu = iter(parts), gpu
        super().__init__({it.name: Column.read(it.name, it.type, rest, gpu) for it in fields})

    def as_arrow(self) -> Any:
        of = pyarrow.struct({name: column.type for name, column in self.items()})
        children = [column.as_arrow() for column in self.values()]
        return pyarrow.Array.from_buffers(of, len(children[0]), [None], 0, 0, children)

    def mend(self, exported: Any) -> None:
        for at, column in enumerate(self.values()):
            column.mend(exported.children[at].contents)
