"""Spark's types as Arrow's and NumPy's."""

from typing import Any

import numpy
import pyarrow
from pyspark.sql import types

_MOST_FIELDS = 48
_MOST_LEVELS = 16
_FLAT = {
    "boolean": pyarrow.bool_(),
    "tinyint": pyarrow.int8(),
    "smallint": pyarrow.int16(),
    "int": pyarrow.int32(),
    "bigint": pyarrow.int64(),
    "float": pyarrow.float32(),
    "double": pyarrow.float64(),
    "date": pyarrow.date32(),
    "timestamp": pyarrow.timestamp("us", "UTC"),
    "timestamp_ntz": pyarrow.timestamp("us"),
    "string": pyarrow.string(),
    "binary": pyarrow.binary(),
}


def arrow_fields(schema: types.StructType, whose: str) -> list[Any]:
    """Maps must have become arrays of their entries."""
    if not 0 < len(set(schema.names)) == len(schema):
        raise ValueError(f"the {whose} needs columns with distinct names, but has {schema.names}")
    return [_field(field, f"column {field.name!r} of the {whose}", 0) for field in schema]


def _field(field: types.StructField, place: str, level: int) -> Any:
    of, name = field.dataType, field.dataType.simpleString()
    if level > _MOST_LEVELS:
        raise TypeError(f"{place} is nested more than {_MOST_LEVELS} deep")
    if isinstance(of, types.ArrayType):
        element = types.StructField("element", of.elementType, of.containsNull)
        arrow = pyarrow.list_(_field(element, place, level + 1))
    elif isinstance(of, types.StructType):
        if not 0 < len(set(of.names)) == len(of) <= _MOST_FIELDS:
            raise TypeError(f"{place} needs structs of 1 to {_MOST_FIELDS} distinct names")
        arrow = pyarrow.struct([_field(each, place, level + 1) for each in of])
    elif isinstance(of, types.DecimalType):
        arrow = pyarrow.decimal128(of.precision, of.scale)
    elif isinstance(of, types.DayTimeIntervalType):
        arrow = pyarrow.duration("us")
    elif name in _FLAT:
        arrow = _FLAT[name]
    else:
        raise TypeError(f"{place} has the type {name}, which map_in_gpu lacks. Drop it, or cast it")
    return pyarrow.field(field.name, arrow, field.nullable)


def is_text(of: Any) -> bool:
    return of in (pyarrow.string(), pyarrow.binary())


def is_plain(of: Any) -> bool:
    """Whether a one-dimensional array of NumPy's can hold it."""
    return bool(pyarrow.types.is_primitive(of))


def dtype_of(of: Any) -> numpy.dtype[Any]:
    """Of a type whose values have one width. Times are integers, and decimals opaque."""
    if pyarrow.types.is_temporal(of):
        return numpy.dtype(f"int{of.bit_width}")
    return numpy.dtype("V16" if pyarrow.types.is_decimal(of) else of.to_pandas_dtype())
