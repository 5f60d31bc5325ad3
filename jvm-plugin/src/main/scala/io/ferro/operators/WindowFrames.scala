package io.ferro.operators

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.trees.{CurrentOrigin, Origin}
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_DAY
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.CalendarInterval

import io.ferro.expr.OrderKey
import io.ferro.lower.{Inputs, Table}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.variant

private final case class FrameEdge(frame: SpecifiedWindowFrame, isUpper: Boolean) {
  def bound: Expression = if (isUpper) frame.upper else frame.lower
}

/**
 * Translates the frames of a window that is ordered by `order`.
 *
 * @param steadied
 *   the columns that take the place of each `WindowFrames.unsteadyLimit`
 */
private final class WindowFrames(
    order: Seq[SortOrder],
    inputs: Inputs,
    steadied: Map[FrameEdge, Attribute]) {

  /** The type of the bounds that are values. A decimal bound has a digit more than its key. */
  private var boundType = Option.empty[DataType]

  def bounds(frame: WindowFrame): (Message, Message) = frame match {
    case frame: SpecifiedWindowFrame =>
      (bound(FrameEdge(frame, isUpper = false)), bound(FrameEdge(frame, isUpper = true)))
    case _ => throw Unsupported("the window has no frame")
  }

  /** The order keys, in the type of the bounds translated until now. */
  def orderKeys: Seq[Message] = order.map { key =>
    val value = boundType.filter(_ != key.dataType).fold(key.child)(Cast(key.child, _))
    Table.sortKey(key, inputs.positionOf(OrderKey.sortable(value)))
  }

  private def bound(edge: FrameEdge): Message = (edge.frame.frameType, edge.bound) match {
    case (_, UnboundedPreceding | UnboundedFollowing) => "unbounded"
    case (RowFrame, CurrentRow) => variant("rows", 0)
    case (RowFrame, IntegerLiteral(rows)) => variant("rows", rows)
    case (RangeFrame, CurrentRow) => "peers"
    case (RangeFrame, offset) if order.length == 1 =>
      val value = WindowFrames.limit(order.head, offset)
      boundType = Some(value.dataType)
      variant("value", inputs.positionOf(steadied.getOrElse(edge, value)))
    case _ => throw Unsupported(s"the frame bound ${edge.bound.sql} is not supported")
  }
}

private object WindowFrames {

  /** The key at an edge, if that may fall while the row's key rises. */
  def unsteadyLimit(order: Seq[SortOrder], edge: FrameEdge): Option[Expression] = {
    val isValue =
      edge.frame.frameType == RangeFrame && !edge.bound.isInstanceOf[SpecialFrameBoundary]
    Option.when(isValue && order.length == 1)(limit(order.head, edge.bound)).filter(isUnsteady)
  }

  /** A lower limit that has wrapped around drops only the rows that the `upper` one has let in. */
  def justPast(order: SortOrder, upper: Expression, lower: Expression): Expression =
    if (!wraps(lower)) lower
    else {
      val one = constant(Cast(Literal(1), lower.dataType))
      if (order.direction == Ascending) If(GreaterThan(lower, upper), Add(upper, one), lower)
      else If(LessThan(lower, upper), Subtract(upper, one), lower)
    }

  private def wraps(limit: Expression) =
    !SQLConf.get.ansiEnabled && Seq(ByteType, ShortType, IntegerType, LongType).contains(
      limit.dataType)

  private def isUnsteady(limit: Expression) = limit match {
    case _: TimestampAddYMInterval => true
    case sum: TimestampAddInterval =>
      val clocksChange = sum.dataType == TimestampType && !sum.zoneId.getRules.isFixedOffset
      sum.interval.eval() match {
        case interval: CalendarInterval =>
          interval.months != 0 || (clocksChange && interval.days != 0)
        case micros => clocksChange && micros.asInstanceOf[Long] / MICROS_PER_DAY != 0
      }
    case _ => wraps(limit)
  }

  /** The key at one end of a row's frame. */
  private def limit(order: SortOrder, offset: Expression): Expression = {
    val signed = if (order.direction == Descending) UnaryMinus(offset) else offset
    // Spark builds this sum in the task, so its errors quote no part of the query.
    CurrentOrigin.withOrigin(Origin())(shifted(order.child, constant(signed)))
  }

  /** `key + offset`, by the expression that Spark's window uses, so that it fails as that does. */
  private def shifted(key: Expression, offset: Expression): Expression = {
    val zone = Some(SQLConf.get.sessionLocalTimeZone)
    (key.dataType, offset.dataType) match {
      case (DateType, IntegerType) => DateAdd(key, offset)
      case (DateType, _: YearMonthIntervalType) => DateAddYMInterval(key, offset)
      case (DateType, DayTimeIntervalType(DayTimeIntervalType.DAY, DayTimeIntervalType.DAY)) =>
        DateAdd(key, constant(ExtractANSIIntervalDays(offset)))
      case (TimestampType | TimestampNTZType, _: YearMonthIntervalType) =>
        TimestampAddYMInterval(key, offset, zone)
      case (TimestampType | TimestampNTZType, CalendarIntervalType | _: DayTimeIntervalType) =>
        TimestampAddInterval(key, offset, zone)
      case (decimal: DecimalType, _) if decimal.precision == DecimalType.MAX_PRECISION =>
        throw Unsupported("the bound of a RANGE frame may need over 38 digits")
      case (keyType, offsetType) if keyType == offsetType => Add(key, offset)
      case (keyType, offsetType) =>
        throw Unsupported(s"a RANGE of ${offsetType.sql} over ${keyType.sql} is not supported")
    }
  }

  private def constant(expression: Expression) =
    Try(Literal(expression.eval(), expression.dataType))
      .getOrElse(throw Unsupported(s"the frame offset ${expression.sql} cannot be computed"))
}
