package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Message.variant

/** A year-month interval is a count of months, and a day-time interval one of microseconds. */
object Intervals extends Family("Intervals") {
  private val Factor = "Not for decimals of more than 18 digits"

  rule[MultiplyYMInterval]("interval * number", Factor)(multiply)
  rule[MultiplyDTInterval]()(multiply)
  rule[DivideYMInterval]("interval / number", Factor)(divide)
  rule[DivideDTInterval]()(divide)

  rule[MakeDTInterval]("make_dt_interval")(e =>
    primitive("make_day_time", e.dataType)(children(e): _*))

  rule[MakeYMInterval]("make_ym_interval") { e =>
    primitive("make_year_month", e.dataType)(children(e): _*)
  }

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

  private def factor(e: BinaryExpression): Node = e.right.dataType match {
    case FloatType | DoubleType => convert(e.right, DoubleType)
    case d: DecimalType if d.precision > Decimal.MAX_LONG_DIGITS => unsupportedTypes(e)
    case _ => e.right
  }

  private def multiply(e: BinaryExpression): Node = factor(e) match {
    case x if x.dataType != DoubleType => call("multiply", e.dataType)(e.left, x)
    case x => nearest(call("multiply", DoubleType)(convert(e.left, DoubleType), x), e.dataType)
  }

  /** Unlike a number, an interval is evaluated before its divisor. */
  private def divide(e: BinaryExpression): Node = {
    val number = factor(e)
    val result = let(e.left) { interval =>
      val divisor = caseWhen(isNull(interval) -> nullOf(number.dataType))(number)
      if (number.dataType == DoubleType)
        call("divide", DoubleType)(divisor, convert(interval, DoubleType))
      else call(variant("quotient", "half_up"), e.dataType)(divisor, interval)
    }
    if (number.dataType == DoubleType) nearest(result, e.dataType) else result
  }

  /** Rounds half away from zero, and fails where a cast would saturate. */
  private def nearest(units: Node, interval: DataType): Node = let(units) { x =>
    val even = MathFunctions.math("rint", x)
    val isHalf = equal(call("abs", DoubleType)(call("subtract", DoubleType)(x, even)), double(0.5))
    val half = call("multiply", DoubleType)(MathFunctions.math("signum", x), double(0.5))
    val whole = caseWhen(
      compare("greater_or_equal", x, double(Long.MaxValue.toDouble)) -> raise(DoubleType),
      isHalf -> call("add", DoubleType)(x, half))(even)
    convert(whole, interval)
  }
}
