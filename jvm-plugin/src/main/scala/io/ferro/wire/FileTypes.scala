package io.ferro.wire

import scala.util.Try

import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types._

import io.ferro.wire.Message.{fromInt, record, struct, variant}

/**
 * Spark's types as `FileField`s, which spell out nested ones down to their leaves.
 *
 * @param special
 *   the `FileType`s of the types that are not stored as they look
 */
final class FileTypes(withIds: Boolean, special: PartialFunction[DataType, Message]) {

  def field(name: String, dataType: DataType, nullable: Boolean, id: Option[Int] = None): Message =
    struct(
      "name" -> name,
      "id" -> id.map(fromInt),
      "nullable" -> nullable,
      "file_type" -> translate(dataType))

  def idOf(field: StructField): Option[Int] =
    Option.when(withIds && ParquetUtils.hasFieldId(field)) {
      Try(ParquetUtils.getFieldId(field))
        .getOrElse(throw Unsupported("a field id is not an integer"))
    }

  /** Throws [[Unsupported]] for a type that Ferro cannot read from a file or write to one. */
  def translate(dataType: DataType): Message = dataType match {
    case _ if special.isDefinedAt(dataType) => special(dataType)
    case StructType(fields) if fields.nonEmpty =>
      variant("struct", fields.toSeq.map(f => field(f.name, f.dataType, f.nullable, idOf(f))))
    case ArrayType(element, nullable) => variant("array", field("", element, nullable))
    case MapType(key, value, nullable) =>
      variant("map", Seq(field("", key, nullable = false), field("", value, nullable)))
    case _: NumericType | _: StringType | BooleanType | BinaryType | DateType | TimestampType |
        TimestampNTZType | _: YearMonthIntervalType | _: DayTimeIntervalType =>
      variant("leaf", Types.translate(dataType))
    case other => throw Unsupported(s"type ${other.catalogString} is not supported in files")
  }
}

object FileTypes {
  val ForWriting = new FileTypes(
    withIds = false,
    { case it if Shim.isVariant(it) => record("variant", "may_be_shredded" -> false) })
}
