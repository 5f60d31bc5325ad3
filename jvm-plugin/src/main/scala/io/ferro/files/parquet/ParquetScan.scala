package io.ferro.files.parquet

import scala.util.Try

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.execution.{FileSourceScanExec, SQLExecution, SparkPlan}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.parquet._
import org.apache.spark.sql.execution.ferro.files.FileSink
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.conf.Settings
import io.ferro.files.{FileScan, FileSourceTable, HadoopSettings, ScanPredicates, TableSource}
import io.ferro.lower.{Fusion, Operator}
import io.ferro.modules.FerroModule
import io.ferro.runtime.Slot
import io.ferro.wire.{FileTypes, Message, Types, Unsupported}
import io.ferro.wire.Message.{fromInt, record, struct, variant}

/** The scans of Spark's Parquet format, or of one that extends it. */
abstract class ParquetScans(notes: String) extends FileScan[FileSourceScanExec](notes) {

  /** Versions of Spark that lack this setting act as if it were on. */
  private val NullStructs = "spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing"

  /** With any of these, parquet-java reads other rows or other bytes. */
  private val ReaderKeys =
    Seq(
      "parquet.crypto.factory.class",
      "parquet.read.filter",
      "parquet.private.read.filter.predicate")

  /** The wanted columns, by the names and ids that they have in the files. */
  protected def schemaInFiles(scan: FileSourceScanExec): StructType = scan.requiredSchema

  override protected def source(scan: FileSourceScanExec): TableSource = new FileSourceTable(scan)

  override def driverMetrics(scan: FileSourceScanExec): Map[String, SQLMetric] = scan.driverMetrics

  override protected def format(scan: FileSourceScanExec, fusion: Fusion): Message = {
    val hadoop = source(scan).hadoop
    refusal(scan, hadoop).foreach(reason => throw Unsupported(reason))
    val schema = schemaInFiles(scan)
    val byId = scan.conf.parquetFieldIdReadEnabled && ParquetUtils.hasFieldIds(schema)
    val options = new ParquetOptions(scan.relation.options, scan.conf)
    val rebaseModes = Seq(options.datetimeRebaseModeInRead, options.int96RebaseModeInRead)
    val nullStructs = Try(scan.conf.getConfString(NullStructs)).toOption
    ParquetScans.message(schema, new FileTypes(byId, ParquetVariants.fileTypes(scan.conf)), fill)(
      "case_sensitive" -> scan.conf.caseSensitiveAnalysis,
      "requires_ids" -> (byId && !scan.conf.ignoreMissingParquetFieldId),
      "corrected_calendar" -> rebaseModes.forall(_.toString == "CORRECTED"),
      "widens" -> Shim.widensParquetTypes,
      "split_streams" -> Shim.readsSplitStreams,
      "nanos_as_long" -> scan.conf.legacyParquetNanosAsLong,
      "checks_pages" -> hadoop.flag("parquet.page.verify-checksum.enabled", default = false),
      "structs_outlive_fields" -> nullStructs.contains("false"),
      "uses_page_indexes" -> hadoop.flag("parquet.filter.columnindex.enabled", default = true),
      "uses_bloom_filters" -> hadoop.flag("parquet.filter.bloom.enabled", default = true),
      "skips_by_keys" -> (usesStatistics(scan, hadoop) && scan.conf.parquetFilterPushDownDate),
      "filters" -> (if (fusion.isTrial) Seq.empty[Message] else predicates(scan, hadoop))
    )
  }

  protected def usesStatistics(scan: FileSourceScanExec, hadoop: HadoopSettings): Boolean =
    scan.conf.parquetFilterPushDown && hadoop.flag("parquet.filter.stats.enabled", default = true)

  private def predicates(scan: FileSourceScanExec, hadoop: HadoopSettings): Seq[Message] = {
    val conf = scan.conf
    val pushes: DataType => Boolean = {
      case DateType => conf.parquetFilterPushDownDate
      case TimestampType | TimestampNTZType => conf.parquetFilterPushDownTimestamp
      case _: DecimalType => conf.parquetFilterPushDownDecimal
      case _ => true
    }
    if (usesStatistics(scan, hadoop))
      new ScanPredicates(
        source(scan).stored,
        pushes,
        conf.parquetFilterPushDownInFilterThreshold != 0).of(scan.dataFilters)
    else Nil
  }

