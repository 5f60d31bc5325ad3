package io.ferro.dryrun

import scala.util.Try

import org.apache.spark.SparkException
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{LeafExecNode, SparkPlan}
import org.apache.spark.sql.execution.adaptive._

import io.ferro.lower.GpuExec
import io.ferro.wire.Types

/**
 * In a dry run, rows that Spark holds but that a real run would have on the device. What Ferro does
 * with an operator can depend on where its input is.
 */
private final case class StandIn(input: SparkPlan) extends LeafExecNode with GpuExec {
  override def output: Seq[Attribute] = input.output
  override def outputPartitioning: Partitioning = input.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = input.outputOrdering

  override protected def doExecute(): RDD[InternalRow] =
    throw SparkException.internalError("A dry run's plan is never executed.")
}

private object StandIn {

  /** A copy of `plan`, with a stand-in for each earlier stage whose types Ferro holds. */
  def forInputs(plan: SparkPlan): SparkPlan = plan match {
    case _: ExchangeQueryStageExec | _: AQEShuffleReadExec if fits(plan) => StandIn(plan)
    case cache: TableCacheQueryStageExec => cache.plan
    case _ => plan.mapChildren(forInputs)
  }

  private def fits(plan: SparkPlan) =
    Try(plan.output.foreach(column => Types.translate(column.dataType))).isSuccess
}
