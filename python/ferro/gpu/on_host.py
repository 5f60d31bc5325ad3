"""Between parts and Arrow's arrays, for where Spark runs the function because Ferro is off."""

import ctypes
from collections.abc import Iterator
from typing import Any

import numpy
import pyarrow
from numpy.typing import NDArray

from ferro.gpu import schemas
from ferro.gpu.parcel import ABSENT, PLAIN, WIDE, Part


def to_parts(array: Any, of: Any) -> Iterator[Part]:
    """Those that the executor would lend."""
    rows = len(array)
    if array.null_count:
        yield from _flags(array.is_valid())
    else:
        yield from [Part(rows, ABSENT)] * 2
    if pyarrow.types.is_struct(of):
        for field, values in zip(of, array.flatten(), strict=True):
            yield from to_parts(values, field.type)
    elif pyarrow.types.is_list(of):
        yield _offsets(array.value_lengths().fill_null(0).to_numpy())
        yield from to_parts(array.flatten(), of.value_type)
    elif schemas.is_text(of):
        texts = [text or b"" for text in array.cast(pyarrow.large_binary()).to_pylist()]
        yield _offsets(numpy.array(list(map(len, texts)), numpy.int64))
        yield Part.of(rows, PLAIN, numpy.frombuffer(bytearray().join(texts), numpy.uint8))
    elif pyarrow.types.is_boolean(of):
        yield from _flags(array.fill_null(False))
    else:
        whole = numpy.frombuffer(
            array.buffers()[1] or b"", numpy.uint8, (array.offset + rows) * of.byte_width
        )
        values = whole.reshape(-1, of.byte_width)[array.offset :].copy()
        values[array.is_null().to_numpy(zero_copy_only=False)] = 0
        yield Part.of(rows, PLAIN, values)


def _flags(array: Any) -> Iterator[Part]:
    flags = array.to_numpy(zero_copy_only=False, writable=True)
    yield Part.of(len(flags), PLAIN, flags)
    yield Part.of(len(flags), 0, numpy.packbits(flags, bitorder="little"))


def _offsets(sizes: NDArray[Any]) -> Part:
    is_even = len(set(sizes.tolist())) <= 1
    offsets = numpy.concatenate([[0], sizes.cumsum()]).astype(numpy.int32)
    return Part.of(len(sizes), int(sizes[:1].sum()) if is_even else PLAIN, offsets)


def from_parts(parts: Iterator[Part], of: Any) -> Any:
    """A copy of those that the executor would take back."""
    valid = next(parts)
    buffers, children = [None if valid.form == ABSENT else _bits(valid)], []
    if pyarrow.types.is_struct(of):
        children = [from_parts(parts, field.type) for field in of]
    elif pyarrow.types.is_list(of):
        buffers.append(_offsets_from_zero(next(parts)))
        children = [from_parts(parts, of.value_type)]
    elif schemas.is_text(of):
        buffers += [_offsets_from_zero(next(parts)), _bytes(next(parts))]
    else:
        buffers.append((_bits if pyarrow.types.is_boolean(of) else _bytes)(next(parts)))
    shared = [None if it is None else pyarrow.py_buffer(it) for it in buffers]
    return pyarrow.Array.from_buffers(of, valid.rows, shared, children=children)


def _bytes(part: Part) -> NDArray[Any]:
    return numpy.frombuffer(ctypes.string_at(part.address, part.size), numpy.uint8)


def _bits(part: Part) -> NDArray[Any]:
    flags = _bytes(part)
    if part.form != PLAIN:
        flags = numpy.unpackbits(flags, bitorder="little")[part.form : part.form + part.rows]
    return numpy.packbits(flags, bitorder="little")


def _offsets_from_zero(part: Part) -> NDArray[Any]:
    if part.form >= 0:
        return numpy.arange(part.rows + 1, dtype=numpy.int32) * part.form
    offsets = _bytes(part).view(numpy.int64 if part.form == WIDE else numpy.int32)
    return numpy.asarray(offsets - offsets[0], numpy.int32)
