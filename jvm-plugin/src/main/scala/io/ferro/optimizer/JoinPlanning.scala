package io.ferro.optimizer

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.{CollapseProject, ColumnPruning, RemoveNoopOperators}
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.catalyst.trees.TreePattern.{JOIN, SCALAR_SUBQUERY}
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.internal.SQLConf

import io.ferro.conf.Settings
import io.ferro.runtime.Capacity

/**
 * Rearranges joins so that large tables are seldom shuffled. It runs last in Spark's optimizer, when
 * subqueries have become joins and partition pruning has been planned.
 */
object JoinPlanning extends Rule[LogicalPlan] with PredicateHelper {
  private val Done = TreeNodeTag[Unit]("ferro.joinsPlanned")

  override def apply(plan: LogicalPlan): LogicalPlan =
    if (!applies(plan)) plan
    else {
      val joins = new JoinChoices(plan, broadcastLimit, SparkInternals.mostExecutors, conf)
      val unfiltered = if (keepsBloomFilters) plan else withoutBloomFilters(plan)
      val moved = new SelectiveJoins(joins).pushDown(unfiltered)
      val pruned =
        if (moved eq unfiltered) moved
        else RemoveNoopOperators(CollapseProject(ColumnPruning(moved)))
      val result = inScalarSubqueries(joins.withLargeBroadcasts(pruned), joins)
      result.setTagValue(Done, ())
      result
    }

  /** Spark optimizes a subquery before it knows whether that will become part of a join. */
  private def inScalarSubqueries(plan: LogicalPlan, joins: JoinChoices): LogicalPlan =
    if (!plan.containsPattern(SCALAR_SUBQUERY)) plan
    else
      joins.changeInputs(plan)(inScalarSubqueries(_, joins)).transformExpressions {
        case scalar: ScalarSubquery if !scalar.isCorrelated =>
          scalar.withNewPlan(apply(scalar.plan))
      }

  private def applies(plan: LogicalPlan) =
    plan.containsPattern(JOIN) && !plan.isInstanceOf[Subquery] && plan.getTagValue(Done).isEmpty &&
      Settings.Enabled(conf) && conf.autoBroadcastJoinThreshold > 0 && !plan.isStreaming &&
      plan.deterministic && !plan.exists(seesPartitions)

  /** Its result may depend on which rows share a task. */
  private def seesPartitions(node: LogicalPlan) = node match {
    case _: Sample | _: ObjectConsumer | _: MapInPandas | _: MapInArrow => true
    case _ => false
  }

  /** Without AQE a broadcast has a time limit. */
  private def broadcastLimit: Long =
    if (conf.contains(SQLConf.AUTO_BROADCASTJOIN_THRESHOLD.key) || !conf.adaptiveExecutionEnabled)
      conf.autoBroadcastJoinThreshold
    else Capacity.current.broadcastBytes.max(conf.autoBroadcastJoinThreshold)

  private def keepsBloomFilters =
    conf.getAllConfs.keys.exists(_.startsWith("spark.sql.optimizer.runtime.bloomFilter."))

  /** Each costs two stages, to do roughly what a join that is pushed down does exactly. */
  private def withoutBloomFilters(plan: LogicalPlan) = plan.transformUp {
    case Filter(condition, child) if condition.exists(_.isInstanceOf[BloomFilterMightContain]) =>
      splitConjunctivePredicates(condition)
        .filterNot(_.isInstanceOf[BloomFilterMightContain])
        .reduceOption(And)
        .fold(child)(Filter(_, child))
  }
}
