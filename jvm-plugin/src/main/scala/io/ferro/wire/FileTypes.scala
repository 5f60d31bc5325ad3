package io.ferro.wire

import scala.util.Try

import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils
import org.apache.spark.sql.types._

import io.ferro.wire.Message.{fromInt, struct, variant}

/** Spark's types as `FileField`s, which spell out nested ones down to their leaves. */
object FileTypes {

  def field(
      name: String,
      dataType: DataType,
      nullable: Boolean,
      id: Option[Int] = None,
      withIds: Boolean = false): Message =
    struct(
      "name" -> name,
      "id" -> id.map(fromInt),
      "nullable" -> nullable,
      "file_type" -> translate(dataType, withIds))

  def idOf(field: StructField): Option[Int] = Option.when(ParquetUtils.hasFieldId(field)) {
    Try(ParquetUtils.getFieldId(field)).getOrElse(throw Unsupported("a field id is not an integer"))
  }

  /** Throws [[Unsupported]] for a type that Ferro cannot read from a file or write to one. */
  def translate(dataType: DataType, withIds: Boolean): Message = dataType match {
    case StructType(fields) if fields.nonEmpty =>
      variant(
        "struct",
        fields.toSeq.map(f =>
          field(f.name, f.dataType, f.nullable, if (withIds) idOf(f) else None, withIds)))
    case ArrayType(element, nullable) =>
      variant("array", field("", element, nullable, None, withIds))
    case MapType(key, value, nullable) =>
      variant(
        "map",
        Seq(
          field("", key, nullable = false, None, withIds),
          field("", value, nullable, None, withIds)))
    case _: NumericType | _: StringType | BooleanType | BinaryType | DateType | TimestampType |
        TimestampNTZType | _: YearMonthIntervalType | _: DayTimeIntervalType =>
      variant("leaf", Types.translate(dataType))
    case other => throw Unsupported(s"type ${other.catalogString} is not supported in files")
  }
}
