package io.ferro.wire

import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.wire.Message.{record, variant}

/** Spark's types and constants as the native library knows them. */
object Types {

  /** Throws [[Unsupported]] for a type that Ferro's columns cannot hold. */
  def translate(dataType: DataType): Message = dataType match {
    case BooleanType | NullType => "boolean"
    case ByteType => "int8"
    case ShortType => "int16"
    case IntegerType | _: YearMonthIntervalType => "int32"
    case LongType | _: DayTimeIntervalType => "int64"
    case FloatType => "float32"
    case DoubleType => "float64"
    case d: DecimalType if d.scale >= 0 =>
      record("decimal", "precision" -> d.precision, "scale" -> d.scale)
    case s: StringType if s.collationId == StringType.collationId => "string"
    case BinaryType => "binary"
    case DateType => "date"
    case TimestampType => "timestamp"
    case TimestampNTZType => "timestamp_ntz"
    case other => throw Unsupported(s"type ${other.catalogString} is not supported")
  }

  /** A value in Catalyst's internal form, as a `Scalar`. */
  def scalar(value: Any, dataType: DataType): Message = (value, dataType) match {
    case (null, _) => "null"
    case (v: Boolean, _) => variant("int", if (v) 1 else 0)
    case (v: Float, _) => variant("float", Message.Real(v.toDouble))
    case (v: Double, _) => variant("float", Message.Real(v))
    case (v: Decimal, d: DecimalType) =>
      variant("int", Message.Integer(v.toJavaBigDecimal.setScale(d.scale).unscaledValue))
    case (v: Number, _) => variant("int", v.longValue)
    case (v: UTF8String, _) => variant("bytes", Message.Bytes(v.getBytes))
    case (v: Array[Byte], _) => variant("bytes", Message.Bytes(v))
    case _ => throw Unsupported(s"a constant of type ${dataType.catalogString} is not supported")
  }
}
