package io.ferro.modules

import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule

/** Rules for the end of Spark's optimizer. Extensions have no hook that late, but a session's own rules run there. */
object LastRules {
  def inject(extensions: SparkSessionExtensions, rule: Rule[LogicalPlan]): Unit =
    extensions.injectOptimizerRule { session =>
      val methods = session.experimental
      if (!methods.extraOptimizations.contains(rule)) methods.extraOptimizations :+= rule
      NoChange
    }

  private object NoChange extends Rule[LogicalPlan] {
    override def apply(plan: LogicalPlan): LogicalPlan = plan
  }
}
