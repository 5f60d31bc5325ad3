package io.ferro.files.json

import scala.util.Try

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat
import org.apache.spark.sql.execution.ferro.files.FileSink
import org.apache.spark.sql.execution.ferro.shim.SparkJson
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{BinaryType, IntegerType}

import io.ferro.expr.JsonRecords
import io.ferro.files.{FileNames, FileScan, LineTable, SplitConstant}
import io.ferro.lower.{Fusion, Operator, Table}
import io.ferro.modules.FerroModule
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.variant

/** Reads lines, and has the kernels of `from_json` take each apart. */
private object JsonScan
    extends FileScan[FileSourceScanExec]("[JSON lines](json.md) in UTF-8. Not `multiLine`.") {

  /** They bear only on inferring a schema, on writing, or on lines that are odd anyway. */
  private val HarmlessOptions = Set(
    "mode",
    "columnnameofcorruptrecord",
    "timezone",
    "samplingratio",
    "primitivesasstring",
    "prefersdecimal",
    "dropfieldifallnull",
    "infertimestamp",
    "compression",
    "ignorenullfields",
    "allowcomments",
    "allowunquotedfieldnames",
    "allownumericleadingzeros",
    "allownonnumericnumbers",
    "allowbackslashescapinganycharacter",
    "allowunquotedcontrolchars"
  )

  private val Defaults =
    Map("multiline" -> "false", "allowsinglequotes" -> "true", "linesep" -> "\n")

  override def claims(scan: FileSourceScanExec): Boolean =
    scan.relation.fileFormat.getClass == classOf[JsonFileFormat]

  override def height(scan: FileSourceScanExec): Int = 6

  override def driverMetrics(scan: FileSourceScanExec): Map[String, SQLMetric] = scan.driverMetrics

  override protected def source(scan: FileSourceScanExec): LineTable =
    new LineTable(scan, reader(scan).lineSeparator) {
      override val stored: Seq[Attribute] = Seq(Table.newColumn(BinaryType, nullable = false))
      override def constants: Seq[SplitConstant] =
        super.constants :+ FileNames.constant(FileNames.newColumn)
      override def sparkReader: RDD[InternalRow] = sparkLines
    }

  override protected def format(scan: FileSourceScanExec, fusion: Fusion): Message = {
    for ((key, value) <- SparkJson.ownOptions(scan.relation.options))
      if (!HarmlessOptions(key) && !Defaults.get(key).exists(_.equalsIgnoreCase(value)))
        throw Unsupported(s"JSON with the option $key is not supported")
    val json = reader(scan)
    source(scan).refusal(json.corruptColumn).foreach(why => throw Unsupported(why))
    variant(
      "lines",
      json.lineSeparator.fold[Message]("any")(end => variant("byte", end.head.toInt)))
  }

  /** A line that Spark parses may give any number of rows. */
  override protected def parse(scan: FileSourceScanExec, lines: Table): Table = {
    val constants = lines.columns.tail.init
    val parsed =
      lines.project(constants :+ JsonRecords(lines.columns.head, lines.columns.last, reader(scan)))
    val records = parsed.columns.last
    val number = Table.newColumn(IntegerType, nullable = false)
    val copies = parsed
      .project(parsed.columns :+ Size(records, legacySizeOfNull = false))
      .followedBy("repeat")
      .named(parsed.columns :+ number)
    val record = GetArrayItem(records, number, failOnError = false)
    copies.project(scan.requiredSchema.indices.map(GetStructField(record, _)) ++ constants).named(
      scan.output)
  }

  private def reader(scan: FileSourceScanExec) =
    Try(SparkJson(scan)).getOrElse(throw Unsupported("an option of JSON is not valid"))
}

final class JsonModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(JsonScan)
  override def sinks: Seq[FileSink] = Seq(JsonSink)
}
