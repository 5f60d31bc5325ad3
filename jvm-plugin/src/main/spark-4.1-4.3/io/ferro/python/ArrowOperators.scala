package io.ferro.python

import scala.reflect.ClassTag

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.resource.ResourceProfile
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.python._
import org.apache.spark.sql.execution.window.WindowExec
import org.apache.spark.sql.types.{DoubleType, FloatType}
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.PackedBatch
import io.ferro.expr.SparkPart
import io.ferro.lower.{Fusion, InputOrder, Operator, Table}
import io.ferro.modules.Modules
import io.ferro.runtime.NativeRDD
import io.ferro.wire.{Types, Unsupported}

/** Functions that take pandas' or Arrow's batches. They get columns, and give columns. */
private object ArrowOperators {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(
    Scalars,
    new Mapping[MapInArrowExec](node => (node.func, node.isBarrier, node.profile)),
    new Mapping[MapInPandasExec](node => (node.func, node.isBarrier, node.profile)),
    new Grouping[FlatMapGroupsInArrowExec](isWrapped = true),
    new Grouping[FlatMapGroupsInPandasExec](isWrapped = false)
  )

  private abstract class InPython[P <: SparkPlan: ClassTag]
      extends Operator[P]("[Python computes](python.md#udfs) the function.") {
    override def driverMetrics(node: P): Map[String, SQLMetric] = node.metrics
    override def inputOrder(node: P): InputOrder = InputOrder.Needed
  }

  private object Scalars extends InPython[ArrowEvalPythonExec] {
    override def lower(node: ArrowEvalPythonExec, fusion: Fusion): Table = {
      ArrowFunction.check(node.conf)
      ScalarUdfs.lower(node, fusion, reason(node.udfs.head))(new ArrowScalars(node, _))
    }
  }

  private final class Mapping[P <: MapInBatchExec: ClassTag](
      fields: P => (Expression, Boolean, Option[ResourceProfile]))
      extends InPython[P] {

    override def lower(node: P, fusion: Fusion): Table = {
      val (udf: PythonUDF, isBarrier, profile) = fields(node): @unchecked
      through(node, udf, fusion)(_.input(node.child)) { input =>
        val mapped = new TablesRDD(input, ArrowFunction.mapping(node, udf), isBarrier)
        profile.fold[RDD[ColumnarBatch]](mapped)(mapped.withResources)
      }
    }
  }

  private final class Grouping[P <: FlatMapGroupsInBatchExec: ClassTag](isWrapped: Boolean)
      extends InPython[P] {

    override def lower(node: P, fusion: Fusion): Table = {
      val (udf, keys) = (node.func.asInstanceOf[PythonUDF], node.groupingAttributes)
      if (keys.flatMap(key => Types.parts(key.dataType)).exists(Set(FloatType, DoubleType)))
        throw Unsupported("it groups by a float")
      val frame = SpecifiedWindowFrame(RowFrame, UnboundedPreceding, CurrentRow)
      val place =
        Alias(WindowExpression(RowNumber(), WindowSpecDefinition(keys, Nil, frame)), "n")()
      val numbered = WindowExec(Seq(place), keys, Nil, node.child)
      val columns = ArrowFunction.groupColumns(node) :+ EqualTo(place.toAttribute, Literal(1))
      def rows(fusion: Fusion) =
        Modules.operatorFor(numbered).get.lower(numbered, fusion).named(numbered.output)
      through(node, udf, fusion)(rows(_).project(columns)) {
        new TablesRDD(_, ArrowFunction.grouping(node, udf, isWrapped), runsAtOnce = false)
      }
    }
  }

  private def through(node: SparkPlan, udf: PythonUDF, fusion: Fusion) = {
    ArrowFunction.check(node.conf)
    fusion.through(Seq(SparkPart(udf, None, reason(udf))), node.output) _
  }

  private def reason(udf: PythonUDF) = s"${udf.name} runs in Python"
}

/** The tables that a function gives for each partition of `input`. */
private final class TablesRDD(input: NativeRDD, function: ArrowFunction, runsAtOnce: Boolean)
    extends RDD[ColumnarBatch](input) {

  @transient override protected lazy val isBarrier_ : Boolean = runsAtOnce

  override protected def getPartitions: Array[Partition] = input.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[ColumnarBatch] =
    function.tables(input.iterator(partition, context).flatMap(PackedBatch.from), context)
}
