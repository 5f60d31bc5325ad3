package io.ferro.files.delta

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LocalRelation, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.LogicalRDD
import org.apache.spark.sql.execution.ferro.shim.SparkInternals

import io.ferro.conf.Settings

/**
 * Delta caches a table's list of files in 50 partitions, however short it is, and filters it for each scan.
 * A short list that this JVM holds is filtered at once, without a job.
 */
private object CachedState extends Rule[LogicalPlan] {
  private val MostBytes = 2L << 20

  def is(rdd: RDD[_]): Boolean = Option(rdd.name).exists(_.startsWith("Delta "))

  override def apply(plan: LogicalPlan): LogicalPlan = evaluated(plan).getOrElse(plan)

  private def evaluated(plan: LogicalPlan): Option[LocalRelation] = plan match {
    case state: LogicalRDD if is(state.rdd) && Settings.Enabled(conf) =>
      SparkInternals.cachedHere(state.rdd, MostBytes).map(LocalRelation(state.output, _))
    case _: Project | _: Filter =>
      evaluated(plan.children.head)
        .map(rows =>
          SparkInternals.interpreted(ConvertToLocalRelation(plan.withNewChildren(Seq(rows)))))
        .collect { case rows: LocalRelation => rows }
    case _ => None
  }
}
