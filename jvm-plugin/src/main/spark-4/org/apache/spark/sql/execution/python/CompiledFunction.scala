package org.apache.spark.sql.execution.python

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.api.python.{PythonFunction, SimplePythonFunction}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.types.DataType

import io.ferro.batch.PackedBatch
import io.ferro.runtime.{Feed, Slot, SparkCallMetrics}

/** To Spark, a `ferro.udf` is a plain Python UDF. Its function also carries a program, on the driver. */
object CompiledFunction {
  def attach(udf: UserDefinedPythonFunction, program: AnyRef): UserDefinedPythonFunction =
    udf.copy(func = new WithProgram(udf.func, program))

  def programOf(udf: PythonUDF): Option[AnyRef] =
    Some(udf.func).collect { case function: WithProgram => function.program }

  private final class WithProgram(plain: PythonFunction, @transient val program: AnyRef)
      extends SimplePythonFunction(
        plain.command,
        plain.envVars,
        plain.pythonIncludes,
        plain.pythonExec,
        plain.pythonVer,
        plain.broadcastVars,
        plain.accumulator)
}

/** Has Spark's Python worker evaluate the rows that native code sends. */
final class PythonRowsSlot(
    function: ScalarFunctions,
    types: Array[DataType],
    metrics: Option[SparkCallMetrics])
    extends Slot {

  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed = new Feed(Iterator.empty) {
    override def evaluate(packed: Array[Byte]): Unit = {
      val (start, arguments) = (System.nanoTime, PackedBatch(types, packed))
      metrics.foreach(_.rows += arguments.numRows.toLong)
      // Only at the end of its results does Spark take the worker back.
      pieces = function(Iterator.single(arguments), context).toVector.iterator
      metrics.foreach(_.time += System.nanoTime - start)
    }
  }
}
