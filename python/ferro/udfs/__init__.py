"""Python functions that run on the device. docs/udf.md is the manual."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark.sql.types import DataType


def udf(
    f: "Callable[..., Any] | DataType | str | None" = None, returnType: "DataType | str" = "string"
) -> Any:
    """Like `pyspark.sql.functions.udf`, but Ferro computes the function itself where it can.

        @ferro.udf("double")
        def net(price, rate):
            return 0.0 if price is None else price * (1 - rate)

    The answers and exceptions are Python's: what Ferro cannot match runs in Python.
    """
    from pyspark.sql.types import DataType

    from ferro.udfs.function import CompiledFunction

    if f is None or isinstance(f, str | DataType):
        return partial(udf, returnType=f or returnType)
    return CompiledFunction(f, returnType)._wrapped()
