package io.ferro.expr

import java.text.DecimalFormatSymbols

import org.apache.spark.sql.catalyst.expressions.{Cast, EvalMode, Literal, TimeZoneAwareExpression}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.{Types, Unsupported}

/** Casts to and from strings. */
object TextCasts {

  /** For the support page. */
  val limits: String = "Not from strings to intervals, nor from dates to strings if " +
    "`spark.sql.legacy.timeParserPolicy` is `LEGACY`."

  def translate(e: Cast): Node = {
    val value = Translator.node(e.child)
    e.dataType match {
      case to: StringType =>
        Types.translate(to) // Refuses a collation.
        val formatted = format(value, e, plainDecimals = e.evalMode != EvalMode.LEGACY)
        Dialect.constrain(formatted, to, OnError.raiseOrNull(e.evalMode != EvalMode.TRY))
      case TimestampType => parse(Dialect.timestampText(value), e)
      case _ => parse(value, e)
    }
  }

  /** A value that has no time zone, as a string. */
  private[expr] def plain(value: Node, plainDecimals: Boolean): Node =
    format(value, Cast(Literal(null), StringType), plainDecimals)

  /** `value` as a string, in the time zone of `e`. */
  private[expr] def format(
      value: Node,
      e: TimeZoneAwareExpression,
      plainDecimals: Boolean): Node = {
    def formatWith(function: String, more: Node*) =
      primitive(function, StringType)(value +: more: _*)
    value.dataType match {
      case _: StringType => value
      case BinaryType => formatWith("retype")
      case from if Types.isNested(from) => NestedCasts.format(value, e, plainDecimals)
      case NullType => let(value)(_ => nullOf(StringType))
      case BooleanType =>
        let(value)(b =>
          caseWhen(b -> string("true"), not(b) -> string("false"))(nullOf(StringType)))
      case ByteType | ShortType | IntegerType | LongType =>
        formatWith("format_decimal", int(0), boolean(true))
      case from: DecimalType =>
        formatWith("format_decimal", int(from.scale), boolean(plainDecimals))
      case FloatType => formatWith("format_float32", int(ThisJava.digits))
      case DoubleType => formatWith("format_float64", int(ThisJava.digits))
      case DateType =>
        if (SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.LEGACY) {
          throw Unsupported("printing dates in the legacy calendar is not supported")
        }
        formatWith("format_date")
      case TimestampType | TimestampNTZType =>
        formatWith("format_timestamp", ZoneTable.of(e, value.dataType))
      case from @ YearMonthIntervalType(first, last) =>
        interval(formatWith("format_year_month", int(first.toInt), int(last.toInt)), from)
      case from @ DayTimeIntervalType(first, last) =>
        // Spark prints these in the JVM's locale.
        if (DecimalFormatSymbols.getInstance.getZeroDigit != '0' || "i".toUpperCase != "I") {
          throw Unsupported("printing intervals is not supported in the JVM's locale")
        }
        interval(formatWith("format_day_time", int(first.toInt), int(last.toInt)), from)
      case from => throw Unsupported(s"a cast from ${from.sql} to STRING is not supported")
    }
  }

  private def interval(number: Node, dataType: DataType): Node = {
    val fields = dataType.sql.stripPrefix("INTERVAL ")
    primitive("concat", StringType)(string("INTERVAL '"), number, string(s"' $fields"))
  }

  /** `value` as a CHAR or VARCHAR stores it. It fails if more than spaces must be cut. */
  private[expr] def fit(value: Node, length: Int, pads: Boolean, onError: OnError): Node = {
    val fitted = primitive("fit_varchar", StringType, onError)(value, int(length))
    if (pads) primitive("pad_char", StringType)(fitted, int(length)) else fitted
  }

  private def parse(value: Node, e: Cast): Node = {
    val onError = OnError.raiseOrNull(e.evalMode == EvalMode.ANSI)
    def parseWith(function: String, more: Node*) =
      primitive(function, e.dataType, onError)(value +: more: _*)
    e.dataType match {
      case BinaryType => parseWith("retype")
      case BooleanType => parseWith("parse_boolean")
      case to @ (ByteType | ShortType | IntegerType | LongType) =>
        parseWith("parse_integer", int(8 * to.defaultSize), boolean(e.evalMode == EvalMode.LEGACY))
      case to: DecimalType =>
        parseWith("parse_decimal", decimalShape(to): _*)
      case FloatType => parseWith("parse_float32")
      case DoubleType => parseWith("parse_float64")
      case DateType => parseWith("parse_date")
      case TimestampType =>
        parseWith("parse_timestamp", bytes(ZoneDirectory.withRules), ZoneTable.of(e.zoneId))
      case TimestampNTZType => parseWith("parse_timestamp_ntz", bytes(ZoneDirectory.namesOnly))
      case to => throw Unsupported(s"a cast from STRING to ${to.sql} is not supported")
    }
  }
}
