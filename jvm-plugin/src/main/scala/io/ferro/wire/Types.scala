package io.ferro.wire

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, InterpretedUnsafeProjection}
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.wire.Message.{record, variant}

/** Spark's types and constants as the native library knows them. */
object Types {

  /** Levels of structs, arrays and maps: `kMaxNesting` in `kernels/expr/nested/order_key.cuh`. */
  val MaxNesting = 16

  /** The largest nested constant. It travels with the plan to every task. */
  private val MaxConstantBytes = 16 << 20

  /** Natively, such a value is binary: the bytes that it has in an `UnsafeRow`. */
  def isNested(dataType: DataType): Boolean = dataType match {
    case _: StructType | _: ArrayType | _: MapType => true
    case _ => Shim.isVariant(dataType)
  }

  def hasVariant(dataType: DataType): Boolean = parts(dataType).exists(Shim.isVariant)

  def children(dataType: DataType): Seq[DataType] = dataType match {
    case struct: StructType => struct.map(_.dataType)
    case ArrayType(element, _) => Seq(element)
    case MapType(key, value, _) => Seq(key, value)
    case _ => Nil
  }

  /** A type and all within it. */
  def parts(dataType: DataType): Seq[DataType] = dataType +: children(dataType).flatMap(parts)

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
    case s: StringType if Shim.hasDefaultCollation(s) => "string"
    case BinaryType => "binary"
    case DateType => "date"
    case TimestampType => "timestamp"
    case TimestampNTZType => "timestamp_ntz"
    case nested if isNested(nested) => checkParts(nested, MaxNesting); "binary"
    case other => throw Unsupported(s"type ${other.catalogString} is not supported")
  }

  private def checkParts(dataType: DataType, levels: Int): Unit =
    if (!isNested(dataType)) translate(dataType)
    else if (levels == 0) throw Unsupported(s"a type is nested more than $MaxNesting deep")
    else children(dataType).foreach(checkParts(_, levels - 1))

  def nestedBytes(value: Any, dataType: DataType): Array[Byte] = {
    val column = BoundReference(0, dataType, nullable = false)
    new InterpretedUnsafeProjection(Array(column))(InternalRow(value)).getBinary(0)
  }

  def nestedValue(bytes: Array[Byte], dataType: DataType): Any = {
    val row = new UnsafeRowWriter(1, bytes.length)
    row.write(0, bytes)
    row.getRow.get(0, dataType)
  }

  /** A value in Catalyst's internal form, as a `Scalar`. */
  def scalar(value: Any, dataType: DataType): Message = (value, dataType) match {
    case (null, _) => "null"
    case _ if isNested(dataType) =>
      val bytes = nestedBytes(value, dataType)
      if (bytes.length <= MaxConstantBytes) scalar(bytes, BinaryType)
      else throw Unsupported(s"a constant has more than ${MaxConstantBytes >> 20} MiB")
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
