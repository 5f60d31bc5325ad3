"""Turns the arrays that a function returns into columns."""

from dataclasses import replace
from typing import Any

import numpy
from numpy.typing import NDArray

from ferro.gpu.column import Column

_NULLS = "Return nulls as a pair of values and validity"


def to_column(name: str, value: Any, dtype: numpy.dtype[Any], gpu: int | None) -> Column:
    """`value` is an array, or a pair of values and validity. `gpu` is the executor's."""
    valid = None
    if isinstance(value, Column):
        value, valid = value.values, value.valid
    elif isinstance(value, numpy.ma.MaskedArray):
        value, valid = value.data, ~numpy.ma.getmaskarray(value)
    elif isinstance(value, tuple):
        if len(value) != 2:
            raise TypeError(f"{name!r} is a tuple, and so must be a pair of values and validity")
        value, valid = value
    values = _array(repr(name), value, dtype, gpu)
    if valid is None:
        return values
    mask = _array(f"the validity of {name!r}", valid, numpy.dtype(bool), gpu)
    if len(mask) != len(values):
        raise ValueError(f"{name!r} has {len(values)} values, but validity for {len(mask)}")
    return replace(values, valid=mask)


def _array(name: str, value: Any, dtype: numpy.dtype[Any], gpu: int | None) -> Column:
    if _has_nulls(value):
        raise TypeError(f"{name} has nulls that would be lost. {_NULLS}")
    if isinstance(value, list):
        value = _from_list(name, value, dtype)
    elif hasattr(value, "detach"):  # PyTorch shares no tensor that has a gradient.
        value = value.detach()
    if gpu is not None and hasattr(value, "__cuda_array_interface__"):
        interface = value.__cuda_array_interface__
        _check(name, interface["shape"], numpy.dtype(interface["typestr"]), dtype)
        if tuple(interface.get("strides") or [dtype.itemsize]) != (dtype.itemsize,):
            value = value.contiguous() if hasattr(value, "contiguous") else value.copy()
            interface = value.__cuda_array_interface__
        return Column(name, dtype, interface["shape"][0], gpu, interface["data"][0], value)
    if hasattr(value, "__cuda_array_interface__"):
        value = value.cpu() if hasattr(value, "cpu") else value.get()
    array = numpy.asarray(value)
    _check(name, array.shape, array.dtype, dtype)
    return Column.of(name, numpy.ascontiguousarray(array))


def _has_nulls(value: Any) -> bool:
    """NumPy would drop a mask, and turn the nulls of Arrow and the NA of pandas into NaN."""
    if numpy.ma.is_masked(value) or getattr(value, "null_count", None):
        return True
    # In a type of pandas that has no NA, NaN is a value.
    missing = getattr(getattr(value, "dtype", None), "na_value", numpy.nan)
    return not isinstance(missing, float) and bool(value.isna().any())


def _from_list(name: str, items: list[Any], dtype: numpy.dtype[Any]) -> NDArray[Any]:
    """Floats may be rounded, but NumPy would also cut 1.5 to an integer, or make 2 true."""
    if any(item is None for item in items):
        raise TypeError(f"{name} holds None. {_NULLS}")
    try:
        array = numpy.array(items, dtype)
    except (OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a list of {dtype}: {error}") from None
    if dtype.kind != "f":
        for item, kept in zip(items, array.tolist(), strict=True):
            if item != kept:
                raise ValueError(f"{name} must be a list of {dtype}, but it holds {item!r}")
    return array


def _check(
    name: str, shape: tuple[int, ...], actual: numpy.dtype[Any], wanted: numpy.dtype[Any]
) -> None:
    if len(shape) != 1:
        raise ValueError(f"{name} must be an array of one dimension, but its shape is {shape}")
    if actual != wanted:
        raise TypeError(f"{name} must be an array of {wanted}, but it is one of {actual}")
