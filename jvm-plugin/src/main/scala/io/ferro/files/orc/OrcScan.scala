package io.ferro.files.orc

import org.apache.orc.OrcConf
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat
import org.apache.spark.sql.execution.ferro.files.FileSink
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types._

import io.ferro.files.{FileScan, FileSourceTable, ScanPredicates, TableSource}
import io.ferro.lower.{Fusion, Operator}
import io.ferro.modules.FerroModule
import io.ferro.wire.{FileTypes, Message, Unsupported}
import io.ferro.wire.Message.{fromInt, record, variant}

private object OrcScan extends FileScan[FileSourceScanExec](
      "[ORC](orc.md) on any file system, with partitions, buckets and dynamic pruning.") {

  /** With any of these, Java's reader gives other rows or other columns. */
  private val ReaderKeys = Seq(
    OrcConf.FORCE_POSITIONAL_EVOLUTION,
    OrcConf.FORCE_POSITIONAL_EVOLUTION_LEVEL,
    OrcConf.TOLERATE_MISSING_SCHEMA,
    OrcConf.MAX_FILE_LENGTH,
    OrcConf.KRYO_SARG,
    OrcConf.ALLOW_PLUGIN_FILTER
  ).flatMap(key => key.getAttribute +: Option(key.getHiveConfName).toSeq)

  private val types = new FileTypes(withIds = false, PartialFunction.empty)

  override def claims(scan: FileSourceScanExec): Boolean =
    scan.relation.fileFormat.getClass == classOf[OrcFileFormat]

  override protected def source(scan: FileSourceScanExec): TableSource = new FileSourceTable(scan)

  override def driverMetrics(scan: FileSourceScanExec): Map[String, SQLMetric] = scan.driverMetrics

  override protected def format(scan: FileSourceScanExec, fusion: Fusion): Message = {
    val (hadoop, wanted, all) = (source(scan).hadoop, scan.requiredSchema, scan.relation.dataSchema)
    ReaderKeys.find(hadoop.get(_).isDefined).foreach(key => throw Unsupported(s"$key is set"))
    if (ResolveDefaultColumns.hasExistenceDefaultValues(wanted))
      throw Unsupported("a column has a default value")
    val pushes = scan.conf.orcFilterPushDown && !fusion.isTrial
    record(
      "orc",
      "columns" -> wanted.map(field => types.field(field.name, field.dataType, field.nullable)),
      "places" -> wanted.map(field => fromInt(all.fieldIndex(field.name))),
      "table" -> all.map(field => clock(field.dataType)),
      "case_sensitive" -> scan.conf.caseSensitiveAnalysis,
      "filters" -> (if (pushes) new ScanPredicates(source(scan).stored).of(scan.dataFilters)
                    else Nil)
    )
  }

  private def clock(dataType: DataType): Message = dataType match {
    case TimestampType => "instant"
    case TimestampNTZType => "wall_clock"
    case struct: StructType => variant("fields", struct.map(field => clock(field.dataType)))
    case _ => "none"
  }
}

final class OrcModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(OrcScan)
  override def sinks: Seq[FileSink] = Seq(OrcSink)
}
