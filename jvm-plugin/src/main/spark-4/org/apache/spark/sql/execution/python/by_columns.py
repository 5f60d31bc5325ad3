"""Plain UDFs as one function of columns. `PickledFunctions` sends this text to Spark's worker."""
# ruff: noqa: B905 (a worker may have Python 3.9)

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pyspark import Broadcast
from pyspark.serializers import CPickleSerializer
from pyspark.sql.types import DataType, NullType

Function = Callable[..., Any]


def command(calls: Sequence[tuple[Any, ...]]) -> tuple[Function, DataType]:
    """A call has its pickled functions, the inner first, and its arguments' names and places."""
    functions = [_chain(pickles) for pickles, _, _ in calls]
    _, names, places = calls[0]
    if len(calls) == 1 and places and not any(names):
        (function,) = functions

        # `map` would take a function's `StopIteration` for the end of the rows.
        def alone(*columns: list[Any]) -> tuple[Any, ...]:
            return ([function(*row) for row in zip(*[columns[at] for at in places])],)

        return alone, NullType()

    of_rows = [_of_row(it, *call[1:]) for it, call in zip(functions, calls)]

    # Row by row, so that the first failure is the one that Spark would meet.
    def together(*columns: list[Any]) -> tuple[Any, ...]:
        rows = [[it(row) for it in of_rows] for row in zip(*columns)]
        return tuple(zip(*rows))

    return together, NullType()


def _chain(pickles: Sequence[bytearray]) -> Function:
    """Only the last function's result is converted."""
    loaded = [_load(bytes(it)) for it in pickles]
    (first, _), (_, returned) = loaded[0], loaded[-1]
    rest = [function for function, _ in loaded[1:]]
    rest += [returned.toInternal] if returned.needConversion() else []

    def chained(*args: Any, **kwargs: Any) -> Any:
        value = first(*args, **kwargs)
        for function in rest:
            value = function(value)
        return value

    return chained if rest else first


def _load(pickled: bytes) -> tuple[Function, DataType]:
    loads: Function = CPickleSerializer().loads
    found = loads(pickled)
    function, returned = loads(found.value) if isinstance(found, Broadcast) else found
    return function, returned


def _of_row(function: Function, names: Sequence[str | None], places: Sequence[int]) -> Function:
    plain = [at for name, at in zip(names, places) if name is None]
    named = {name: at for name, at in zip(names, places) if name is not None}
    return lambda row: function(*[row[at] for at in plain], **{k: row[named[k]] for k in named})
