package io.ferro.files.iceberg

import scala.util.Try

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.metric.SQLMetric

import io.ferro.lower.{Fusion, Operator, Table}
import io.ferro.modules.FerroModule
import io.ferro.wire.Unsupported

/** Nothing in this file names a class of Iceberg's, which may be absent. */
final class IcebergModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(IcebergScan)
}

private object IcebergScan extends Operator[BatchScanExec](
      "[Iceberg](tables.md) tables of Parquet files, with position deletes and deletion vectors.") {
  private val Version = "1.12"

  override def claims(node: BatchScanExec): Boolean =
    node.scan.getClass.getName.startsWith("org.apache.iceberg.spark.source.")

  override def height(node: BatchScanExec): Int = 4

  override def driverMetrics(node: BatchScanExec): Map[String, SQLMetric] =
    node.metrics - "numOutputRows"

  override def lower(node: BatchScanExec, fusion: Fusion): Table = {
    val theirs = node.scan.getClass
    if (!Try(Class.forName(theirs.getName)).toOption.contains(theirs))
      throw Unsupported("Ferro's jar cannot see Iceberg's: give Spark both in the same way")
    val version =
      Class.forName("org.apache.iceberg.IcebergBuild").getMethod("version").invoke(null).toString
    if (!version.startsWith(s"$Version."))
      throw Unsupported(s"Ferro does not know Iceberg $version")
    new IcebergTable(node).lower(fusion)
  }
}
