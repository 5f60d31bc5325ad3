package io.ferro.files.parquet

import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.expr.Dialect
import io.ferro.wire.{Message, Types, Unsupported}
import io.ferro.wire.Message.record

/** Spark asks its reader for a whole variant, or for paths within one as the fields of a struct. */
private object ParquetVariants {

  def fileTypes(conf: SQLConf): PartialFunction[DataType, Message] = {
    case whole if Shim.isVariant(whole) => fileType(conf, None)
    case parts: StructType if parts.exists(_.metadata.contains("__VARIANT_METADATA_KEY")) =>
      if (Types.parts(parts).exists(_.isInstanceOf[MapType]))
        throw Unsupported("the order of a map from a variant depends on how a file shreds it")
      fileType(conf, Some(Dialect.variantParts(parts)))
  }

  private def fileType(conf: SQLConf, parts: Option[Message]): Message = {
    if (conf.isParquetBinaryAsString || !conf.parquetInferTimestampNTZEnabled)
      throw Unsupported("a setting changes the types that a variant's columns are taken for")
    val mayBeShredded = conf.getConfString("spark.sql.variant.allowReadingShredded").toBoolean
    record("variant", "may_be_shredded" -> mayBeShredded, "parts" -> parts)
  }
}
