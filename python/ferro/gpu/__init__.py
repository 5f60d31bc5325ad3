"""Hands a DataFrame's batches to Python where they are. docs/python.md is the manual."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ferro.errors import FerroError

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructType

    from ferro.gpu.column import Batch
    from ferro.gpu.group import Member

T = TypeVar("T")
Function = Callable[["Batch"], Any]


def map_in_gpu(df: "DataFrame", fn: Function, schema: "StructType | str") -> "DataFrame":
    """The rows that `fn` makes of each batch of `df`, with no trip through host memory.

    `fn` gets a dict of columns, which `torch.from_dlpack` and `cupy.asarray` take as they are. It
    returns a dict with an array for each field of `schema`, or None for no rows:

        def double(batch):
            return {"y": torch.from_dlpack(batch["x"]) * 2}

        ferro.map_in_gpu(df.select("x"), double, "y double")

    Without a GPU the columns are in host memory. A type that it lacks is a `TypeError`.
    """
    from pyspark.sql.types import StructType, _parse_datatype_string

    from ferro.gpu import maps
    from ferro.gpu.job import Job

    parsed = _parse_datatype_string(schema) if isinstance(schema, str) else schema
    if not isinstance(parsed, StructType):
        raise TypeError(f"the schema must name its fields, as in 'y double', but it is {schema!r}")
    given, returned = maps.to_entries(df), cast(StructType, maps.as_entries(parsed))
    return maps.from_entries(given.mapInArrow(Job(fn, given.schema, returned), returned), parsed)


def gpu_group(df: "DataFrame", fn: Callable[[list["Batch"], "Member"], T]) -> list[T]:
    """Calls `fn` once on each executor, with its share of `df`, and gives the results by rank.

    The batches are like those of `map_in_gpu`, and `torch.distributed` is ready:

        def total(batches, member):
            own = torch.zeros((), dtype=torch.float64, device=member.device)
            own += sum(torch.from_dlpack(batch["x"]).sum() for batch in batches)
            torch.distributed.all_reduce(own)
            return own.item()
    """
    from pyspark import __version__

    if __version__.startswith("3."):
        raise FerroError(f"gpu_group needs Spark 4, but this is Spark {__version__}.")
    from ferro.gpu import group

    return group.run(df, fn)
