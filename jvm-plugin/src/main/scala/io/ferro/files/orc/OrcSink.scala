package io.ferro.files.orc

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.mapreduce.TaskAttemptContext
import org.apache.orc.OrcConf._
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.datasources.orc.{OrcFileFormat, OrcOptions, OrcUtils}
import org.apache.spark.sql.execution.ferro.files.{FileSink, SinkFile}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{StructField, StructType}

import io.ferro.expr.InHybridCalendar
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.{record, variant}

private object OrcSink extends FileSink {
  private val ZstdLevel = "orc.compression.zstd.level"

  /** The keys that the encoder or the library follows, or that concern only readers. */
  private val Known = ZstdLevel +: Seq(
    COMPRESS,
    BUFFER_SIZE,
    STRIPE_SIZE,
    STRIPE_ROW_COUNT,
    DICTIONARY_KEY_SIZE_THRESHOLD,
    BLOCK_SIZE,
    BLOCK_PADDING,
    MEMORY_POOL,
    IS_SCHEMA_EVOLUTION_CASE_SENSITIVE,
    FORCE_POSITIONAL_EVOLUTION
  ).map(_.getAttribute)

  /** A block's header has 23 bits for its size. */
  private val MostBlockBytes = (1 << 23) - 1

  override def claims(format: FileFormat): Boolean = format.getClass == classOf[OrcFileFormat]

  override def encoded(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf): Seq[Expression] = columns.map(InHybridCalendar.of)

  override def format(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf,
      hadoop: Configuration): Message = {
    for (prefix <- Seq("orc.", "hive.exec.orc.");
      key <- hadoop.getPropsWithPrefix(prefix).keySet.asScala)
      if (!Known.contains(prefix + key))
        throw Unsupported(s"the option $prefix$key is not supported")
    def valid[T](value: => T)(holds: T => Boolean) =
      Try(value).filter(holds).getOrElse(throw Unsupported("an option of ORC is out of range"))
    val compression: Message = new OrcOptions(options, conf).compressionCodec match {
      case "NONE" => "uncompressed"
      case "ZLIB" => "deflate"
      case "SNAPPY" => "snappy"
      case "LZ4" => "lz4_raw"
      case "ZSTD" => variant("zstd", valid(hadoop.getInt(ZstdLevel, 3))(_ <= 22))
      case other => throw Unsupported(s"compression with $other is not supported")
    }
    record(
      "orc",
      "compression" -> compression,
      "block_bytes" -> valid(BUFFER_SIZE.getLong(hadoop))(it => 0 < it && it <= MostBlockBytes),
      "stripe_bytes" -> valid(STRIPE_SIZE.getLong(hadoop))(_ > 0),
      "stripe_rows" -> valid(STRIPE_ROW_COUNT.getLong(hadoop))(_ > 0),
      "dictionary_share" -> Message.Real(
        valid(DICTIONARY_KEY_SIZE_THRESHOLD.getDouble(hadoop))(_ >= 0))
    )
  }

  override def files(
      columns: Seq[Attribute],
      options: Map[String, String],
      task: TaskAttemptContext): String => SinkFile = {
    val schema = StructType(columns.map(it => StructField(it.name, it.dataType, it.nullable)))
    new OrcStripes(_, OrcUtils.orcTypeDescription(schema), task.getConfiguration)
  }
}
