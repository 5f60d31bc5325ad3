"""Turns what a function returns into the parts of a parcel."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy
import pyarrow
from numpy.typing import NDArray

from ferro.gpu import arrow, schemas
from ferro.gpu.column import Column
from ferro.gpu.parcel import ABSENT, PLAIN, Part

_NULLS = "Return nulls as a pair of values and validity"


def to_parts(result: Any, fields: Sequence[Any], gpu: int | None) -> list[Part]:
    """No parts if there are no rows. `gpu` is the executor's."""
    if isinstance(result, pyarrow.Table):
        result = dict(zip(result.column_names, result.columns, strict=True))
    if isinstance(result, Mapping):
        parts = _struct(None, result, fields, gpu)
    elif arrow.is_arrow(result):
        parts = arrow.Imported(result, gpu).parts("the result", pyarrow.struct(fields))[1:]
    else:
        raise TypeError(f"the function must return a dict or None, not {type(result).__name__}")
    rest = iter(parts)
    for field in fields:
        _check_nulls(field.name, field, rest, False)
    return parts if parts[0].rows else []


def _struct(
    name: str | None, values: Mapping[str, Any], fields: Sequence[Any], gpu: int | None
) -> list[Part]:
    """The parts of its fields. The result itself has no name."""
    wanted, what = (
        [it.name for it in fields],
        "the function returned" if name is None else f"{name} has",
    )
    if set(values) != set(wanted):
        raise ValueError(f"{what} {list(values)}, but the schema has {wanted}")
    prefix = "" if name is None else f"{name}."
    columns = [_column(f"{prefix}{it.name!r}", values[it.name], it.type, gpu) for it in fields]
    lengths = {field: parts[0].rows for field, parts in zip(wanted, columns, strict=True)}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"{what} arrays of different lengths: {lengths}")
    return [part for parts in columns for part in parts]


def _column(name: str, value: Any, of: Any, gpu: int | None) -> list[Part]:
    """The first part is the validity."""
    if isinstance(value, numpy.ma.MaskedArray) and value.ndim == 1 and schemas.is_plain(of):
        value = (value.data, ~numpy.ma.getmaskarray(value))
    if isinstance(value, Column):
        return _given(name, value, of, gpu)
    if isinstance(value, tuple):
        return _with_validity(name, value, of, gpu)
    if isinstance(value, Mapping) and pyarrow.types.is_struct(of):
        fields = _struct(name, value, list(of), gpu)
        return [Part(fields[0].rows, ABSENT), *fields]
    if isinstance(value, pyarrow.ChunkedArray):
        value = value.combine_chunks()
    is_tensor = len(getattr(value, "shape", ())) > 1 and pyarrow.types.is_list(of)
    if not arrow.is_arrow(value) and (schemas.is_plain(of) or is_tensor):
        return _tensor(name, value, of, gpu)
    if not arrow.is_arrow(value):
        try:
            value = pyarrow.array(value, of)
        except (pyarrow.ArrowException, TypeError, OverflowError) as error:
            raise TypeError(f"{name} must be an array of {of}: {error}") from None
    return arrow.Imported(value, gpu).parts(name, of)


def _given(name: str, column: Column, of: Any, gpu: int | None) -> list[Part]:
    """Its booleans go back as bytes, which the function may have changed."""
    if column.valid is not None:
        return _with_validity(name, (column.values, column.valid), of, gpu)
    if schemas.is_plain(of) and schemas.is_plain(column.type):
        return _tensor(name, column, of, gpu)
    if column.fields and pyarrow.types.is_struct(of):
        return _column(name, column.fields, of, gpu)
    if (
        column.items is not None
        and pyarrow.types.is_list(column.type)
        and pyarrow.types.is_list(of)
    ):
        assert column.offsets is not None and column.offsets.data is not None
        offsets = replace(column.offsets.data, form=PLAIN)
        return [Part(len(column), ABSENT), offsets, *_given(name, column.items, of.value_type, gpu)]
    return arrow.Imported(column, gpu).parts(name, of)


