package io.ferro.files.csv

import org.apache.spark.sql.catalyst.csv.CSVOptions
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat
import org.apache.spark.sql.execution.ferro.files.SparkCsv
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.types.StringType

import io.ferro.files.{FileScan, FileSourceTable, ScanSlot, TableSource}
import io.ferro.lower.{Fusion, Operator}
import io.ferro.modules.FerroModule
import io.ferro.runtime.{OnDriver, Slot}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.record

private object CsvScan
    extends FileScan[FileSourceScanExec](
      "[CSV](csv.md) in UTF-8, with a separator of one ASCII character. Not `multiLine` or " +
        "compressed files.") {

  private val LinesBySpark = TreeNodeTag[SQLMetric]("ferro.linesBySpark")

  /** Hadoop then skips long lines. */
  private val MaxLineLengthKey = "mapreduce.input.linerecordreader.line.maxlength"

  override def claims(scan: FileSourceScanExec): Boolean =
    scan.relation.fileFormat.getClass == classOf[CSVFileFormat]

  override def driverMetrics(scan: FileSourceScanExec): Map[String, SQLMetric] =
    scan.driverMetrics + ("linesBySpark" -> linesBySpark(scan))

  override protected def source(scan: FileSourceScanExec): TableSource = new FileSourceTable(scan)

  override protected def format(scan: FileSourceScanExec, fusion: Fusion): Message = {
    val csv = SparkCsv(scan)
    FileSourceTable.refusal(scan).orElse(refusal(scan, csv.options)).foreach(why =>
      throw Unsupported(why))
    if (fusion.isTrial) checkFiles(scan)
    val format = new CsvFormat(csv)
    record("csv", "format" -> format.message, "columns" -> format.columns)
  }

  private def refusal(scan: FileSourceScanExec, options: CSVOptions): Option[String] = {
    val (schema, corrupt) = (scan.requiredSchema, options.columnNameOfCorruptRecord)
    val corruptField = scan.relation.dataSchema.find(_.name == corrupt)
    if (schema.exists(!_.nullable)) Some("a column cannot be null")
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

  override protected def slot(
      scan: FileSourceScanExec,
      files: ScanSlot,
      tasks: Vector[Vector[PartitionedFile]]): Slot = {
    val paths = OnDriver(tasks.map(_.map(_.urlEncodedPath)))
    new CsvSlot(files, SparkCsv(scan), SparkCsv.pushedFilters(scan), paths, linesBySpark(scan))
  }

  /** It lives on Spark's node, which is all that both the plan's metrics and `lower` see. */
  private def linesBySpark(scan: FileSourceScanExec) = scan.getTagValue(LinesBySpark).getOrElse {
    val metric = SQLMetrics.createMetric(scan.session.sparkContext, "lines parsed by Spark")
    scan.setTagValue(LinesBySpark, metric)
    metric
  }
}

final class CsvModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(CsvScan)
}
