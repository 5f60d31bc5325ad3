"""A function with the schemas on both its sides."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow
from pyspark.sql.types import StructType

from ferro.gpu import Function, on_host, results, schemas
from ferro.gpu.column import Batch
from ferro.gpu.parcel import Part


class Job:
    """Ferro's plugin knows it by its name, and has `worker` apply it. Spark alone calls it."""

    def __init__(self, fn: Function, given: StructType, returned: StructType) -> None:
        if not callable(fn):
            raise TypeError(f"map_in_gpu needs a function, not {type(fn).__name__}")
        self.__name__ = "ferro.map_in_gpu"
        self._fn = fn
        self._given = schemas.arrow_fields(given, "DataFrame")
        self._returned = schemas.arrow_fields(returned, "schema")

    def apply(self, parts: Sequence[Part], gpu: int | None) -> list[Part]:
        """The result's parts, or none if it has no rows. To be given none means the end."""
        result = self._fn(Batch(self._given, parts, gpu)) if parts else self.finish(gpu)
        return [] if result is None else results.to_parts(result, self._returned, gpu)

    def finish(self, gpu: int | None) -> Any:
        return None

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        """As a plain `mapInArrow`, where Ferro is off. The columns are then in host memory."""
        for batch in filter(len, batches):
            columns = zip(batch.columns, self._given, strict=True)
            parts = [part for array, it in columns for part in on_host.to_parts(array, it.type)]
            yield from self._as_arrow(self.apply(parts, None))
        yield from self._as_arrow(self.apply([], None))

    def _as_arrow(self, parts: list[Part]) -> Iterator[Any]:
        if parts:
            rest = iter(parts)
            arrays = [on_host.from_parts(rest, field.type) for field in self._returned]
            batch = pyarrow.record_batch(arrays, schema=pyarrow.schema(self._returned))
            batch.validate(full=False)
            yield batch
