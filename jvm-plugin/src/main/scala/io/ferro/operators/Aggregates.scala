package io.ferro.operators

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate._

import io.ferro.expr.CommonSubexpressions
import io.ferro.lower.{Fusion, InputOrder, Inputs, LazyColumns, Operator, Postponed, Table}
import io.ferro.wire.Unsupported
import io.ferro.wire.Message.fromInt

/** Spark's aggregates, which differ mostly in how the JVM holds their buffers. */
private object Aggregates {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(
    new Aggregate[HashAggregateExec](""),
    new Aggregate[ObjectHashAggregateExec](""),
    Sorted,
    MergingSessions)

  private object Sorted
      extends Aggregate[SortAggregateExec](
        "Hashed, and sorted afterwards if the order may matter.") {
    override def hashesSortedInput(node: SortAggregateExec, child: Int): Boolean = true
  }

  private object MergingSessions extends Aggregate[MergingSessionsExec]("`session_window`.") {
    override def height(node: MergingSessionsExec): Int = super.height(node) + SessionWindows.Height
    override def inputOrder(node: MergingSessionsExec): InputOrder = InputOrder.Needed

    override protected def input(node: MergingSessionsExec, fusion: Fusion): Table =
      SessionWindows.merged(
        fusion.input(node.child),
        node.groupingExpressions,
        node.sessionExpression)
  }

  private class Aggregate[P <: BaseAggregateExec: ClassTag](notes: String)
      extends Operator[P](notes) {

    override def height(node: P): Int = 8
    override def keepsOrder(node: P): Boolean = false

    override def keepsPositions(node: P): Boolean = node.groupingExpressions.isEmpty

    override def inputOrder(node: P): InputOrder =
      if (functions(node).exists(AggregateFunctions.dependsOnOrder)) InputOrder.Needed
      else InputOrder.Ignored

    protected def input(node: P, fusion: Fusion): Table = fusion.input(node.child)

    override def lower(node: P, fusion: Fusion): Table = {
      val (reduced, results) = reduce(node, fusion)
      reduced.project(results)
    }

    override def lowerPostponing(node: P, fusion: Fusion): Postponed =
      if (!LazyColumns.mayFail(node)) super.lowerPostponing(node, fusion)
      else Postponed(reduce(node, fusion)._1).project(node.resultExpressions)

    /** The groups, and the expressions that make the node's output of them. */
    private def reduce(node: P, fusion: Fusion): (Table, Seq[Expression]) = {
      val aggregates = node.aggregateExpressions
      val keys = node.groupingExpressions.map(_.toAttribute)
      if (keys.nonEmpty && functions(node).exists(_.isInstanceOf[BloomFilterAggregate]))
        throw Unsupported("a bloom filter for each group is not supported")

      val updates = if (LazyColumns.isGenerated(node)) aggregates.filterNot(merges) else Nil
      val check = CommonSubexpressions.checkUpdates(updates, node.conf)
      val source = check.foldLeft(input(node, fusion))(_.filter(_))
      val inputs = new Inputs(source)
      val reductions = new Reductions(inputs)
      val keyPositions = node.groupingExpressions.map(key => fromInt(inputs.positionOf(key)))

      // Incoming buffers are the last columns, in order. Their attributes do not survive replanning.
      val incoming = source.columns.indices
        .takeRight(aggregates.filter(merges).map(bufferWidth).sum)
        .iterator
        .map(source.column)
      val buffers = aggregates.toVector.map { aggregate =>
        if (merges(aggregate)) {
          val buffer = Vector.fill(bufferWidth(aggregate))(incoming.next())
          AggregateFunctions.merge(aggregate, buffer, reductions)
        } else AggregateFunctions.update(aggregate, reductions)
      }

      val givesResults = aggregates.exists(AggregateFunctions.givesResult)
      val reduced = inputs.table
        .followedBy(
          "aggregate",
          "keys" -> keyPositions,
          "reductions" -> reductions.messages,
          "partial" -> (node.requiredChildDistributionExpressions.isEmpty && !givesResults))
        .named(keys ++ reductions.columns)
      val keyColumns = keys.indices.map(reduced.column)

      if (aggregates.isEmpty) (reduced, node.resultExpressions)
      else if (!givesResults) (reduced, keyColumns ++ buffers.flatten)
      else {
        // Two steps, because Spark evaluates every function, even one in a branch not taken.
        val values = functions(node).lazyZip(buffers).map(AggregateFunctions.evaluate)
        (
          reduced.project(keyColumns ++ values).named(keys ++ node.aggregateAttributes),
          node.resultExpressions)
      }
    }
  }

  private def functions(node: BaseAggregateExec) =
    node.aggregateExpressions.map(_.aggregateFunction)

  private def merges(aggregate: AggregateExpression) =
    aggregate.mode == PartialMerge || aggregate.mode == Final

  private def bufferWidth(aggregate: AggregateExpression) =
    aggregate.aggregateFunction.aggBufferAttributes.length
}
