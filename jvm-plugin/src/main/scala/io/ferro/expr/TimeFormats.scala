package io.ferro.expr

import java.time.ZoneOffset

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_SECOND
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported

object TimeFormats extends Family("Date and time patterns") {
  private val Printing = "The pattern is a constant without `G`, `F`, `O`, `ZZZZ`, `QQQQ` or the " +
    "name of a zone whose offset changes. `spark.sql.legacy.timeParserPolicy` is not `LEGACY`."
  private val Parsing = "The pattern is a constant without `G`, `O`, `ZZZZ`, the name of a zone, " +
    "two kinds of hour or, for `timestamp_ntz`, an offset. `spark.sql.legacy.timeParserPolicy` " +
    "is `CORRECTED`, or `EXCEPTION` where bad text is an error anyway."

  private val AnyMicros = DecimalType(38, 0)

  rule[DateFormatClass]("date_format, to_char, to_varchar", Printing)(e => print(e, e.left))

  rule[FromUnixTime]("from_unixtime", Printing) { e =>
    print(e, call("multiply", TimestampType, OnError.Wrap)(e.sec, long(MICROS_PER_SECOND)))
  }

  rule[GetTimestamp](
    "to_timestamp, to_timestamp_ltz, to_timestamp_ntz, try_to_timestamp, to_date, try_to_date",
    Parsing)(e => instant(e, e.dataType))

  rule[UnixTimestamp]("unix_timestamp", Parsing)(seconds)
  rule[ToUnixTimestamp]("to_unix_timestamp", Parsing)(seconds)

  private def print(e: BinaryExpression with TimeZoneAwareExpression, instant: Node): Node =
    withPattern(e, instant, StringType) { pattern =>
      val steps = bytes(TimePattern.forPrinting(pattern, e.zoneId))
      primitive("print_time", StringType)(instant, steps, ZoneTable.of(e.zoneId))
    }

  private def seconds(e: ToTimestamp): Node =
    quotient(instant(e, TimestampType), MICROS_PER_SECOND, "down", LongType)

  /** Only a string needs the pattern. */
  private def instant(e: ToTimestamp, to: DataType): Node = e.left.dataType match {
    case DateType => primitive("start_of_day", to)(e.left, ZoneTable.of(e.zoneId))
    case TimestampType | TimestampNTZType => reinterpret(e.left, to)
    case _ => withPattern(e, e.left, to)(parse(e, _, to))
  }

  private def parse(e: ToTimestamp, pattern: String, to: DataType): Node = {
    if (!e.failOnError && SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.EXCEPTION) {
      throw Unsupported(s"${e.prettyName} would have to try the legacy parser on bad text")
    }
    val hasZone = to == TimestampType
    val steps = bytes(TimePattern.forParsing(pattern, hasZone))
    val zone = ZoneTable.of(if (hasZone) e.zoneId else ZoneOffset.UTC)
    val parsed =
      primitive("parse_time", AnyMicros, OnError.raiseOrNull(e.failOnError))(e.left, steps, zone)
    // An overflow is an error even without ANSI. With a zone, the whole seconds alone must fit too.
    val earliest = if (hasZone) Long.MinValue - Long.MinValue % MICROS_PER_SECOND else Long.MinValue
    let(parsed) { micros =>
      val tooEarly = compare("less", micros, literal(Decimal(earliest), AnyMicros))
      caseWhen(tooEarly -> raise(to))(reinterpret(micros, to))
    }
  }

  private def withPattern(e: BinaryExpression, value: => Node, to: DataType)(
      use: String => Node): Node =
    Option(constant(e.right, s"the pattern of ${e.prettyName}"))
      .fold(let(value)(_ => nullOf(to)))(pattern => use(pattern.toString))
}
