package io.ferro.files.iceberg

import java.nio.ByteBuffer
import java.util.Locale

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.hadoop.conf.Configuration
import org.apache.iceberg.{
  FileFormat,
  MetadataColumns,
  PartitionField,
  Schema,
  SchemaParser,
  Table => Iceberg
}
import org.apache.iceberg.TableProperties._
import org.apache.iceberg.encryption.PlaintextEncryptionManager
import org.apache.iceberg.parquet.ParquetSchemaUtil
import org.apache.iceberg.spark.{SparkSchemaUtil, SparkUtil}
import org.apache.iceberg.types.{Type, TypeUtil}
import org.apache.parquet.hadoop.metadata.CompressionCodecName
import org.apache.parquet.schema.MessageTypeParser
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull
import org.apache.spark.sql.connector.write.{DeltaWrite, Write}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.files.Library.field
import io.ferro.files.parquet.ParquetFile
import io.ferro.lower.Table
import io.ferro.wire.{FileTypes, Message, Unsupported}
import io.ferro.wire.Message.{record, variant}

/** The columns, partitions and encoding that Iceberg would give the data files of a write. */
private final class IcebergLayout(write: Write) {
  import IcebergLayout._

  private val table = field[Iceberg](write, "table")

  /** Merge-on-read has its settings in another place. */
  private def setting[T](plain: String, ofChanges: String) =
    if (write.isInstanceOf[DeltaWrite]) field[T](field[AnyRef](write, "context"), ofChanges)
    else field[T](write, plain)

  private val schema = setting[Schema]("writeSchema", "dataSchema")
  private val targetBytes = setting[Long]("targetFileSize", "targetDataFileSize")
  private val spec =
    if (write.isInstanceOf[DeltaWrite]) table.spec
    else table.specs.get(field[Integer](write, "outputSpecId"))
  private val properties =
    table.properties.asScala.toMap ++ field[java.util.Map[String, String]](
      write,
      "writeProperties").asScala
  private val codec =
    properties.getOrElse(PARQUET_COMPRESSION, PARQUET_COMPRESSION_DEFAULT).toLowerCase(Locale.ROOT)

  def target: IcebergWriteTask.Target =
    IcebergWriteTask.Target(
      schema,
      spec.specId,
      targetBytes,
      setting[String]("queryId", "queryId"),
      format)

  def keepsLineage: Boolean = schema.findField(MetadataColumns.ROW_ID.fieldId) != null

  /** Makes the format on an executor. */
  private def format: () => ParquetFile.Format = {
    val (text, json) =
      (ParquetSchemaUtil.convert(schema, "table").toString, SchemaParser.toJson(schema))
    val name = CompressionCodecName.fromConf(codec)
    () =>
      new ParquetFile.Format(
        MessageTypeParser.parseMessageType(text),
        Map("iceberg.schema" -> json),
        name,
        new Configuration(false))
  }

  /** A row of partition values for each run of files, whose parts go to `slot`. Throws `Unsupported`. */
  def lower(input: Table, columns: Seq[Expression], slot: Int): Table = {
    refusal.foreach(reason => throw Unsupported(reason))
    val fields = SparkSchemaUtil.convert(schema).toSeq
    if (!columns.corresponds(fields)((it, to) => fits(it.dataType, to.dataType)))
      throw Unsupported("its columns are not of the table's types")
    val data = columns.lazyZip(fields).map { (column, to) =>
      if (column.nullable && !to.nullable) AssertNotNull(column) else column
    }
    val rows = input.project(data ++ spec.fields.asScala.map(key(data, _)))
    val keys = rows.columns.indices.drop(data.length).map(rows.column)
    val together = if (keys.isEmpty) rows else rows.sort(keys.map(SortOrder(_, Ascending)))
    val stored = fields.map(it => FileTypes.ForWriting.field(it.name, it.dataType, it.nullable))
    together
      .followedBy(
        "write",
        "slot" -> slot,
        "columns" -> stored,
        "file_rows" -> Option.empty[Message],
        "format" -> encoding,
        "summary" -> Option.empty[Message])
      .named(rows.columns.drop(data.length))
  }

