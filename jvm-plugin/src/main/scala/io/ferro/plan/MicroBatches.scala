package io.ferro.plan

import org.apache.commons.lang3.ClassUtils
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.{BaseAggregateExec, UpdatingSessionsExec}
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec

/**
 * Finds the stateless parts of a streaming query. The rest stays just as Spark planned it, so a
 * checkpoint is the same with Ferro as without.
 */
private final class MicroBatches(fallbacks: Fallbacks, replace: SparkPlan => SparkPlan) {
  import MicroBatches._

  def of(plan: SparkPlan): SparkPlan =
    if (plan.exists(isContinuous)) {
      fallbacks.report(plan, "its stream is continuous, so no row may wait for a batch")
      plan
    } else part(plan, feedsState = false)

  private def part(plan: SparkPlan, feedsState: Boolean): SparkPlan = {
    val isOfState = keepsState(plan) || (feedsState && arrangesRows(plan))
    if (isOfState || plan.exists(keepsState)) {
      val where = if (isOfState) "keeps or arranges" else "lies above"
      fallbacks.report(plan, s"it $where the state of a streaming query")
      plan.mapChildren(part(_, isOfState))
    } else replace(plan)
  }
}

// These go by name, since the classes' packages differ between versions of Spark.
private object MicroBatches {
  private def isContinuous(node: SparkPlan) =
    Set("ContinuousScanExec", "RealTimeStreamScanExec")(node.getClass.getSimpleName)

  private def keepsState(node: SparkPlan) =
    node.getClass.getSimpleName == "EventTimeWatermarkExec" ||
      ClassUtils.getAllInterfaces(node.getClass).stream.anyMatch { kind =>
        kind.getSimpleName == "StatefulOperator"
      }

  private def arrangesRows(node: SparkPlan) = node match {
    case _: ShuffleExchangeExec | _: SortExec | _: BaseAggregateExec | _: UpdatingSessionsExec =>
      true
    case _ => false
  }
}
