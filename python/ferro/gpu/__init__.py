"""Hands a DataFrame's batches to Python where they are. docs/python.md is the manual."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ferro.errors import FerroError

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructType

    from ferro.gpu.column import Column

Function = Callable[[dict[str, "Column"]], Mapping[str, Any] | None]


def map_in_gpu(df: "DataFrame", fn: Function, schema: "StructType | str") -> "DataFrame":
    """The rows that `fn` makes of each batch of `df`, with no trip through host memory.

    `fn` gets a dict of columns, which `torch.from_dlpack` and `cupy.asarray` take as they are. It
    returns a dict with a one-dimensional array for each field of `schema`, or None for no rows:

        def double(batch):
            return {"y": torch.from_dlpack(batch["x"]) * 2}

        ferro.map_in_gpu(df.select("x"), double, "y double")

    Without a GPU the columns are in host memory. A type that no array holds is a `TypeError`.
    """
    from pyspark import __version__
    from pyspark.sql.types import StructType

    from ferro.gpu.job import Job

    if __version__.startswith("3."):
        raise FerroError(f"map_in_gpu needs Spark 4, but this is Spark {__version__}.")

    parsed = StructType.fromDDL(schema) if isinstance(schema, str) else schema
    if not isinstance(parsed, StructType):
        raise TypeError(f"the schema must name its fields, as in 'y double', but it is {schema!r}")
    return df.mapInArrow(Job(fn, df.schema, parsed), parsed)