  private def refusal: Option[String] = {
    val all = TypeUtil.indexById(schema.asStruct).values.asScala
    val option = properties.keys.find(key =>
      key.contains("parquet.") && !key.startsWith("read.") && !Followed(key))
    if (setting[FileFormat]("format", "dataFileFormat") != FileFormat.PARQUET)
      Some("it writes no Parquet files")
    else if (Try(Class.forName(Footers.ShadedClass)).isFailure)
      Some("Iceberg's jar is not its Spark runtime")
    else if (!table.encryption.isInstanceOf[PlaintextEncryptionManager])
      Some("the table is encrypted")
    else if (option.isDefined) option.map(key => s"the property $key is not supported")
    else all.map(_.`type`).find(it =>
      !IcebergTable.KnownTypes(it.typeId) || it.typeId == Type.TypeID.FIXED)
      .map(it => s"type $it is not supported")
  }

  private def key(data: Seq[Expression], partition: PartitionField): Expression =
    schema.columns.asScala.indexWhere(_.fieldId == partition.sourceId) match {
      case _ if partition.transform.isVoid => Literal(null, IntegerType)
      case -1 => throw Unsupported("it is partitioned by a nested field")
      // Ferro's keys would not tell -0.0 from 0.0.
      case at if Set[DataType](FloatType, DoubleType)(data(at).dataType) =>
        throw Unsupported("it is partitioned by a float")
      case at if partition.transform.isIdentity => data(at)
      case at => PartitionValue(data(at), partition, schema.findType(partition.sourceId))
    }

  private def encoding: Message = {
    def number(key: String, default: Int) = properties.get(key).fold(default.toLong) { text =>
      text.toLongOption.filter(_ > 0).getOrElse(throw Unsupported(
        s"the property $key is no positive number"))
    }
    val compression: Message = codec match {
      case "zstd" => variant("zstd", number(PARQUET_COMPRESSION_LEVEL, DefaultZstdLevel))
      case "gzip" | "snappy" | "uncompressed" if !properties.contains(PARQUET_COMPRESSION_LEVEL) =>
        codec
      case _ => throw Unsupported(s"this compression with $codec is not supported")
    }
    val groupBytes = number(PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT)
    record(
      "parquet",
      "compression" -> compression,
      "timestamps" -> "timestamp_micros",
      "group_bytes" -> groupBytes.min(targetBytes.max(1L)),
      "group_rows" -> Int.MaxValue,
      "page_bytes" -> number(PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT),
      "page_rows" -> number(PARQUET_PAGE_ROW_LIMIT, PARQUET_PAGE_ROW_LIMIT_DEFAULT),
      "dictionary_bytes" -> number(PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT)
    )
  }
}

private object IcebergLayout {
  private val DefaultZstdLevel = 3

  private val Followed = Set(
    PARQUET_COMPRESSION,
    PARQUET_COMPRESSION_LEVEL,
    PARQUET_ROW_GROUP_SIZE_BYTES,
    PARQUET_PAGE_SIZE_BYTES,
    PARQUET_PAGE_ROW_LIMIT,
    PARQUET_DICT_SIZE_BYTES,
    PARQUET_SHRED_VARIANTS,
    PARQUET_VARIANT_BUFFER_SIZE,
    DELETE_PARQUET_COMPRESSION,
    DELETE_PARQUET_COMPRESSION_LEVEL
  )

  /** The same type, with no null inside where the table allows none. */
  private def fits(from: DataType, to: DataType) =
    DataType.equalsStructurally(from, to, ignoreNullability = true) && Cast.canUpCast(from, to)

  /** One of Catalyst's values, as Iceberg holds it. */
  def toIceberg(value: Any): Any = value match {
    case text: UTF8String => text.toString
    case decimal: Decimal => decimal.toJavaBigDecimal
    case bytes: Array[Byte] => ByteBuffer.wrap(bytes)
    case other => other
  }
}

/** A hidden partition's value, which Iceberg's own transform computes. */
private final case class PartitionValue(child: Expression, partition: PartitionField, source: Type)
    extends UnaryExpression
    with CodegenFallback {

  private val result = partition.transform.getResultType(source)
  @transient private lazy val transform =
    partition.transform.bind(source).asInstanceOf[java.util.function.Function[Any, AnyRef]]

  override def dataType: DataType = SparkSchemaUtil.convert(result)
  override def prettyName: String = partition.transform.toString
  override protected def flatArguments: Iterator[Any] = Iterator(child)

  override protected def nullSafeEval(value: Any): Any =
    SparkUtil.internalToSpark(result, transform(IcebergLayout.toIceberg(value)))

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}
