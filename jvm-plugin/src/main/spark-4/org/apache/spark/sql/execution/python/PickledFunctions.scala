package org.apache.spark.sql.execution.python

import java.nio.charset.StandardCharsets.{US_ASCII, UTF_8}
import java.util.{ArrayList => JavaList, HashMap => JavaMap}

import scala.jdk.CollectionConverters._
import scala.util.Using

import net.razorvine.pickle.Pickler
import org.apache.spark.TaskContext
import org.apache.spark.api.python.{ChainedPythonFunctions, PythonFunction, SimplePythonFunction}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{GenericInternalRow, PythonUDF}
import org.apache.spark.sql.catalyst.util.GenericArrayData
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.internal.SQLConf.PYTHON_UDF_MAX_RECORDS_PER_BATCH
import org.apache.spark.sql.types.{ArrayType, DataType, NullType, StructField, StructType}

import io.ferro.batch.{PackedBatch, RowPacker, RowReader}

/**
 * Plain UDFs, which take and give Python's objects. Spark's worker spends far longer on a row than most
 * functions do, so it gets each of its batches as one row of arrays. Spark's own code converts the values.
 */
final class PickledFunctions(@transient node: BatchEvalPythonExec, @transient calls: ScalarCalls)
    extends ScalarFunctions {
  import PickledFunctions._

  private val types = node.udfs.map(_.dataType).toArray
  private val batchRows = node.conf.getConf(PYTHON_UDF_MAX_RECORDS_PER_BATCH)
  private val received = node.metrics("pythonNumRowsReceived")

  // Without arguments, a column of nulls tells the number of rows.
  private val givenTypes = calls.schema.map(_.dataType).padTo(1, NullType).toArray
  private val schema = arraysOf(givenTypes.toSeq)
  private val udf =
    node.udfs.head.copy(func = byColumns(calls), dataType = arraysOf(types.toSeq), children = Nil)
  private val evaluator = new OpenExec(node, udf).evaluator

  /** A function may be slow and a limit near, so the first batches are small. */
  override def apply(
      arguments: Iterator[PackedBatch],
      context: TaskContext): Iterator[Array[Byte]] = {
    val function = ChainedPythonFunctions(Seq(udf.func)) -> udf.resultId.id
    val places = Array.tabulate(schema.length)(ArgumentMetadata(_, None))
    val results = SQLConf.withExistingConf(oneRowAtATime(SQLConf.get)) {
      evaluator.evaluate(Seq(function), Array(places), arguments.flatMap(asArrays), schema, context)
    }
    RowPacker.batches(
      types,
      results.flatMap(row => asRows(row.getStruct(0, types.length))),
      firstRows = 1)
  }

  private def asArrays(batch: PackedBatch): Iterator[InternalRow] =
    Iterator.range(0, batch.numRows, batchRows).map { first =>
      val wanted = first until first + batchRows.min(batch.numRows - first)
      val rows = RowReader.rows(batch, wanted).map(_.copy()).toArray
      new GenericInternalRow(Array.tabulate[Any](givenTypes.length) { at =>
        new GenericArrayData(rows.map[Any](row =>
          if (at < row.numFields) row.get(at, givenTypes(at)) else null))
      })
    }

  private def asRows(arrays: InternalRow): Iterator[InternalRow] = {
    val (columns, row) =
      (Array.tabulate(types.length)(arrays.getArray(_).array), new GenericInternalRow(types.length))
    received += columns.head.length - 1L
    Iterator.tabulate(columns.head.length) { at =>
      columns.indices.foreach(column => row(column) = columns(column)(at))
      row
    }
  }
}

private object PickledFunctions {
  private val Source = Using.resource(getClass.getResourceAsStream("by_columns.py")) { file =>
    new String(file.readAllBytes(), UTF_8)
  }

  /** The worker need not have Ferro's package. Spark leaves files in its own out of a traceback. */
  private val Loader =
    """lambda source, calls, scope={}: exec(
      |    compile(source, __import__("pyspark").__path__[0] + "/<ferro>", "exec"), scope
      |) or scope["command"](calls)""".stripMargin

  private def arraysOf(types: Seq[DataType]) =
    StructType(types.zipWithIndex.map { case (of, at) => StructField(s"_$at", ArrayType(of)) })

  private def byColumns(calls: ScalarCalls): PythonFunction = {
    val described = calls.functions.lazyZip(calls.places).map { case ((chain, _), places) =>
      val pickles = chain.funcs.map(_.command.toArray).asJava
      Array[AnyRef](
        pickles,
        places.toSeq.map(_.name.orNull).asJava,
        places.toSeq.map(_.offset).asJava)
    }
    def ops(text: String) = text.getBytes(US_ASCII)
    def value(of: AnyRef) = new Pickler(false).dumps(of).init
    // The pickle of `eval(Loader)(Source, described)`.
    val command = Array.concat(
      ops("cbuiltins\neval\n("),
      value(Loader),
      ops("tR"),
      value(Array[AnyRef](Source, described.asJava)),
      ops("R."))
    val all = calls.functions.flatMap(_._1.funcs)
    new SimplePythonFunction(
      command,
      new JavaMap(all.head.envVars),
      new JavaList(all.flatMap(_.pythonIncludes.asScala).distinct.asJava),
      all.head.pythonExec,
      all.head.pythonVer,
      new JavaList(all.flatMap(_.broadcastVars.asScala).asJava),
      all.head.accumulator
    )
  }

  def oneRowAtATime(conf: SQLConf): SQLConf = {
    val copy = new SQLConf
    copy.settings.putAll(conf.getAllConfs.asJava)
    copy.setConf(PYTHON_UDF_MAX_RECORDS_PER_BATCH, 1)
    copy
  }
}

private final class OpenExec(node: BatchEvalPythonExec, udf: PythonUDF)
    extends BatchEvalPythonExec(Seq(udf), Seq(udf.resultAttribute), node.child) {
  override protected val pythonMetrics: Map[String, SQLMetric] = node.metrics

  override def conf: SQLConf = PickledFunctions.oneRowAtATime(node.conf)

  def evaluator: BatchEvalPythonEvaluatorFactory =
    evaluatorFactory.asInstanceOf[BatchEvalPythonEvaluatorFactory]
}
