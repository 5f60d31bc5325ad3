package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.execution.{FilterExec, SortExec, SparkPlan}

import io.ferro.lower.{GpuOperator, Operator}

/** The operators that every build has. Scans and the like come from modules. */
object CoreOperators {
  val all: Seq[Operator[_ <: SparkPlan]] = Seq(
    Ranges.all,
    Projections.all,
    Seq(Sample, Generate),
    Joins.all,
    Aggregates.all,
    Windows.all,
    Sorts.all,
    Unions.all).flatten

  /** Whether it matters to the values that a filter draws which rows a scan below it skips. */
  def drawsFirst(filter: FilterExec): Boolean = Projections.drawsFirst(filter)

  /** Whether it only counts rows for a table format's metrics, which an operator does for it. */
  def isCounter(e: Expression): Boolean = Counter.unapply(e).isDefined

  /** Puts the rows of `child` in this order. */
  def sort(order: Seq[SortOrder], child: SparkPlan): GpuOperator =
    new GpuOperator(SortExec(order, global = false, child), Sorts.Sort)
}
