package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Message.variant

/** A year-month interval is a count of months, and a day-time interval one of microseconds. */
object Intervals extends Family("Intervals") {
  private val ByInteger = "The number is an integer"

  rule[MultiplyYMInterval]("interval * number", ByInteger)(multiply)
  rule[MultiplyDTInterval]()(multiply)
  rule[DivideYMInterval]("interval / number", ByInteger)(divide)
  rule[DivideDTInterval]()(divide)

  rule[ExtractANSIIntervalYears]("extract")(e => quotient(e.child, 12, "down", e.dataType))
  rule[ExtractANSIIntervalMonths]()(field(1, 12))
  rule[ExtractANSIIntervalDays]()(e => quotient(e.child, MICROS_PER_DAY, "down", e.dataType))
  rule[ExtractANSIIntervalHours]()(field(MICROS_PER_HOUR, 24))
  rule[ExtractANSIIntervalMinutes]()(field(MICROS_PER_MINUTE, 60))
  rule[ExtractANSIIntervalSeconds]()(field(1, MICROS_PER_MINUTE))

  private[expr] def isInterval(dataType: DataType): Boolean =
    dataType.isInstanceOf[YearMonthIntervalType] || dataType.isInstanceOf[DayTimeIntervalType]

  /** The months or microseconds in an interval type's last field. */
  private[expr] def unit(interval: DataType): Long = interval match {
    case YearMonthIntervalType(_, YearMonthIntervalType.YEAR) => 12
    case DayTimeIntervalType(_, DayTimeIntervalType.DAY) => MICROS_PER_DAY
    case DayTimeIntervalType(_, DayTimeIntervalType.HOUR) => MICROS_PER_HOUR
    case DayTimeIntervalType(_, DayTimeIntervalType.MINUTE) => MICROS_PER_MINUTE
    case DayTimeIntervalType(_, _) => MICROS_PER_SECOND
    case _ => 1
  }

  private def field(unit: Long, count: Long)(e: UnaryExpression): Node = {
    val units = quotient(e.child, unit, "down", LongType)
    reinterpret(call("remainder", LongType)(long(count), units), e.dataType)
  }

  private def integer(e: BinaryExpression): Node = e.right.dataType match {
    case ByteType | ShortType | IntegerType | LongType => e.right
    case _ => unsupportedTypes(e)
  }

  private def multiply(e: BinaryExpression): Node = call("multiply", e.dataType)(e.left, integer(e))

  /** Unlike a number, an interval is evaluated before its divisor. */
  private def divide(e: BinaryExpression): Node = let(e.left) { interval =>
    val divisor = caseWhen(isNull(interval) -> nullOf(e.right.dataType))(integer(e))
    call(variant("quotient", "half_up"), e.dataType)(divisor, interval)
  }
}
