"""The worker's side of a device: it opens the executor's memory, allocates its own, and copies."""

import ctypes
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from functools import cache
from typing import Any, Protocol

import numpy

from ferro.errors import FerroError


class Device(Protocol):
    def opened(self, handle: bytes, size: int) -> AbstractContextManager[int]:
        """The address of the executor's memory. Earlier work and the copies have run at the end."""

    def allocate(self, size: int) -> tuple[int, object]:
        """An address, and the object whose end frees it."""

    def copy(self, to: int, source: int, size: int) -> None: ...

    def wait(self) -> None:
        """For all earlier work of this process."""


@cache
def device(gpu: int | None) -> Device:
    return _Host() if gpu is None else _Cuda(gpu)


class _Host:
    @contextmanager
    def opened(self, handle: bytes, size: int) -> Iterator[int]:
        mapped = numpy.memmap(handle.decode(), mode="r+", shape=size)
        yield mapped.ctypes.data

    def allocate(self, size: int) -> tuple[int, object]:
        array = numpy.empty(size, numpy.uint8)
        return array.ctypes.data, array

    def copy(self, to: int, source: int, size: int) -> None:
        ctypes.memmove(to, source, size)

    def wait(self) -> None:
        pass


class _IpcHandle(ctypes.Structure):
    _fields_ = (("reserved", ctypes.c_ubyte * 64),)


# The driver's functions, by the names that the macros of cuda.h stand for. Each gives a CUresult.
_SIGNATURES: dict[str, list[Any]] = {
    "cuInit": [c_uint],
    "cuGetErrorString": [c_int, POINTER(c_char_p)],
    "cuDeviceGet": [POINTER(c_int), c_int],
    "cuDevicePrimaryCtxRetain": [POINTER(c_void_p), c_int],
    "cuCtxSetCurrent": [c_void_p],
    "cuCtxSynchronize": [],
    "cuIpcOpenMemHandle_v2": [POINTER(c_uint64), _IpcHandle, c_uint],
    "cuIpcCloseMemHandle": [c_uint64],
    "cuMemAlloc_v2": [POINTER(c_uint64), c_size_t],
    "cuMemFree_v2": [c_uint64],
    "cuMemcpy": [c_uint64, c_uint64, c_size_t],
}
_LAZY_ENABLE_PEER_ACCESS = 1
_OUT_OF_MEMORY = 2


class _Allocation:
    """Stands for some of the worker's own GPU memory."""


class _Cuda:
    """Works in the primary context, which PyTorch, CuPy and others share."""

    def __init__(self, gpu: int) -> None:
        self._driver = ctypes.CDLL("libcuda.so.1")
        for name, arguments in _SIGNATURES.items():
            getattr(self._driver, name).argtypes = arguments
        number, self._context = c_int(), c_void_p()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(number), gpu)
        self._call("cuDevicePrimaryCtxRetain", byref(self._context), number)

    @contextmanager
    def opened(self, handle: bytes, size: int) -> Iterator[int]:
        self.wait()
        address, ipc = c_uint64(), _IpcHandle.from_buffer_copy(handle)
        self._call("cuIpcOpenMemHandle_v2", byref(address), ipc, _LAZY_ENABLE_PEER_ACCESS)
        try:
            yield address.value
        finally:
            self.wait()
            self._call("cuIpcCloseMemHandle", address)

    def allocate(self, size: int) -> tuple[int, object]:
        address, owner = c_uint64(), _Allocation()
        self._call("cuMemAlloc_v2", byref(address), size)
        weakref.finalize(owner, self._free, address.value).atexit = False
        return address.value, owner

    def copy(self, to: int, source: int, size: int) -> None:
        self._call("cuMemcpy", to, source, size)

    def _free(self, address: int) -> None:
        with suppress(FerroError):  # The next call reports a context that is lost.
            self.wait()
            self._call("cuMemFree_v2", address)

    def wait(self) -> None:
        """Makes the context this thread's, and waits for all its streams."""
        self._call("cuCtxSetCurrent", self._context)
        self._call("cuCtxSynchronize")

    def _call(self, name: str, *arguments: Any) -> None:
        if code := getattr(self._driver, name)(*arguments):
            text = c_char_p()
            self._driver.cuGetErrorString(code, byref(text))
            cause = (text.value or b"unknown").decode()
            advice = ". Lower spark.ferro.memory.device" if code == _OUT_OF_MEMORY else ""
            raise FerroError(f"CUDA error {code} in the Python worker's {name}: {cause}{advice}")
