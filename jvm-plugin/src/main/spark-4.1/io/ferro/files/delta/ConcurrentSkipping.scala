package io.ferro.files.delta

import scala.collection.mutable

import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.expressions.{Expression, SubqueryExpression}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.delta.{OptimisticTransaction, Snapshot}
import org.apache.spark.sql.delta.commands.DeletionVectorUtils.deletionVectorsReadable
import org.apache.spark.sql.delta.files.TahoeLogFileIndex
import org.apache.spark.sql.delta.stats.{
  DeltaScan => Chosen,
  DeltaScanGenerator,
  PrepareDeltaScan,
  PreparedDeltaFileIndex
}
import org.apache.spark.sql.execution.datasources.LogicalRelation

import io.ferro.conf.Settings
import io.ferro.files.BesidePlanner

/** It must come before Delta's extension, whose rule then finds nothing left to do. */
final class BeforeDelta extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit =
    extensions.injectPreCBORule(session =>
      new ConcurrentSkipping(session.asInstanceOf[SparkSession]))
}

/** Delta's own rule, which runs a query to choose each scan's files. Here those all run at once. */
private final class ConcurrentSkipping(session: SparkSession) extends PrepareDeltaScan(session) {
  private val started =
    mutable.Map.empty[(LogicalRelation, Seq[Expression], Option[Int]), BesidePlanner[Chosen]]

  /** A transaction belongs to its thread, and must learn of all that is read. */
  override def apply(plan: LogicalPlan): LogicalPlan =
    if (Settings.Enabled(conf) && OptimisticTransaction.getActive().isEmpty) super.apply(plan)
    else plan

  override protected def prepareDeltaScan(plan: LogicalPlan): LogicalPlan = {
    val byForm = mutable.Map.empty[LogicalPlan, BesidePlanner[Chosen]]
    def start(node: LogicalPlan): Unit = node match {
      case DeltaTableScan(form, filters, index, limit, table) =>
        node.foreach(_.subqueries.foreach(start))
        // Delta rewrites a subquery before it looks at the filter.
        if (!filters.exists(SubqueryExpression.hasSubquery)) {
          val snapshot = getDeltaScanGenerator(index).snapshotToScan
          started((table, filters, limit)) =
            byForm.getOrElseUpdate(form.canonicalized, choose(snapshot, limit, filters, table))
        }
      case _ => (node.subqueries ++ node.children).foreach(start)
    }
    start(plan)
    try super.prepareDeltaScan(plan)
    finally started.clear()
  }

  private def choose(
      snapshot: Snapshot,
      limit: Option[Int],
      filters: Seq[Expression],
      table: LogicalRelation): BesidePlanner[Chosen] =
    new BesidePlanner(session)({
      // The planner is going to ask for these.
      if (deletionVectorsReadable(snapshot)) RememberingIndex.allFiles(snapshot)
      super.filesForScan(RememberingIndex.reader(snapshot), limit, filters, table)
    })

  override protected def getPreparedIndex(
      chosen: Chosen,
      index: TahoeLogFileIndex): PreparedDeltaFileIndex =
    new RememberingIndex(super.getPreparedIndex(chosen, index))

  override protected def filesForScan(
      snapshot: DeltaScanGenerator,
      limit: Option[Int],
      filters: Seq[Expression],
      table: LogicalRelation): Chosen = started.get((table, filters, limit)) match {
    case Some(chosen) => chosen.result
    case None =>
      super.filesForScan(RememberingIndex.reader(snapshot.snapshotToScan), limit, filters, table)
  }
}
