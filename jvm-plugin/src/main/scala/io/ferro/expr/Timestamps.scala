package io.ferro.expr

import java.util.Locale

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.CalendarInterval

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported

object Timestamps extends Family("Timestamps") {

  /** Microseconds on a wall clock, which at the ends of time do not fit 64 bits. */
  private val WallClock = DecimalType(20, 0)

  private val fixedUnits = Map(
    "MICROSECOND" -> 1L,
    "MILLISECOND" -> MICROS_PER_MILLIS,
    "SECOND" -> MICROS_PER_SECOND,
    "MINUTE" -> MICROS_PER_MINUTE,
    "HOUR" -> MICROS_PER_HOUR)
  private val daysIn = Map("DAY" -> 1L, "WEEK" -> 7L)
  private val monthsIn = Map("MONTH" -> 1L, "QUARTER" -> 3L, "YEAR" -> 12L)

  rule[Hour]("hour")(clockField(MICROS_PER_HOUR, 24))
  rule[Minute]("minute")(clockField(MICROS_PER_MINUTE, 60))
  rule[Second]("second")(clockField(MICROS_PER_SECOND, 60))
  rule[SecondWithFraction]("extract")(e => reinterpret(clockField(1, 60000000)(e), e.dataType))

  rule[UnixSeconds]("unix_seconds")(e => quotient(e.child, MICROS_PER_SECOND, "floor", LongType))
  rule[UnixMillis]("unix_millis")(e => quotient(e.child, MICROS_PER_MILLIS, "floor", LongType))
  rule[UnixMicros]("unix_micros")(e => reinterpret(e.child, LongType))
  rule[MicrosToTimestamp]("timestamp_micros")(e => reinterpret(e.child, TimestampType))
  rule[MillisToTimestamp]("timestamp_millis")(e =>
    scaled(e.child, MICROS_PER_MILLIS, TimestampType))

  rule[SecondsToTimestamp]("timestamp_seconds", "Not for decimals of more than 6 places") { e =>
    e.child.dataType match {
      case FloatType | DoubleType => fromFloatSeconds(e.child)
      case d: DecimalType if d.scale > 6 => unsupportedTypes(e)
      case _ => reinterpret(convert(e.child, DecimalType(38, 6)), TimestampType)
    }
  }

  rule[FromUTCTimestamp]("from_utc_timestamp", "The zone is a valid constant")(shift("to_local"))
  rule[ToUTCTimestamp]("to_utc_timestamp", "The zone is a valid constant")(shift("to_utc"))

  rule[ConvertTimezone]("convert_timezone", "The zone is a valid constant") { e =>
    (namedZone(e, e.sourceTz), namedZone(e, e.targetTz)) match {
      case (Some(from), Some(to)) =>
        primitive("to_local", e.dataType)(primitive("to_utc", WallClock)(e.sourceTs, from), to)
      case _ => nullOf(e.dataType)
    }
  }

  rule[MakeTimestamp](
    "make_timestamp, make_timestamp_ltz, make_timestamp_ntz, try_make_timestamp, " +
      "try_make_timestamp_ltz, try_make_timestamp_ntz",
    "The zone is a valid constant"
  ) { e =>
    val named = e.timezone.map(namedZone(e, _).getOrElse(nullOf(BinaryType)))
    if (named.isDefined && e.dataType != TimestampType) unsupportedTypes(e)
    val arguments = children(e).take(6) :+ named.getOrElse(ZoneTable.of(e, e.dataType))
    val onError = OnError.raiseOrNull(e.failOnError)
    // An overflow is an error even without ANSI.
    reinterpret(primitive("make_timestamp", DecimalType(38, 0), onError)(arguments: _*), e.dataType)
  }

  rule[TimestampAddInterval]("timestamp + interval", "A calendar interval is a constant") { e =>
    val zone = ZoneTable.of(e, e.start.dataType)
    e.interval.dataType match {
      case _: DayTimeIntervalType =>
        primitive("add_day_time", e.dataType)(e.start, e.interval, zone)
      case _ =>
        constant(e.interval, "a calendar interval") match {
          case i: CalendarInterval =>
            add(e.start, int(i.months), int(i.days), long(i.microseconds), zone)
          case _ => let(e.start)(_ => nullOf(e.dataType))
        }
    }
  }

  rule[TimestampAddYMInterval]() { e =>
    add(e.timestamp, e.interval, int(0), long(0), ZoneTable.of(e, e.timestamp.dataType))
  }

