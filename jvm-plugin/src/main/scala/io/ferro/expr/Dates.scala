package io.ferro.expr

import java.util.Locale

import scala.util.{Success, Try}

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_DAY
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.{CalendarInterval, UTF8String}

import io.ferro.expr.Node._
import io.ferro.expr.OnError.Wrap
import io.ferro.wire.Unsupported

/** Where Spark computes with plain `int`s, dates wrap around even under ANSI. */
object Dates extends Family("Dates") {
  rule[InHybridCalendar]()(e => InHybridCalendar.translate(e.child))

  rule[Year]("year")(part("year"))
  rule[Quarter]("quarter")(part("quarter"))
  rule[Month]("month")(part("month"))
  rule[DayOfMonth]("day, dayofmonth")(part("day"))
  rule[DayOfYear]("dayofyear")(part("day_of_year"))
  rule[WeekOfYear]("weekofyear")(part("week"))
  rule[YearOfWeek]("extract, date_part, datepart")(part("year_of_week"))
  rule[LastDay]("last_day")(part("end_of_month"))
  rule[WeekDay]("weekday")(e => daysSince(Monday, e.child))
  rule[DayOfWeek]("dayofweek")(e => call("add", IntegerType)(daysSince(Sunday, e.child), int(1)))
  rule[UnixDate]("unix_date")(e => reinterpret(e.child, IntegerType))
  rule[DateFromUnixDate]("date_from_unix_date")(e => reinterpret(e.child, DateType))
  rule[DateAdd]("date_add, dateadd")(e => call("add", DateType, Wrap)(e.left, e.right))
  rule[DateSub]("date_sub")(e => call("subtract", DateType, Wrap)(e.left, e.right))
  rule[DateDiff]("datediff, date_diff")(e => call("subtract", IntegerType, Wrap)(e.left, e.right))
  rule[AddMonths]("add_months")(e => primitive("add_months", DateType)(e.left, e.right))
  rule[DateAddYMInterval]("date + interval")(e =>
    primitive("add_months", DateType)(e.left, e.right))

  rule[MakeDate]("make_date") { e =>
    val days = primitive("make_date", LongType, OnError.raiseOrNull(e.failOnError))(children(e): _*)
    convert(days, DateType)
  }

  rule[SubtractDates]("date - date") { e =>
    if (e.legacyInterval) unsupportedTypes(e)
    call("multiply", e.dataType)(call("subtract", LongType)(e.left, e.right), long(MICROS_PER_DAY))
  }

  rule[DateAddInterval]() { e =>
    constant(e.interval, "a calendar interval") match {
      case i: CalendarInterval if i.microseconds == 0 =>
        call("add", DateType)(
          primitive("add_months", LongType)(e.start, int(i.months)),
          int(i.days))
      case _ => throw Unsupported("adding a time of day to a date is not supported")
    }
  }

  rule[TruncDate]("trunc", "The unit is a constant") { e =>
    truncationUnit(e.format).flatMap(truncations.get).fold(nullOf(DateType))(_(e.date))
  }

  rule[NextDay]("next_day", "The day is a valid constant") { e =>
    val name = constant(e.dayOfWeek, "the day of next_day").asInstanceOf[UTF8String]
    Try(DateTimeUtils.getDayOfWeekFromString(name)) match {
      case Success(day) => next(day, e.startDate)
      case _ => throw Unsupported(s"next_day of '$name' is not supported")
    }
  }

  // Spark numbers weekdays from the epoch's, a Thursday.
  private final val Sunday = 3
  private[expr] final val Monday = 4

  private def part(name: String)(e: UnaryExpression): Node =
    extract(name, e.child, e.dataType, Wrap)

  private[expr] def extract(name: String, date: Node, dataType: DataType, onError: OnError): Node =
    primitive(name, dataType, onError)(date)

  private[expr] def daysSince(weekday: Int, date: Node): Node =
    call("pmod", IntegerType)(int(7), call("subtract", LongType)(date, int(weekday)))

  private def next(weekday: Int, after: Node): Node = let(after) { date =>
    val wait =
      call("pmod", IntegerType)(int(7), call("subtract", IntegerType, Wrap)(int(weekday - 1), date))
    call("add", DateType, Wrap)(call("add", DateType, Wrap)(date, int(1)), wait)
  }

  /** The unit's name in upper case, without its aliases. Spark's answer for any other is null. */
  private[expr] def truncationUnit(format: Expression): Option[String] =
    Option(constant(format, "the unit of a truncation")).map {
      _.toString.toUpperCase(Locale.ROOT) match {
        case "DD" => "DAY"
        case "MM" | "MON" => "MONTH"
        case "YY" | "YYYY" => "YEAR"
        case other => other
      }
    }

  private[expr] val truncations: Map[String, Node => Node] = Map(
    "WEEK" -> (date => next(Monday, call("subtract", DateType, Wrap)(date, int(7)))),
    "MONTH" -> (extract("start_of_month", _, DateType, Wrap)),
    "QUARTER" -> (extract("start_of_quarter", _, DateType, OnError.Raise)),
    "YEAR" -> (extract("start_of_year", _, DateType, Wrap))
  )
}
