package org.apache.spark.sql.execution.python

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.api.python.{ChainedPythonFunctions, PythonFunction, SimplePythonFunction}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Attribute, PythonUDF}
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata

import io.ferro.batch.{RowPacker, RowReader}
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

/**
 * Has Spark's Python worker evaluate the rows that native code sends.
 *
 * @param chain
 *   the first takes `arguments`, and each later one the result of the one before
 */
final class PythonRowsSlot(
    chain: Seq[PythonUDF],
    arguments: Seq[Attribute],
    child: SparkPlan,
    metrics: Option[SparkCallMetrics])
    extends Slot {
  private val functions = (ChainedPythonFunctions(chain.map(_.func)), chain.last.resultId.id)
  private val result = Array(chain.last.dataType)
  private val evaluator = new OpenExec(chain.last.copy(children = arguments), child).evaluator

  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed = new Feed(Iterator.empty) {
    private val schema = DataTypeUtils.fromAttributes(arguments)
    private val positions = Array(arguments.indices.map(ArgumentMetadata(_, None)).toArray)

    override def evaluate(packed: Array[Byte]): Unit = {
      val start = System.nanoTime
      val rows = RowReader.rows(schema.map(_.dataType).toArray, packed).tapEach { _ =>
        metrics.foreach(_.rows += 1)
      }
      val results = evaluator.evaluate(Seq(functions), positions, rows, schema, context)
      // Only at the end of its results does Spark take the worker back.
      pieces = RowPacker.batches(result, results).toVector.iterator
      metrics.foreach(_.time += System.nanoTime - start)
    }
  }
}

private final class OpenExec(udf: PythonUDF, input: SparkPlan)
    extends BatchEvalPythonExec(Seq(udf), Seq(udf.resultAttribute), input) {
  def evaluator: BatchEvalPythonEvaluatorFactory =
    evaluatorFactory.asInstanceOf[BatchEvalPythonEvaluatorFactory]
}
