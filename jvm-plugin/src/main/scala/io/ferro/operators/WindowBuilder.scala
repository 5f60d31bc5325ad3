package io.ferro.operators

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.types._

import io.ferro.lower.{Inputs, Table}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.{fromInt, record, variant}

/** Collects the functions of one native window. */
private final class WindowBuilder(
    source: Table,
    partitionBy: Seq[Expression],
    order: Seq[SortOrder],
    steadied: Map[FrameEdge, Attribute] = Map.empty) {
  import WindowBuilder._

  private val inputs = new Inputs(source)
  private val frames = new WindowFrames(order, inputs, steadied)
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
      case NthValue(input, IntegerLiteral(n), ignoreNulls) =>
        column(nth(input, n, ignoreNulls, frames.bounds(frame)))
      case shift: FrameLessOffsetWindowFunction =>
        val default =
          if (shift.default.dataType == NullType) Literal(null, shift.dataType) else shift.default
        shift.offset match {
          case IntegerLiteral(rows) if rows == 0 || !shift.ignoreNulls =>
            column(offset(shift.input, rows, default))
          case IntegerLiteral(rows) =>
            val others = frames.bounds(if (rows > 0) LaterRows else EarlierRows)
            Coalesce(Seq(column(nth(shift.input, rows, ignoreNulls = true, others)), default))
          case _ => throw Unsupported(s"${shift.prettyName} needs a constant offset")
        }
      case aggregate: AggregateExpression if needsWholePartition(aggregate) && !isWhole(frame) =>
        partOfCollection(aggregate, frame)
      case aggregate: AggregateExpression =>
        requireBoundedSum(aggregate.aggregateFunction)
        val reductions = framed.getOrElseUpdate(frames.bounds(frame), new Reductions(inputs))
        val buffer = AggregateFunctions.update(aggregate, reductions)
        AggregateFunctions.evaluate(aggregate.aggregateFunction, buffer)
      case other => throw Unsupported(s"window function ${other.prettyName} is not supported")
    }
  }

  /** The source's columns and then these, which are over the columns of `table`. */
  def appending(columns: Seq[Alias]): Table = table
    .project(source.columns.indices.map(source.column) ++ columns)
    .named(source.columns ++ columns.map(_.toAttribute))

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

  private def offset(input: Expression, rows: Int, default: Expression): Message = record(
    "offset",
    "input" -> inputs.positionOf(input),
    "rows" -> rows,
    "default" -> inputs.positionOf(default))

  private def nth(input: Expression, n: Int, ignoreNulls: Boolean, bounds: (Message, Message)) =
    record(
      "nth",
      "input" -> inputs.positionOf(input),
      "n" -> n,
      "ignore_nulls" -> ignoreNulls,
      "lower" -> bounds._1,
      "upper" -> bounds._2)

  /**
   * A frame's values are a slice of its partition's, which all its rows share. The projection that
   * copies them out takes as few rows at a time as memory asks for.
   */
  private def partOfCollection(aggregate: AggregateExpression, frame: WindowFrame): Expression = {
    val specified = frame.asInstanceOf[SpecifiedWindowFrame]
    def over(function: AggregateFunction, frame: WindowFrame) =
      add(aggregate.copy(aggregateFunction = function), frame)
    def values(child: Expression) = {
      def count(frame: WindowFrame) = Cast(over(Count(child), frame), IntegerType)
      val before = Subtract(count(specified.copy(lower = UnboundedPreceding)), count(frame))
      Slice(over(CollectList(child), WholePartition), Add(before, Literal(1)), count(frame))
    }
    aggregate.aggregateFunction match {
      case list: CollectList => values(list.child)
      // Spark adds one row at a time to such a set, where this would start afresh for each.
      case _: CollectSet if specified.lower == UnboundedPreceding =>
        throw Unsupported("a running collect_set is not supported")
      // `array_distinct` has other ideas of equal floats.
      case set: CollectSet if !Collections.hasFloats(set.child.dataType) =>
        ArrayDistinct(values(set.child))
      case other =>
        throw Unsupported(s"${other.prettyName} supports no frame but the whole partition")
    }
  }
}

private object WindowBuilder {
  val WholePartition: WindowFrame =
    SpecifiedWindowFrame(RowFrame, UnboundedPreceding, UnboundedFollowing)
  val UpToThisRow: WindowFrame = SpecifiedWindowFrame(RowFrame, UnboundedPreceding, CurrentRow)
  val EarlierRows: WindowFrame = SpecifiedWindowFrame(RowFrame, UnboundedPreceding, Literal(-1))
  val LaterRows: WindowFrame = SpecifiedWindowFrame(RowFrame, Literal(1), UnboundedFollowing)

  private def isWhole(frame: WindowFrame) = frame match {
    case specified: SpecifiedWindowFrame => specified.isUnbounded
    case _ => false
  }

  /** The state of these is too large to have one for each row. */
  private def needsWholePartition(aggregate: AggregateExpression) =
    aggregate.aggregateFunction.isInstanceOf[ImperativeAggregate]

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
