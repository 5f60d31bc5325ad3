"""Hands a function's program to the plugin, with the UDF that Spark makes of the function."""

from collections.abc import Callable
from typing import Any

from pyspark import SparkContext, __version__
from pyspark.sql.udf import UserDefinedFunction

from ferro.builder import has_plugin
from ferro.udfs.compiler import compile_function
from ferro.udfs.program import Uncompilable


class CompiledFunction(UserDefinedFunction):
    def _create_judf(self, func: Callable[..., Any]) -> Any:
        """Spark pickles the function here, so both forms have the same values of its globals."""
        plain = super()._create_judf(func)
        context = SparkContext.getOrCreate()
        if __version__.startswith("3.") or not has_plugin(dict(context.getConf().getAll())):
            return plain
        jvm: Any = context._jvm
        try:
            arity, steps, results = compile_function(func)
            program = jvm.io.ferro.python.UdfProgram(arity, steps, results, None)
        except Uncompilable as refusal:
            program = jvm.io.ferro.python.UdfProgram(0, [], {}, str(refusal))
        return jvm.org.apache.spark.sql.execution.python.CompiledFunction.attach(plain, program)
