"""What the function is given."""

import ctypes
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy
from numpy.typing import NDArray

# From dlpack.h: two device types, and where a `DLManagedTensor` has its type and number.
_DLPACK_CPU, _DLPACK_CUDA = 1, 2
_DLPACK_DEVICE_OFFSET = 8

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """Contiguous values on a GPU or the host, which live as long as anything refers to them.

    A column with nulls cannot be used as an array. Take `values`, which has 0 for a null, and
    `valid`, which is False there. `valid` is None if no row is null.
    """

    name: str
    dtype: numpy.dtype[Any]
    rows: int
    gpu: int | None
    address: int
    owner: object
    valid: "Column | None" = None

    @staticmethod
    def of(name: str, array: NDArray[Any]) -> "Column":
        """A contiguous NumPy array, which is not copied."""
        return Column(name, array.dtype, len(array), None, array.ctypes.data, array)

    @property
    def values(self) -> "Column":
        return replace(self, valid=None)

    @property
    def nbytes(self) -> int:
        return self.rows * self.dtype.itemsize

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        place = "the host" if self.gpu is None else f"GPU {self.gpu}"
        return f"<column {self.name!r}: {self.rows} of {self.dtype} on {place}>"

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
        return (_DLPACK_CPU, 0) if self.gpu is None else (_DLPACK_CUDA, self.gpu)

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        """The values are complete, so no stream needs to wait for them."""
        if self.gpu is None:
            return self._view().__dlpack__(**options)
        device = self.__dlpack_device__()
        if options.get("copy") or tuple(options.get("dl_device") or device) != device:
            raise BufferError(f"{self!r} can be shared, but not copied or moved")
        # NumPy's capsule has a deleter in C, and only names the wrong device.
        capsule = self._view().__dlpack__()
        tensor = _capsule_pointer(capsule, b"dltensor")
        (ctypes.c_int32 * 2).from_address(tensor + _DLPACK_DEVICE_OFFSET)[:] = list(device)
        return capsule

    def _view(self) -> NDArray[Any]:
        """An array that keeps the memory alive. On a GPU, nothing may read it."""
        return numpy.asarray(SimpleNamespace(__array_interface__=self._interface(), keeps=self))

    def _interface(self) -> dict[str, Any]:
        if self.valid is not None:
            raise ValueError(
                f"column {self.name!r} has nulls. Use its .values and .valid, or drop or fill the "
                "nulls before map_in_gpu"
            )
        return {
            "version": 3,
            "shape": (self.rows,),
            "typestr": self.dtype.str,
            "data": (self.address, False),
            "strides": None,
        }