  rule[TimestampAdd]("timestampadd") { e =>
    val zone = ZoneTable.of(e, e.timestamp.dataType)
    // The quantity comes first, and is scaled only if the timestamp is not null.
    let(e.quantity) { quantity =>
      val start = caseWhen(isNull(quantity) -> nullOf(e.dataType))(e.timestamp)
      e.unit.toUpperCase(Locale.ROOT).replace("DAYOFYEAR", "DAY") match {
        case unit if monthsIn.contains(unit) =>
          add(start, scaled(quantity, monthsIn(unit), IntegerType), int(0), long(0), zone)
        case unit if daysIn.contains(unit) =>
          add(start, int(0), scaled(quantity, daysIn(unit), IntegerType), long(0), zone)
        case unit => add(start, int(0), int(0), scaled(quantity, microsIn(unit), LongType), zone)
      }
    }
  }

  rule[SubtractTimestamps]("timestamp - timestamp") { e =>
    if (e.legacyInterval) unsupportedTypes(e)
    val zone = ZoneTable.of(e, e.left.dataType)
    call("subtract", e.dataType)(wallClock(e.left, zone), wallClock(e.right, zone))
  }

  rule[TimestampDiff]("timestampdiff") { e =>
    val zone = ZoneTable.of(e, e.endTimestamp.dataType)
    val (start, end) = (wallClock(e.startTimestamp, zone), wallClock(e.endTimestamp, zone))
    e.unit.toUpperCase(Locale.ROOT) match {
      case unit if monthsIn.contains(unit) =>
        quotient(primitive("months_until", LongType)(start, end), monthsIn(unit), "down", LongType)
      case unit =>
        val micros = daysIn.get(unit).fold(microsIn(unit))(_ * MICROS_PER_DAY)
        quotient(call("subtract", WallClock)(start, end), -micros, "down", LongType)
    }
  }

  rule[MonthsBetween]("months_between") { e =>
    primitive("months_between", DoubleType)(children(e) :+ ZoneTable.of(e.zoneId): _*)
  }

  rule[TruncTimestamp]("date_trunc", "The unit is a constant") { e =>
    val zone = ZoneTable.of(e.zoneId)
    def onClock(micros: Long) =
      primitive("truncate_time", TimestampType)(e.timestamp, long(micros), zone)
    Dates.truncationUnit(e.format).fold(nullOf(TimestampType)) {
      case "DAY" => onClock(MICROS_PER_DAY)
      case unit @ ("HOUR" | "MINUTE") => onClock(fixedUnits(unit))
      case unit if fixedUnits.contains(unit) =>
        val whole = quotient(e.timestamp, fixedUnits(unit), "floor", LongType)
        call("multiply", TimestampType, Dialect.truncationOverflow)(whole, long(fixedUnits(unit)))
      case unit =>
        Dates.truncations.get(unit).fold(nullOf(TimestampType)) { truncate =>
          primitive("start_of_day", TimestampType)(truncate(localDate(e.timestamp, zone)), zone)
        }
    }
  }

  private[expr] def localDate(timestamp: Node, zone: Node): Node =
    quotient(wallClock(timestamp, zone), MICROS_PER_DAY, "floor", DateType)

  private[expr] def floatMicros(seconds: Node): Node =
    call("multiply", DoubleType)(seconds, double(MICROS_PER_SECOND.toDouble))

  /** Saturates, but gives null for NaN and the infinities. */
  private[expr] def fromFloatSeconds(seconds: Node): Node = let(convert(seconds, DoubleType)) { x =>
    val finite = compare("less", call("abs", DoubleType)(x), double(Double.PositiveInfinity))
    caseWhen(finite -> convert(floatMicros(x), TimestampType, OnError.Wrap))(nullOf(TimestampType))
  }

  private def microsIn(unit: String): Long =
    fixedUnits.getOrElse(unit, throw Unsupported(s"the unit $unit is not supported"))

  private def wallClock(timestamp: Node, zone: Node) =
    primitive("to_local", WallClock)(timestamp, zone)
  private def scaled(x: Node, factor: Long, to: DataType) = call("multiply", to)(x, long(factor))

  private def add(start: Node, months: Node, days: Node, micros: Node, zone: Node): Node =
    primitive("add_interval", start.dataType)(start, months, days, micros, zone)

  private def clockField(unit: Long, count: Int)(e: UnaryExpression
    with TimeZoneAwareExpression) = {
    val local = wallClock(e.child, ZoneTable.of(e, e.child.dataType))
    call("pmod", IntegerType)(int(count), quotient(local, unit, "floor", WallClock))
  }

  private def shift(function: String)(e: BinaryExpression): Node =
    namedZone(e, e.right).fold(nullOf(e.dataType))(primitive(function, e.dataType)(e.left, _))

  /** `None` if the name is null. */
  private def namedZone(e: Expression, argument: Expression): Option[Node] =
    Option(constant(argument, s"the zone of ${e.prettyName}")).map { name =>
      val zone = Try(DateTimeUtils.getZoneId(name.toString))
      ZoneTable.of(zone.getOrElse(throw Unsupported(s"'$name' is not a time zone")))
    }
}
