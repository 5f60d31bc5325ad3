package io.ferro.files.iceberg

import org.apache.spark.sql.catalyst.plans.logical.{Command, LogicalPlan, Subquery}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.connector.expressions.NamedReference
import org.apache.spark.sql.connector.expressions.filter.Predicate
import org.apache.spark.sql.connector.metric.{CustomMetric, CustomTaskMetric}
import org.apache.spark.sql.connector.read._
import org.apache.spark.sql.connector.read.partitioning.Partitioning
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation
import org.apache.spark.sql.types.StructType

import io.ferro.conf.Settings
import io.ferro.files.BesidePlanner

/**
 * Spark asks a scan for its partitions whenever it copies or replans the scan's node, and each time Iceberg
 * broadcasts its table and Hadoop's settings. This asks once, beside the planner.
 */
private final class PlannedOnce(val own: PlannedOnce.QueryScan)
    extends SupportsReportStatistics
    with SupportsReportPartitioning
    with SupportsRuntimeV2Filtering {

  private val session = SparkSession.active
  private var batch = PlannedBatch(own.toBatch)(session)

  override def toBatch: Batch = synchronized(batch)

  override def filter(predicates: Array[Predicate]): Unit = synchronized {
    own.filter(predicates)
    batch = PlannedBatch(own.toBatch)(session)
  }

  override def filterAttributes: Array[NamedReference] = own.filterAttributes
  override def readSchema: StructType = own.readSchema
  override def description: String = own.description
  override def estimateStatistics: Statistics = own.estimateStatistics
  override def outputPartitioning: Partitioning = own.outputPartitioning
  override def supportedCustomMetrics: Array[CustomMetric] = own.supportedCustomMetrics
  override def reportDriverMetrics: Array[CustomTaskMetric] = own.reportDriverMetrics

  override def equals(other: Any): Boolean = other match {
    case that: PlannedOnce => own == that.own
    case _ => false
  }
  override def hashCode: Int = own.hashCode
  override def toString: String = own.toString
}

private object PlannedOnce extends Rule[LogicalPlan] {
  type QueryScan =
    SupportsReportStatistics with SupportsReportPartitioning with SupportsRuntimeV2Filtering

  def unwrapped(scan: Scan): Scan = scan match {
    case planned: PlannedOnce => planned.own
    case _ => scan
  }

  override def apply(plan: LogicalPlan): LogicalPlan = plan match {
    case _: Command | _: Subquery => plan
    case _ if !Settings.Enabled(conf) => plan
    case _ =>
      // Partition pruning has a copy of the plan that gives its keys.
      val planned = new java.util.IdentityHashMap[Scan, PlannedOnce]
      plan.transformWithSubqueries {
        case table: DataSourceV2ScanRelation if IcebergJar.isQueryScan(table.scan) =>
          table.copy(scan =
            planned.computeIfAbsent(table.scan, it => new PlannedOnce(it.asInstanceOf[QueryScan])))
      }
  }
}

/** Spark reuses an exchange whose scans have equal batches. */
private final case class PlannedBatch(own: Batch)(session: SparkSession) extends Batch {
  private val partitions = new BesidePlanner(session)(own.planInputPartitions)

  override def planInputPartitions: Array[InputPartition] = partitions.result
  override def createReaderFactory: PartitionReaderFactory = own.createReaderFactory
}
