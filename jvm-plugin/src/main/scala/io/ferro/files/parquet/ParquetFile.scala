package io.ferro.files.parquet

import java.nio.{ByteBuffer, ByteOrder}

import scala.jdk.CollectionConverters._

import org.apache.hadoop.conf.Configuration
import org.apache.parquet.bytes.BytesInput
import org.apache.parquet.column.Encoding.{PLAIN, RLE, RLE_DICTIONARY}
import org.apache.parquet.column.ParquetProperties._
import org.apache.parquet.column.page.DictionaryPage
import org.apache.parquet.column.statistics.Statistics
import org.apache.parquet.hadoop.{ParquetFileWriter, ParquetWriter}
import org.apache.parquet.hadoop.ParquetOutputFormat._
import org.apache.parquet.hadoop.api.WriteSupport.WriteContext
import org.apache.parquet.hadoop.metadata.{CompressionCodecName, ParquetMetadata}
import org.apache.parquet.io.{OutputFile, PositionOutputStream}
import org.apache.parquet.io.api.Binary
import org.apache.parquet.schema.{LogicalTypeAnnotation, MessageType, PrimitiveType}
import org.apache.parquet.schema.LogicalTypeAnnotation._
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName._
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.execution.datasources.DataSourceUtils
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport
import org.apache.spark.sql.execution.ferro.files.SinkFile
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}

/**
 * A file whose pages come from native code, in the parts that `write/parts.rs` describes. The
 * library that Spark writes with adds the page headers, the page indexes and the footer.
 */
final class ParquetFile(override val path: String, target: OutputFile, format: ParquetFile.Format)
    extends SinkFile {
  import ParquetFile._

  private val output = new Output(target)
  private val writer = format.writer(output)
  private var column = 0
  private var isInGroup = false
  private var written = 0L

  override def rows: Long = written

  /** Its size so far, unless it is within a row group. */
  def settledBytes: Option[Long] = Option.unless(isInGroup)(writer.getPos)

  /** Once it is closed. */
  def footer: ParquetMetadata = writer.getFooter

  override def add(message: Array[Byte]): Unit = {
    val part = new Part(message)
    part.kind match {
      case Kind.StartGroup =>
        isInGroup = true
        column = 0
        written += part.rows
        writer.startBlock(part.rows.toLong)
      case Kind.StartChunk =>
        writer.startColumn(format.columns(column), part.entries.toLong, format.codec)
      case Kind.Dictionary =>
        writer.writeDictionaryPage(new DictionaryPage(part.body, part.size, part.entries, PLAIN))
      case Kind.EndChunk =>
        writer.endColumn()
        column += 1
      case Kind.EndGroup =>
        writer.endBlock()
        isInGroup = false
      case page => addPage(part, hasIndices = page == Kind.IndexPage)
    }
  }

  private def addPage(page: Part, hasIndices: Boolean): Unit = {
    val leaf = format.columns(column).getPrimitiveType
    val statistics: Statistics[_] = Statistics.createStats(leaf)
    statistics.incrementNumNulls(page.nulls.toLong)
    if (page.nulls < page.entries) {
      format.checkCalendar(leaf, page.least)
      Seq(page.least, page.greatest).foreach(include(statistics, leaf, _))
    }
    val (rows, encoding) = (page.rows.toLong, if (hasIndices) RLE_DICTIONARY else PLAIN)
    writer.writeDataPage(page.entries, page.size, page.body, statistics, rows, RLE, RLE, encoding)
  }

  /** Only a task that has failed stops within a row group. */
  override def close(): Unit = if (isInGroup) output.close() else writer.end(format.metadata)
}

object ParquetFile {

  /** What the files of a task share. */
  class Format(
      schema: MessageType,
      properties: Map[String, String],
      private[ParquetFile] val codec: CompressionCodecName,
      conf: Configuration) {
    private[ParquetFile] val columns = schema.getColumns.asScala.toVector
    private[ParquetFile] val metadata = (properties + ("writer.model.name" -> "ferro")).asJava

    private[ParquetFile] def writer(output: Output): ParquetFileWriter = {
      val writer = new ParquetFileWriter(
        output,
        schema,
        ParquetFileWriter.Mode.CREATE,
        getLongBlockSize(conf),
        conf.getInt(MAX_PADDING_BYTES, ParquetWriter.MAX_PADDING_SIZE_DEFAULT),
        conf.getInt(COLUMN_INDEX_TRUNCATE_LENGTH, DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH),
        conf.getInt(STATISTICS_TRUNCATE_LENGTH, DEFAULT_STATISTICS_TRUNCATE_LENGTH),
        getPageWriteChecksumEnabled(conf)
      )
      writer.start()
      writer
    }

    private[ParquetFile] def checkCalendar(leaf: PrimitiveType, least: Array[Byte]): Unit = ()
  }

