package io.ferro.operators

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.util.{METADATA_COL_ATTR_KEY, ResolveDefaultColumns}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.parquet._
import org.apache.spark.sql.execution.ferro.{Shim, SparkInternals}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{DataType, NullType, StructType, TimestampType}
import org.apache.spark.util.SerializableConfiguration

import io.ferro.Settings
import io.ferro.plan.{Fusion, Table}
import io.ferro.runtime.{OnDriver, ParameterRDD, ScanSlot, SparkReader}
import io.ferro.wire.{FileTypes, Message, Types, Unsupported}
import io.ferro.wire.Message.{record, struct}

private object ParquetScan
    extends Operator[FileSourceScanExec](
      "Parquet on any file system, with Hive partitions and dynamic pruning. Not bucketed " +
        "scans, metadata columns, field ids, default values or `input_file_name`.") {

  /** Versions of Spark that lack this setting act as if it were on. */
  private val NullStructs = "spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing"

  override def driverMetrics(scan: FileSourceScanExec): Map[String, SQLMetric] = scan.driverMetrics

  override def lower(scan: FileSourceScanExec, fusion: Fusion): Table = {
    refusal(scan).foreach(reason => throw Unsupported(reason))
    val columns = scan.requiredSchema.map { field =>
      struct("name" -> field.name, "data_type" -> Types.translate(field.dataType))
    }
    val nested = scan.requiredSchema.map(_.dataType).zipWithIndex.collect {
      case (dataType, at) if Types.isNested(dataType) =>
        struct("column" -> at, "file_type" -> FileTypes.translate(dataType))
    }
    val partitionTypes = scan.relation.partitionSchema.map(f => Types.translate(f.dataType))
    val options = new ParquetOptions(scan.relation.options, scan.conf)
    val rebaseModes = Seq(options.datetimeRebaseModeInRead, options.int96RebaseModeInRead)
    val nullStructs = Try(scan.conf.getConfString(NullStructs)).toOption
    val operator = record(
      "parquet",
      "slot" -> fusion.slot(slot(scan, ScanTasks.of(scan, fusion.largeTasks), fusion)),
      "columns" -> columns,
      "nested" -> nested,
      "partition_types" -> partitionTypes,
      "case_sensitive" -> scan.conf.caseSensitiveAnalysis,
      "corrected_calendar" -> rebaseModes.forall(_.toString == "CORRECTED"),
      "widens" -> Shim.widensParquetTypes,
      "structs_outlive_fields" -> nullStructs.contains("false"),
      "filters" -> (if (fusion.isTrial) Seq.empty[Message] else ScanPredicates.of(scan))
    )
    fusion.table(operator, scan.output)
  }

  private def refusal(scan: FileSourceScanExec): Option[String] = {
    val (relation, schema, conf) = (scan.relation, scan.requiredSchema, scan.conf)
    val types = Types.parts(schema)
    if (relation.fileFormat.getClass != classOf[ParquetFileFormat])
      Some(s"format ${relation.fileFormat} is not supported")
    else if (scan.bucketedScan || scan.optionalBucketSet.isDefined) Some("it reads by bucket")
    else if (scan.output.exists(isMetadata)) Some("it reads metadata columns")
    else if (conf.parquetFieldIdReadEnabled && ParquetUtils.hasFieldIds(schema))
      Some("it matches columns by field id")
    else if (ResolveDefaultColumns.hasExistenceDefaultValues(schema))
      Some("a column has a default value")
    else if (conf.isParquetINT96TimestampConversion && types.contains(TimestampType))
      Some("it converts INT96 timestamps between time zones")
    else if (types.exists(isVariantStruct)) Some("it reads parts of a variant")
    else Option.when(types.contains(NullType))("it reads a column of type void")
  }

  /** Spark asks its reader for paths within a variant as if they were the fields of a struct. */
  private def isVariantStruct(dataType: DataType) = dataType match {
    case StructType(fields) => fields.exists(_.metadata.contains("__VARIANT_METADATA_KEY"))
    case _ => false
  }

  private def isLocal(scheme: String) = scheme == null || scheme == "file"

  def isMetadata(column: Attribute): Boolean =
    column.metadata.contains(METADATA_COL_ATTR_KEY) ||
      column.name == ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME

  def slot(
      scan: FileSourceScanExec,
      tasks: Vector[Vector[PartitionedFile]],
      fusion: Fusion): ScanSlot = {
    val partitionSchema = scan.relation.partitionSchema
    val parameters = tasks.map(files => Message.fromSeq(files.map(split(_, partitionSchema))))
    val reader = OnDriver {
      val rdd = SparkInternals.inputRDD(scan)
      new SparkReader(rdd, tasks, Table.types(scan.output))
    }
    val hadoopConf = Option.when(tasks.exists(_.exists(file => !isLocal(file.pathUri.getScheme)))) {
      val conf = scan.session.sessionState.newHadoopConfWithOptions(scan.relation.options)
      fusion.spark.broadcast(new SerializableConfiguration(conf))
    }
    new ScanSlot(
      new ParameterRDD(fusion.spark, parameters),
      hadoopConf,
      reader,
      Settings.Strict(scan.conf))
  }

  private def split(file: PartitionedFile, partitionSchema: StructType): Message = {
    val uri = file.pathUri
    val values = partitionSchema.zipWithIndex.map { case (field, i) =>
      Types.scalar(file.partitionValues.get(i, field.dataType), field.dataType)
    }
    struct(
      "path" -> (if (isLocal(uri.getScheme)) uri.getPath else uri.toString),
      "start" -> file.start,
      "length" -> file.length,
      "partition_values" -> values
    )
  }
}