  /** What a column holds where a file lacks it. */
  protected def fill(field: StructField): Message =
    if (field.name == ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME)
      if (field.dataType == LongType) "row_index"
      else throw Unsupported(s"${field.name} is not a BIGINT")
    else if (!ResolveDefaultColumns.hasExistenceDefaultValues(StructType(Seq(field)))) "null"
    else if (Types.isNested(field.dataType) || DecimalType.isByteArrayDecimalType(field.dataType))
      throw Unsupported(s"a default value of type ${field.dataType.catalogString} is not supported")
    else {
      val value = Try(ResolveDefaultColumns.existenceDefaultValues(StructType(Seq(field))).head)
      variant(
        "default",
        Types.scalar(
          value.getOrElse(throw Unsupported("a default value is not valid")),
          field.dataType))
    }

  private def refusal(scan: FileSourceScanExec, hadoop: HadoopSettings): Option[String] = {
    val (schema, conf) = (scan.requiredSchema, scan.conf)
    val types = Types.parts(schema)
    def isOff(setting: String) = Some(s"$setting is off")
    if (!conf.parquetVectorizedReaderEnabled) isOff(SQLConf.PARQUET_VECTORIZED_READER_ENABLED.key)
    else if (!conf.parquetVectorizedReaderNestedColumnEnabled && schema.exists(f =>
        Types.isNested(f.dataType)))
      isOff(SQLConf.PARQUET_VECTORIZED_READER_NESTED_COLUMN_ENABLED.key)
    else if (!conf.isParquetINT96AsTimestamp && types.contains(TimestampType))
      isOff(SQLConf.PARQUET_INT96_AS_TIMESTAMP.key)
    else if (ReaderKeys.exists(hadoop.get(_).isDefined))
      ReaderKeys.find(hadoop.get(_).isDefined).map(key => s"$key is set")
    else if (conf.isParquetINT96TimestampConversion && types.contains(TimestampType))
      Some("it converts INT96 timestamps between time zones")
    else Option.when(types.contains(NullType))("it reads a column of type void")
  }
}

object ParquetScans {

  /** A `ScanFormat`. `settings` are the other fields of `ParquetScan` in `native/plan/src/scan.rs`. */
  def message(
      schema: StructType,
      types: FileTypes,
      fill: StructField => Message)(settings: (String, Message)*): Message = {
    val columns = schema.map { field =>
      struct(
        "name" -> field.name,
        "id" -> types.idOf(field).map(fromInt),
        "data_type" -> Types.translate(field.dataType),
        "fill" -> fill(field))
    }
    val nested = schema.map(_.dataType).zipWithIndex.collect {
      case (dataType, at) if Types.isNested(dataType) =>
        struct("column" -> at, "file_type" -> types.translate(dataType))
    }
    record(
      "parquet",
      Seq[(String, Message)](
        "columns" -> columns,
        "nested" -> nested,
        "caching" -> caching) ++ settings: _*)
  }

  /** Even without the cache, the scans of one query share what they read. */
  private def caching: Message =
    if (Settings.FileCache(SQLConf.get)) "always"
    else SparkSession.getActiveSession
      .flatMap(it => Option(it.sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)))
      .fold[Message]("never")(id => variant("within_query", id.toLong))
}

private object ParquetScan extends ParquetScans(
      "[Parquet](parquet.md) on any file system, with partitions, buckets and dynamic pruning.") {

  /** Subclasses of the format do not count: they belong to other plugins, and may do anything. */
  override def claims(scan: FileSourceScanExec): Boolean =
    scan.relation.fileFormat.getClass == classOf[ParquetFileFormat]

  override def skippingAsSpark: Option[Operator[FileSourceScanExec]] = Some(SkippingAsSpark)

  /** It skips nothing, and leaves the splits in which Spark would to Spark. */
  private object SkippingAsSpark extends ParquetScans(notes = "") {
    override protected def usesStatistics(scan: FileSourceScanExec, hadoop: HadoopSettings) = false

    override protected def declined(
        scan: FileSourceScanExec,
        tasks: Vector[Vector[PartitionedFile]]): Option[Slot] =
      Option.when(tasks.nonEmpty && scan.conf.parquetFilterPushDown)(new SkippedSplits(scan, tasks))
  }
}

final class ParquetModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(ParquetScan)
  override def sinks: Seq[FileSink] = Seq(ParquetSink)
}
