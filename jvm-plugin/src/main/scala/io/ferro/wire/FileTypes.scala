package io.ferro.wire

import org.apache.spark.sql.types._

import io.ferro.wire.Message.{struct, variant}

/** Spark's types as `FileField`s, which spell out nested ones down to their leaves. */
object FileTypes {

  def field(name: String, dataType: DataType, nullable: Boolean): Message =
    struct("name" -> name, "nullable" -> nullable, "file_type" -> translate(dataType))

  /** Throws [[Unsupported]] for a type that Ferro cannot read from a file or write to one. */
  def translate(dataType: DataType): Message = dataType match {
    case StructType(fields) if fields.nonEmpty =>
      variant("struct", fields.toSeq.map(f => field(f.name, f.dataType, f.nullable)))
    case ArrayType(element, nullable) => variant("array", field("", element, nullable))
    case MapType(key, value, nullable) =>
      variant("map", Seq(field("", key, nullable = false), field("", value, nullable)))
    case _: NumericType | _: StringType | BooleanType | BinaryType | DateType | TimestampType |
        TimestampNTZType | _: YearMonthIntervalType | _: DayTimeIntervalType =>
      variant("leaf", Types.translate(dataType))
    case other => throw Unsupported(s"type ${other.catalogString} is not supported in files")
  }
}
