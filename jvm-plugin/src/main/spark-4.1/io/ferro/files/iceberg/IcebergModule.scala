package io.ferro.files.iceberg

import scala.util.Try

import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, V2ExistingTableWriteExec}
import org.apache.spark.sql.execution.metric.SQLMetric

import io.ferro.lower.{Fusion, InputOrder, Operator, OwnReplacement, Table}
import io.ferro.modules.{FerroModule, LastRules}
import io.ferro.wire.Unsupported

/** Nothing in this file names a class of Iceberg's, which may be absent. */
final class IcebergModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(IcebergScan)
  override def replacements: Seq[OwnReplacement] = Seq(IcebergWrites, GpuMergeRows)
  override def inject(extensions: SparkSessionExtensions): Unit =
    LastRules.inject(extensions, PlannedOnce)
}

private object IcebergScan extends Operator[BatchScanExec](
      "[Iceberg](tables.md) tables of Parquet files, with every kind of deletes.") {

  override def claims(node: BatchScanExec): Boolean =
    IcebergJar.owns(PlannedOnce.unwrapped(node.scan))

  override def height(node: BatchScanExec): Int = 4

  override def driverMetrics(node: BatchScanExec): Map[String, SQLMetric] =
    node.metrics - "numOutputRows"

  override def lower(node: BatchScanExec, fusion: Fusion): Table = {
    IcebergJar.check(PlannedOnce.unwrapped(node.scan))
    new IcebergTable(node).lower(fusion)
  }
}

private object IcebergWrites extends OwnReplacement {
  override def claims(node: SparkPlan): Boolean =
    Some(node).collect { case write: V2ExistingTableWriteExec => write.write }.exists(
      IcebergJar.owns)

  override def inputOrder: InputOrder = InputOrder.Needed

  override def of(node: SparkPlan, trial: Fusion): SparkPlan = {
    val write = node.asInstanceOf[V2ExistingTableWriteExec]
    IcebergJar.check(write.write)
    GpuWriteIceberg.below(write, trial)
  }
}

private object IcebergJar {
  private val Version = "1.12"

  def owns(it: AnyRef): Boolean = it.getClass.getName.startsWith("org.apache.iceberg.spark.source.")

  def isQueryScan(scan: AnyRef): Boolean =
    owns(scan) && scan.getClass.getSimpleName == "SparkBatchQueryScan" && Try(check(scan)).isSuccess

  def check(theirs: AnyRef): Unit = {
    if (!Try(Class.forName(theirs.getClass.getName)).toOption.contains(theirs.getClass))
      throw Unsupported("Ferro's jar cannot see Iceberg's: give Spark both in the same way")
    val version =
      Class.forName("org.apache.iceberg.IcebergBuild").getMethod("version").invoke(null).toString
    if (!version.startsWith(s"$Version."))
      throw Unsupported(s"Ferro does not know Iceberg $version")
  }
}