  /** `conf` is the one that Spark prepared for its own writer. */
  def sparksFormat(conf: Configuration): Format =
    new SparksFormat(new ParquetWriteSupport().init(conf), conf)

  private final class SparksFormat(spark: WriteContext, conf: Configuration)
      extends Format(
        spark.getSchema,
        spark.getExtraMetaData.asScala.toMap,
        getCompression(conf),
        conf) {
    private def policy(setting: Any) = LegacyBehaviorPolicy.withName(setting.toString)

    private val datetimeMode = policy(SQLConf.get.getConf(SQLConf.PARQUET_REBASE_MODE_IN_WRITE))
    private val int96Mode = policy(SQLConf.get.getConf(SQLConf.PARQUET_INT96_REBASE_MODE_IN_WRITE))
    private val checkDate = DataSourceUtils.createDateRebaseFuncInWrite(datetimeMode, "Parquet")
    private val checkTime =
      DataSourceUtils.createTimestampRebaseFuncInWrite(datetimeMode, "Parquet")
    private val checkInt96 =
      DataSourceUtils.createTimestampRebaseFuncInWrite(int96Mode, "Parquet INT96")

    /** Under the rebase mode `EXCEPTION`, raises Spark's error for an ancient least value. */
    override private[ParquetFile] def checkCalendar(
        leaf: PrimitiveType,
        least: Array[Byte]): Unit = {
      val value = littleEndian(least)
      leaf.getLogicalTypeAnnotation match {
        case _: DateLogicalTypeAnnotation => checkDate(value.getInt)
        case time: TimestampLogicalTypeAnnotation if time.isAdjustedToUTC =>
          val isMillis = time.getUnit == LogicalTypeAnnotation.TimeUnit.MILLIS
          checkTime(if (isMillis) value.getLong.max(Long.MinValue / 1000) * 1000 else value.getLong)
        case _ if leaf.getPrimitiveTypeName == INT96 =>
          checkInt96(DateTimeUtils.fromJulianDay(value.getInt(8), value.getLong(0)))
        case _ =>
      }
    }
  }

  /** Keeps the stream, which Spark 3.5's library closes only at the end of a whole file. */
  private final class Output(file: OutputFile) extends OutputFile {
    private var stream: PositionOutputStream = _

    override def create(blockBytes: Long): PositionOutputStream = {
      stream = file.create(blockBytes)
      stream
    }

    override def createOrOverwrite(blockBytes: Long): PositionOutputStream = create(blockBytes)
    override def supportsBlockSize: Boolean = file.supportsBlockSize
    override def defaultBlockSize: Long = file.defaultBlockSize
    override def getPath: String = file.getPath

    def close(): Unit = stream.close()
  }

  private object Kind extends Enumeration {
    val StartGroup, StartChunk, Dictionary, PlainPage, IndexPage, EndChunk, EndGroup = Value
  }

  private final class Part(bytes: Array[Byte]) {
    private val in = littleEndian(bytes)
    val kind: Kind.Value = Kind(in.getInt)
    val rows, entries, nulls, size = in.getInt
    val least, greatest = new Array[Byte](in.getInt)
    in.get(least).get(greatest)

    /** The library would copy part of an array for its checksum, but not a buffer. */
    def body: BytesInput = BytesInput.from(in.slice())
  }

  private def include(statistics: Statistics[_], leaf: PrimitiveType, plain: Array[Byte]): Unit =
    leaf.getPrimitiveTypeName match {
      case BOOLEAN => statistics.updateStats(plain(0) != 0)
      case INT32 => statistics.updateStats(littleEndian(plain).getInt)
      case INT64 => statistics.updateStats(littleEndian(plain).getLong)
      case FLOAT => statistics.updateStats(littleEndian(plain).getFloat)
      case DOUBLE => statistics.updateStats(littleEndian(plain).getDouble)
      case _ => statistics.updateStats(Binary.fromConstantByteArray(plain))
    }

  private def littleEndian(bytes: Array[Byte]) =
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN)
}
