"""A function with the schemas on both its sides."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy
from pyspark import __version__
from pyspark.sql.types import StructType

from ferro.gpu import Function
from ferro.gpu.column import Column
from ferro.gpu.results import to_column

_DTYPES = {
    "boolean": "bool",
    "tinyint": "int8",
    "smallint": "int16",
    "int": "int32",
    "bigint": "int64",
    "float": "float32",
    "double": "float64",
    "date": "int32",
    "timestamp": "int64",
    "timestamp_ntz": "int64",
}


class Job:
    """Ferro's plugin knows it by its name, and has `worker` apply it. Spark alone calls it."""

    def __init__(self, fn: Function, given: StructType, returned: StructType) -> None:
        if not callable(fn):
            raise TypeError(f"map_in_gpu needs a function, not {type(fn).__name__}")
        self.__name__ = "ferro.map_in_gpu"
        self.given = _dtypes(given, "DataFrame")
        self._returned = _dtypes(returned, "schema")
        self._fn, self._schema = fn, returned

    def apply(self, batch: dict[str, Column], gpu: int | None) -> list[Column] | None:
        """The result's columns in the schema's order, or None if it has no rows."""
        result = self._fn(batch)
        if result is None:
            return None
        if not isinstance(result, Mapping):
            raise TypeError(f"the function must return a dict or None, not {type(result).__name__}")
        if set(result) != set(self._returned):
            raise ValueError(
                f"the function returned {list(result)}, but the schema has {list(self._returned)}"
            )
        columns = [to_column(name, result[name], of, gpu) for name, of in self._returned.items()]
        if len(set(map(len, columns))) > 1:
            lengths = dict(zip(self._returned, map(len, columns), strict=True))
            raise ValueError(f"the function returned arrays of different lengths: {lengths}")
        for field, column in zip(self._schema, columns, strict=True):
            if column.valid is not None and not field.nullable:
                raise ValueError(f"{field.name!r} has validity, but the schema says NOT NULL")
        return columns if len(columns[0]) else None

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        """As a plain `mapInArrow`, where Ferro is off. The columns are then in host memory."""
        import pyarrow
        from pyspark.sql.pandas.types import to_arrow_schema

        def from_arrow(name: str, array: Any) -> Column:
            dtype = self.given[name]
            filled = array.view(pyarrow.from_numpy_dtype(dtype)).fill_null(dtype.type(0).item())
            values = Column.of(name, filled.to_numpy(zero_copy_only=False, writable=True))
            if not array.null_count:
                return values
            return replace(values, valid=from_mask(name, array.is_valid()))

        def from_mask(name: str, mask: Any) -> Column:
            return Column.of(name, mask.to_numpy(zero_copy_only=False, writable=True))

        def to_arrow(column: Column, field: Any) -> Any:
            nulls = None if column.valid is None else ~numpy.asarray(column.valid)
            return pyarrow.array(numpy.asarray(column.values), mask=nulls).view(field.type)

        # From 4.2 on, Spark must be told the zone. Before, it cannot be.
        is_old = __version__.startswith(("4.0.", "4.1."))
        zone: dict[str, Any] = {} if is_old else {"timezone": "UTC"}
        schema = to_arrow_schema(self._schema, **zone)
        for batch in batches:
            given = dict(zip(self.given, map(from_arrow, self.given, batch.columns), strict=True))
            if batch.num_rows and (columns := self.apply(given, None)):
                yield pyarrow.record_batch(list(map(to_arrow, columns, schema)), schema=schema)


def _dtypes(schema: StructType, whose: str) -> dict[str, numpy.dtype[Any]]:
    if not 0 < len(set(schema.names)) == len(schema):
        raise ValueError(f"the {whose} needs columns with distinct names, but has {schema.names}")
    for field in schema:
        if field.dataType.simpleString() not in _DTYPES:
            raise TypeError(
                f"column {field.name!r} of the {whose} is {field.dataType.simpleString()}, but "
                f"map_in_gpu takes only {', '.join(_DTYPES)}. Drop it, or cast it"
            )
    return {field.name: numpy.dtype(_DTYPES[field.dataType.simpleString()]) for field in schema}
