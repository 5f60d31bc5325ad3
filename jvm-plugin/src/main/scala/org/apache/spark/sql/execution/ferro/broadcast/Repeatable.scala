package org.apache.spark.sql.execution.ferro.broadcast

import org.apache.spark.SparkEnv
import org.apache.spark.sql.catalyst.expressions.{Expression, UserDefinedExpression}
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage
import org.apache.spark.sql.execution.datasources.{HadoopFsRelation, LogicalRelation}
import org.apache.spark.sql.execution.ferro.shim.ExecutorResources
import org.apache.spark.sql.types.DoubleType

/**
 * Spark's broadcast is computed once. One that is a shuffle is computed again if its executor is lost, while
 * other executors keep their copy, so it must then give the same rows.
 */
object Repeatable {

  /** Whether the rows of `plan` may be broadcast as a shuffle. In local mode none is ever lost. */
  def mayBeShuffled(plan: Option[LogicalPlan]): Boolean =
    ExecutorResources.isLocal(SparkEnv.get.conf) || plan.exists(isRepeatable)

  /** Catalyst takes far more for deterministic: any UDF, a table in a database, a limit. */
  private def isRepeatable(plan: LogicalPlan): Boolean = plan match {
    case stage: LogicalQueryStage => isRepeatable(stage.logicalPlan)
    case table: LogicalRelation => table.relation.isInstanceOf[HadoopFsRelation]
    case _: Range | _: LocalRelation | _: OneRowRelation => true
    case _: Project | _: Filter | _: Join | _: Aggregate | _: Union | _: Expand | _: Generate |
        _: Sort | _: RepartitionOperation =>
      plan.expressions.forall(isRepeatable) && plan.children.forall(isRepeatable)
    case _ => false
  }

  private def isRepeatable(e: Expression): Boolean = e.deterministic && !e.exists {
    case _: UserDefinedExpression => true
    case sum @ (_: Sum | _: Average) => sum.dataType == DoubleType
    case _: Count | _: Min | _: Max => false
    case other => other.isInstanceOf[AggregateFunction]
  }
}