def _with_validity(name: str, pair: tuple[Any, ...], of: Any, gpu: int | None) -> list[Part]:
    if len(pair) != 2:
        raise TypeError(f"{name} is a tuple, and so must be a pair of values and validity")
    own, *parts = _column(name, _without_mask(pair[0]), of, gpu)
    if pair[1] is None:
        return [own, *parts]
    of_mask, mask = _column(f"the validity of {name}", pair[1], pyarrow.bool_(), gpu)
    if own.form != ABSENT or of_mask.form != ABSENT:
        raise TypeError(f"{name} has nulls that would be lost. {_NULLS}")
    if mask.rows != own.rows:
        raise ValueError(f"{name} has {own.rows} values, but validity for {mask.rows}")
    return [mask, *parts]


def _without_mask(value: Any) -> Any:
    is_unmasked = isinstance(value, numpy.ma.MaskedArray) and not numpy.ma.is_masked(value)
    return value.data if is_unmasked else value


def _tensor(name: str, value: Any, of: Any, gpu: int | None) -> list[Part]:
    """Each dimension after the first is a level of arrays."""
    dimensions = 1
    while pyarrow.types.is_list(of):
        dimensions, of = dimensions + 1, of.value_type
    if not schemas.is_plain(of):
        raise TypeError(f"{name} must be an array of Arrow's, or a list, since it holds {of}")
    shape, address, owner = _contiguous(name, value, dimensions, schemas.dtype_of(of), gpu)
    parts, count = [], math.prod(shape)
    for level, each in enumerate(shape[1:], 1):
        parts += [Part(math.prod(shape[:level]), form) for form in (ABSENT, each)]
    size = count * schemas.dtype_of(of).itemsize
    return [*parts, Part(count, ABSENT), Part(count, PLAIN, size, address, owner)]


def _contiguous(
    name: str, value: Any, dimensions: int, dtype: numpy.dtype[Any], gpu: int | None
) -> tuple[tuple[int, ...], int, object]:
    """The shape, the address and the owner."""
    if _has_nulls(value):
        raise TypeError(f"{name} has nulls that would be lost. {_NULLS}")
    if isinstance(value, list):
        value = _from_list(name, value, dtype)
    elif hasattr(value, "detach"):  # PyTorch shares no tensor that has a gradient.
        value = value.detach()
    if gpu is not None and hasattr(value, "__cuda_array_interface__"):
        interface = value.__cuda_array_interface__
        shape = tuple(interface["shape"])
        _check(name, shape, dimensions, numpy.dtype(interface["typestr"]), dtype)
        dense = tuple(math.prod(shape[at + 1 :]) * dtype.itemsize for at in range(dimensions))
        if tuple(interface.get("strides") or dense) != dense:
            value = value.contiguous() if hasattr(value, "contiguous") else value.copy()
        return shape, value.__cuda_array_interface__["data"][0], value
    if hasattr(value, "__cuda_array_interface__"):
        value = value.cpu() if hasattr(value, "cpu") else value.get()
    array = numpy.asarray(value)
    _check(name, array.shape, dimensions, array.dtype, dtype)
    array = numpy.ascontiguousarray(array)
    return array.shape, array.ctypes.data, array


def _has_nulls(value: Any) -> bool:
    """NumPy would drop a mask, and turn the NA of pandas into NaN."""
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
    name: str,
    shape: tuple[int, ...],
    dimensions: int,
    actual: numpy.dtype[Any],
    wanted: numpy.dtype[Any],
) -> None:
    if len(shape) != dimensions:
        count = "one dimension" if dimensions == 1 else f"{dimensions} dimensions"
        raise ValueError(f"{name} must be an array of {count}, but its shape is {shape}")
    if actual != wanted:
        raise TypeError(f"{name} must be an array of {wanted}, but it is one of {actual}")


def _check_nulls(name: str, field: Any, parts: Iterator[Part], is_in_null: bool) -> None:
    """Takes the field's parts. Those of a struct that may be null may be too."""
    has_nulls = next(parts).form != ABSENT
    if has_nulls and not field.nullable and not is_in_null:
        raise ValueError(f"{name!r} has validity, but the schema says NOT NULL")
    if pyarrow.types.is_struct(field.type):
        for inner in field.type:
            _check_nulls(f"{name}.{inner.name}", inner, parts, has_nulls)
        return
    next(parts)
    if pyarrow.types.is_list(field.type):
        _check_nulls(f"{name}.element", field.type.value_field, parts, False)
    elif schemas.is_text(field.type):
        next(parts)
