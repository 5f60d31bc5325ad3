package io.ferro.wire

import org.apache.spark.sql.types._

import io.ferro.wire.Message.{struct, variant}

/** Spark's types as `FileField`s, which spell out nested ones down to their leaves. */
object FileTypes {

  /** The most structs, arrays and maps around a value. */
  private val MaxDepth = 32

  /** Throws [[Unsupported]] for a type that Ferro cannot read from a file or write to one. */
  def field(column: StructField): Message = field(column, depth = 0)

  def translate(dataType: DataType): Message = translate(dataType, depth = 0)

  private def field(column: StructField, depth: Int): Message = struct(
    "name" -> column.name,
    "nullable" -> column.nullable,
    "file_type" -> translate(column.dataType, depth))

  private def translate(dataType: DataType, depth: Int): Message = {
    if (depth > MaxDepth) throw Unsupported(s"a type is nested more than $MaxDepth deep")
    def item(of: DataType, nullable: Boolean) = field(StructField("", of, nullable), depth + 1)
    dataType match {
      case StructType(fields) if fields.nonEmpty =>
        variant("struct", fields.toSeq.map(field(_, depth + 1)))
      case ArrayType(element, nullable) => variant("array", item(element, nullable))
      case MapType(key, value, nullable) =>
        variant("map", Seq(item(key, nullable = false), item(value, nullable)))
      case _: NumericType | _: StringType | BooleanType | BinaryType | DateType | TimestampType |
          TimestampNTZType | _: YearMonthIntervalType | _: DayTimeIntervalType =>
        variant("leaf", Types.translate(dataType))
      case other => throw Unsupported(s"type ${other.catalogString} is not supported in files")
    }
  }
}
