package io.ferro.operators

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.types._

import io.ferro.plan.{Fusion, Inputs, Table}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.{fromInt, record, variant}

/** Window functions, over input that a sort below has put in order. */
private object Windows {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(Window, GroupLimit)

  private object Window
      extends Operator[WindowExec](
        "Ranking functions, `ntile`, `lag` and `lead` without `IGNORE NULLS`, and the aggregate " +
          "functions over `ROWS` and `RANGE` frames, but for sums of decimals beyond 28 digits.") {

    override def height: Int = 5
    override def inputOrder(node: WindowExec): InputOrder = InputOrder.Needed

    override def lower(node: WindowExec, fusion: Fusion): Table = {
      val source = fusion.input(node.child)
      val window = new Builder(source, node.partitionSpec, node.orderSpec)
      val values = mutable.ArrayBuffer.empty[Alias]
      val results = node.windowExpression.toVector.map(_.transformDown {
        case WindowExpression(function, spec) =>
          values += Alias(window.add(function, spec.frameSpecification), "window")()
          values.last.toAttribute
      })
      val kept = source.columns.indices.map(source.column)
      // Two steps, because Spark evaluates every function, even one in a branch not taken.
      window.table
        .project(kept ++ values)
        .named(source.columns ++ values.map(_.toAttribute))
        .project(kept ++ results)
    }
  }

  private object GroupLimit extends Operator[WindowGroupLimitExec] {
    override def height: Int = 5
    override def inputOrder(node: WindowGroupLimitExec): InputOrder = InputOrder.Needed

    override def lower(node: WindowGroupLimitExec, fusion: Fusion): Table = {
      val window = new Builder(fusion.input(node.child), node.partitionSpec, node.orderSpec)
      val rank = window.add(node.rankLikeFunction, UnspecifiedFrame)
      window.table.filter(LessThanOrEqual(rank, Literal(node.limit))).keep(node.output.length)
    }
  }

  /** Collects the functions of one native window. */
  private final class Builder(source: Table, partitionBy: Seq[Expression], order: Seq[SortOrder]) {
    private val inputs = new Inputs(source)
    private val frames = new WindowFrames(order, inputs)
    private val plain = mutable.LinkedHashMap.empty[Message, Attribute]
    private val framed = mutable.LinkedHashMap.empty[(Message, Message), Reductions]

    /** Gives the function's value, over the columns of `table`. */
    def add(function: Expression, frame: WindowFrame): Expression = {
      def column(message: Message) =
        plain.getOrElseUpdate(message, Table.newColumn(function.dataType))

      function match {
        case _: RowNumber => column("row_number")
        case _: Rank => column("rank")
        case _: DenseRank => column("dense_rank")
        case _: PercentRank => column("percent_rank")
        case _: CumeDist => column("cume_dist")
        case NTile(IntegerLiteral(buckets)) => column(variant("ntile", buckets))
        case lead: Lead => column(offset(lead))
        case lag: Lag => column(offset(lag))
        case aggregate: AggregateExpression =>
          requireBoundedSum(aggregate.aggregateFunction)
          val reductions = framed.getOrElseUpdate(frames.bounds(frame), new Reductions(inputs))
          val buffer = AggregateFunctions.update(aggregate, reductions)
          AggregateFunctions.evaluate(aggregate.aggregateFunction, buffer)
        case other => throw Unsupported(s"window function ${other.prettyName} is not supported")
      }
    }

    def table: Table = {
      val aggregates = framed.toSeq.flatMap { case ((lower, upper), reductions) =>
        reductions.messages.map { reduction =>
          record("aggregate", "reduction" -> reduction, "lower" -> lower, "upper" -> upper)
        }
      }
      val partitionKeys = partitionBy.map(key => fromInt(inputs.positionOf(key)))
      val orderKeys = frames.orderKeys
      val input = inputs.table
      input
        .followedBy(
          "window",
          "partition_by" -> partitionKeys,
          "order_by" -> orderKeys,
          "functions" -> (plain.keys.toSeq ++ aggregates))
        .named(input.columns ++ plain.values ++ framed.values.flatMap(_.columns))
    }

    private def offset(function: OffsetWindowFunction): Message = function.offset match {
      case IntegerLiteral(rows) if !function.ignoreNulls =>
        val default =
          if (function.default.dataType == NullType) Literal(null, function.dataType)
          else function.default
        record(
          "offset",
          "input" -> inputs.positionOf(function.input),
          "rows" -> rows,
          "default" -> inputs.positionOf(default))
      case _ =>
        throw Unsupported(s"${function.prettyName} needs a constant offset and no IGNORE NULLS")
    }
  }

  /** In a window, unlike in an aggregate, Spark lets a running sum grow beyond 38 digits. */
  private def requireBoundedSum(function: AggregateFunction): Unit = function match {
    case _: Sum | _: Average =>
      function.children.head.dataType match {
        case decimal: DecimalType if decimal.precision + 10 > DecimalType.MAX_PRECISION =>
          throw Unsupported(s"a window's sum of ${decimal.catalogString} may need over 38 digits")
        case _ =>
      }
    case _: BloomFilterAggregate => throw Unsupported("a bloom filter is not a window function")
    case _ =>
  }
}
