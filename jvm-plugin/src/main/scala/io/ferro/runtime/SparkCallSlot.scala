package io.ferro.runtime

import scala.util.control.NonFatal

import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.types.DataType

import io.ferro.batch.{RowPacker, RowReader}

/** What Spark does for one of Ferro's plan nodes, which may be `onlyOddRows`. */
final class SparkCallMetrics(spark: SparkContext, onlyOddRows: Boolean) extends Serializable {
  val rows: SQLMetric =
    SQLMetrics.createMetric(spark, if (onlyOddRows) "odd rows" else "rows evaluated by Spark")
  val time: SQLMetric = SQLMetrics.createNanoTimingMetric(spark, "time in Spark's expressions")

  def byName: Map[String, SQLMetric] = Map("sparkRows" -> rows, "sparkTime" -> time)
}

/** Has Spark's generated code evaluate `expressions` on the rows that native code sends. */
final class SparkCallSlot(
    expressions: Seq[Expression],
    input: Array[DataType],
    metrics: Option[SparkCallMetrics])
    extends Slot {

  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed = new Feed(Iterator.empty) {
    private val output = expressions.map(_.dataType).toArray
    private val projection = AsWritten.createObject(expressions)
    projection.initialize(partition.index)

    override def evaluate(packed: Array[Byte]): Unit = {
      val results = RowReader.rows(input, packed).map(attempt).takeWhile(_ != null)
      val batches = RowPacker.batches(output, results)
      pieces = Iterator.continually(timed(batches.nextOption())).takeWhile(_.isDefined).flatten
    }

    /** The failure waits, since a limit above may never ask for this row. */
    private def attempt(row: InternalRow): InternalRow = {
      SparkInternals.throwIfKilled(context)
      metrics.foreach(_.rows += 1)
      try projection(row)
      catch {
        case NonFatal(error) =>
          failure = Some(error)
          null
      }
    }
  }

  private def timed[T](work: => T): T = {
    val start = System.nanoTime
    try work
    finally metrics.foreach(_.time += System.nanoTime - start)
  }
}

/** Computes no common subexpression in advance, which would evaluate branches not taken. */
private object AsWritten
    extends CodeGeneratorWithInterpretedFallback[Seq[Expression], UnsafeProjection] {

  override protected def createCodeGeneratedObject(list: Seq[Expression]): UnsafeProjection =
    GenerateUnsafeProjection.generate(list, subexpressionEliminationEnabled = false)

  override protected def createInterpretedObject(list: Seq[Expression]): UnsafeProjection =
    InterpretedUnsafeProjection.createProjection(list)
}
