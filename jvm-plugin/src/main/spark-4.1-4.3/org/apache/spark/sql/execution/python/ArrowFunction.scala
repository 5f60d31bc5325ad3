package org.apache.spark.sql.execution.python

import org.apache.spark.{JobArtifactSet, TaskContext}
import org.apache.spark.api.python.{ChainedPythonFunctions, PythonEvalType}
import org.apache.spark.sql.catalyst.expressions.{Attribute, PythonUDF}
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.errors.QueryExecutionErrors.arrowDataTypeMismatchError
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, StructType}
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

import io.ferro.batch.{ColumnPacker, PackedBatch}
import io.ferro.wire.Unsupported

/** Functions that Spark's own runner and worker run, on Arrow batches that Ferro makes of columns. */
final class ArrowFunction private[python] (
    @transient node: SparkPlan,
    private[python] val functions: Seq[(ChainedPythonFunctions, Long)],
    private[python] val evalType: Int,
    private[python] val places: Array[Array[ArgumentMetadata]],
    @transient columns: StructType,
    private[python] val isWrapped: Boolean,
    private[python] val isGrouped: Boolean)
    extends Serializable {

  private[python] val schema = if (isWrapped) new StructType().add("struct", columns) else columns
  private[python] val zone = node.conf.sessionLocalTimeZone
  private[python] val hasLargeTypes = node.conf.arrowUseLargeVarTypes
  private[python] val settings = ArrowPythonRunner.getPythonRunnerConfMap(node.conf)
  private[python] val metrics = node.metrics
  private[python] val artifacts = JobArtifactSet.getCurrentJobArtifactState.map(_.uuid)
  private val declared = node.schema
  private val isChecked = !isGrouped && node.conf.pysparkArrowValidateSchema

  /** For a function that gives a table, which comes as one struct. No group means no worker. */
  def tables(input: Iterator[PackedBatch], context: TaskContext): Iterator[ColumnarBatch] =
    if (isGrouped && !input.hasNext) Iterator.empty
    else run(ArrowRunners.forTables(this), input, context).map { batch =>
      val whole = batch.column(0)
      if (isChecked && !DataType.equalsIgnoreCompatibleNullability(whole.dataType, declared))
        throw arrowDataTypeMismatchError(
          PythonEvalType.toString(evalType),
          Seq(declared),
          Seq(whole.dataType))
      new ColumnarBatch(
        Array.tabulate[ColumnVector](declared.length)(whole.getChild),
        batch.numRows)
    }

  private[python] def run(
      runner: RowInputArrowPythonRunner with ColumnInput,
      input: Iterator[PackedBatch],
      context: TaskContext): Iterator[ColumnarBatch] = {
    runner.take(input, this)
    runner.compute(Iterator.empty, context.partitionId(), context)
  }
}

object ArrowFunction {

  def check(conf: SQLConf): Unit =
    if (conf.pythonWorkerLoggingEnabled || conf.pythonUDFProfiler.isDefined)
      throw Unsupported("Python's workers are logged or profiled")

  def mapping(node: MapInBatchExec, udf: PythonUDF): ArrowFunction =
    of(node, udf, Array(0), node.child.schema, isWrapped = true, isGrouped = false)

  /** The keys that are not among the data, and the data. */
  def groupColumns(node: FlatMapGroupsInBatchExec): Seq[Attribute] = groupLayout(node)._1

  def grouping(
      node: FlatMapGroupsInBatchExec,
      udf: PythonUDF,
      isWrapped: Boolean): ArrowFunction = {
    val (columns, offsets) = groupLayout(node)
    of(node, udf, offsets, DataTypeUtils.fromAttributes(columns), isWrapped, isGrouped = true)
  }

  private def groupLayout(node: FlatMapGroupsInBatchExec) =
    PandasGroupUtils.resolveArgOffsets(node.child.output, node.groupingAttributes)

  private def of(
      node: SparkPlan,
      udf: PythonUDF,
      offsets: Array[Int],
      columns: StructType,
      isWrapped: Boolean,
      isGrouped: Boolean) = {
    val functions = Seq((ChainedPythonFunctions(Seq(udf.func)), udf.resultId.id))
    val places = Array(offsets.map(ArgumentMetadata(_, None)))
    new ArrowFunction(node, functions, udf.evalType, places, columns, isWrapped, isGrouped)
  }
}

/** pandas UDFs, Arrow UDFs, and plain ones that use Arrow. */
final class ArrowScalars(@transient node: ArrowEvalPythonExec, @transient calls: ScalarCalls)
    extends ScalarFunctions {
  private val declared = node.resultAttrs.map(_.dataType)
  private val function = new ArrowFunction(
    node,
    calls.functions,
    node.evalType,
    calls.places,
    calls.schema,
    isWrapped = false,
    isGrouped = false)

  override def apply(
      arguments: Iterator[PackedBatch],
      context: TaskContext): Iterator[Array[Byte]] =
    function.run(ArrowRunners.forScalars(function), arguments, context).flatMap { batch =>
      val actual = (0 until batch.numCols).map(batch.column(_).dataType)
      if (!DataType.equalsIgnoreCompatibleCollation(declared, actual))
        throw arrowDataTypeMismatchError("pandas_udf()", declared, actual)
      ColumnPacker.batches(declared.toArray, batch)
    }
}
