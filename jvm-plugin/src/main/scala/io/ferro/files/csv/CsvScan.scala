package io.ferro.operators

import org.apache.spark.sql.catalyst.csv.CSVOptions
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat
import org.apache.spark.sql.execution.ferro.{CsvSlot, Shim, SparkCsv}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.types.StringType

import io.ferro.plan.{Fusion, Table}
import io.ferro.runtime.OnDriver
import io.ferro.wire.{Types, Unsupported}
import io.ferro.wire.Message.record

private object CsvScan
    extends Operator[FileSourceScanExec](
      "[CSV](csv.md) in UTF-8, with a separator of one ASCII character. Not `multiLine` or " +
        "compressed files.") {

  private val LinesBySpark = TreeNodeTag[SQLMetric]("ferro.linesBySpark")

  /** Hadoop then skips long lines. */
  private val MaxLineLengthKey = "mapreduce.input.linerecordreader.line.maxlength"

  override def claims(scan: FileSourceScanExec): Boolean =
    scan.relation.fileFormat.getClass == classOf[CSVFileFormat]

  override def driverMetrics(scan: FileSourceScanExec): Map[String, SQLMetric] =
    scan.driverMetrics + ("linesBySpark" -> linesBySpark(scan))

  override def lower(scan: FileSourceScanExec, fusion: Fusion): Table = {
    val csv = SparkCsv(scan)
    refusal(scan, csv.options).foreach(reason => throw Unsupported(reason))
    if (fusion.isTrial) checkFiles(scan)
    val format = new CsvFormat(csv)
    val operator = record(
      "csv",
      "format" -> format.message,
      "columns" -> format.columns,
      "partition_types" -> scan.relation.partitionSchema.map(f => Types.translate(f.dataType)),
      "slot" -> fusion.slot(slot(scan, csv, fusion))
    )
    fusion.table(operator, scan.output)
  }

  private def refusal(scan: FileSourceScanExec, options: CSVOptions): Option[String] = {
    val (schema, corrupt) = (scan.requiredSchema, options.columnNameOfCorruptRecord)
    val corruptField = scan.relation.dataSchema.find(_.name == corrupt)
    if (scan.bucketedScan || scan.optionalBucketSet.isDefined) Some("it reads by bucket")
    else if (scan.output.exists(ParquetScan.isMetadata)) Some("it reads metadata columns")
    else if (ResolveDefaultColumns.hasExistenceDefaultValues(schema))
      Some("a column has a default value")
    else if (schema.exists(!_.nullable)) Some("a column cannot be null")
    else if (options.ignoreCorruptFiles) Some("it ignores corrupt files")
    else if (corruptField.exists(field => field.dataType != StringType || !field.nullable))
      Some("the column for corrupt records is not a plain string")
    else Option.when(schema.map(_.name) == Seq(corrupt))("it reads only the corrupt records")
  }

  /** Hadoop knows a compressed file by its extension. */
  private def checkFiles(scan: FileSourceScanExec): Unit = {
    val conf = scan.session.sessionState.newHadoopConfWithOptions(scan.relation.options)
    if (conf.get(MaxLineLengthKey) != null) throw Unsupported(s"$MaxLineLengthKey is set")
    val paths = Shim.files(scan.selectedPartitions).iterator.map(_.toPath)
    val kinds = paths.filter(_.getName.contains('.')).distinctBy(_.getName.split('.').lastOption)
    kinds.find(Shim.isCompressed(conf, _)).foreach { path =>
      throw Unsupported(s"${path.getName} is compressed")
    }
  }

  private def slot(scan: FileSourceScanExec, csv: SparkCsv, fusion: Fusion) = {
    val tasks = ScanTasks.of(scan, fusion.largeTasks)
    val paths = OnDriver(tasks.map(_.map(_.urlEncodedPath)))
    val files = ParquetScan.slot(scan, tasks, fusion)
    new CsvSlot(files, csv, SparkCsv.pushedFilters(scan), paths, linesBySpark(scan))
  }

  /** It lives on Spark's node, which is all that both the plan's metrics and `lower` see. */
  private def linesBySpark(scan: FileSourceScanExec) = scan.getTagValue(LinesBySpark).getOrElse {
    val metric = SQLMetrics.createMetric(scan.session.sparkContext, "lines parsed by Spark")
    scan.setTagValue(LinesBySpark, metric)
    metric
  }
}
