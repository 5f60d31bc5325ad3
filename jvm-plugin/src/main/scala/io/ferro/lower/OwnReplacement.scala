package io.ferro.lower

import org.apache.spark.sql.execution.SparkPlan

/** Replaces the nodes that Spark looks for by their class, and so cannot become a [[GpuOperator]]. */
trait OwnReplacement {
  def claims(node: SparkPlan): Boolean

  def inputOrder: InputOrder

  /** The children of `node` are replaced already. Lowers it in `trial`, or throws `Unsupported`. */
  def of(node: SparkPlan, trial: Fusion): SparkPlan
}
