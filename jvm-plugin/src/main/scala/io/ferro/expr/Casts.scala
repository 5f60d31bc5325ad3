package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.{Types, Unsupported}
import io.ferro.wire.Message.variant

/** Casts that involve no text. [[TextCasts]] has the others. */
object Casts extends Family("Casts") {
  rule[Cast](
    "cast, try_cast",
    "Not between intervals and decimals, nor from integers to binary. " + TextCasts.limits)(cast)

  // It only rewords the error.
  rule[CheckOverflowInTableInsert]()(_.child)

  private def cast(e: Cast): Node = (e.child.dataType, e.dataType) match {
    case (from, to) if from == to => e.child
    case (NullType, to) => let(e.child)(_ => nullOf(to))
    case (from, _) if Shim.isVariant(from) => Dialect.castVariant(e)
    case (_, to) if Shim.isVariant(to) => throw Unsupported("a cast to VARIANT is not supported")
    case (_: StringType, _) | (_, _: StringType) => TextCasts.translate(e)
    case (from, _) if Types.isNested(from) => NestedCasts.translate(e)
    case (_: NumericType | TimestampType, BooleanType) =>
      not(equal(e.child, number(0, e.child.dataType)))
    case (BooleanType | _: NumericType, _: NumericType) => numeric(e)
    case (DateType, BooleanType | _: NumericType) => let(e.child)(_ => nullOf(e.dataType))
    case (TimestampType, _: NumericType) => timestampToNumber(e)
    case (BooleanType, TimestampType) => reinterpret(e.child, TimestampType)
    case (_: NumericType, TimestampType) => numberToTimestamp(e)
    case (DateType, TimestampType | TimestampNTZType) =>
      val zone = ZoneTable.of(e, e.dataType)
      primitive("start_of_day", e.dataType, raiseUnlessTry(e))(e.child, zone)
    case (TimestampType | TimestampNTZType, DateType) =>
      Timestamps.localDate(e.child, ZoneTable.of(e, e.child.dataType))
    case (TimestampType, TimestampNTZType) =>
      primitive("to_local", e.dataType, raiseUnlessTry(e))(e.child, ZoneTable.of(e.zoneId))
    case (TimestampNTZType, TimestampType) =>
      primitive("to_utc", e.dataType, raiseUnlessTry(e))(e.child, ZoneTable.of(e.zoneId))
    case (from, to) if isInteger(from) && Intervals.isInterval(to) =>
      call("multiply", to, raiseUnlessTry(e))(e.child, long(Intervals.unit(to)))
    case (from, to) if Intervals.isInterval(from) && isInteger(to) =>
      convert(quotient(e.child, Intervals.unit(from), "down", LongType), to, raiseUnlessTry(e))
    // An interval that ends in seconds keeps their fraction.
    case (_: DayTimeIntervalType, to @ DayTimeIntervalType(_, DayTimeIntervalType.SECOND)) =>
      reinterpret(e.child, to)
    case (from, to) if Intervals.isInterval(from) && from.getClass == to.getClass =>
      val units = quotient(e.child, Intervals.unit(to), "down", LongType)
      call("multiply", to)(units, long(Intervals.unit(to)))
    case (from, to) => throw Unsupported(s"a cast from ${from.sql} to ${to.sql} is not supported")
  }

  private def isInteger(dataType: DataType): Boolean =
    Seq(ByteType, ShortType, IntegerType, LongType).contains(dataType)

  private def raiseUnlessTry(e: Cast): OnError = OnError.raiseOrNull(e.evalMode != EvalMode.TRY)

  private def onError(e: Cast, legacy: OnError): OnError =
    if (e.evalMode == EvalMode.LEGACY) legacy else raiseUnlessTry(e)

  private def numeric(e: Cast): Node = (e.child.dataType, e.dataType) match {
    case (_, to: DecimalType) => convert(e.child, to, onError(e, OnError.Null))
    // Under ANSI, Spark takes a wide decimal to a narrow integer by way of a double.
    case (from: DecimalType, ByteType | ShortType | IntegerType)
        if from.precision > Decimal.MAX_LONG_DIGITS && e.evalMode != EvalMode.LEGACY =>
      convert(convert(e.child, DoubleType), e.dataType, raiseUnlessTry(e))
    case (_, to) => convert(e.child, to, onError(e, OnError.Wrap))
  }

  private def timestampToNumber(e: Cast): Node = e.dataType match {
    case to: DecimalType =>
      convert(reinterpret(e.child, DecimalType(19, 6)), to, onError(e, OnError.Null))
    case to @ (FloatType | DoubleType) =>
      val micros = convert(e.child, DoubleType)
      convert(call("divide", DoubleType)(double(MICROS_PER_SECOND.toDouble), micros), to)
    case to =>
      convert(
        quotient(e.child, MICROS_PER_SECOND, "floor", LongType),
        to,
        onError(e, Dialect.secondsOverflow))
  }

  private def numberToTimestamp(e: Cast): Node = e.child.dataType match {
    case FloatType | DoubleType =>
      if (e.evalMode == EvalMode.LEGACY) Timestamps.fromFloatSeconds(e.child)
      else convert(Timestamps.floatMicros(e.child), TimestampType, raiseUnlessTry(e))
    // A decimal wraps around and an integer saturates, in every mode.
    case from: DecimalType =>
      val unscaled = reinterpret(e.child, DecimalType(from.precision, 0))
      val shift = BigInt(10).pow((from.scale - 6).abs)
      if (from.scale > 6) {
        val divisor = literal(Decimal(shift), DecimalType(38, 0))
        call(variant("quotient", "down"), TimestampType, OnError.Wrap)(divisor, unscaled)
      } else {
        val low = convert(unscaled, LongType, OnError.Wrap)
        call("multiply", TimestampType, OnError.Wrap)(low, long(shift.toLong))
      }
    case _ =>
      let(convert(e.child, LongType)) { seconds =>
        def bound(value: Long) = literal(value, TimestampType)
        coalesce(
          call("multiply", TimestampType, OnError.Null)(seconds, long(MICROS_PER_SECOND)),
          caseWhen(
            compare("less", seconds, long(0)) -> bound(Long.MinValue),
            compare("greater", seconds, long(0)) -> bound(Long.MaxValue))(nullOf(TimestampType))
        )
      }
  }
}
