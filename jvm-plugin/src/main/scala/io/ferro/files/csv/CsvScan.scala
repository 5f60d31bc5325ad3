package io.ferro.files.csv

import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat
import org.apache.spark.sql.execution.ferro.files.{FileSink, SparkCsv}
import org.apache.spark.sql.execution.ferro.shim.{Shim, SparkInternals}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

import io.ferro.files.{FileScan, LineTable, ScanSlot}
import io.ferro.lower.{Fusion, Operator}
import io.ferro.modules.FerroModule
import io.ferro.runtime.{OnDriver, Slot}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.record

private object CsvScan
    extends FileScan[FileSourceScanExec](
      "[CSV](csv.md) in UTF-8, with a separator of one ASCII character.") {

  private val LinesBySpark = TreeNodeTag[SQLMetric]("ferro.linesBySpark")

  override def claims(scan: FileSourceScanExec): Boolean =
    scan.relation.fileFormat.getClass == classOf[CSVFileFormat]

  override def driverMetrics(scan: FileSourceScanExec): Map[String, SQLMetric] =
    scan.driverMetrics + ("linesBySpark" -> linesBySpark(scan))

  override protected def source(scan: FileSourceScanExec): LineTable = {
    val options = SparkCsv(scan).options
    if (options.multiLine) new MultiLineTable(scan)
    else new LineTable(scan, options.lineSeparatorInRead)
  }

  override protected def format(scan: FileSourceScanExec, fusion: Fusion): Message = {
    val (csv, table) = (SparkCsv(scan), source(scan))
    table.refusal(csv.options.columnNameOfCorruptRecord).foreach(why => throw Unsupported(why))
    // Spark cannot take over within such a file, as it must at a line feed that ends no line.
    if (fusion.isTrial && csv.options.lineSeparator.exists(_ != "\n") && Shim.files(
        scan.selectedPartitions).exists(table.isCompressed))
      throw Unsupported("compressed CSV with another lineSep is not supported")
    val format = new CsvFormat(csv)
    record("csv", "format" -> format.message, "columns" -> format.columns)
  }

  override protected def slot(
      scan: FileSourceScanExec,
      files: ScanSlot,
      tasks: Vector[Vector[PartitionedFile]]): Slot = {
    val paths = OnDriver(tasks.map(_.map(_.urlEncodedPath)))
    new CsvSlot(
      files,
      SparkCsv(scan),
      SparkInternals.pushedFilters(scan),
      paths,
      linesBySpark(scan))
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
  override def sinks: Seq[FileSink] = Seq(CsvSink)
}
