package io.ferro.files.parquet

import scala.jdk.CollectionConverters._

import org.apache.hadoop.conf.Configuration
import org.apache.parquet.column.ParquetProperties._
import org.apache.parquet.hadoop.ParquetWriter
import org.apache.parquet.hadoop.ParquetOutputFormat._
import org.apache.parquet.hadoop.codec.ZstandardCodec._
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions
import org.apache.spark.sql.internal.SQLConf

import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.{struct, variant}

/** What the settings and options of a write ask of its files. */
object ParquetWriteOptions {
  private val GroupRows = "parquet.block.row.count.limit"

  /** Keys, or their beginnings, that the encoder or the JVM's side of a file follows. */
  private val Followed = Seq(
    BLOCK_SIZE,
    GroupRows,
    PAGE_SIZE,
    PAGE_ROW_COUNT_LIMIT,
    DICTIONARY_PAGE_SIZE,
    ENABLE_DICTIONARY,
    COMPRESSION,
    MAX_PADDING_BYTES,
    COLUMN_INDEX_TRUNCATE_LENGTH,
    STATISTICS_TRUNCATE_LENGTH,
    PAGE_WRITE_CHECKSUM_ENABLED
  )

  /** Those that concern only readers, the committer, or the memory of Spark's writer. */
  private val Irrelevant = Seq(
    "parquet.read.",
    "parquet.filter.",
    "parquet.hadoop.vectored.",
    "parquet.page.verify-checksum.",
    "parquet.summary.",
    "parquet.enable.summary-metadata",
    "parquet.memory."
  )

  /** Values that ask for what Ferro does anyway. */
  private val Defaults = Map(
    WRITER_VERSION -> Set("v1", "PARQUET_1_0"),
    BLOOM_FILTER_ENABLED -> Set("false"))

  private val Layouts =
    Seq(SQLConf.PARQUET_WRITE_LEGACY_FORMAT.key, SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE.key)

  /** The `ParquetFormat` message, or [[Unsupported]]. `hadoop` includes the `options`. */
  def format(options: Map[String, String], conf: SQLConf, hadoop: Configuration): Message = {
    if (conf.writeLegacyParquetFormat) throw Unsupported("it writes the legacy format")
    // From Spark 4.2 on, these would change the file's schema, but not what the encoder writes.
    for (key <- Layouts; value <- options.get(key) ++ Option(hadoop.get(key)))
      if (!value.equalsIgnoreCase(conf.getConfString(key)))
        throw Unsupported(s"$key is not supported as an option of a write")
    for ((suffix, value) <- hadoop.getPropsWithPrefix("parquet.").asScala) {
      val key = "parquet." + suffix
      // After a `#` comes the name of one column.
      val isKnown = (Followed ++ Irrelevant).exists(key.startsWith) && !key.contains('#')
      if (!isKnown && !Defaults.get(key).exists(_(value)))
        throw Unsupported(s"the option $key is not supported")
    }
    def number(key: String, default: Int, least: Long = 1): Long =
      hadoop.getTrimmed(key, default.toString).toLongOption.filter(_ >= least).getOrElse {
        throw Unsupported(s"the option $key is not a number from $least on")
      }
    val compression: Message = new ParquetOptions(options, conf).compressionCodecClassName match {
      case "ZSTD" =>
        val key = PARQUET_COMPRESS_ZSTD_LEVEL
        variant("zstd", number(key, DEFAULT_PARQUET_COMPRESS_ZSTD_LEVEL, Int.MinValue).toInt)
      case "UNCOMPRESSED" => "uncompressed"
      case "SNAPPY" => "snappy"
      case "GZIP" => "gzip"
      case "LZ4_RAW" => "lz4_raw"
      case other => throw Unsupported(s"compression with $other is not supported")
    }
    val dictionaryBytes = number(DICTIONARY_PAGE_SIZE, DEFAULT_DICTIONARY_PAGE_SIZE)
    struct(
      "compression" -> compression,
      "timestamps" -> conf.parquetOutputTimestampType.toString.map(_.toLower),
      "group_bytes" -> number(BLOCK_SIZE, ParquetWriter.DEFAULT_BLOCK_SIZE),
      "group_rows" -> number(GroupRows, Int.MaxValue),
      "page_bytes" -> number(PAGE_SIZE, DEFAULT_PAGE_SIZE),
      "page_rows" -> number(PAGE_ROW_COUNT_LIMIT, DEFAULT_PAGE_ROW_COUNT_LIMIT),
      "dictionary_bytes" -> (if (getEnableDictionary(hadoop)) dictionaryBytes else 0L)
    )
  }
}
