package io.ferro.operators

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateExpression, Max, Min}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}

import io.ferro.expr.Failures
import io.ferro.lower.{Fusion, InputOrder, Operator, Table}
import io.ferro.wire.Unsupported

/** Window functions, over input that a sort below has put in order. */
private object Windows {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(Window, GroupLimit, SessionWindows)

  private object Window
      extends Operator[WindowExec](
        "Ranking functions, `ntile`, `lag`, `lead`, `nth_value` and the aggregate functions, " +
          "over `ROWS` and `RANGE` frames. Not sums of decimals beyond 28 digits. " +
          "No running `collect_set`; `approx_count_distinct`, `listagg`, `percentile` and `mode` " +
          "only over a whole partition.") {

    override def height(node: WindowExec): Int = 11
    override def inputOrder(node: WindowExec): InputOrder = InputOrder.Needed

    override def lower(node: WindowExec, fusion: Fusion): Table = {
      val source = fusion.input(node.child)
      val (input, steadied) = withSteadyLimits(node, source)
      val window = new WindowBuilder(input, node.partitionSpec, node.orderSpec, steadied)
      val values = mutable.ArrayBuffer.empty[Alias]
      val results = node.windowExpression.toVector.map(_.transformDown {
        case WindowExpression(function, spec) =>
          requireSafeArguments(function)
          values += Alias(window.add(function, spec.frameSpecification), "window")()
          values.last.toAttribute
      })
      val kept = source.columns.indices.map(source.column)
      // Two steps, because Spark evaluates every function, even one in a branch not taken.
      window.appending(values.toSeq).project(kept ++ results)
    }

    /** The analyzer has moved nearly all that is computed into a projection below. */
    private def requireSafeArguments(function: Expression): Unit = {
      val arguments = function match {
        case aggregate: AggregateExpression => aggregate.aggregateFunction.children
        case other => other.children
      }
      arguments.find(Failures.mayFail).foreach { argument =>
        throw Unsupported(s"${argument.sql} may fail in a row that no frame reaches")
      }
    }

    /**
     * A month later than 30 January at noon comes after a month later than the 31st at dawn, and a
     * change of the clocks does the like to days. Without ANSI mode, integers wrap around. The edges of
     * Spark's frames never move back, so this adds a column for the furthest that each such limit has been.
     */
    private def withSteadyLimits(node: WindowExec, source: Table) = {
      val frames = node.windowExpression.flatMap(_.collect { case f: SpecifiedWindowFrame => f })
      def order = node.orderSpec.head
      Seq(true, false).foldLeft((source, Map.empty[FrameEdge, Attribute])) {
        case ((table, steadied), isUpper) =>
          val window = new WindowBuilder(table, node.partitionSpec, node.orderSpec)
          val columns = for {
            edge <- frames.distinct.map(FrameEdge(_, isUpper))
            limit <- WindowFrames.unsteadyLimit(node.orderSpec, edge)
          } yield {
            val upper =
              if (edge.frame.upper == CurrentRow) Some(order.child)
              else steadied.get(edge.copy(isUpper = true))
            val reach = upper.fold(limit)(WindowFrames.justPast(order, _, limit))
            val furthest = if (order.direction == Ascending) Max(reach) else Min(reach)
            val steady = window.add(furthest.toAggregateExpression(), WindowBuilder.UpToThisRow)
            edge -> Alias(If(IsNull(limit), limit, steady), "limit")()
          }
          if (columns.isEmpty) (table, steadied)
          else (
            window.appending(columns.map(_._2)),
            steadied ++ columns.map { case (edge, it) => edge -> it.toAttribute })
      }
    }
  }

  private object GroupLimit extends Operator[WindowGroupLimitExec] {
    override def height(node: WindowGroupLimitExec): Int = 5
    override def inputOrder(node: WindowGroupLimitExec): InputOrder = InputOrder.Needed

    override def lower(node: WindowGroupLimitExec, fusion: Fusion): Table = {
      val window = new WindowBuilder(fusion.input(node.child), node.partitionSpec, node.orderSpec)
      val rank = window.add(node.rankLikeFunction, UnspecifiedFrame)
      window.table.filter(LessThanOrEqual(rank, Literal(node.limit))).keep(node.output.length)
    }
  }
}
