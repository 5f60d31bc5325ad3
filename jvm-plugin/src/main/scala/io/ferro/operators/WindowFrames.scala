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

/**
 * Translates the frames of a window that is ordered by `order`.
 *
 * @param steadied
 *   the columns that take the place of `WindowFrames.unsteadyLimits`
 */
private final class WindowFrames(
    order: Seq[SortOrder],
    inputs: Inputs,
    steadied: Map[Expression, Attribute]) {

  /** The type of the bounds that are values. A decimal bound has a digit more than its key. */
  private var boundType = Option.empty[DataType]

  def bounds(frame: WindowFrame): (Message, Message) = frame match {
    case SpecifiedWindowFrame(kind, lower, upper) => (bound(kind, lower), bound(kind, upper))
    case _ => throw Unsupported("the window has no frame")
  }

  /** The order keys, in the type of the bounds translated until now. */
  def orderKeys: Seq[Message] = order.map { key =>
    val value = boundType.filter(_ != key.dataType).fold(key.child)(Cast(key.child, _))
    Table.sortKey(key, inputs.positionOf(OrderKey.sortable(value)))
  }

  private def bound(kind: FrameType, end: Expression): Message = (kind, end) match {
    case (_, UnboundedPreceding | UnboundedFollowing) => "unbounded"
    case (RowFrame, CurrentRow) => variant("rows", 0)
    case (RowFrame, IntegerLiteral(rows)) => variant("rows", rows)
    case (RangeFrame, CurrentRow) => "peers"
    case (RangeFrame, offset) if order.length == 1 =>
      val value = WindowFrames.limit(order.head, offset)
      boundType = Some(value.dataType)
      variant("value", inputs.positionOf(steadied.getOrElse(value, value)))
    case _ => throw Unsupported(s"the frame bound ${end.sql} is not supported")
  }
}

private object WindowFrames {

  /** The keys at the ends of a frame that may fall while the row's key rises. */
  def unsteadyLimits(order: Seq[SortOrder], frame: SpecifiedWindowFrame): Seq[Expression] =
    if (frame.frameType != RangeFrame || order.length != 1) Nil
    else frame.valueBoundary.map(limit(order.head, _)).filter(isUnsteady)

  private def isUnsteady(limit: Expression) = limit match {
    case _: TimestampAddYMInterval => true
    case sum: TimestampAddInterval =>
      val clocksChange = sum.dataType == TimestampType && !sum.zoneId.getRules.isFixedOffset
      sum.interval.eval() match {
        case interval: CalendarInterval =>
          interval.months != 0 || (clocksChange && interval.days != 0)
        case micros => clocksChange && micros.asInstanceOf[Long] / MICROS_PER_DAY != 0
      }
    case _ => false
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
      case (ByteType | ShortType | IntegerType | LongType, _) if !SQLConf.get.ansiEnabled =>
        throw Unsupported("without ANSI mode, the bound of a RANGE frame may wrap around")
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
